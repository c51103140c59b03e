import sys

from ccsd.catalog.references import fold
from ccsd.daemon.core import Daemon
from ccsd.daemon.handlers.usage import spent_on
from ccsd.kept.notices import describe_copy
from ccsd.protocol.sessions import (
    LISTED,
    Damage,
    FindSessions,
    GetInfo,
    ListSessions,
    SessionDetails,
    SessionRow,
)


def list_sessions(daemon: Daemon, request: ListSessions) -> list[SessionRow]:
    view = daemon.view
    sessions = (s for s in view.sessions(request.scope) if request.headless or not s.is_headless)
    if since := request.since:
        sessions = (session for session in sessions if session.updated_at >= since)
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
    side_parts = daemon.catalog.parts(session)[1:]
    is_torn = not session.error and summary.offset < session.transcript.size
    return view.extended_row(
        SessionDetails,
        session,
        created_at=summary.created,
        liveness_reason=verdict.reason,
        holders=list(verdict.holders),
        continued_in=list(summary.continued_in),
        continues=daemon.catalog.lineage().originals.get(session.id, []),
        conversation=[member.id for member in daemon.catalog.conversation(session)],
        subagents=sum(part.is_records and not part.is_conflict for part in side_parts),
        lines=summary.lines + is_torn,
        damage=Damage(
            summary.damaged + is_torn, summary.oversized, summary.unknown_types, session.error
        ),
        conflict_files=[part.name for part in side_parts if part.is_conflict],
        kept=describe_copy(daemon.store.copies, session),
        usage=spent_on(daemon, session),
    )
