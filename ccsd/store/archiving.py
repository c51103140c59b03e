"""Taking conversations out of `/resume`: by hand, once they close, or as duplicates."""

from functools import partial

from ccsd.catalog.session import Session
from ccsd.protocol.changes import Change, Outcome
from ccsd.store.rejoining import rejoin
from ccsd.store.store import Store
from ccsd.store.transfer import transfer


def archive(
    store: Store, sessions: list[Session], reason: str, *, force: bool, dry_run: bool
) -> list[Change]:
    if not force and not dry_run:
        store.wait_until_quiet(sessions)
    one = partial(_archive_conversation, store, reason=reason, force=force, dry_run=dry_run)
    with store.changing():
        heads = {store.catalog.conversation(session)[0].key: session for session in sessions}
        return [change for session in heads.values() for change in store.attempt(session, one)]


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
                _move(store, member, reason, force)
        except Exception:
            if not was_pending:
                store.pending.discard(members[-1].id)
            raise
        for member in conversation:
            store.pending.discard(member.id)
    return [store.report(member, "archived", reason) for member in members]


def _move(store: Store, session: Session, reason: str, force: bool = False) -> None:
    if any(other.place == "archive" for other in store.catalog.versions(session.id)):
        rejoin(store, session, force)
        session = store.current(session)
    check = partial(store.require_closed, store.catalog.conversation(session), force)
    transfer(store, session, store.archive, "archived", reason, check=check)
    store.restored.discard(session.id)


def waiting(store: Store) -> list[Session]:
    """The pending sessions. A mark outlives a vanished home, which may only be unmounted."""
    sessions = (store.catalog.get(session_id) for session_id in store.pending)
    return [session for session in sessions if session and session.place != "kept"]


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


def duplicates(store: Store) -> list[Session]:
    """Members in the home that the rest of their conversation makes redundant."""
    found = []
    for session_id in store.catalog.lineage().redundant:
        session = store.catalog.get(session_id)
        if session is None or session.place != "home" or session_id in store.restored:
            continue
        members = store.catalog.conversation(session)
        is_clear = not any(_is_doubtful(store, member) for member in members)
        if is_clear and members[0].place == "home" and members[0] is not session:
            found.append(session)
    return found


def _is_doubtful(store: Store, session: Session) -> bool:
    """Its newest turn may be one that we could not read, or lie in another file of its id."""
    versions = [other for other in store.catalog.versions(session.id) if other.place != "kept"]
    return bool(session.error or session.summary.oversized or len(versions) > 1)


def dedupe(store: Store, sessions: list[Session], dry_run: bool = False) -> list[Change]:
    def dedupe_one(session: Session) -> list[Change]:
        verdict = store.conversation_verdict(session)
        outcome: Outcome = "archived"
        reason = store.catalog.lineage().redundant[session.id]
        if verdict.liveness != "closed" and not (dry_run and verdict.settles_in):
            outcome, reason = "unchanged", f"left for now: {verdict.reason}"
        elif not dry_run:
            store.deduped.add(session.id)
            _move(store, session, reason)
        return [store.report(session, outcome, reason)]

    with store.changing():
        wanted = {session.key for session in sessions}
        changes = []
        for session in duplicates(store):
            # Each move refreshes the catalog, and a new turn may have changed the lineage.
            if session.key in wanted and session.id in store.catalog.lineage().redundant:
                changes += store.attempt(session, dedupe_one)
        return changes
