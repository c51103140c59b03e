"""The real `claude plugin` behaves as its stand-in does."""

import json

import pytest

from tests.support.home import tree

pytestmark = pytest.mark.real_client


def test_the_plugin_is_installed_renewed_checked_and_removed(lab):
    def listed():
        rows = json.loads(lab.run("plugin", "list", "--json").stdout)
        return [row for row in rows if row["id"] == "ccs@ccsd"]

    def verdict():
        return next(f for f in home.json("doctor", code=None) if f["check"] == "plugin")["detail"]

    home = lab.ccsd
    home.configure(f'client = "{lab.client} --model sonnet --verbose"')
    session_id = lab.ask("hello")["session_id"]
    transcripts = tree(home.claude / "projects")
    home.run("install")
    home.run("install")
    assert "enabled and current" in verdict()

    (before,) = listed()
    lab.run("plugin", "disable", "ccs@ccsd")
    elsewhere = home.path / "elsewhere"
    elsewhere.symlink_to(home.path / ".config")
    home.run("install", "--refresh", env={"XDG_CONFIG_HOME": str(elsewhere)})
    (after,) = listed()
    assert after["version"] != before["version"] and verdict() == "disabled"

    home.run("archive", "--force", session_id)
    assert not any(home.claude.glob("projects/*/*.jsonl"))
    home.run("uninstall")
    assert listed() == [] and "ccs" not in (home.claude / "settings.json").read_text()
    assert tree(home.claude / "projects") == transcripts and not home.data.exists()
