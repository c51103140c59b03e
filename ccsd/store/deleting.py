"""Erasing sessions from the Claude home, the archive, the kept copies and our caches."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ccsd import files
from ccsd.catalog.session import Session
from ccsd.claude import layout
from ccsd.claude.jobs import read_jobs
from ccsd.kept.policy import Policy
from ccsd.protocol.changes import Change, Deletion
from ccsd.store.pointers import pointed_to
from ccsd.store.store import Store, require_here


def delete(
    store: Store, sessions: list[Session], *, force: bool, dry_run: bool, is_project: bool = False
) -> Deletion:
    if not force:
        store.wait_until_quiet(sessions)
    with store.changing(), store.in_bulk(len(sessions)):
        conversations = {store.catalog.conversation(s)[0].key: s for s in sessions}
        doomed = [member for s in conversations.values() for member in _members(store, s)]
        keys = {member.key for member in doomed}
        survivors = [other for other in store.catalog.sessions() if other.key not in keys]
        holders = _other_holders(store, doomed, survivors)
        if store.bulk:
            survivors = [other for other in store.bulk.related if other.key not in keys]
        eraser = _Eraser(store, survivors, force, dry_run, holders)
        changes = [c for s in conversations.values() for c in store.attempt(s, eraser.conversation)]
        if is_project and not dry_run:
            with store.copies.lock:
                eraser.remains({session.folder for session in sessions})
        for folder in eraser.folders:
            files.remove_partials(layout.project_path(store.home, folder))
        return Deletion(changes, eraser.may_remain_in)


def _members(store: Store, session: Session) -> list[Session]:
    members = store.catalog.conversation(session)
    return members + [old for each in members for old in store.copies.earlier_sessions(each.id)]


@dataclass
class _Eraser:
    store: Store
    survivors: list[Session]  # at least those that can point to another's files
    force: bool
    dry_run: bool
    may_remain_in: list[str] = field(default_factory=list)
    folders: set[str] = field(default_factory=set)  # in which something was erased
    _ownerless: dict[str, list[Path]] = field(default_factory=dict)

    def _ownerless_in(self, folder: str) -> list[Path]:
        if folder not in self._ownerless:
            self._ownerless[folder] = _ownerless(self.store, folder)
        return self._ownerless[folder]

    def conversation(self, session: Session) -> list[Change]:
        store = self.store
        members = _members(store, session)
        versions = [version for m in members for version in store.catalog.versions(m.id)]
        for version in versions:
            require_here(version)
        store.require_closed(versions, self.force)
        changes = [store.report(member, "deleted", _conflicts(store, member)) for member in members]
        for member in members:
            self._erase(member)
        for member in members:
            store.catalog.note_move(member)
        return changes

    def _erase(self, session: Session) -> None:
        store = self.store
        folders, paths = self._places(session)
        # What was left for this session when its owner was deleted goes with its last user.
        paths |= pointed_to(self._ownerless_in(session.folder), session.summary, [session])
        others = (other for other in self.survivors if other.id != session.id)
        needed = pointed_to((p for p in paths if store.home in p.parents), session.summary, others)
        self.may_remain_in += [f"{path}, which another session uses" for path in sorted(needed)]
        if self.dry_run:
            return
        store.begin_erasing(session, is_by_request=True)
        store.copies.erase(session.id, folders)
        # The transcript goes last, so that after a crash it is there to be deleted again.
        remove_files(sorted(paths - needed, key=lambda path: path.name == f"{session.id}.jsonl"))
        self._ownerless[session.folder] += needed
        self.folders |= folders
        for marks in (store.pending, store.restored, store.deduped, store.view.pinned):
            marks.discard(session.id)
        store.history.add("deleted", session.id, "by request")

    def _places(self, session: Session) -> tuple[set[str], set[Path]]:
        """Its project folders and its files. A namesake in another folder is another session."""
        store, versions = self.store, self.store.catalog.versions(session.id)
        namesakes = {v.folder for v in versions if v.place == session.place} - {session.folder}
        agents = {name for version in versions for name in version.flat_agents}
        folders = {version.folder for version in versions} | store.copies.folders(session.id)
        folders |= layout.project_folders(store.home, session.id)
        paths = {
            root / name
            for root in (store.home, store.archive)
            for folder in folders - namesakes
            for name in layout.session_files(root, folder, session.id, agents, store.listings)
            if layout.is_in_project(name) or not namesakes
        }
        return folders - namesakes, paths

    def remains(self, folders: set[str]) -> None:
        """In a folder with no session left: files without messages, and stray subagents."""
        store = self.store
        for folder in folders:
            left = [session for session in store.catalog.sessions() if session.folder == folder]
            is_in_use = any(
                s.summary.messages or s.error or s.id in store.presence.facts.holders for s in left
            )
            project = layout.project_path(store.home, folder)
            if not is_in_use:
                for session in left:
                    self._erase(session)
                remove_files(layout.flat_agent_files(project))
            if (memory := layout.memory_path(store.home, folder)).exists():
                self.may_remain_in.append(str(memory))


def _conflicts(store: Store, session: Session) -> str:
    names = [part.name for part in store.catalog.parts(session) if part.is_conflict]
    return f"with the turns in {', '.join(names)}" if names else ""


def _ownerless(store: Store, folder: str) -> list[Path]:
    sides = (layout.project_path(store.home, folder)).glob("????????-*/")
    return [
        p for side in sides if not store.catalog.get(side.name) for p in files.files_under(side)
    ]


def remove_files(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            path.rmdir()
        else:
            path.unlink(missing_ok=True)
        files.remove_empty_folders(layout.own_folders(path.parent))


def empty_trash(store: Store, policy: Policy) -> None:
    """Erase the copies whose transcript is gone and whose time is up."""
    copies = store.copies
    for copy in copies.all():
        if copy.loss:
            with copies.lock:
                session, loss = store.catalog.get(copy.id), copy.loss
                if session and session.place == "kept" and loss and copies.holds(copy):
                    if reason := policy.erases(session, loss):
                        store.begin_erasing(session, is_by_request=False)
                        copies.erase(copy.id, [copy.folder])
                        store.history.add("deleted", copy.id, reason)


@contextmanager
def erasures(store: Store) -> Iterator[list[str]]:
    """The sessions whose files are erased. They stay marked until the block has cleared caches."""
    with store.changing():
        with store.copies.lock:
            session_ids = list(store.erasing)
        yield session_ids
        for session_id in session_ids:
            store.erasing.discard(session_id)


def _other_holders(store: Store, doomed: list[Session], survivors: list[Session]) -> list[str]:
    ids = {session.id for session in doomed}
    messages = {key for session in doomed for key in session.summary.keys}
    forks = [
        f"session {other.id[:8]}, a branch or fork: {other.title[:60]}"
        for other in survivors
        if other.id not in ids and not messages.isdisjoint(other.summary.keys)
    ]
    # After /clear a job goes on with another session, and still holds its first prompt.
    jobs = [
        layout.job_path(root, job.id)
        for root in (store.home, store.archive)
        for job in read_jobs(root)
        if job.session_id in ids and job.current_session not in ids
    ]
    shared = (store.home / name for name in layout.SHARED_TEXT)
    return forks + [str(path) for path in (*jobs, *shared) if path.exists()]
