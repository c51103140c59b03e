"""The documented protocol, spoken by plain pyzmq."""

import os
import socket
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import zmq
from hypothesis import given, settings
from hypothesis import strategies as st

from ccsctl.launch.wire import Connection
from ccsd.protocol.base import LARGEST_REQUEST
from ccsd.protocol.sessions import FindSessions


@pytest.fixture
def connect(sample_home):
    sample_home.run("start")
    with zmq.Context() as context:
        sockets = []

        def make(kind=zmq.REQ):
            sockets.append(context.socket(kind))
            sockets[-1].rcvtimeo, sockets[-1].linger = 20_000, 0
            sockets[-1].connect(f"ipc://{sample_home.locations.socket}")
            return sockets[-1]

        yield make


def test_req_and_dealer_sockets_get_the_same_answer_as_ccsctl(connect, sample_home):
    expected = {"ok": True, "result": sample_home.json("find", "retry")}
    for kind in (zmq.REQ, zmq.DEALER):
        client = connect(kind)
        client.send_json({"protocol": 1, "request": "find", "words": ["retry"]})
        assert client.recv_json() == expected


@pytest.mark.parametrize(
    ("frames", "code"),
    [
        ([b""], "bad_request"),
        ([b"\xff\x00"], "bad_request"),
        ([b"[" * 100_000], "bad_request"),
        ([b'{"request":"nothing"}'], "bad_request"),
        ([b'{"request":"info","ref":5}'], "bad_request"),
        ([b'{"request":"archive","refs":["80f58467"],"dryrun":true}'], "bad_request"),
        ([b'{"request":"delete"}'], "bad_request"),
        ([b'{"request":"list","scope":{"project":"a\\u0000b"}}'], "bad_request"),
        ([b"{}", b"{}"], "bad_request"),
        ([b'{"request":"list","protocol":2}'], "protocol"),
        ([b'{"request":"info","ref":"absent"}'], "not_found"),
        ([b'{"request":"info","ref":"8"}'], "ambiguous"),
    ],
    ids=range(12),
)
def test_a_bad_message_gets_an_error_code(connect, frames, code):
    client = connect()
    client.send_multipart(frames)
    assert client.recv_json()["error"]["code"] == code


def test_oversized_and_foreign_bytes_do_not_disturb_others(connect, sample_home):
    with pytest.raises(ConnectionError):
        Connection(sample_home.locations.socket, 20).request([b" " * (LARGEST_REQUEST + 1)], 20)
    with socket.socket(socket.AF_UNIX) as raw:
        raw.connect(sample_home.locations.socket)
        raw.sendall(b"GET / HTTP/1.1\r\n\r\n" * 20)
        client = connect()
        client.send_multipart([b"relay"])
        assert client.recv() == b"declined"
        client.send_json({"request": "ping", "protocol": 99})
        assert client.recv_json()["result"]["protocol"] == 1


def test_a_hundred_clients_at_once(sample_home):
    expected = sample_home.ask(FindSessions())
    with ThreadPoolExecutor(100) as pool:
        answers = list(pool.map(lambda _: sample_home.ask(FindSessions()), range(500)))
    assert answers == [expected] * 500


def test_another_user_reaches_neither_the_socket_nor_the_data(sample_home):
    sample_home.settle()
    for path in (sample_home.data, *sample_home.data.glob("*/**/*")):
        assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO), path
    if os.geteuid() != 0:
        pytest.skip("needs root to become another user")
    sample_home.path.chmod(0o755)
    script = (
        "import os, socket, sys\nos.setuid(65534)\nos.listdir(sys.argv[1])\n"
        "print(socket.socket(socket.AF_UNIX).connect_ex(sys.argv[2]), os.access(sys.argv[3], 4))"
    )
    arguments = [sample_home.path, sample_home.locations.socket, sample_home.data]
    assert subprocess.check_output([sys.executable, "-c", script, *arguments]) == b"13 False\n"


def test_the_wire_client_carries_any_frames_to_libzmq_and_back(home):
    path = str(home.path / "echo")
    with zmq.Context() as context, context.socket(zmq.REP) as echo:
        echo.bind(f"ipc://{path}")
        sizes = st.sampled_from([0, 255, 256, 65_536, 300_000]).map(os.urandom)

        @settings(max_examples=100)
        @given(st.lists(st.binary(max_size=300) | sizes, min_size=1, max_size=6))
        def round_trip(frames):
            server = threading.Thread(target=lambda: echo.send_multipart(echo.recv_multipart()))
            server.start()
            connection = Connection(path, 20)
            assert connection.request(frames, 20) == frames
            connection.close()
            server.join()

        round_trip()
