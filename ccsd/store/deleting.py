"""Erasing sessions from the Claude home, the archive, the kept copies and our caches."""

from functools import partial

from ccsd import files
from ccsd.catalog.session import Session
from ccsd.claude import layout
from ccsd.protocol.changes import Change, Deletion
from ccsd.store.store import Store
from ccsd.store.transfer import pointed_to


def delete(store: Store, sessions: list[Session], *, force: bool, dry_run: bool) -> Deletion:
    if not force:
        store.wait_until_quiet(sessions)
    with store.changing():
        conversations = {store.catalog.conversation(s)[0].id: s for s in sessions}
        doomed = {m.id: m for s in conversations.values() for m in _members(store, s)}
        result = Deletion([], _other_holders(store, doomed))
        one = partial(_delete_conversation, store, set(doomed), force, dry_run, result)
        for session in conversations.values():
            result.sessions += store.attempt(session, one)
        if not dry_run:
            clear_caches(store)
        return result


def _members(store: Store, session: Session) -> list[Session]:
    members = store.catalog.conversation(session)
    return members + [old for member in members for old in store.shelf.replaced_by(member.id)]


def _delete_conversation(
    store: Store, doomed: set[str], force: bool, dry_run: bool, result: Deletion, session: Session
) -> list[Change]:
    members = _members(store, session)
    store.require_closed([v for m in members for v in store.catalog.versions(m.id)], force)
    changes = [store.report(member, "deleted") for member in members]
    for member in members:
        needed = pointed_to(store, member, ignoring=doomed) if member.place == "home" else set()
        result.may_remain_in += [f"{store.home / n}, which another session uses" for n in needed]
        if not dry_run:
            _erase_files(store, member, needed)
            store.history.add("deleted", member.id, "by request")
    store.catalog.refresh()
    return changes


def _erase_files(store: Store, session: Session, needed: set[str]) -> None:
    """Transcripts go last, so that after a crash the session is still there to delete again."""
    store.erasing.add(session.id)
    versions = store.catalog.versions(session.id)
    agents = {name for version in versions for name in version.flat_agents}
    paths = [
        root / name
        for root in (store.home, store.archive)
        # Files that were left for another session can lie in any folder that it was ever in.
        for folder in layout.project_folders(root, session.id) | {v.folder for v in versions}
        for name in layout.session_files(root, folder, session.id, agents)
        if root != store.home or name not in needed
    ]
    store.shelf.erase(session.id)
    for path in sorted(set(paths), key=lambda path: path.name == f"{session.id}.jsonl"):
        if path.is_dir() and not path.is_symlink():
            path.rmdir()
        else:
            path.unlink(missing_ok=True)
        files.remove_empty_folders(layout.own_folders(path.parent))
    for marks in (store.pending, store.restored, store.deduped):
        marks.discard(session.id)


def clear_caches(store: Store) -> None:
    """Finish the erasures that are marked, including any that a crash cut short."""
    if session_ids := list(store.erasing):
        store.catalog.refresh()
        store.catalog.save(force=True)
        for erase in store.erasers:
            erase([i for i in session_ids if store.catalog.get(i) is None])
        for session_id in session_ids:
            store.erasing.discard(session_id)


def _other_holders(store: Store, doomed: dict[str, Session]) -> list[str]:
    messages = {key for session in doomed.values() for key in session.summary.keys}
    holders = [
        f"session {other.id[:8]}, a branch or fork: {other.title[:60]}"
        for other in store.catalog.sessions()
        if other.id not in doomed and not messages.isdisjoint(other.summary.keys)
    ]
    shared = ("history.jsonl", "paste-cache", "plans", "tasks")
    return holders + [str(store.home / name) for name in shared if (store.home / name).exists()]
