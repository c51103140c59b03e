from ccsd.daemon.core import Daemon
from ccsd.protocol.pinning import Pin
from ccsd.protocol.sessions import SessionRow
from ccsd.store.pinning import set_pinned


def pin(daemon: Daemon, request: Pin) -> list[SessionRow]:
    sessions = [daemon.view.resolve(ref, request.scope) for ref in request.refs]
    set_pinned(daemon.store, sessions, request.pinned)
    return list(map(daemon.view.row, sessions))
