"""Running rclone. The key and the target reach it in its environment, never in its arguments."""

import fcntl
import math
import os
import re
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import msgspec

from ccsd.claude.reader import decode
from ccsd.errors import CcsdError
from ccsd.locations import Data, Locations
from ccsd.sync.settings import SyncSettings

PLAIN, ENCRYPTED = "ccsdtarget:", "ccsdbackup:"
NOT_FOUND = (3, 4)  # exit codes
FOLDER = "ccsd-sync"
_WAIT_FOR_EARLIER = 10.0
# We try again by ourselves. The statistics also end an rclone whose daemon was killed: its
# next line meets a closed pipe.
_OPTIONS = (
    *("--retries=1", "--low-level-retries=2", "--contimeout=15s", "--timeout=2m"),
    *("--use-json-log", "--stats=500ms", "--stats-log-level=NOTICE", "--ask-password=false"),
)
_LOG_PREFIX = re.compile(r"^[\d/]+ [\d:]+ |Failed to create file system for \S+: ")


class Outcome(NamedTuple):
    code: int
    output: bytes
    error: str


class _Statistics(msgspec.Struct):
    bytes: int = 0


class _LogLine(msgspec.Struct):
    level: str = ""
    msg: str = ""
    stats: _Statistics | None = None


class Rclone:
    """One command at a time. `stop` may come from any thread."""

    def __init__(self, locations: Locations, settings: SyncSettings, key: str) -> None:
        self.on_progress: Callable[[int], None] = lambda _bytes: None
        self._settings, self._key, self._data = settings, key, Path(locations.data)
        self._process: subprocess.Popen[bytes] | None = None
        self._is_stopped = False
        self._env = {"HOME": locations.user_home, "XDG_CONFIG_HOME": locations.config_home}
        self._env |= settings.env | {
            "RCLONE_CONFIG_CCSDTARGET_TYPE": "alias",
            "RCLONE_CONFIG_CCSDTARGET_REMOTE": settings.target,
            "RCLONE_CONFIG_CCSDBACKUP_TYPE": "crypt",
            "RCLONE_CONFIG_CCSDBACKUP_REMOTE": PLAIN + FOLDER,
        }

    def run(self, *arguments: str, stdin: bytes = b"", timeout: float = math.inf) -> Outcome:
        variable = "RCLONE_CONFIG_CCSDBACKUP_PASSWORD"
        if variable not in self._env and any(ENCRYPTED in each for each in arguments):
            obscured = self._run(("obscure", "-"), self._key.encode(), timeout)
            self._env[variable] = self.require(obscured).decode().strip()
        return self._run(arguments, stdin, timeout)

    def require(self, outcome: Outcome) -> bytes:
        if outcome.code:
            raise CcsdError(f"cannot use {self._settings.shown_target}: {outcome.error}")
        return outcome.output

    def stop(self) -> None:
        self._is_stopped = True
        if process := self._process:
            process.kill()

    def _program(self) -> str:
        recorded = self._settings.rclone
        found = shutil.which(recorded) or shutil.which("rclone", path=self._env.get("PATH"))
        if found is None:
            raise CcsdError(f"rclone is not at {recorded}; install it again", "refused")
        return found

    def _run(self, arguments: tuple[str, ...], stdin: bytes, timeout: float) -> Outcome:
        with (
            self._turn() as lock,
            tempfile.TemporaryFile(dir=self._data) as given,
            tempfile.TemporaryFile(dir=self._data) as output,
        ):
            given.write(stdin)
            given.seek(0)
            command, pipe = [self._program(), *_OPTIONS, *arguments], subprocess.PIPE
            with subprocess.Popen(
                command,
                env=self._env,
                stdin=given,
                stdout=output,
                stderr=pipe,
                pass_fds=[lock],
                umask=self._settings.umask,
            ) as process:
                self._process = process
                timer = threading.Timer(min(timeout, threading.TIMEOUT_MAX), process.kill)
                timer.daemon = True
                timer.start()
                if self._is_stopped:
                    process.kill()
                error = self._follow(process.stderr) if process.stderr else ""
            timer.cancel()
            if self._is_stopped:
                raise CcsdError("sync is stopping; try again", "unavailable")
            output.seek(0)
            if process.returncode < 0:
                error = "rclone got no answer, or was killed"
            return Outcome(process.returncode, output.read(), error or "rclone failed")

    def _follow(self, log: IO[bytes]) -> str:
        """Returns the first error, since later ones only sum up."""
        error = last = ""
        for raw in log:
            line = decode(raw, _LogLine) or _LogLine(msg=raw.decode(errors="replace"))
            if line.stats:
                self.on_progress(line.stats.bytes)
            elif line.msg.strip():
                last = line.msg
                error = error or (last if line.level in ("error", "critical", "fatal") else "")
        words = (error or last).replace(self._settings.target, self._settings.shown_target)
        return " ".join(_LOG_PREFIX.sub("", words).split())[:400]

    @contextmanager
    def _turn(self) -> Iterator[int]:
        """rclone inherits this lock, so one that outlives its daemon never runs beside the next."""
        descriptor = os.open(self._data / Data.RCLONE_LOCK, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            deadline = time.monotonic() + _WAIT_FOR_EARLIER
            while not _try_lock(descriptor):
                if time.monotonic() > deadline:
                    raise CcsdError("an earlier rclone is still running")
                time.sleep(0.05)
            yield descriptor
            fcntl.flock(descriptor, fcntl.LOCK_UN)  # also for an ssh that rclone left running
        finally:
            os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
