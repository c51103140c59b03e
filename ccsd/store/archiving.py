"""Taking conversations out of `/resume`: now, or once they close."""

import time
from functools import partial

from ccsd.catalog.session import Session
from ccsd.errors import CcsdError
from ccsd.protocol.changes import Change
from ccsd.store.rejoining import is_in_parts, rejoin
from ccsd.store.store import Store, is_desktops, require_movable
from ccsd.store.transfer import transfer


def archive(
    store: Store, sessions: list[Session], reason: str, *, force: bool, dry_run: bool
) -> list[Change]:
    if not force and not dry_run:
        store.wait_until_quiet(sessions)

    def one(session: Session) -> list[Change]:
        require_movable(store.catalog.conversation(session), force)
        return _archive_conversation(store, session, reason, force, dry_run)

    with store.changing(), store.in_bulk(len(sessions)):
        heads = {store.catalog.conversation(session)[0].key: session for session in sessions}
        return [change for session in heads.values() for change in store.attempt(session, one)]


def older_than(store: Store, sessions: list[Session], seconds: float) -> list[Session]:
    """The closed conversations with no record for so long, unless pinned or the desktop app's."""
    cutoff, view = time.time() - seconds, store.view
    return [
        session
        for session in view.conversations(sessions, ["active"])
        if view.verdict(session).liveness != "open"
        and not view.is_pinned(session)
        and not is_desktops(members := store.catalog.conversation(session))
        and all(m.updated_at.timestamp() < cutoff for m in members if m.summary.messages)
    ]


def is_pending(store: Store, session_id: str) -> bool:
    """An open session has no transcript until its first prompt."""
    session = store.catalog.get(session_id)
    return store.view.state(session) == "pending" if session else session_id in store.pending


def set_pending(store: Store, session_id: str, is_wanted: bool) -> bool:
    """From inside the session itself. Returns whether that is a change."""
    with store.changing():
        if is_pending(store, session_id) == is_wanted:
            return False
        session = store.catalog.get(session_id)
        members = store.catalog.conversation(session) if session else []
        if not is_wanted:
            for each in (session_id, *(member.id for member in members)):
                store.pending.discard(each)
        elif is_desktops(members):
            raise CcsdError(
                "the desktop app would lose this session; use its own archive", "refused"
            )
        else:
            store.pending.add(session_id)
        action = "pending" if is_wanted else "cancelled"
        store.history.add(action, session_id, "by request, from inside the session")
        return True


def _archive_conversation(
    store: Store, session: Session, reason: str, force: bool = False, dry_run: bool = False
) -> list[Change]:
    conversation = store.catalog.conversation(session)
    members = [member for member in conversation if member.place == "home"]
    if not members:
        return [store.report(session, "unchanged", f"it is {store.view.state(session)} already")]
    verdict = store.presence.verdict(conversation)
    if verdict.liveness == "open":
        if not dry_run:
            store.pending.add(members[0].id)
            store.history.add("pending", members[0].id, verdict.reason)
        return [store.report(members[0], "pending", verdict.reason)]
    if not (dry_run and verdict.settles_in):
        store.require_closed(conversation, force)
    if not dry_run:
        # If we are killed between two members, this mark gets the rest archived.
        was_pending = members[-1].id in store.pending
        if len(members) > 1:
            store.pending.add(members[-1].id)
        try:
            for member in members:
                store.deduped.discard(member.id)
                move_to_archive(store, member, reason, force)
        except Exception:
            if not was_pending:
                store.pending.discard(members[-1].id)
            raise
        for member in conversation:
            store.pending.discard(member.id)
    return [store.report(member, "archived", reason) for member in members]


def move_to_archive(store: Store, session: Session, reason: str, force: bool = False) -> None:
    if is_in_parts(store, session):
        rejoin(store, session, force)
        session = store.current(session)
    check = partial(store.require_closed, store.catalog.conversation(session), force)
    transfer(store, session, store.archive, "archived", reason, check=check)
    store.restored.discard(session.id)


def waiting(store: Store) -> list[Session]:
    """The pending sessions. A mark outlives a vanished home, which may only be unmounted."""
    sessions = (store.catalog.get(session_id) for session_id in store.pending)
    return [session for session in sessions if session and session.place in ("home", "archive")]


def flush_pending(store: Store, sessions: list[Session]) -> list[Change]:
    def flush(session: Session) -> list[Change]:
        if session.id not in store.pending:
            return []
        verdict = store.conversation_verdict(session)
        if verdict.liveness != "closed":
            return [store.report(session, "pending", verdict.reason)]
        changes = _archive_conversation(store, session, "it closed")
        if changes[0].outcome == "unchanged":
            store.pending.discard(session.id)
        return changes

    with store.changing():
        return [change for session in sessions for change in store.attempt(session, flush)]
