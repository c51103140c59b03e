"""Archiving what background sessions and sync tools leave behind."""

import os
import time
import uuid
from pathlib import Path

from ccsd.catalog.liveness import QUIET_SECONDS
from ccsd.catalog.session import Session
from ccsd.claude import layout
from ccsd.protocol.changes import Change, Outcome
from ccsd.store.archiving import move_to_archive
from ccsd.store.moves import Move
from ccsd.store.steps import FileMove
from ccsd.store.store import Store, is_desktops


def duplicates(store: Store) -> list[Session]:
    """Members in the home that the rest of their conversation makes redundant."""
    found = []
    for session_id in store.catalog.lineage().redundant:
        session = store.catalog.get(session_id)
        if session is None or session.place != "home" or session_id in store.restored:
            continue
        members = store.catalog.conversation(session)
        is_clear = not is_desktops(members) and not any(_is_doubtful(store, m) for m in members)
        if is_clear and members[0].place == "home" and members[0] is not session:
            found.append(session)
    return found


def _is_doubtful(store: Store, session: Session) -> bool:
    """Its newest turn may be one that we could not read, or lie in another file of its id."""
    versions = [other for other in store.catalog.versions(session.id) if other.place != "kept"]
    return bool(session.error or session.summary.oversized or len(versions) > 1)


def dedupe_now(store: Store, in_scope: list[Session], dry_run: bool) -> list[Change]:
    keys = {session.key for session in in_scope}
    sessions = [session for session in duplicates(store) if session.key in keys]
    if not dry_run:
        store.wait_until_quiet(sessions)
    changes = dedupe(store, sessions, dry_run)
    # Housekeeping may have got there first while this waited.
    reported = {change.id for change in changes}
    taken = [s for s in sessions if s.id not in reported and store.current(s).place == "archive"]
    reasons = store.catalog.lineage().redundant
    return changes + [store.report(s, "archived", reasons.get(s.id, "")) for s in taken]


def dedupe(store: Store, sessions: list[Session], dry_run: bool = False) -> list[Change]:
    def dedupe_one(session: Session) -> list[Change]:
        verdict = store.conversation_verdict(session)
        outcome: Outcome = "archived"
        reason = store.catalog.lineage().redundant[session.id]
        if verdict.liveness != "closed" and not (dry_run and verdict.settles_in):
            outcome, reason = "unchanged", f"left for now: {verdict.reason}"
        elif not dry_run:
            store.deduped.add(session.id)
            move_to_archive(store, session, reason)
        return [store.report(session, outcome, reason)]

    with store.changing():
        wanted = {session.key for session in sessions}
        changes = []
        for session in duplicates(store):
            # Each move refreshes the catalog, and a new turn may have changed the lineage.
            if session.key in wanted and session.id in store.catalog.lineage().redundant:
                changes += store.attempt(session, dedupe_one)
        return changes


def seconds_until_settled(path: str) -> float:
    """A sync tool renames a transcript a moment before it puts the other version in its place."""
    return QUIET_SECONDS - abs(time.time() - os.stat(path).st_ctime)


def archive_conflict_file(store: Store, path: Path) -> None:
    """One that has no transcript beside it becomes a session, under an id of its own."""
    session_id = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{path.name}/{path.stat().st_size}"))
    target = store.archive / layout.transcript_name(path.parent.name, session_id)
    reason = f"a sync tool's conflict file of {path.name[:8]}, with no transcript beside it"
    with store.changing():
        if str(path) in store.catalog.lone_conflict_files():
            steps = [FileMove.plan(path, target, follow_link=True)]
            store.mover.run(Move(action="archived", id=session_id, reason=reason, steps=steps))
            store.catalog.refresh()
