"""The request behind `pin` and `unpin`."""

from ccsd.protocol.base import Request
from ccsd.protocol.sessions import Scope, SessionRow


class Pin(Request[list[SessionRow]], tag="pin"):
    refs: list[str]
    scope: Scope | None = None
    pinned: bool = True
