"""One real Claude home has one store, which lasts as long as that home does."""

import shutil
from pathlib import Path

import pytest

from tests.support.home import holding, tree, wait_for


def repoint(home, target):
    if home.claude.is_symlink():
        home.claude.unlink()
    for area in ("projects", "sessions"):
        (target / area).mkdir(parents=True, exist_ok=True)
    home.claude.symlink_to(target)


def test_what_ccsd_holds_lasts_as_long_as_a_volume_does(home, other_file_system):
    shutil.rmtree(home.claude)
    repoint(home, other_file_system)
    archived, expired = home.session().turn(), home.session().turn()
    files = archived.files() | expired.files()
    home.settle()
    home.run("archive", archived.id)
    expired.path.unlink()
    home.stop()
    shutil.rmtree(home.path / ".local")
    home.run("restore", archived.id, expired.id)
    assert files.items() < tree(home.claude).items()
    home.run("uninstall")
    assert not (other_file_system / "ccsd").exists()


def test_the_store_of_an_ordinary_home_survives_its_removal(home):
    files = (session := home.session().turn()).files()
    home.settle()
    home.stop()
    shutil.rmtree(home.claude)
    home.run("restore", session.id)
    assert session.files() == files


@pytest.mark.parametrize("first", ["with", "without"])
def test_shells_that_differ_in_xdg_data_home_share_one_store(home, first):
    shells = [{"XDG_DATA_HOME": str(home.path / "xdg")}, {}][:: 1 if first == "with" else -1]
    session = home.session().turn()
    try:
        home.run("archive", session.id, env=shells[0])
        pids = {home.json("status", "--wait", env=shell)["pid"] for shell in shells}
        assert home.data.is_relative_to(home.path / "xdg") == (first == "with")
        home.run("uninstall", env=shells[1])
    finally:
        home.run("stop", env=shells[0])
    assert len(pids) == 1 and session.path.exists()


@pytest.mark.parametrize("was_link", [True, False])
def test_a_claude_home_that_leads_elsewhere_gets_none_of_the_old_ones_sessions(home, was_link):
    first, second = home.path / "first", home.path / "second"
    if was_link:
        repoint(home, home.claude.rename(first))
    home.session().turn()
    session = home.session().turn()
    home.run("archive", session.id)
    home.settle()
    daemon = home.daemon
    repoint(home, second if was_link else home.claude.rename(first) and second)
    wait_for(lambda: not daemon.is_running() or daemon.status() == "zombie")
    assert "1 archived session" in home.run("uninstall").stdout
    assert not list(second.rglob("*.jsonl"))
    repoint(home, first)
    home.run("uninstall")
    assert session.path.exists()


def test_a_store_follows_a_home_folder_that_was_moved(home, make_home, tmp_path):
    session = home.session().turn()
    home.run("archive", session.id)
    home.stop()
    moved = make_home(path=shutil.move(home.path, tmp_path / "moved"))
    assert moved.state(session) == "archived"


def test_delete_reaches_the_store_of_a_home_that_shares_the_projects(home):
    (other := home.path / "work-claude").mkdir()
    (other / "projects").symlink_to(home.claude / "projects")
    shell, session = {"CLAUDE_CONFIG_DIR": str(other)}, home.session().turn("zebrafish")
    try:
        data = Path(home.json("status", "--wait", env=shell)["data"])
        home.run("delete", session.id, "--yes")
    finally:
        home.run("stop", env=shell)
    assert not list(data.glob("kept/*/*"))
    assert holding(home.path, b"zebrafish") == []


def test_the_store_of_a_container_that_mounts_the_claude_home_is_named(home, make_home):
    session = home.session().turn()
    home.settle()
    make_home(CLAUDE_CONFIG_DIR=str(home.claude)).settle()
    assert "a container's" in home.run("delete", session.id, "--yes").stderr
    assert "a container's" in home.run("uninstall").stdout
