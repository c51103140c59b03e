"""`ccsd`: the daemon in the foreground."""

import fcntl
import gc
import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from ccsd import __version__, project_files, system
from ccsd.catalog.cache import HeadStart
from ccsd.errors import CcsdError, describe
from ccsd.locations import Data, Locations

_LOG_BYTES = 1 << 20
_USAGE = """\
Usage: ccsd [--service] [--version] [--help]

Runs the session daemon in the foreground. `ccsctl` starts it by itself when it is needed.

  --service  For service managers: take over from a daemon that runs already."""

log = logging.getLogger("ccsd")


def main() -> None:
    match sys.argv[1:]:
        case [] | ["--service"]:
            pass
        case ["--version"]:
            return print(f"ccsd {__version__}")
        case ["--help" | "-h"]:
            return print(_USAGE)
        case _:
            print(_USAGE, file=sys.stderr)
            sys.exit(2)
    is_service = "--service" in sys.argv
    notify_socket = os.environ.pop("NOTIFY_SOCKET", None)  # it is not for our children
    try:
        status = _run(Locations(os.environ), is_service, notify_socket)
    except (CcsdError, OSError) as error:
        print(f"ccsd: {describe(error)}", file=sys.stderr)
        # A restart would meet the same cause. launchd restarts after any status but 0.
        status = (os.EX_CONFIG if notify_socket else 0) if is_service else 1
    logging.shutdown()
    os._exit(status)  # threads that wait for requests must not hold up the exit


def _run(locations: Locations, is_service: bool, notify_socket: str | None) -> int:
    os.umask(0o077)
    # The catalog is many objects and no cycles; by default the collector walks it again and again.
    gc.set_threshold(20_000, 20, 20)
    sys.setswitchinterval(0.0005)  # or a query waits 5 ms for background work at each system call
    locations.create()
    if not (_take_lock(locations) or (is_service and _take_over(locations))):
        raise CcsdError(f"another daemon already serves {locations.claude_home}")
    os.chdir("/")
    _start_log(locations.log)
    project_files.become_daemon(locations.user_home, is_service)
    system.allow_many_files()
    system.keep_out_of_backups(Path(locations.data, Data.CACHE_TAG))
    head_start = HeadStart(Path(locations.data, Data.CATALOG), locations.claude_home)

    # These load while the children read.
    from ccsctl.relay_server import load_commands, relay
    from ccsd.daemon import requests
    from ccsd.daemon.core import Daemon
    from ccsd.daemon.server import Server

    daemon = Daemon(locations, lambda events: server.publish(events))
    failures: list[Exception] = []

    def respond(frames: list[bytes]) -> list[bytes]:
        if frames[0] == b"relay":
            return relay(frames[1:], locations, lambda request: requests.answer(daemon, request))
        if len(frames) > 1:
            return [requests.failure("bad_request", "a request is one frame of JSON")]
        return [requests.reply_to(daemon, frames[0])]

    def start() -> None:
        try:
            daemon.start(head_start.collect)
            load_commands()
        except Exception as error:
            log.exception("cannot start")
            failures.append(error)
            stop()

    def stop(*_signal: object) -> None:
        daemon.stopping.set()
        server.ring()

    server: Server = Server(locations, respond)
    signal.set_wakeup_fd(server.doorbell, warn_on_full_buffer=False)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, stop)
    log.info("ccsd %s started as process %d for %s", __version__, os.getpid(), daemon.store.home)
    threading.Thread(target=start, name="start", daemon=True).start()
    _notify(notify_socket, b"READY=1")  # requests now wait for the catalog, however long it takes
    server.serve(daemon.stopping)
    _notify(notify_socket, b"STOPPING=1")
    server.close()
    daemon.stop()
    log.info("stopped")
    if failures:
        raise CcsdError(f"cannot start: {describe(failures[0])}")
    return 0


def _take_lock(locations: Locations) -> bool:
    """Held until the process ends, however it ends."""
    descriptor = os.open(locations.lock, os.O_RDWR | os.O_CREAT, 0o600)
    # ccsctl that only asks whether the lock is held takes it for a moment.
    for _ in range(10):
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.02)
        else:
            with suppress(OSError):  # on a full disk the daemon is needed to delete sessions
                os.pwrite(descriptor, b"%-10d\n" % os.getpid(), 0)
            return True
    os.close(descriptor)
    return False


def _take_over(locations: Locations) -> bool:
    """More than once, because ccsctl may start another in the moment between."""
    from ccsctl.daemon_process import make_way

    for _ in range(3):
        make_way(locations)
        if _take_lock(locations):
            return True
    return False


def _notify(address: str | None, state: bytes) -> None:
    """By sd_notify(3), where a leading `@` stands for the abstract namespace."""
    if address:
        import socket

        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
                manager.sendto(state, "\0" + address[1:] if address[0] == "@" else address)
        except OSError as error:
            log.warning("cannot notify the service manager: %s", error)


def _start_log(path: str) -> None:
    handlers: list[logging.Handler] = [RotatingFileHandler(path, "a", _LOG_BYTES, 1, "utf-8")]
    if sys.stderr.isatty():
        handlers.append(logging.StreamHandler())
    logging.raiseExceptions = False  # a full disk
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", handlers=handlers)
    log.setLevel(logging.INFO)
