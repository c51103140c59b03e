"""Starting the daemon, and waiting for it, where things are not as usual."""

import fcntl
import os
import resource
import subprocess
import time
from contextlib import ExitStack
from functools import partial

import pytest

from ccsctl import daemon_process
from ccsctl.launch import connect
from ccsctl.requests import exchange
from ccsd.errors import CcsdError
from ccsd.protocol.control import GetStatus, Ping
from tests.support.home import wait_for


def test_a_python_without_zstandard_is_named(home):
    (home.path / "pyzstd.py").write_text("import _no_zstd")
    said = home.run("list", code=1, env={"PYTHONPATH": str(home.path)}).stderr
    assert "did not start: ccsd: this Python has no Zstandard" in said


def test_each_lock_is_taken_as_nfs_demands(home, monkeypatch):
    """There a shared lock needs a file that is open to read, and an exclusive one to write."""

    def flock(file, operation, real=fcntl.flock):
        mode = fcntl.fcntl(file, fcntl.F_GETFL) & os.O_ACCMODE
        assert mode != (os.O_WRONLY if operation & fcntl.LOCK_SH else os.O_RDONLY)
        real(file, operation)

    monkeypatch.setattr(fcntl, "flock", flock)
    with daemon_process.daemon_held_off(home.locations):
        assert not daemon_process.is_locked(home.locations)


def test_after_a_manager_that_timed_out_the_daemon_has_its_own_time(home, monkeypatch):
    now, late = time.monotonic, []
    monkeypatch.setattr(daemon_process, "_start_service", lambda _: late.append(90))
    monkeypatch.setattr(time, "monotonic", lambda: now() + sum(late))
    assert exchange(daemon_process.start_daemon(home.locations, welcomes=False), Ping()) and late


def test_a_daemon_that_freezes_after_the_handshake_is_given_up(home, monkeypatch):
    monkeypatch.setattr(connect, "_PING_EVERY", 0.001)
    home.run("start")
    assert home.ask(GetStatus())  # pings that are answered end nothing
    monkeypatch.setattr(connect, "_PING_TIMEOUT", 0.2)
    connection = connect.connect_if_running(home.locations)
    home.daemon.suspend()
    try:
        home.wait_until_paused()
        with pytest.raises(CcsdError, match="`ccsctl stop` ends it"):
            exchange(connection, GetStatus())
    finally:
        home.daemon.resume()


def test_uninstall_names_a_drop_in_and_removes_an_empty_folder_of_them(home, systemctl):
    home.run("install")
    (folder := home.path / ".config/systemd/user/ccsd.service.d").mkdir()
    (folder / "override.conf").write_text("[Service]\nNice=5\n")
    assert f"{folder} has your changes" in home.run("uninstall").stdout
    (folder / "override.conf").unlink()
    home.run("install")
    home.run("uninstall")
    assert not folder.exists()


def test_a_daemon_that_is_given_256_descriptors_takes_300_connections(home):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    limit = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (256, hard))
    daemon = home.spawn(*daemon_process.daemon_command(), preexec_fn=limit)
    with ExitStack() as connections:
        for _ in range(300):
            connection = wait_for(lambda: connect.connect_if_running(home.locations))
            connections.callback(connection.close)
        assert home.ask(GetStatus()).pid == daemon.pid


def test_tar_leaves_the_cache_out_of_a_backup(home):
    home.session().turn()
    home.run("list")
    home.stop()
    command = [
        "tar",
        "--exclude-caches-all",
        "-cvf",
        home.path / "backup.tar",
        "-C",
        home.data,
        ".",
    ]
    saved = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
    assert "./format" in saved and "./cache" not in saved and (home.data / "cache/catalog").exists()
