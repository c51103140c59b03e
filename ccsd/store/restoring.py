"""Bringing sessions back from the archive or a kept copy, and cancelling pending archives."""

from functools import partial

from ccsd.catalog.session import Session
from ccsd.errors import CcsdError
from ccsd.kept import notices, updating
from ccsd.protocol.changes import Change
from ccsd.store.rejoining import is_in_parts, rejoin
from ccsd.store.relocating import relocate_session
from ccsd.store.store import Store, is_desktops
from ccsd.store.transfer import transfer
from ccsd.store.unpacking import fill_from_copy


def restore(store: Store, sessions: list[Session], directory: str | None = None) -> list[Change]:
    """Each session with its conversation, less the members that dedupe took."""
    store.wait_until_quiet([s for s in sessions if directory or is_in_parts(store, s)])
    with store.changing():
        one = partial(_restore_conversation, store, directory=directory)
        return [change for session in sessions for change in store.attempt(session, one)]


def restore_everything(store: Store) -> list[Change]:
    archived = [session for session in store.catalog.sessions() if session.place == "archive"]
    store.wait_until_quiet([session for session in archived if is_in_parts(store, session)])
    with store.changing():
        changes = []
        for session_id in store.pending:
            store.pending.discard(session_id)
            if (session := store.catalog.get(session_id)) and session.place == "home":
                changes.append(_cancelled(store, session))
        for session in store.catalog.sessions():
            if session.place == "archive":
                changes += store.attempt(session, partial(bring_back, store))
        return changes


def _cancelled(store: Store, session: Session) -> Change:
    store.history.add("cancelled", session.id, "by request")
    return store.report(session, "cancelled", "it will not be archived")


def _restore_conversation(store: Store, session: Session, directory: str | None) -> list[Change]:
    members = store.catalog.conversation(session)
    if directory and is_desktops(members):
        raise CcsdError(
            "the desktop app would lose it; `ccsctl relocate --force` moves it", "refused"
        )
    changes = []
    if store.view.state(session) == "pending":
        for member in members:
            store.pending.discard(member.id)
        changes.append(_cancelled(store, session))
    for member in reversed(members):
        is_wanted = member is session or (member is members[0] and member.place != "home")
        if is_wanted or (member.place == "archive" and member.id not in store.deduped):
            changes += bring_back(store, member)
    if directory:
        members = store.catalog.conversation(store.current(session))
        moved = [relocate_session(store, m, directory) for m in members if m.place == "home"]
        changes = [
            store.report(store.catalog.versions(c.id)[0], c.outcome, c.reason) for c in changes
        ]
        changes += moved
    return changes or [store.report(session, "unchanged", "it is not archived")]


def bring_back(store: Store, session: Session) -> list[Change]:
    changes = []
    is_open = session.id in store.presence.facts.holders
    if (
        is_in_parts(store, session)
        and is_open
        and not store.catalog.is_in_home_and_archive(session)
    ):
        return [store.report(session, "unchanged", "its lost start is put back once it closes")]
    if is_in_parts(store, session):
        session = rejoin(store, store.catalog.versions(session.id)[0])
        store.pending.discard(session.id)
        if session.place == "home":
            changes.append(store.report(session, "restored", "joined with its newer part"))
    if session.place != "home":
        store.restored.add(session.id)
        store.pending.discard(session.id)
        notes = [notices.shortfall(store.copies, session)]
        if session.place == "archive":
            updating.check(store.copies, session)
            transfer(store, store.current(session), store.home, "restored", "by request")
        notes += fill_from_copy(store, store.current(session))[1]
        store.deduped.discard(session.id)
        changes.append(store.report(session, "restored", "; ".join(filter(None, notes))))
    elif not changes:
        changes += _mend(store, session)
    return changes


def _mend(store: Store, session: Session) -> list[Change]:
    """Give a present session what only our copies have of it."""
    updating.check(store.copies, session)  # sets the copy aside if the transcript was rewritten
    changes = []
    for fuller in store.copies.earlier_sessions(session.id):
        if store.catalog.is_trashed(fuller):
            continue
        bring_back(store, fuller)
        reason = f"what {session.id[:8]} held before it was cut or replaced"
        changes.append(store.report(fuller, "restored", reason))
    count, notes = fill_from_copy(store, session)
    if count or notes:
        reason = "; ".join([f"{count} of its side files came back", *notes])
        changes.append(store.report(session, "restored" if count else "refused", reason))
    return changes
