"""Looking back: the requests behind `usage` and `digest`."""

from datetime import datetime
from typing import Literal

import msgspec

from ccsd.protocol.base import Request
from ccsd.protocol.sessions import Moment, Scope, SessionRow, Spent

Grouping = Literal["day", "week", "month", "project", "model", "session"]


class UsageRow(Spent, kw_only=True):
    key: str  # a date (for a week, its Monday), a month, a project, a model or a session's id
    title: str | None = None  # of a session

    @property
    def spent(self) -> Spent:
        return msgspec.convert(msgspec.structs.asdict(self), Spent)


class UsageReport(msgspec.Struct):
    rows: list[UsageRow]  # periods in order of time, others with the dearest first
    total: Spent
    problems: list[str]  # the sessions that could not be read


class GetUsage(Request[UsageReport], tag="usage"):
    by: Grouping = "day"
    scope: Scope | None = None
    since: Moment | None = None
    until: Moment | None = None
    zone: str | None = None  # as in TZ; None is the system's


class Commit(msgspec.Struct):
    hash: str | None  # as it was printed then; a rebase changes it
    subject: str


class SessionDigest(SessionRow):
    goal: str
    files: list[str]  # the last one changed comes first
    commits: list[Commit]
    open_tasks: list[str]
    usage: Spent


class ProjectDigest(msgspec.Struct):
    project: str
    sessions: list[SessionDigest]  # oldest first
    headless_runs: int  # which are not listed, but are part of `usage`
    usage: Spent


class Digest(msgspec.Struct):
    since: datetime
    projects: list[ProjectDigest]
    total: Spent
    problems: list[str]


class GetDigest(Request[Digest], tag="digest"):
    since: Moment
    scope: Scope | None = None
