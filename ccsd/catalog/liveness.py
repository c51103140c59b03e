"""The rule that decides whether a session is open, closed or unknown. Only closed ones move."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ccsd.claude.registry import Entry
from ccsd.protocol.sessions import Holder, Liveness

QUIET_SECONDS = 10.0
QUIET_SECONDS_AFTER_EXIT = 1.0


class Verdict(NamedTuple):
    liveness: Liveness
    reason: str = ""
    holders: tuple[Holder, ...] = ()
    settles_in: float = 0.0  # set when only a recent write keeps it from being closed


CLOSED = Verdict("closed")


@dataclass(frozen=True)
class UnregisteredClaude:
    """Claude Code process that has no registry entry."""

    pid: int
    directory: str
    folder: str
    command: str


@dataclass
class Facts:
    holders: dict[str, list[Holder]] = field(default_factory=dict)
    # For each session that a live process names, the entry that needs the user most.
    entries: dict[str, Entry] = field(default_factory=dict)
    doubt_for_all: str | None = None
    doubts: dict[str, str] = field(default_factory=dict)  # by id, or by a job's short id
    unregistered: list[UnregisteredClaude] = field(default_factory=list)


class Subject(NamedTuple):
    id: str
    folder: str
    directory: str
    quiet_for: float  # seconds since Claude Code last wrote one of its files
    saw_last_holder_leave: bool


def judge(subject: Subject, facts: Facts) -> Verdict:
    if holders := facts.holders.get(subject.id):
        return Verdict("open", f"open in {holders[0]}", tuple(holders))
    if (
        doubt := facts.doubt_for_all
        or facts.doubts.get(subject.id)
        or facts.doubts.get(subject.id[:8])
    ):
        return Verdict("unknown", doubt)
    for process in facts.unregistered:
        is_in_project = process.directory == subject.directory or process.folder == subject.folder
        if is_in_project or subject.id in process.command:
            reason = f"Claude Code (process {process.pid}) may hold it, and has not registered"
            return Verdict("unknown", reason)
    needed = QUIET_SECONDS_AFTER_EXIT if subject.saw_last_holder_leave else QUIET_SECONDS
    if subject.quiet_for < needed:
        return Verdict("unknown", "it was written moments ago", (), needed - subject.quiet_for)
    return CLOSED


def strongest(verdicts: list[Verdict]) -> Verdict:
    """The verdict on a conversation: one open member keeps all of it open."""
    return max(
        verdicts,
        key=lambda v: (
            v.liveness == "open",
            v.liveness == "unknown",
            not v.settles_in,
            v.settles_in,
        ),
        default=CLOSED,
    )
