"""What 0.1.0 stored opens whole. tests/samples/store-0.1.0/README.md says how it was made."""

import json
import shutil
import time
from types import SimpleNamespace

import pytest

from tests.support.home import SAMPLES, tree
from tests.support.losses import pass_time
from tests.support.transcripts import HOUR, age

FIXTURE = SAMPLES / "store-0.1.0"
NAMES = ["active", "pending", "archived", "expired", "guessed", "purged"]
IDS = {name: f"{str(n) * 8}-0000-4000-8000-000000000000" for n, name in enumerate(NAMES, 1)}


def install_store(data):
    shutil.copytree(FIXTURE / "data", data)
    for path in data.glob("kept/*/*/manifest.json"):
        manifest = json.loads(path.read_text())
        if manifest["loss"]:
            manifest["loss"]["at"] = time.time()
        path.write_text(json.dumps(manifest))


@pytest.fixture(params=["in its place", "under XDG_DATA_HOME", "split in two", "off the volume"])
def upgraded(request, home):
    usual, other = home.path / ".local/share/ccsd/default", home.path / "xdg/ccsd/default"
    if request.param == "off the volume":
        shutil.rmtree(home.claude)
        home.claude.symlink_to(request.getfixturevalue("other_file_system"))
        (home.claude / "sessions").mkdir()
    elif request.param != "in its place":
        home.env["XDG_DATA_HOME"] = str(home.path / "xdg")
    shutil.copytree(FIXTURE / "claude", home.claude, dirs_exist_ok=True)
    age(home.claude / "projects", HOUR)
    install_store(other if request.param == "under XDG_DATA_HOME" else usual)
    if request.param == "split in two":
        install_store(other)
        for part in ("archive", "marks", "snapshots", f"kept/-home-dev-app/{IDS['expired']}"):
            shutil.rmtree(other / part)
    home.hold(SimpleNamespace(id=IDS["pending"]))
    return home


def test_every_session_and_saved_item_opens_whole(upgraded):
    home = upgraded
    assert IDS["guessed"][:8] in home.run("list").stderr
    home.env.pop("XDG_DATA_HOME", None)
    pass_time(home, 1)
    home.settle()
    assert {name: home.json("info", id)["state"] for name, id in IDS.items()} == {
        **{name: name for name in NAMES},
        "guessed": "expired",
        "purged": "trashed",
    }
    assert len(home.ids("search", "zebrafish")) == 5
    home.run("restore", *IDS.values())
    assert tree(FIXTURE / "whole").items() <= tree(home.claude).items()

    shutil.copytree(FIXTURE / "ctx-save", home.project / ".ctx-save")
    home.run("restore", IDS["active"], "--project", home.project)
    assert "pack the bags" in home.run("ctx", "recall", IDS["active"]).stdout


def test_what_was_trashed_on_a_guess_is_never_erased(upgraded):
    upgraded.run("start")
    pass_time(upgraded, 30)
    upgraded.settle()
    assert upgraded.json("info", IDS["guessed"])["state"] == "expired"
    upgraded.run("info", IDS["purged"], code=1)


def test_a_plain_shell_finds_the_store_of_a_service_that_was_installed_under_xdg(home):
    install_store(home.path / "xdg/ccsd/default")
    service = {"CCSD_HOME": str(home.path / "xdg/ccsd")}
    try:
        assert home.json("start", env=service) == home.json("start")
    finally:
        home.run("stop", env=service)
