"""`ccsctl hook EVENT`. Claude Code waits for it, so it imports only what Python has loaded already.

Whatever happens, it exits 0 in time and prints nothing but a whole answer of the daemon.
"""

import _signal  # type: ignore[import-not-found]
import os

from ccsctl.launch.connect import connect_if_running
from ccsd.locations import Locations

# With Python's own start, these two stay below the 300 ms that a hook may take.
_INPUT_SECONDS = 0.05
_ANSWER_SECONDS = 0.15
_WAKING_SECONDS = 90
_LARGEST_INPUT = 1 << 20
_ANSWER_START = b'{"ok":true,"result":{'


class _OutOfTime(BaseException):
    pass


def run_hook(event: str) -> None:
    """Ends the process."""
    try:
        _signal.signal(_signal.SIGALRM, _stop_reading)
        request = _request(event, _read_input())
        # The very first look for the data folder can take longer than a hook may.
        _signal.signal(_signal.SIGALRM, _go_on_in_background)
        _signal.setitimer(_signal.ITIMER_REAL, _ANSWER_SECONDS)
        locations = Locations(os.environ)
        _signal.signal(_signal.SIGALRM, _exit)
        if connection := connect_if_running(locations):
            _print_answer(connection.request([request])[0])
        else:
            _go_on_in_background()
            os.closerange(3, 1024)
            from ccsctl.daemon_process import start_daemon

            start_daemon(locations, welcomes=False).request([request])
    finally:
        os._exit(0)


def _stop_reading(*_signal: object) -> None:
    raise _OutOfTime


def _exit(*_signal: object) -> None:
    os._exit(0)


def _read_input() -> bytes:
    """As much as comes in time: the input may be whole though stdin is never closed."""
    data = b""
    try:
        _signal.setitimer(_signal.ITIMER_REAL, _INPUT_SECONDS)
        while len(data) < _LARGEST_INPUT and (chunk := os.read(0, 1 << 16)):
            data += chunk
        _signal.setitimer(_signal.ITIMER_REAL, 0)
    except (_OutOfTime, OSError):
        pass
    return data


def claude_pid() -> int:
    pid = os.environ.get("CLAUDE_PID", "")
    return int(pid) if pid.isdecimal() else 0


def _request(event: str, data: bytes) -> bytes:
    name = event.encode() if event.isascii() and event.isalpha() else b""
    # As a string, so that no input can change or break the request around it.
    text = data.replace(b"\\", b"\\\\").replace(b'"', b'\\"').translate(None, bytes(range(32)))
    fields = name, claude_pid(), text
    return b'{"request":"hook","event":"%b","pid":%d,"input":"%b"}' % fields


def _print_answer(reply: bytes) -> None:
    """A result that is an object is the hook's output, in Claude Code's own format."""
    if reply.startswith(_ANSWER_START):
        os.write(1, reply[len(_ANSWER_START) - 1 : -1])


def _go_on_in_background(*_frame: object) -> None:
    """In a child, which lets go of Claude Code's pipes, or Claude Code would wait for it."""
    if os.fork():
        os._exit(0)
    os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    _signal.signal(_signal.SIGALRM, _exit)
    _signal.setitimer(_signal.ITIMER_REAL, _WAKING_SECONDS)
