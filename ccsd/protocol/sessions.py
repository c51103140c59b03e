"""Requests that read the catalog."""

import shlex
from datetime import datetime
from typing import Annotated, Literal

import msgspec

from ccsd import project_files
from ccsd.claude.registry import Activity
from ccsd.protocol.base import Request

State = Literal["active", "pending", "archived", "expired", "trashed", "remote"]
LISTED: list[State] = ["active", "pending", "expired", "remote"]
FINDABLE: list[State] = [*LISTED, "archived"]
Liveness = Literal["open", "closed", "unknown"]
PathText = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*$")]
Moment = Annotated[datetime, msgspec.Meta(tz=True)]
Count = Annotated[int, msgspec.Meta(ge=0)]


class Scope(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A project: a path or a project's name, as typed in the directory `cwd`."""

    project: PathText = "."
    cwd: PathText = "/"


class SessionRow(msgspec.Struct):
    id: str
    title: str
    name: str | None
    project: str
    path: str
    state: State
    liveness: Liveness
    updated_at: datetime
    messages: int
    bytes: int
    branch: str | None
    headless: bool
    activity: Activity | None  # of an open session, if Claude Code tells
    waiting_for: str | None
    pinned: bool
    machine: str | None  # the name of the machine that a remote session is on
    superseded_by: str | None  # the id of the session that carries its conversation on

    @property
    def resume_command(self) -> str:
        """`ccsctl open` wherever Claude Code's own would fail, or start a second copy."""
        is_plain = self.state == "active" and self.liveness != "open" and not self.superseded_by
        if is_plain and project_files.is_dir(self.project):
            return f"cd {shlex.quote(self.project)} && claude --resume {self.id}"
        return f"ccsctl open {self.id}"


class Holder(msgspec.Struct, frozen=True):
    pid: int
    terminal: str | None
    job: str | None  # set for a background session

    def __str__(self) -> str:
        if self.job:
            return f"background job {self.job} (process {self.pid})"
        return f"process {self.pid}" + (f" on {self.terminal}" if self.terminal else "")


class Damage(msgspec.Struct):
    damaged_lines: int
    oversized_lines: int
    unknown_records: dict[str, int]
    unreadable: str | None


class Spent(msgspec.Struct):
    input_tokens: int = 0  # those that were not cached
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float | None = 0.0  # of the models that have a price; None if none has
    replies: int = 0
    models: list[str] = []
    unpriced_models: list[str] = []


class SessionDetails(SessionRow):
    created_at: datetime | None
    liveness_reason: str
    holders: list[Holder]
    continued_in: list[str]
    continues: list[str]
    conversation: list[str]  # every member, the one that carries it on first
    subagents: int
    lines: int
    damage: Damage
    conflict_files: list[str]
    kept: str  # what the store holds of it, in words
    usage: Spent | None  # of the conversation; None if the cache cannot be used


class ListSessions(Request[list[SessionRow]], tag="list"):
    scope: Scope | None = None
    states: list[State] | None = None
    headless: bool = False
    offset: Count = 0
    limit: Count | None = None
    since: Moment | None = None  # of the last record


class FindSessions(Request[list[SessionRow]], tag="find"):
    words: list[str] = msgspec.field(default_factory=list)
    scope: Scope | None = None


class GetInfo(Request[SessionDetails], tag="info"):
    ref: str
    scope: Scope | None = None
