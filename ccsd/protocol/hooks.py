"""Requests from inside Claude Code. Its session has no transcript until the first prompt."""

from typing import Annotated

import msgspec

from ccsd.claude.hooks import HookOutput
from ccsd.claude.layout import SESSION_ID
from ccsd.protocol.base import Request
from ccsd.protocol.sessions import Count

SessionId = Annotated[str, msgspec.Meta(pattern=rf"\A{SESSION_ID.pattern}\Z")]


class Hook(Request[HookOutput | None], tag="hook"):
    event: str
    pid: Count = 0  # of Claude Code; 0 if it is not known
    input: str = ""  # the hook's stdin, which is JSON


class IsPending(Request[bool], tag="pending.get"):
    session_id: SessionId


class SetPending(Request[bool], tag="pending.set"):
    """Archive this open session once it closes, or do not. Answers whether that is a change."""

    session_id: SessionId
    pending: bool
