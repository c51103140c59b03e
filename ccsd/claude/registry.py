"""Claude Code's registry of running processes, `sessions/<pid>.json`, and its processes."""

import os
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec

from ccsd.claude import layout
from ccsd.claude.reader import decode

Activity = Literal["waiting", "busy", "idle"]
# Those that need the user come first.
ACTIVITIES: tuple[Activity | None, ...] = ("waiting", "busy", "idle", None)

_RETRIES = 3
_LAST_MILLISECOND = 2.5e14  # datetime ends with the year 9999
_NAMES = ("claude", "claude.exe")
# These never register, and hold no session.
_HELPERS = {
    *("daemon", "bg-pty-host", "attach", "agents", "plugin", "mcp", "logs", "stop", "rm"),
    *("chrome-native-host", "claude-in-chrome-mcp"),
}


class Entry(msgspec.Struct, rename="camel", frozen=True):
    pid: int = 0
    session_id: str = ""
    proc_start: str | None = None
    pid_domain: str | None = None
    started_at: float | None = None
    kind: str = "interactive"
    job_id: str | None = None
    cwd: str = ""
    entrypoint: str = ""
    spare: bool = False  # a background worker that waits for a job
    parked_job_id: str | None = None  # the terminal has sent its session to the background
    status: str | None = None
    waiting_for: str | None = None
    status_updated_at: float | None = None

    @property
    def activity(self) -> Activity | None:
        """None for an old version, and for a terminal that no longer shows this session."""
        known = next((each for each in ACTIVITIES if each == self.status), None)
        return None if self.parked_job_id else known

    @property
    def awaited(self) -> str | None:
        return self.waiting_for if self.activity == "waiting" else None

    @property
    def activity_since(self) -> datetime | None:
        milliseconds = self.status_updated_at if self.activity else self.started_at
        if milliseconds and 0 < milliseconds < _LAST_MILLISECOND:
            return datetime.fromtimestamp(milliseconds / 1000, UTC)
        return None

    @property
    def rank(self) -> int:
        return ACTIVITIES.index(self.activity)


def read_registry(home: Path, is_running: Callable[[int], bool]) -> dict[int, Entry | None] | None:
    """Entries by pid, None for one that cannot be read; None for all if there is no registry."""
    try:
        names = os.listdir(layout.registry_path(home))
    except OSError:
        return None
    entries: dict[int, Entry | None] = {}
    for name in names:
        stem = name.removesuffix(".json")
        if stem == name or not (stem.isascii() and stem.isdigit()):
            continue
        try:
            entries[int(stem)] = _read_entry(entry_path(home, stem), int(stem), is_running)
        except FileNotFoundError:
            continue
    return entries


def entry_path(home: Path, pid: int | str) -> str:
    return f"{layout.registry_path(home)}/{pid}.json"


def _read_entry(path: str, pid: int, is_running: Callable[[int], bool]) -> Entry | None:
    """Claude Code rewrites an entry in place, so a torn one deserves another look."""
    for _ in range(_RETRIES):
        try:
            with open(path, "rb", buffering=0) as file:
                entry = decode(file.read(), Entry)
        except FileNotFoundError:
            raise
        except OSError:
            entry = None
        if entry and entry.session_id:
            return entry if entry.pid else msgspec.structs.replace(entry, pid=pid)
        if not is_running(pid):
            break
        time.sleep(0.005)
    return None


def home_of(environment: Mapping[str, str], directory: str) -> str | None:
    """The Claude home of a process with this environment and working directory."""
    usual = environment.get("HOME") and f"{environment['HOME']}/.claude"
    named = environment.get("CLAUDE_CONFIG_DIR") or usual
    return os.path.join(directory, named) if named else None


def is_claude(name: str, command: list[str]) -> bool:
    """Whether a process is a Claude Code process that can hold a session."""
    # A process title overwrites the command line with one string.
    words = " ".join(command).split() if name in _NAMES and not any(command[1:]) else command
    if len(words) > 1 and words[1].endswith(("/claude-code/cli.js", "/bin/claude")):
        is_match, words = name.startswith(("node", "bun", *_NAMES)), words[1:]
    else:
        program = words[0] if words else ""
        is_match = name in _NAMES or os.path.basename(program) in _NAMES
        is_match = is_match or "/claude/versions/" in program
    return is_match and not (words[1:] and words[1].lstrip("-") in _HELPERS)
