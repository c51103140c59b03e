from functools import cache

from ccsd.daemon.core import Daemon
from ccsd.protocol.reading import Brief, Dropped, GetBrief, GetDropped, Page, ReadConversation
from ccsd.reading import briefing
from ccsd.reading.library import Library
from ccsd.reading.paging import read_page


@cache
def _library(daemon: Daemon) -> Library:
    return Library(daemon.view)


def read(daemon: Daemon, request: ReadConversation) -> Page:
    return read_page(_library(daemon), request)


def brief(daemon: Daemon, request: GetBrief) -> Brief:
    session = daemon.view.resolve(request.ref, request.scope, partial=True)
    return briefing.brief(_library(daemon), session, request.max_chars)


def dropped(daemon: Daemon, request: GetDropped) -> Dropped:
    session = daemon.view.resolve(request.ref, request.scope, partial=True)
    return briefing.dropped(_library(daemon), session, request.max_chars)
