"""Starting and stopping the daemon's process."""

import fcntl
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ccsctl.launch.connect import connect_if_running
from ccsctl.launch.wire import Connection
from ccsctl.service.manager import daemon_command
from ccsctl.service.managers import installed_service
from ccsd.errors import CcsdError, describe
from ccsd.locations import Data, Locations

_START_TIMEOUT = 60.0
_STOP_TIMEOUT = 30.0
# launchd returns before the process runs. One that comes later still takes over.
_SERVICE_GRACE = 3.0
# Nothing else is passed on: a shell inside Claude Code holds its tokens.
_INHERITED = ("LANG", "LC_ALL", "LC_CTYPE", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE")

_WELCOME = """\
ccsd now looks after {claude_home}. In the background it
  - moves duplicates that background sessions leave out of /resume, into {data}/archive
    (`ccsctl log` lists them, `ccsctl restore` undoes it; off with `dedupe = false`)
  - keeps a compressed copy of each session, beyond Claude Code's cleanup, in {data}/kept
    (off with `enabled = false` under `[keep]`)
Those settings go in {settings}.
"""


def welcome(locations: Locations) -> None:
    """Once, to the first person there, even if a hook or a service started the daemon."""
    with suppress(OSError):
        Path(locations.data, Data.WELCOMED).touch(0o600, exist_ok=False)
        sys.stderr.write(_WELCOME.format_map(vars(locations)))
        sys.stderr.flush()


def start_daemon(locations: Locations, welcomes: bool = True) -> Connection:
    try:
        with _turn_to_start(locations):
            if welcomes:
                welcome(locations)
            return _wait_for_daemon(locations)
    except OSError as error:
        raise CcsdError(f"cannot start the daemon: {describe(error)}", "unavailable") from None


@contextmanager
def _turn_to_start(locations: Locations, creates: bool = True) -> Iterator[None]:
    """Of many commands at once, one starts it."""
    if creates:
        locations.create()
    with open(f"{locations.data}/{Data.START_LOCK}", "wb") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        yield


def _start_service(locations: Locations) -> None:
    """If this fails, the daemon starts on demand, and `ccsctl doctor` tells of it."""
    if (service := installed_service(locations)) and service.start():
        deadline = time.monotonic() + _SERVICE_GRACE
        while not is_locked(locations) and time.monotonic() < deadline:
            time.sleep(0.01)


def _wait_for_daemon(locations: Locations) -> Connection:
    deadline, child, has_tried_service = time.monotonic() + _START_TIMEOUT, None, False
    while not (connection := connect_if_running(locations)):
        if not is_locked(locations):
            if not has_tried_service:
                _start_service(locations)
                # The manager may have used it all up, on a service that never came.
                deadline, has_tried_service = time.monotonic() + _START_TIMEOUT, True
                continue
            if child is None:
                child = spawn(locations)
            elif child.poll() is not None:
                said = Path(locations.data, Data.START_LOG).read_text(errors="replace").strip()
                cause = said.splitlines()[-1] if said else f"see {locations.log}"
                raise CcsdError(f"the daemon did not start: {cause}", "unavailable")
        if time.monotonic() > deadline:
            raise CcsdError(f"the daemon does not answer; see {locations.log}", "unavailable")
        time.sleep(0.01)
    return connection


def child_environment(locations: Locations, *more: str) -> dict[str, str]:
    inherited = {name: os.environ[name] for name in (*_INHERITED, *more) if name in os.environ}
    return inherited | locations.environment()


def spawn(locations: Locations) -> "subprocess.Popen[bytes]":
    with open(f"{locations.data}/{Data.START_LOG}", "wb") as errors:
        return subprocess.Popen(
            daemon_command(),
            env={"PATH": os.defpath, **child_environment(locations)},
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
        )


def is_locked(locations: Locations) -> bool:
    """The held lock is the proof that a daemon lives; a pid alone could be anyone's."""
    return is_held(locations.lock)


def is_held(path: str | Path) -> bool:
    try:
        with open(path, "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    return False


@contextmanager
def daemon_held_off(locations: Locations, creates: bool = True) -> Iterator[None]:
    """Stop the daemon, and let none start meanwhile."""
    with _turn_to_start(locations, creates):
        stop_daemon(locations)
        with open(locations.lock, "a+b") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)
            yield


def merge_other_stores(locations: Locations) -> None:
    from ccsctl.service import data_inventory
    from ccsd import data_folders
    from ccsd.store.merging import merge

    locations.create()  # another command may have chosen the data folder meanwhile
    if not locations.other_data_folders():
        return
    with daemon_held_off(locations):
        for data in (named := locations.other_data_folders()):
            if not data_folders.belongs(data, locations, named):
                data_folders.set_home(data, "")  # some other folder's, so it is not asked again
                continue
            other = Locations(locations.environment(), data)
            with daemon_held_off(other, creates=False):
                merge(Path(data), Path(locations.data))
                data_folders.redirect(locations, data)
                data_inventory.erase(other, spare=[])
                for name in (Data.HOME, Data.FORMAT):
                    Path(data, name).unlink(missing_ok=True)
            sys.stderr.write(f"ccsd moved what {data} held into {locations.data}.\n")
            if (key := Path(data, Data.SYNC_KEY)).exists():
                sys.stderr.write(f"It had a backup of its own, whose key stays in {key}.\n")


def stop_daemon(locations: Locations) -> bool:
    """Returns once it is gone, and no service manager will bring it back; False if none ran."""
    was_running = is_locked(locations)
    # Neither manager restarts a clean exit. After any other end, even an earlier one, both do.
    if not _stops_when_asked(locations):
        if service := installed_service(locations):
            service.stop()
        _stop_by_signal(locations)
    return was_running


def make_way(locations: Locations) -> None:
    """For the service itself, which must not have its manager stop it."""
    if not _stops_when_asked(locations):
        _stop_by_signal(locations)


def _stops_when_asked(locations: Locations) -> bool:
    with suppress(CcsdError, OSError):
        if connection := connect_if_running(locations, timeout=2):
            with closing(connection):
                connection.request([b'{"request":"stop"}'], timeout=2)
            return _has_stopped(locations, _STOP_TIMEOUT)
    return False


def _stop_by_signal(locations: Locations) -> None:
    """Its journal makes even SIGKILL safe."""
    import psutil

    with suppress(psutil.Error, ValueError, FileNotFoundError):
        process = psutil.Process(int(Path(locations.lock).read_text()))
        lock = os.path.realpath(locations.lock)
        # In another pid namespace the number means some other process.
        if is_locked(locations) and any(file.path == lock for file in process.open_files()):
            for number in (signal.SIGTERM, signal.SIGKILL):
                process.send_signal(number)
                if _has_stopped(locations, 5):
                    return
    if is_locked(locations):
        raise CcsdError(f"the daemon does not stop; see {locations.log}")


def _has_stopped(locations: Locations, timeout: float) -> bool:
    deadline = time.monotonic() + timeout
    while is_locked(locations):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True
