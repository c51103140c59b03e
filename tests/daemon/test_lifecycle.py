import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ccsctl
import ccsd
from ccsctl.daemon_process import daemon_command, is_locked
from tests.support.home import wait_for
from tests.support.isolation import REAL_HOME


def test_the_suite_is_cut_off_from_the_real_claude_code(make_home):
    assert Path.home() != REAL_HOME
    assert shutil.which("claude") is None
    assert not [name for name in os.environ if name.startswith(("CLAUDE", "ANTHROPIC", "XDG_"))]
    with pytest.raises(RuntimeError, match="real home"):
        make_home(path=REAL_HOME)


def test_twenty_clients_start_one_daemon_and_one_of_them_explains(home):
    with ThreadPoolExecutor(20) as pool:
        runs = list(pool.map(lambda _: home.run("list", "--json"), range(20)))
    assert {run.stdout for run in runs} == {"[]\n"}
    (welcome,) = [run.stderr for run in runs if run.stderr]
    assert f"{home.data}/archive" in welcome
    assert "dedupe = false" in welcome
    assert Path(home.locations.log).read_text().count("started as process") == 1


def test_a_second_daemon_refuses_and_sigterm_stops_the_first_cleanly(home):
    first = home.spawn(*daemon_command())
    wait_for(lambda: Path(home.locations.socket).exists())
    second = subprocess.run(daemon_command(), env=home.env, capture_output=True, text=True)
    assert "another daemon" in second.stderr
    assert home.json("start")["pid"] == first.pid
    first.terminate()
    assert first.wait(20) == 0
    assert not Path(home.locations.socket).exists()
    assert home.json("status") == {"running": False}
    assert not is_locked(home.locations)


def test_the_daemon_inherits_no_token_and_is_found_from_any_shell(home):
    env = {"CLAUDE_CODE_MESSAGING_TOKEN": "t", "XDG_RUNTIME_DIR": "/a", "TMPDIR": str(home.path)}
    pid = home.json("start", env=env)["pid"]
    assert not env.keys() & home.daemon.environ().keys()
    assert home.json("start", env={"CLAUDE_CONFIG_DIR": f"{home.claude}/"})["pid"] == pid


def test_each_claude_home_has_its_own_daemon_and_data(home, make_home):
    other = make_home(path=home.path, CLAUDE_CONFIG_DIR=str(home.path / "work"))
    session = other.session().turn()
    other.run("archive", session.id)
    assert home.ids("list", "--state", "archived") == []
    assert home.daemon != other.daemon
    other.stop()


def test_a_data_folder_too_deep_for_a_socket(home):
    home.env["CCSD_HOME"] = str(home.path / ("深" * 60))
    status = home.json("status", "--wait")
    assert len(status["socket"].encode()) <= 100


def test_stop_ends_a_hung_daemon(home):
    home.run("start")
    home.daemon.send_signal(signal.SIGSTOP)
    home.run("stop")
    assert not is_locked(home.locations)


def test_an_older_daemon_is_replaced(home):
    for package in (ccsd, ccsctl):
        shutil.copytree(package.__path__[0], home.path / "old" / package.__name__)
    (home.path / "old/ccsd/__init__.py").write_text('__version__ = "0.0.1"')
    assert home.json("start", env={"PYTHONPATH": str(home.path / "old")})["version"] == "0.0.1"
    home.run("list")
    assert home.json("status")["version"] == ccsd.__version__


def test_a_newer_store_is_refused_untouched(home):
    home.data.mkdir(parents=True)
    (home.data / "format").write_text("99\n")
    assert "upgrade ccsd" in home.run("list", code=1).stderr


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("dedup = false", "dedup"),
        ('dedupe = "no"', "bool"),
        ("[keep", "line 1"),
        ('client = "\'"', "quotation"),
    ],
)
def test_broken_settings_are_named_and_nothing_moves_by_default(home, settings, complaint):
    home.copy_samples()
    home.configure(settings + "\n")
    error = home.run("list", code=1).stderr
    assert home.locations.settings in error
    assert complaint in error
    wait_for(lambda: "housekeeping failed" in Path(home.locations.log).read_text())
    assert not (home.data / "archive").exists()
    Path(home.locations.settings).write_bytes(b"\xef\xbb\xbfdedupe = false\r\n")
    assert home.json("status", "--wait")["sessions"] == {"active": 12}


def test_a_daemon_whose_data_folder_is_removed_stops(home):
    daemon = home.spawn(*daemon_command())
    wait_for(lambda: Path(home.locations.socket).exists())
    home.settle()
    shutil.rmtree(home.data)
    successor = home.json("start")["pid"]
    (home.claude / "sessions" / "1.json").touch()
    assert daemon.wait(20) == 0
    assert home.json("status")["pid"] == successor
