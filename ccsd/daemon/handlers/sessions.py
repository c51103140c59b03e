import sys

from ccsd.catalog.references import fold
from ccsd.catalog.session import Session
from ccsd.claude.summary import parse_time
from ccsd.daemon.core import Daemon
from ccsd.errors import CcsdError
from ccsd.protocol.sessions import (
    LISTED,
    Damage,
    FindSessions,
    GetInfo,
    ListSessions,
    OpenPlan,
    PrepareOpen,
    SessionDetails,
    SessionRow,
)
from ccsd.store.restoring import restore


def list_sessions(daemon: Daemon, request: ListSessions) -> list[SessionRow]:
    view = daemon.view
    sessions = (s for s in view.sessions(request.scope) if request.headless or not s.is_headless)
    end = None if request.limit is None else min(request.offset + request.limit, sys.maxsize)
    found = view.conversations(sessions, request.states or LISTED, end)
    return [view.row(session) for session in found[request.offset :]]


def find(daemon: Daemon, request: FindSessions) -> list[SessionRow]:
    view = daemon.view
    sessions = view.sessions(request.scope)
    if words := fold(" ".join(request.words)).split():
        for word in words:
            sessions = [session for session in sessions if word in fold(session.title)]
    else:
        sessions = [session for session in sessions if session.name]
    found = view.conversations(sessions)
    found.sort(key=lambda session: session.is_headless and not session.name)
    return [view.row(session) for session in found]


def info(daemon: Daemon, request: GetInfo) -> SessionDetails:
    view = daemon.view
    session = view.resolve(request.ref, request.scope, partial=True)
    summary, verdict = session.summary, view.verdict(session)
    is_torn = not session.error and summary.offset < session.transcript.size
    return view.extended_row(
        SessionDetails,
        session,
        created_at=parse_time(summary.created),
        liveness_reason=verdict.reason,
        holders=list(verdict.holders),
        continued_in=list(summary.continued_in),
        continues=daemon.catalog.lineage().originals.get(session.id, []),
        conversation=[member.id for member in daemon.catalog.conversation(session)],
        subagents=sum(part.is_records for part in daemon.catalog.parts(session)[1:]),
        lines=summary.lines + is_torn,
        damage=Damage(
            summary.damaged + is_torn, summary.oversized, summary.unknown_types, session.error
        ),
        kept=_describe_copy(daemon, session),
    )


_LOSSES = {
    "cleanup": "Claude Code's cleanup took the transcript",
    "unexplained": "the transcript vanished for no clear reason",
    "replaced": "the transcript was cut or replaced",
    "purge": "`claude purge` deleted the transcript; the copy goes 7 days after that",
    "deleted": "the transcript was deleted; the copy goes 7 days after that",
}


def _describe_copy(daemon: Daemon, session: Session) -> str:
    copies = daemon.store.copies
    copy = copies.copy_of(session)
    restore_hint = f"`ccsctl restore {session.id[:8]}` brings it back"
    if earlier := copies.replaced_by(session.id):
        ids = ", ".join(other.id[:8] for other in earlier)
        return f"it was cut or replaced, and the fuller copy stays as {ids}; {restore_hint}"
    if copy is None or copy.transcript is None:
        return (
            "no copy"
            if session.id not in daemon.view.presence.facts.holders
            else "not until it closes"
        )
    if copy.manifest.loss:
        notes = (_LOSSES[copy.manifest.loss.cause], copies.shortfall(session), restore_hint)
        return f"only the copy is left: {'; '.join(filter(None, notes))}"
    if copy.transcript.size > session.transcript.size:
        return f"it was cut or replaced, and the fuller copy stays; {restore_hint}"
    return "a copy" if copy.transcript.size == session.transcript.size else "an earlier copy"


def prepare_open(daemon: Daemon, request: PrepareOpen) -> OpenPlan:
    view, store = daemon.view, daemon.store
    session = view.resolve(request.ref, request.scope, partial=True)
    if not request.force:
        store.wait_until_quiet([session])
    view.catch_up(afresh=True)
    members = daemon.catalog.conversation(store.current(session))
    running = [(m, holder) for m in members for holder in view.presence.verdict([m]).holders]
    if running:
        # The terminal that sent a session to the background still names the original.
        member, holder = max(running, key=lambda pair: pair[1].job is not None)
        return OpenPlan("attach" if holder.job else "elsewhere", view.row(member), holder)
    head, verdict = members[0], view.presence.verdict(members)
    if verdict.liveness == "unknown" and not request.force:
        return OpenPlan("ask", view.row(head), reason=verdict.reason)
    needs_restoring = head.place != "home" or head in daemon.catalog.in_home_and_archive()
    if needs_restoring:
        for change in restore(store, [head]):
            if change.outcome == "refused":
                raise CcsdError(f"cannot restore {change.id[:8]}: {change.reason}", "refused")
    return OpenPlan("resume", view.row(store.current(head)), restored=needs_restoring)
