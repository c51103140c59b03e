"""The request behind `open`."""

from typing import Literal

import msgspec

from ccsd.protocol.base import Request
from ccsd.protocol.sessions import Count, Holder, PathText, Scope, SessionRow


class OpenPlan(msgspec.Struct):
    action: Literal["attach", "resume", "elsewhere", "ask"]
    session: SessionRow
    holder: Holder | None = None
    reason: str = ""
    restored: bool = False


class PrepareOpen(Request[OpenPlan], tag="open"):
    """Decides how to open a session, and restores it if that is needed to resume it."""

    ref: str
    scope: Scope | None = None
    force: bool = False
    # The process that is going to exec Claude Code. It holds the session from now on.
    pid: Count = 0
    process_start: str = ""
    # Answers to the errors `no_project` and `not_handed_over`, about another machine's session.
    directory: PathText | None = None
    anyway: bool = False
