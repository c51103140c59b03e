from ccsd.daemon.core import Daemon
from ccsd.protocol.open import OpenPlan, PrepareOpen
from ccsd.store import opening


def prepare_open(daemon: Daemon, request: PrepareOpen) -> OpenPlan:
    session = daemon.view.resolve(request.ref, request.scope, partial=True)
    return opening.prepare_open(daemon.store, session, request)
