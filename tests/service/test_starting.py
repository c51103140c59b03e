"""Starting the daemon, and waiting for it, where things are not as usual."""

import fcntl
import os
import resource
import socket
import time
from contextlib import ExitStack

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
