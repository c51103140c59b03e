import time
from functools import lru_cache

from ccsd.catalog.session import Session
from ccsd.daemon.core import Daemon
from ccsd.protocol.picker import Browse, Window
from ccsd.protocol.sessions import FINDABLE, LISTED, Scope

# For what the catalog's feed does not report, such as a new git worktree.
_ORDER_SECONDS = 5


def browse(daemon: Daemon, request: Browse) -> Window:
    version = daemon.catalog.feed.number, time.monotonic() // _ORDER_SECONDS
    keep = () if request.archived else tuple(request.keep)
    sessions, places = _ordered(daemon, request.scope, request.archived, keep, version)
    offset, limit = request.offset, request.limit
    place = places.get(request.follow or "")
    if place is not None and not offset <= place < offset + limit:
        offset = place - limit // 2
    offset = max(0, min(offset, len(sessions) - limit))
    return Window(list(map(daemon.view.row, sessions[offset:][:limit])), offset, len(sessions))


@lru_cache(maxsize=2)
def _ordered(
    daemon: Daemon, scope: Scope | None, archived: bool, keep: tuple[str, ...], _version: object
) -> tuple[list[Session], dict[str, int]]:
    view = daemon.view
    sessions = [session for session in view.sessions(scope) if not session.is_headless]
    found = view.conversations(sessions, FINDABLE if archived else LISTED)
    if keep:
        found += view.conversations((s for s in sessions if s.id in keep), ["archived"])
        found.sort(key=lambda session: (session.updated_at, session.id), reverse=True)
    if view.pinned:
        found.sort(key=lambda session: not view.is_pinned(session))
    return found, {session.id: place for place, session in enumerate(found)}
