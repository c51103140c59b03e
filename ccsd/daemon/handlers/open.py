from ccsd.daemon.core import Daemon
from ccsd.daemon.handlers.sync import bring_here
from ccsd.protocol.open import OpenPlan, PrepareOpen
from ccsd.store import opening, relocating


def prepare_open(daemon: Daemon, request: PrepareOpen) -> OpenPlan:
    session = daemon.view.resolve(request.ref, request.scope, partial=True)
    directory = request.directory and relocating.existing_directory(request.directory)
    anyway = request.anyway or request.force
    (session,), brought = bring_here(daemon, [session], directory, anyway, request.force)
    plan = opening.prepare_open(daemon.store, session, request)
    plan.restored |= bool(brought)
    return plan
