"""What psutil says about Claude Code's processes."""

import math
import os
import time
from contextlib import suppress
from pathlib import Path

import psutil

from ccsd import system
from ccsd.catalog.liveness import UnregisteredClaude
from ccsd.claude import layout, registry

# The registry is written shortly after the process begins, never before.
_START_SLACK_SECONDS = 5
# Claude Code takes far longer than this from its start to reading a transcript.
_FRESH_SECONDS = 0.1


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


def may_have_written(pid: int, path: str) -> bool:
    """Whether an unreadable registry entry can be this process's, rather than an earlier one's."""
    with suppress(psutil.Error, OSError):
        status = os.stat(path)
        if psutil.Process(pid).create_time() > status.st_mtime + _START_SLACK_SECONDS:
            return False
        if not status.st_size and not _is_claude(pid):
            return False
    return is_running(pid)


def terminal_of(pid: int) -> str | None:
    with suppress(psutil.Error, OSError):
        return system.terminal_of(psutil.Process(pid))
    return None


class ClaudeFinder:
    """Finds this user's Claude Code processes. Looks at each pid once, unless told otherwise."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._seen: dict[int, tuple[int, bool]] = {}  # a command token, and whether it is Claude
        self._fresh_at = -math.inf

    def unregistered(self, registered: set[int], afresh: bool) -> list[UnregisteredClaude]:
        afresh = afresh and time.monotonic() - self._fresh_at > _FRESH_SECONDS
        if afresh:
            self._fresh_at = time.monotonic()
        self._seen = {pid: self._look_at(pid, afresh) for pid in psutil.pids()}
        pids = {pid for pid, (_, is_claude) in self._seen.items() if is_claude}
        found = (_describe(pid, registered, self._home) for pid in pids - registered)
        return [process for process in found if process]

    def _look_at(self, pid: int, afresh: bool) -> tuple[int, bool]:
        known = self._seen.get(pid)
        if known and not afresh:
            return known
        token = system.command_token(pid)  # any process can exec Claude Code
        return known if known and known[0] == token else (token, _is_claude(pid))


def _is_claude(pid: int) -> bool:
    with suppress(psutil.Error, OSError, SystemError):  # name() reads a long one from cmdline()
        process = psutil.Process(pid)
        with process.oneshot():
            is_ours = process.uids().real == os.getuid()
            return is_ours and registry.is_claude(process.name(), _command_of(process))
    return False


def _command_of(process: psutil.Process) -> list[str]:
    """Without it, the name alone must tell Claude Code."""
    try:
        return process.cmdline()
    except (psutil.AccessDenied, SystemError):  # psutil 7.2.2 on macOS gives either when denied
        return []


def _describe(pid: int, registered: set[int], home: Path) -> UnregisteredClaude | None:
    with suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        # Claude Code runs its own binary again as a tool, such as its built-in ripgrep.
        if process.ppid() not in registered:
            directory = system.composed(process.cwd())
            command = " ".join(_command_of(process))
            folder = layout.folder_name(directory)
            is_near = layout.project_path(home, folder).exists() or layout.SESSION_ID.search(
                command
            )
            if not (is_near and _has_other_projects(process, directory, home)):
                return UnregisteredClaude(pid, directory, folder, command)
    return None


def _has_other_projects(process: psutil.Process, directory: str, home: Path) -> bool:
    """Two Claude homes can share one projects folder, and then also its sessions."""
    with suppress(psutil.Error, OSError, SystemError):
        if its_home := registry.home_of(process.environ(), directory):
            ours, its = (os.path.realpath(layout.projects_path(h)) for h in (home, its_home))
            return ours != its
    return False
