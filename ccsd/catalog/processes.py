"""What psutil says about Claude Code's processes."""

import os
from contextlib import suppress

import psutil

from ccsd import system
from ccsd.catalog.liveness import UnregisteredClaude
from ccsd.claude import layout, registry

# The registry is written shortly after the process begins, never before.
_START_SLACK_SECONDS = 5


def is_running(pid: int) -> bool:
    return start_of(pid) is not None


def start_of(pid: int) -> str | None:
    """A token that tells this process from a later one with its pid; None if it is dead."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        return system.start_token(process)
    except (psutil.AccessDenied, PermissionError):
        return ""
    except (psutil.Error, OSError, ValueError, OverflowError):
        return None


def still_runs(entry: registry.Entry) -> bool:
    """In doubt, yes: a session that is wrongly open only waits."""
    start = start_of(entry.pid)
    if start and entry.proc_start:
        return start.split() == entry.proc_start.split()
    if start and entry.started_at:
        with suppress(psutil.Error):
            began = psutil.Process(entry.pid).create_time()
            return began <= entry.started_at / 1000 + _START_SLACK_SECONDS
    return start is not None


def terminal_of(pid: int) -> str | None:
    with suppress(psutil.Error, OSError):
        return system.terminal_of(psutil.Process(pid))
    return None


class ClaudeFinder:
    """Finds this user's Claude Code processes. Looks at each pid once, unless told otherwise."""

    def __init__(self) -> None:
        self._is_claude: dict[int, bool] = {}

    def strangers(self, registered: set[int], afresh: bool) -> list[UnregisteredClaude]:
        known = {} if afresh else self._is_claude  # a process can become Claude Code by exec
        self._is_claude = {
            pid: known[pid] if pid in known else _is_claude(pid) for pid in psutil.pids()
        }
        clients = {pid for pid, is_claude in self._is_claude.items() if is_claude}
        found = (_describe(pid, registered) for pid in clients - registered)
        return [stranger for stranger in found if stranger]


def _is_claude(pid: int) -> bool:
    with suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        with process.oneshot():
            is_ours = process.uids().real == os.getuid()
            return is_ours and registry.is_claude(process.name(), process.cmdline())
    return False


def _describe(pid: int, registered: set[int]) -> UnregisteredClaude | None:
    with suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        # Claude Code runs its own binary again as a tool, such as its built-in ripgrep.
        if process.ppid() not in registered:
            directory = system.recorded_path(process.cwd())
            command = " ".join(process.cmdline())
            return UnregisteredClaude(pid, directory, layout.folder_name(directory), command)
    return None
