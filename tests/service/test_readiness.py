"""The daemon as a manager runs it, with a real notify socket."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from ccsctl.launch.connect import connect_if_running
from ccsctl.service.manager import daemon_command
from tests.support.home import wait_for


@pytest.fixture
def listener():
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as made:
        made.settimeout(30)
        yield made


def service(home, **env):
    return home.spawn(*daemon_command(), "--service", env=home.env | env, stderr=subprocess.PIPE)


@pytest.mark.parametrize("is_abstract", [False, True] if sys.platform == "linux" else [False])
def test_it_answers_once_it_says_ready(home, listener, is_abstract):
    address = f"@{home.path}" if is_abstract else f"{home.path}/notify"
    listener.bind(address.replace("@", "\0"))
    process = service(home, NOTIFY_SOCKET=address)
    assert listener.recv(100) == b"READY=1"
    connection = connect_if_running(home.locations)
    assert b'"pid":%d' % process.pid in connection.request([b'{"request":"ping"}'])[0]
    connection.close()
    process.terminate()
    assert listener.recv(100) == b"STOPPING=1"
    assert process.wait(30) == 0


def test_the_daemon_that_hands_over_ends_cleanly(home):
    first = home.spawn(*daemon_command())
    wait_for(lambda: os.path.exists(home.locations.socket))
    second = service(home, NOTIFY_SOCKET=f"{home.path}/nobody-listens")
    assert first.wait(30) == 0
    wait_for(lambda: Path(home.locations.lock).read_text().strip() == str(second.pid))
    assert home.json("start")["pid"] == second.pid


@pytest.mark.parametrize(
    ("env", "status"), [({"NOTIFY_SOCKET": f"@ccsd-test-{os.getpid()}"}, 78), ({}, 0)]
)
def test_a_lasting_failure_asks_for_no_restart(home, env, status):
    home.data.mkdir(parents=True)
    (home.data / "format").write_text("99\n")
    process = service(home, **env)
    assert b"store format '99'" in process.communicate(timeout=30)[1]
    assert process.returncode == status
