"""Deciding how to open a session, and keeping it in place until Claude Code has it."""

from ccsd.catalog.session import Session
from ccsd.errors import CcsdError
from ccsd.protocol.open import OpenPlan, PrepareOpen
from ccsd.store.rejoining import is_in_parts
from ccsd.store.restoring import restore
from ccsd.store.store import Store


def prepare_open(store: Store, session: Session, request: PrepareOpen) -> OpenPlan:
    view = store.view
    if not request.force:
        store.wait_until_quiet([session])
    with store.changing():
        members = store.catalog.conversation(store.current(session))
        running = [(m, holder) for m in members for holder in store.presence.verdict([m]).holders]
        if running:
            # The terminal that sent a session to the background still names the original.
            member, holder = max(running, key=lambda pair: pair[1].job is not None)
            return OpenPlan("attach" if holder.job else "elsewhere", view.row(member), holder)
        head, verdict = members[0], store.presence.verdict(members)
        if verdict.liveness == "unknown" and not request.force:
            return OpenPlan("ask", view.row(head), reason=verdict.reason)
        needs_restoring = head.place != "home" or is_in_parts(store, head)
        # A pending archive ends too, as it would had the archive come a moment sooner.
        for change in restore(store, [head]) if needs_restoring or view.is_pending(head) else ():
            if change.outcome == "refused":
                raise CcsdError(f"cannot restore {change.id[:8]}: {change.reason}", "refused")
        plan = OpenPlan("resume", view.row(store.current(head)), restored=needs_restoring)
        store.presence.expect(head.id, request.pid, request.process_start)
        return plan
