"""The seam between Linux and macOS. Nothing else in the daemon asks which one it runs on."""

import fcntl
import os
import unicodedata
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import psutil

IS_MACOS = os.uname().sysname == "Darwin"
_F_FULLFSYNC = 51
_M_ARENA_MAX = -8


def start_token(process: "psutil.Process") -> str:
    """When a process began, spelled as Claude Code's registry spells `procStart`."""
    if IS_MACOS:
        return _ps(process, "lstart")  # psutil shifts its create_time() when the clock is set
    # Ticks since boot, which unlike create_time() do not follow the wall clock.
    return Path(f"/proc/{process.pid}/stat").read_bytes().rpartition(b")")[2].split()[19].decode()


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


def sync(descriptor: int) -> None:
    """On macOS fsync stops at the drive's cache; some of its file systems offer no more."""
    if IS_MACOS:
        with suppress(OSError):
            fcntl.fcntl(descriptor, _F_FULLFSYNC)
            return
    os.fsync(descriptor)


def recorded_path(path: str) -> str:
    """A directory as Claude Code would record it."""
    real = os.path.realpath(path)
    return unicodedata.normalize("NFC", real) if IS_MACOS else real


def use_one_heap() -> None:
    """Before any thread starts. Otherwise glibc keeps a heap for each, as large as it ever was."""
    if libc := _glibc():
        libc.mallopt(_M_ARENA_MAX, 1)


def give_back_memory() -> None:
    if libc := _glibc():
        libc.malloc_trim(0)


@cache
def _glibc() -> Any:
    import ctypes

    libc = ctypes.CDLL(None)
    return libc if hasattr(libc, "gnu_get_libc_version") else None
