from ccsd.daemon.core import Daemon
from ccsd.daemon.handlers.edits import with_committers_first
from ccsd.protocol.search import Matches, Search


def search(daemon: Daemon, request: Search) -> Matches:
    from ccsd.search import searching

    matches = searching.search(daemon.index, daemon.view, request)
    if matches.incomplete:
        daemon.indexer.wake()  # the search may have found the index damaged
    return with_committers_first(daemon, request, matches, search)
