"""Bringing sessions back from the archive or a kept copy, and cancelling pending archives."""

import os
from functools import partial

from ccsd.catalog.session import Session
from ccsd.errors import CcsdError, describe
from ccsd.protocol.changes import Change
from ccsd.store.kept.worker import keep
from ccsd.store.rejoining import rejoin
from ccsd.store.relocating import relocate_session
from ccsd.store.store import Store
from ccsd.store.transfer import bring_in, transfer


def restore(store: Store, sessions: list[Session], directory: str | None = None) -> list[Change]:
    """Each session with its conversation, less the members that dedupe took."""
    store.wait_until_quiet([s for s in sessions if directory or _is_recreated(store, s)])
    with store.changing():
        one = partial(_restore_conversation, store, directory=directory)
        return [change for session in sessions for change in store.attempt(session, one)]


def restore_everything(store: Store) -> list[Change]:
    archived = [session for session in store.catalog.sessions() if session.place == "archive"]
    store.wait_until_quiet([session for session in archived if _is_recreated(store, session)])
    with store.changing():
        changes = []
        for session_id in store.pending:
            store.pending.discard(session_id)
            if (session := store.catalog.get(session_id)) and session.place == "home":
                changes.append(_cancelled(store, session))
        for session in store.catalog.sessions():
            if session.place == "archive":
                changes += store.attempt(session, partial(_bring_back, store))
        return changes


def _is_recreated(store: Store, session: Session) -> bool:
    return {"home", "archive"} <= {other.place for other in store.catalog.versions(session.id)}


def _cancelled(store: Store, session: Session) -> Change:
    store.history.add("cancelled", session.id, "by request")
    return store.report(session, "cancelled", "it will not be archived")


def _restore_conversation(store: Store, session: Session, directory: str | None) -> list[Change]:
    members = store.catalog.conversation(session)
    changes = []
    if store.view.state(session) == "pending":
        for member in members:
            store.pending.discard(member.id)
        changes.append(_cancelled(store, session))
    for member in reversed(members):
        is_wanted = member is session or (member is members[0] and member.place != "home")
        if is_wanted or (member.place == "archive" and member.id not in store.deduped):
            changes += _bring_back(store, member)
    if directory:
        members = store.catalog.conversation(store.current(session))
        moved = [relocate_session(store, m, directory) for m in members if m.place == "home"]
        changes = [
            store.report(store.catalog.versions(c.id)[0], c.outcome, c.reason) for c in changes
        ]
        changes += moved
    return changes or [store.report(session, "unchanged", "it is not archived")]


def _bring_back(store: Store, session: Session) -> list[Change]:
    changes = []
    if _is_recreated(store, session):
        session = rejoin(store, store.catalog.versions(session.id)[0])
        store.pending.discard(session.id)
        if session.place == "home":
            changes.append(store.report(session, "restored", "joined with its newer part"))
    if session.place != "home":
        store.restored.add(session.id)
        store.pending.discard(session.id)
        notes = [store.copies.shortfall(session)]
        if session.place == "archive":
            transfer(store, session, store.home, "restored", "by request")
        notes += _fill_from_copy(store, store.current(session))[1]
        store.deduped.discard(session.id)
        changes.append(store.report(session, "restored", "; ".join(filter(None, notes))))
    elif not changes:
        changes += _mend(store, session)
    return changes


def _mend(store: Store, session: Session) -> list[Change]:
    """Give a present session what only our copies have of it."""
    if store.copies.copy_of(session):
        keep(store, session)  # sets the copy aside if the transcript was cut or replaced
    changes = []
    for fuller in store.copies.replaced_by(session.id):
        _bring_back(store, fuller)
        reason = f"what {session.id[:8]} held before it was cut or replaced"
        changes.append(store.report(fuller, "restored", reason))
    count, notes = _fill_from_copy(store, session)
    if count or notes:
        reason = "; ".join([f"{count} of its side files came back", *notes])
        changes.append(store.report(session, "restored" if count else "refused", reason))
    return changes


def _fill_from_copy(store: Store, session: Session) -> tuple[int, list[str]]:
    """Unpack the files that the home lacks. Returns how many, and which were damaged."""
    copy = store.copies.claim(session)
    missing = [
        name
        for name in (copy.files if copy else ())
        # A job that is gone from beside a living transcript was removed on purpose.
        if (session.place == "kept" or not name.startswith("jobs/"))
        and not os.path.exists(store.home / name)
    ]
    if not copy or not missing:
        return 0, []
    damaged = []
    with store.stage() as staged:
        for name in missing:
            try:
                copy.unpack(name, staged / name)
            except CcsdError as error:
                if name == copy.transcript_name:
                    raise
                damaged.append(describe(error))
            else:
                if os.path.islink(store.home / name):  # to a file that the cleanup took
                    os.unlink(store.home / name)
        bring_in(store, staged, session.folder, session.id, ("restored", "from its kept copy"))
    return len(missing) - len(damaged), damaged
