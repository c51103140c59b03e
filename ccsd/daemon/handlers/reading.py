from functools import cache

from ccsd.daemon.core import Daemon
from ccsd.protocol.reading import Brief, Dropped, GetBrief, GetDropped, Page, ReadConversation
from ccsd.reading import briefing
from ccsd.reading.outline_cache import OutlineCache
from ccsd.reading.paging import read_page


@cache
def outlines(daemon: Daemon) -> OutlineCache:
    return OutlineCache(daemon.view)


def read(daemon: Daemon, request: ReadConversation) -> Page:
    return read_page(outlines(daemon), request)


def brief(daemon: Daemon, request: GetBrief) -> Brief:
    session = daemon.view.resolve(request.ref, request.scope, partial=True)
    return briefing.brief(outlines(daemon), session, request.max_chars)


def dropped(daemon: Daemon, request: GetDropped) -> Dropped:
    session = daemon.view.resolve(request.ref, request.scope, partial=True)
    return briefing.dropped(outlines(daemon), session, request.max_chars)
