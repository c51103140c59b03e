import os
import shutil
import signal
import subprocess
from pathlib import Path

from ccsctl.daemon_process import is_locked
from ccsctl.service.managers import installed_service
from tests.service.stand_ins import StandIn
from tests.support.home import tree, wait_for

AWKWARD = 'Zoë\'s 100% $HOME "家"'


def outcomes(steps):
    return {step["part"]: step["outcome"] for step in steps}


def test_the_calls_to_systemctl_and_the_client(home, systemctl, claude):
    steps = home.json("install")
    assert outcomes(steps) == {"service": "done", "daemon": "done", "plugin": "done"}
    assert systemctl.calls == [
        "--user show-environment",
        f"--user enable --force {home.path}/.config/systemd/user/ccsd.service",
        "--user daemon-reload",
        "--user reset-failed ccsd.service",
        "--user restart ccsd.service",
    ]
    assert claude.calls == [
        "--version",
        f"plugin marketplace add {home.data}/marketplace",
        "plugin install ccs@ccsd",
        "plugin update ccs@ccsd",
    ]
    assert tree(home.claude) == {}


def test_launchd_is_asked_again_while_it_releases_the_label(home, make_manager):
    launchctl = make_manager(home, "launchctl")
    (launchctl.state / "busy").touch()
    home.run("install")
    domain, plist = f"gui/{os.getuid()}", home.path / "Library/LaunchAgents/local.ccsd.plist"
    assert launchctl.calls == [
        f"print {domain}",
        f"bootout {domain}/local.ccsd",
        f"enable {domain}/local.ccsd",
        f"bootstrap {domain} {plist}",
        f"bootstrap {domain} {plist}",
        f"kickstart {domain}/local.ccsd",
    ]
    assert launchctl.runs == [home.daemon.pid]


def test_the_life_of_a_service(home, manager):
    on_demand = home.json("start")["pid"]
    home.run("install")
    assert manager.runs == [home.daemon.pid] != [on_demand]

    home.run("install")
    assert manager.runs == [home.daemon.pid], "a repeat restarts nothing"

    home.daemon.send_signal(signal.SIGKILL)
    wait_for(lambda: len(manager.runs) == 2)
    assert home.json("start")["pid"] == manager.runs[1]

    assert home.json("stop") == {"was_running": True}
    wait_for(lambda: not manager.is_active)
    assert len(manager.runs) == 2 and not is_locked(home.locations)

    assert home.json("start")["pid"] == manager.runs[2]


def test_a_launch_agent_that_was_unloaded_is_loaded_by_the_next_start(home, make_manager):
    launchctl = make_manager(home, "launchctl")
    home.run("install")
    home.run("stop")
    assert "bootout" not in launchctl.calls[-1], "launchd would refuse the label for a while"
    home.run("stop")
    assert "bootout" in launchctl.calls[-1]
    assert home.json("start")["pid"] == launchctl.runs[1]


def test_the_manager_does_not_undo_the_stop_of_a_hung_daemon(home, systemctl):
    home.run("install")
    home.daemon.suspend()
    home.run("stop")
    wait_for(lambda: not systemctl.is_active)
    assert len(systemctl.runs) == 1 and not is_locked(home.locations)


def test_an_unreachable_manager_leaves_the_daemon_to_start_on_demand(home, manager):
    home.run("install")
    home.run("stop")
    (manager.state / "unreachable").touch()
    assert home.json("start")["pid"] not in manager.runs
    assert "will start on demand" in home.run("install").stdout


def test_without_a_manager_or_a_client(home):
    said = home.run("install").stdout
    assert "the daemon will start on demand" in said and "`claude` was not found" in said
    assert is_locked(home.locations) and not installed_service(home.locations)


def test_the_systemd_of_another_home_is_left_alone(home, systemctl):
    said = home.run("install", env={"MANAGER_HOME": str(home.project)}).stdout
    assert "another home folder" in said and systemctl.calls == ["--user show-environment"]


def test_a_dry_run_changes_nothing(home, manager, claude):
    assert set(outcomes(home.json("install", "--dry-run")).values()) == {"planned"}
    assert len(manager.calls) == 1 and claude.calls == []
    assert not installed_service(home.locations) and not home.data.exists()


def test_parts_can_be_left_out(home, systemctl, claude):
    assert outcomes(home.json("install", "--no-service", "--no-plugin")) == {"daemon": "done"}
    assert systemctl.calls == claude.calls == []


def test_a_daemon_that_cannot_start_is_explained_and_not_restarted(home, systemctl):
    home.data.mkdir(parents=True)
    (home.data / "format").write_text("99\n")
    said = home.run("install", code=1).stderr
    assert "`systemctl --user restart ccsd.service` failed" in said and "store format '99'" in said
    assert len(systemctl.runs) == sum("start ccsd" in call for call in systemctl.calls)


def test_a_client_that_fails_does_not_keep_the_service_from_running(home, systemctl, claude):
    (claude.state / "client-fails").touch()
    done = home.run("install", code=1)
    assert "blocked by policy" in done.stderr and systemctl.runs == [home.daemon.pid]


def test_awkward_paths_reach_the_daemon_and_the_plugin(make_home, make_manager, tmp_path):
    where = {"CLAUDE_CONFIG_DIR": f"{tmp_path}/c {AWKWARD}", "CCSD_HOME": f"{tmp_path}/d {AWKWARD}"}
    home = make_home(**where)
    systemctl = make_manager(home, "systemctl")
    StandIn(home, "claude")
    session = home.session().turn()
    home.run("install")
    assert systemctl.runs == [home.daemon.pid]
    assert installed_service(home.locations).name == f"ccsd-{home.locations.name}.service"

    # As the client runs it: from its own copy, without our PATH or our CCSD_HOME.
    cached = shutil.copytree(home.data / "marketplace/plugins/ccs", tmp_path / "cache")
    env = {"HOME": str(home.path), "PATH": "/none", "CLAUDE_CONFIG_DIR": str(home.claude)}
    command = [cached / "scripts/ccsctl", "info", session.id]
    assert session.id in subprocess.check_output(command, env=env, text=True)
    assert not Path(home.path, ".local").exists()


def test_the_service_of_another_data_folder_is_not_ours(home, manager):
    home.run("install")
    other = {"CCSD_HOME": str(home.path / "other")}
    home.run("uninstall", env=other)
    assert installed_service(home.locations) and manager.runs == [home.daemon.pid]
    assert is_locked(home.locations)


def test_a_refresh_restarts_and_adds_nothing(home, systemctl, claude):
    before = home.json("start")["pid"]
    steps = home.json("install", "--refresh")
    assert outcomes(steps) == {"service": "skipped", "daemon": "done", "plugin": "skipped"}
    assert home.daemon.pid != before and systemctl.calls == []


def test_a_refresh_renews_the_plugin_and_leaves_it_disabled(home, claude):
    home.run("install")
    subprocess.run(["claude", "plugin", "disable", "ccs@ccsd"], env=home.env, check=True)
    before, stale = claude.plugins["plugin"], home.data / "marketplace/plugins/ccs/stale.md"
    stale.touch()
    home.run("install", "--refresh", env={"XDG_CONFIG_HOME": str(home.path / "moved")})
    after = claude.plugins["plugin"]
    assert after["version"] != before["version"] and not after["enabled"] and not stale.exists()
