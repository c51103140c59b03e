"""Requests that move or change sessions."""

from datetime import datetime
from typing import Literal

import msgspec

from ccsd.protocol.base import Request
from ccsd.protocol.sessions import Count, PathText, Scope, SessionRow

Outcome = Literal[
    "archived",
    "pending",
    "restored",
    "cancelled",
    "relocated",
    "adopted",
    "deleted",
    "unchanged",
    "refused",
]


class Change(SessionRow):
    """A session after a request, or under `dry_run` what would become of it."""

    outcome: Outcome
    reason: str


class Archive(Request[list[Change]], tag="archive"):
    refs: list[str] = msgspec.field(default_factory=list)
    scope: Scope | None = None
    older_than_seconds: float | None = None
    ids_only: bool = False
    force: bool = False
    dry_run: bool = False


class FlushPending(Request[list[Change]], tag="flush"):
    pass


class Restore(Request[list[Change]], tag="restore"):
    refs: list[str] = msgspec.field(default_factory=list)
    scope: Scope | None = None
    everything: bool = False
    directory: PathText | None = None
    anyway: bool = False  # also if it is still open on another machine


class Dedupe(Request[list[Change]], tag="dedupe"):
    scope: Scope | None = None
    dry_run: bool = False


class Deletion(msgspec.Struct):
    sessions: list[Change]
    may_remain_in: list[str]
    # Claude homes that share this one's projects folder, with the ids that their stores hold.
    other_homes: dict[str, list[str]] = {}


class Delete(Request[Deletion], tag="delete"):
    """Without `refs`, every session in `scope`."""

    refs: list[str] = msgspec.field(default_factory=list)
    scope: Scope | None = None
    force: bool = False
    dry_run: bool = False
    is_project: bool = False  # `refs` are all of a project, so its stray files go too


class Relocation(msgspec.Struct):
    sessions: list[Change]
    memory_carried: list[str]
    memory_left: list[str]


class Relocate(Request[Relocation], tag="relocate"):
    old: PathText
    new: PathText
    force: bool = False
    dry_run: bool = False


class Adoption(msgspec.Struct):
    sessions: list[Change]
    failures: list[str]


class Adopt(Request[Adoption], tag="adopt"):
    ccs_directory: PathText | None = None


class VerifyCopies(Request[list[str]], tag="verify"):
    """Reads every kept copy, remakes the damaged ones that it can, and names the rest."""


class Rename(Request[SessionRow], tag="rename"):
    ref: str
    name: str
    scope: Scope | None = None
    dry_run: bool = False


class TakeNotice(Request[str], tag="notice"):
    """Says once what has vanished, as of the last other request; "" if nothing has."""


class LogEntry(msgspec.Struct):
    at: datetime
    action: str
    id: str
    reason: str
    title: str | None = None


class GetLog(Request[list[LogEntry]], tag="log"):
    limit: Count = 50
