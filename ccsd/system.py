"""The seam between Linux and macOS. Nothing else in the daemon asks which one it runs on."""

import fcntl
import os
import resource
import select
import sys
import threading
import time
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import psutil

IS_MACOS = os.uname().sysname == "Darwin"
WATCHES_TREES = IS_MACOS  # one FSEvents stream covers a whole tree
_F_FULLFSYNC, _F_BARRIERFSYNC = 51, 85
_M_ARENA_MAX = -8
_GUARDED = (
    *("Desktop", "Documents", "Downloads"),
    *("Library/Mobile Documents", "Library/CloudStorage", "/Volumes"),
)
_MOST_FILES = 10_240  # OPEN_MAX of macOS
_CACHE_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"  # https://bford.info/cachedir/
_NO_BACKUP = b"com.apple.metadata:com_apple_backup_excludeItem"


def start_token(process: "psutil.Process") -> str:
    """When a process began, spelled as Claude Code's registry spells `procStart`."""
    if IS_MACOS:
        return _ps(process, "lstart")  # psutil shifts its create_time() when the clock is set
    # Ticks since boot, which unlike create_time() do not follow the wall clock.
    return Path(f"/proc/{process.pid}/stat").read_bytes().rpartition(b")")[2].split()[19].decode()


def command_token(pid: int) -> int:
    """Changes when a process execs. On Linux it costs a twentieth of asking psutil."""
    if IS_MACOS:
        return time.monotonic_ns()
    try:
        with open(f"/proc/{pid}/cmdline", "rb", buffering=0) as file:
            return hash(file.read(4096))
    except OSError:
        return 0


def wait_for_exit(pid: int) -> None:
    """Not psutil's wait(), which goes on until the parent has reaped the process."""
    if sys.platform == "darwin":
        with closing(select.kqueue()) as queue:
            ends = select.kevent(pid, select.KQ_FILTER_PROC, fflags=select.KQ_NOTE_EXIT)
            queue.control([ends], 1)
    else:
        with open(_pidfd(pid), "rb", buffering=0) as process:
            (poller := select.poll()).register(process, select.POLLIN)
            poller.poll()


def _pidfd(pid: int) -> int:
    if not hasattr(os, "pidfd_open"):  # Python was built against old headers
        raise OSError
    return os.pidfd_open(pid)


def terminal_of(process: "psutil.Process") -> str | None:
    """Not psutil's terminal(), which knows only the terminals that existed at its first call."""
    if IS_MACOS:
        name = _ps(process, "tty")
        path = f"/dev/{name}" if name.strip("?") else ""
    else:
        path = os.readlink(f"/proc/{process.pid}/fd/0")
    return path if path.startswith(("/dev/tty", "/dev/pts/")) else None


@lru_cache(256)
def _ps(process: "psutil.Process", column: str) -> str:
    """Empty if it cannot tell. Two Process objects are equal only if their start times are."""
    import subprocess

    command = ["/bin/ps", "-o", f"{column}=", "-p", str(process.pid)]
    try:
        output = subprocess.check_output(command, env={"LC_ALL": "C", "TZ": "UTC"}, text=True)
    except (OSError, subprocess.CalledProcessError):
        return ""
    return output.strip()


def is_our_pid_domain(domain: str) -> bool:
    """Whether pids in Claude Code's `pidDomain` mean the processes that we can see."""
    return domain == ("darwin" if IS_MACOS else _linux_pid_domain())


@cache
def _linux_pid_domain() -> str:
    machine = ""
    with suppress(OSError):  # containers often have none
        machine = Path("/etc/machine-id").read_text().strip()
    return f"linux:{machine}:{os.readlink('/proc/self/ns/pid')}"


class _Syncs(threading.local):
    are_shared = False
    unflushed: int | None = None  # a descriptor on the drive whose flush is due


_syncs = _Syncs()


def sync(descriptor: int) -> None:
    """On macOS fsync stops at the drive's cache; some of its file systems offer no more."""
    if IS_MACOS and _syncs.are_shared:
        last = _syncs.unflushed
        if last is not None and os.fstat(last).st_dev != os.fstat(descriptor).st_dev:
            _flush()  # a barrier orders the writes of one drive only
        with suppress(OSError):
            fcntl.fcntl(descriptor, _F_BARRIERFSYNC)
            if _syncs.unflushed is None:
                _syncs.unflushed = os.dup(descriptor)
            return
    _sync_fully(descriptor)


def _sync_fully(descriptor: int) -> None:
    if IS_MACOS:
        with suppress(OSError):
            fcntl.fcntl(descriptor, _F_FULLFSYNC)
            return
    os.fsync(descriptor)


def _flush() -> None:
    descriptor, _syncs.unflushed = _syncs.unflushed, None
    if descriptor is not None:
        try:
            _sync_fully(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def sharing_syncs() -> Iterator[None]:
    """Writes keep their order, and on macOS one slow flush at the end makes them all durable."""
    were_shared, _syncs.are_shared = _syncs.are_shared, True
    try:
        yield
    finally:
        _syncs.are_shared = were_shared
        if not were_shared:
            _flush()


def composed(path: str) -> str:
    """In the Unicode form in which Claude Code records it."""
    return unicodedata.normalize("NFC", path) if IS_MACOS else path


def is_guarded_by_macos(path: str, user_home: str) -> bool:
    """Whether macOS lets a launch agent in only after a dialog, whatever the terminal may do."""
    folders = (os.path.join(user_home, folder, "").casefold() for folder in _GUARDED)
    return f"{path}/".casefold().startswith(tuple(folders))


@cache
def ignores_case(folder: str) -> bool:
    """Whether its disk does, as a Mac's usually does."""
    with suppress(OSError):
        return folder != folder.swapcase() and os.path.samefile(folder, folder.swapcase())
    return False


def allow_many_files() -> None:
    """libzmq aborts when a connection finds no descriptor, and macOS starts a process with 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_FILES if hard == resource.RLIM_INFINITY else min(hard, _MOST_FILES)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def keep_out_of_backups(tag: Path) -> None:
    """The folder of `tag`. borg, restic and tar can go by that file, Time Machine by a mark."""
    with suppress(OSError):
        tag.parent.mkdir(0o700, exist_ok=True)
        tag.write_text(_CACHE_TAG)
        if IS_MACOS:
            import plistlib

            value = plistlib.dumps("com.apple.backupd", fmt=plistlib.FMT_BINARY)
            _libc().setxattr(bytes(tag.parent), _NO_BACKUP, value, len(value), 0, 0)


def use_one_heap() -> None:
    """Before any thread starts. Otherwise glibc keeps a heap for each, as large as it ever was."""
    if libc := _glibc():
        libc.mallopt(_M_ARENA_MAX, 1)


def give_back_memory() -> None:
    if libc := _glibc():
        libc.malloc_trim(0)


def _glibc() -> Any:
    return _libc() if hasattr(_libc(), "gnu_get_libc_version") else None


@cache
def _libc() -> Any:
    import ctypes

    return ctypes.CDLL(None)
