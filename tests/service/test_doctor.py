import json
import os
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from ccsctl.service import health
from ccsctl.service.managers import installed_service
from ccsctl.service.privacy import impersonal
from ccsd.locations import Locations
from ccsd.protocol.sync import SyncStatus

CHECKS = """program settings daemon socket service plugin
    watches registry retention store index records"""


def findings(home, code=0):
    """Those that are not `ok`, by check. The index of a daemon that just started may lag."""
    report = home.json("doctor", code=code)
    found = [f for f in report if f["level"] != "ok" and "being built" not in f["detail"]]
    assert all(finding["fix"] for finding in found)
    told = {}
    for f in found:
        told[f["check"]] = told.get(f["check"], "") + f"{f['level']}: {f['detail']} -> {f['fix']}\n"
    return told


def test_a_sound_installation(home, manager, claude):
    home.copy_samples()
    home.run("install")
    home.settle()
    report = home.json("doctor")
    assert [(f["check"], f["level"]) for f in report] == [(name, "ok") for name in CHECKS.split()]


def test_before_the_install(home, systemctl, claude):
    found = findings(home)
    assert found.keys() == {"service", "plugin"}
    assert all("note: not installed" in f and "`ccsctl install`" in f for f in found.values())


def test_install_mends_what_doctor_finds_in_the_service_and_the_plugin(home, systemctl, claude):
    home.run("install")
    unit = installed_service(home.locations).file
    unit.write_text(unit.read_text().replace("/python", "/gone/python"))
    plugins = claude.state / "plugins.json"
    plugins.write_text(plugins.read_text().replace('"version": "', '"version": "0'))
    found = findings(home, code=1)
    assert "another installation" in found["service"] and "another version" in found["plugin"]
    home.run("install")
    assert findings(home) == {}

    home.run("stop")
    (systemctl.state / "unreachable").touch()
    assert "out of reach" in findings(home)["service"]
    (systemctl.state / "unreachable").unlink()
    assert "started on demand" in findings(home, code=1)["service"]
    home.run("install")
    assert findings(home) == {}


def test_a_plugin_that_does_not_load(home, claude):
    home.run("install")
    (home.claude / "settings.json").write_text('{"disableAllHooks": true}')
    assert "disableAllHooks" in findings(home, code=1)["plugin"]
    subprocess.run(["claude", "plugin", "disable", "ccs@ccsd"], env=home.env, check=True)
    assert "`claude plugin enable ccs@ccsd`" in findings(home)["plugin"]


@pytest.mark.parametrize(
    ("version", "managed", "code", "reason"),
    [
        ("2.1.99", {}, 1, "the reminder are off, because Claude Code 2.1.99 is older than 2.1.287"),
        ("2.1.325", {}, 0, "session-share is off, because Claude Code 2.1.325 is older"),
        ("2.2.0", {"disableAllHooks": True}, 0, "organisation set disableAllHooks"),
        ("2.2.0", {"deniedMcpServers": [{"serverName": "ccs"}]}, 0, "set deniedMcpServers"),
    ],
)
def test_install_and_doctor_say_what_is_off(home, claude, version, managed, code, reason):
    home.env["STAND_IN_VERSION"] = version
    (home.claude / "remote-settings.json").write_text(json.dumps(managed))
    assert reason in home.run("install").stdout
    assert reason in findings(home, code)["plugin"]


def test_a_failing_client_is_told_of_without_its_command(home, claude):
    home.configure('client = "env TOKEN=swordfish claude"')
    (claude.state / "client-fails").touch()
    found = findings(home, code=1)["plugin"]
    assert "`claude plugin list`" in found and "swordfish" not in found


def test_an_open_socket_and_its_fix(home):
    home.run("start")
    home.data.chmod(0o755)
    os.chmod(home.locations.socket, 0o666)
    found = findings(home, code=1)["socket"]
    assert "mode 755" in found and "mode 666" in found
    home.run("stop")
    assert "socket" not in findings(home)


def test_a_hung_daemon_does_not_hang_it(home):
    home.run("start")
    home.daemon.suspend()
    try:
        assert "does not answer" in findings(home, code=1)["daemon"]
    finally:
        home.daemon.resume()


def test_broken_settings_and_a_store_that_is_too_new(home):
    home.configure("dedupe = maybe")
    assert "cannot use <settings>" in findings(home, code=1)["settings"]
    home.configure("")
    home.data.mkdir(parents=True)
    (home.data / "format").write_text("99")
    assert "<data>/format names store format '99'" in findings(home, code=1)["daemon"]


def test_nothing_is_quoted_from_the_settings_or_an_unforeseen_error(home):
    home.configure("swordfish = 1")
    assert "swordfish" not in home.run("doctor", code=1).stdout
    assert "swordfish" in home.run("list", code=1).stderr
    status = SimpleNamespace(
        problems=["keeper failed: 'swordfish'"],
        index=SimpleNamespace(problems=[]),
        sync=SyncStatus(),
    )
    diagnosis = SimpleNamespace(
        move_problems=[], copy_problems=[], registry_doubt=None, unreadable_transcripts=[]
    )
    assert [f.detail for f in health.remaining(status, diagnosis)] == ["keeper failed"]


def test_trouble_in_the_claude_home_is_found_and_nothing_personal_is_told(make_home, tmp_path):
    home = make_home(path=tmp_path / "alice smith")
    project = home.path / "merger plans"
    lost = home.session(project).turn("the password is swordfish").name("layoffs")
    torn = home.session(project).turn().write(b'{"type":"user","mess\n').turn()
    torn.note("future-kind").note("Alice's swordfish")
    home.settle()
    home.stop()
    lost.path.unlink()
    (stored,) = home.data.glob(f"kept/*/{lost.id}/*.zst")
    stored.write_bytes(stored.read_bytes()[:-40])
    (home.claude / "sessions").rmdir()
    (home.claude / "settings.json").write_text('{"cleanupPeriodDays": 7}')
    (home.data / "journal").mkdir(exist_ok=True)
    (home.data / "journal" / "move.json").write_text("{")
    mark = Path(home.path, ".local/share/ccs/.keep", torn.id)
    mark.parent.mkdir(parents=True)
    mark.touch()

    found = findings(home, code=1)
    assert "waiting for <claude home>/sessions" in found["watches"]
    assert "problem: the registry <claude home>/sessions is missing" in found["registry"]
    assert "after 7 days" in found["retention"] and "enabled = true" in found["retention"]
    for told in ("damaged, with no original", "cannot settle the move", "`ccsctl adopt`"):
        assert told in found["store"]
    assert f"1 damaged line in {torn.id[:8]}" in found["records"]
    assert "2 records of a type" in found["records"] and "future-kind (1)" in found["records"]
    assert "daemon" not in found, "each problem is told once"
    printed = (home.run("doctor", code=1).stdout + str(found)).lower()
    for personal in ("alice", "smith", "merger", "swordfish", "layoffs", tmp_path.name):
        assert personal not in printed


def test_an_unregistered_client_counts_only_in_a_project_of_this_claude_home(home):
    home.session().turn()
    stand_in = shutil.copy(shutil.which("sleep"), home.path / "claude")
    here = home.spawn(stand_in, "600")
    home.spawn(stand_in, "600", cwd=home.path)
    assert f"unregistered as process {here.pid} ->" in findings(home)["registry"]


def test_an_index_that_cannot_be_written_and_its_fix(home):
    home.session().turn()
    (home.data / "cache" / "search.db").mkdir(parents=True)
    home.settle()
    found = findings(home, code=1)
    assert "remove <data>/cache" in found["index"] and "daemon" not in found
    home.run("stop")
    shutil.rmtree(home.data / "cache")
    home.settle()
    assert "index" not in findings(home)


def test_a_refused_watch_names_the_limit():
    finding = health.watches(SimpleNamespace(watching="polling, because a watch was refused: full"))
    assert finding.level == "problem" and "fs.inotify.max_user_watches" in finding.fix


ID = "0a1b2c3d-0000-4000-8000-000000000000"


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            f"No: /h/a b/.claude/projects/-h-x/{ID}.jsonl",
            "No: <claude home>/projects/…/0a1b2c3d….jsonl",
        ),
        (
            f"/h/a b/.claude/file-history/{ID}/my plan; v2.txt",
            "<claude home>/file-history/0a1b2c3d…",
        ),
        ("denied: /srv/client one; two` three/x", "denied: <path>"),
        (f"/h/a b/.claude/projects/my plans/{ID}", "<claude home>/projects/…/0a1b2c3d…"),
        ("/h/a b/.claude/projects/-h-x/memory/plans.md", "<claude home>/projects/…"),
        (
            "/h/a b/.claude/projects/my plans is read-only; it stays",
            "<claude home>/projects/… is read-only; it stays",
        ),
        ("denied: /h/a b/.claude-work/x", "denied: <path>"),
        ("`/opt/me/claude plugin` failed: see '~/my notes'", "`<path>` failed: see '<path>"),
        ("cannot fetch https://me:token@example.com/x", "cannot fetch <path>"),
        ("Input/output error", "Input/output error"),
    ],
)
def test_paths_are_taken_out_of_messages(message, expected):
    assert impersonal(message, Locations({"HOME": "/h/a b"})) == expected
