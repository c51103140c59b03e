"""What is running: the request behind `ps`, and the events that the daemon publishes."""

from datetime import datetime
from typing import Literal

import msgspec

from ccsd.claude.registry import Activity
from ccsd.protocol.base import Request
from ccsd.protocol.sessions import Holder, Scope, SessionRow, State

EventKind = (
    Activity
    | Literal["opened", "closed", "appended", "renamed"]
    | Literal["archived", "restored", "lost", "deleted", "changed"]
)


class SessionEvent(msgspec.Struct):
    """`event` comes first, so that a subscriber can filter on the start of the JSON."""

    event: EventKind
    number: int  # from 1, each time the daemon starts
    at: datetime
    id: str
    title: str | None  # None before the first record, and once deleted
    project: str | None
    state: State | None
    waiting_for: str | None


class OpenSession(SessionRow):
    activity_since: datetime | None
    holders: list[Holder]
    model: str | None
    context_tokens: int | None
    context_window: int | None  # the largest that the model has
    last_prompt: str


class ListOpen(Request[list[OpenSession]], tag="ps"):
    """Those that wait for the user come first, the longest wait at the top."""

    scope: Scope | None = None
