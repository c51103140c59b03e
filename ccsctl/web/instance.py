"""The one viewer of a Claude home: finding it, starting it and stopping it.

Its lock proves that it lives, and its private state file tells the port and the token. It ends
once that file is gone.
"""

import errno
import fcntl
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from html import escape
from pathlib import Path
from typing import BinaryIO

import msgspec

from ccsctl.daemon_process import child_environment, is_held
from ccsd import __version__, files
from ccsd.errors import CcsdError
from ccsd.locations import Data, Locations

DEFAULT_PORT = 29898
HOST = "127.0.0.1"

_STOP_TIMEOUT = 10.0


class Viewer(msgspec.Struct):
    version: str
    pid: int
    port: int
    token: str

    def url(self, page: str) -> str:
        """A browser sends no fragment, so the token is in no request line and no Referer."""
        return f"http://{HOST}:{self.port}{page}#token={self.token}"


class Instance:
    def __init__(self, locations: Locations) -> None:
        self._locations = locations
        self._folder = Path(locations.data, Data.VIEWER)
        self.state = self._folder / "viewer.json"
        self._lock: BinaryIO | None = None

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Of several commands at once, one starts it."""
        self._locations.create()
        files.make_folder(self._folder)
        with open(self._folder / "start.lock", "wb") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            yield

    def running(self) -> Viewer | None:
        """One of another version is stopped, since it may no longer find its own files."""
        with suppress(FileNotFoundError, msgspec.DecodeError):
            viewer = msgspec.json.decode(self.state.read_bytes(), type=Viewer)
            if viewer.version == __version__ and self._is_locked():
                return viewer
        self.stop()
        return None

    def stop(self) -> bool:
        was_running = self._is_locked()
        self.state.unlink(missing_ok=True)
        (self._folder / "open.html").unlink(missing_ok=True)
        deadline = time.monotonic() + _STOP_TIMEOUT
        while self._is_locked():
            if time.monotonic() > deadline:
                raise CcsdError("the viewer does not stop; it may still be writing an export")
            time.sleep(0.02)
        return was_running

    def claim(self, listener: socket.socket) -> Viewer:
        """Makes this process the viewer, for as long as this object lives."""
        self._lock = open(self._folder / "viewer.lock", "wb")  # noqa: SIM115
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        port = listener.getsockname()[1]
        viewer = Viewer(__version__, os.getpid(), port, secrets.token_urlsafe(32))
        files.write_file(self.state, msgspec.json.encode(viewer))
        return viewer

    def spawn(self, listener: socket.socket) -> Viewer:
        log = self._folder / "viewer.log"
        with log.open("wb") as errors:
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", "ccsctl.web", str(listener.fileno())],
                env=child_environment(self._locations, "PATH", "TZ"),
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                pass_fds=[listener.fileno()],
                start_new_session=True,
            )
        assert child.stdout
        with child.stdout:
            child.stdout.readline()
        if viewer := self.running():
            return viewer
        raise CcsdError(f"the viewer did not start; see {log}")

    def leading_to(self, url: str) -> str:
        """The address of a private file that leads to `url`. Anyone can read a browser's argv."""
        page = f'<!doctype html><meta http-equiv="refresh" content="0;url={escape(url)}">'
        files.write_file(path := self._folder / "open.html", page.encode())
        return path.as_uri()

    def _is_locked(self) -> bool:
        return is_held(self._folder / "viewer.lock")


def listen(port: int | None) -> socket.socket:
    """Without `port`, the usual one or else any that is free."""
    try:
        return socket.create_server((HOST, DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return socket.create_server((HOST, 0))
        cause = os.strerror(error.errno or 0)
        raise CcsdError(f"cannot listen on port {port or DEFAULT_PORT}: {cause}") from None
