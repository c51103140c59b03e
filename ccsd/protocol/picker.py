"""The request behind a list that scrolls and follows changes."""

import msgspec

from ccsd.protocol.base import Request
from ccsd.protocol.sessions import Count, Scope, SessionRow


class Window(msgspec.Struct):
    rows: list[SessionRow]
    offset: int  # of the first row
    total: int


class Browse(Request[Window], tag="browse"):
    """Some rows of a list: pinned first, then newest. Cheap enough to repeat for each change."""

    scope: Scope | None = None
    archived: bool = True
    keep: list[str] = msgspec.field(default_factory=list)  # ids to list even when archived
    offset: Count = 0
    limit: Count = 100
    follow: str | None = None  # an id: the window moves to it, if it lies outside
