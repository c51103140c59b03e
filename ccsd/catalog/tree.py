"""Following the sessions under one `projects/` folder by comparing stat results."""

import os
import stat
import time
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field

from ccsd.catalog.session import Key, Part, Place, Session
from ccsd.claude import layout
from ccsd.claude.summary import Summary, summarise
from ccsd.errors import describe

Updates = dict[Key, Session | None]

# A folder's mtime moves in ticks, so a change in the same tick as our look would not show.
_MTIME_TICK_NS = 20_000_000
_RETRY_UNREADABLE = 30.0


@dataclass
class _Folder:
    version: tuple[int, int] | None = None
    sessions: dict[str, Session] = field(default_factory=dict)
    with_side_folder: set[str] = field(default_factory=set)
    agent_owners: dict[str, str | None] = field(default_factory=dict)
    beside: dict[str, list[str]] = field(default_factory=dict)  # flat agents and conflict files


class Tree:
    """Each method looks at the disk and adds what changed to `updates`."""

    def __init__(self, place: Place, root: str, earlier: Callable[[str], list[Session]]) -> None:
        self.place = place
        self.projects = layout.projects_path(root)
        self._earlier = earlier  # what is known of an id, to save reading after a move or restart
        self._folders: dict[str, _Folder] = {}
        self._retry_at: dict[str, float] = {}

    def check_folders(self, updates: Updates, everything: bool) -> None:
        """Rescan the project folders whose listing changed, or all of them."""
        versions = _folder_versions(self.projects)
        for name in versions.keys() | self._folders.keys():
            version = versions.get(name)
            known = self._folders.get(name)
            if everything or known is None or version is None or known.version != version:
                self._scan_folder(name, version, updates, everything)

    def check_session(self, folder_name: str, session_id: str, updates: Updates) -> None:
        folder = self._folders.get(folder_name)
        if folder is None:
            return
        known = folder.sessions.get(session_id)
        session = self._read(folder_name, folder, session_id, known)
        if session is known:
            return
        updates[session.key if session else (self.place, folder_name, session_id)] = session
        if session:
            folder.sessions[session.id] = session
        else:
            del folder.sessions[session_id]

    def check_name(self, folder_name: str, name: str, updates: Updates) -> None:
        """Follow a hint that something happened to `name` in a project folder."""
        folder = self._folders.get(folder_name)
        if folder and layout.is_subagent(name):
            self._scan_folder(folder_name, folder.version or (0, 0), updates, everything=True)
        elif layout.SESSION_ID.fullmatch(name[:36]):
            self.check_session(folder_name, name[:36], updates)

    def check_moved(self, folder_name: str, session_id: str, updates: Updates) -> None:
        """After a move of ours, without listing a folder that may hold thousands."""
        if os.path.isdir(f"{self.projects}/{folder_name}") or folder_name in self._folders:
            folder = self._folders.setdefault(folder_name, _Folder())
            folder.with_side_folder.add(session_id)
            self.check_session(folder_name, session_id, updates)

    def _scan_folder(
        self, name: str, version: tuple[int, int] | None, updates: Updates, everything: bool
    ) -> None:
        """Without `everything`, only the sessions whose entries in the folder changed."""
        folder = self._folders.setdefault(name, _Folder())
        is_settled = version and abs(time.time_ns() - version[1]) > _MTIME_TICK_NS
        folder.version = version if is_settled else None
        if version is None:
            gone = self._folders.pop(name).sessions
            updates.update(dict.fromkeys((self.place, name, session_id) for session_id in gone))
            return
        inodes = _inodes(f"{self.projects}/{name}")
        sides, beside = folder.with_side_folder, folder.beside
        folder.with_side_folder = {entry for entry in inodes if len(entry) == 36}
        others = inodes.keys() - {session.transcript.name for session in folder.sessions.values()}
        new = {entry: i for entry in others if (i := layout.transcript_id(entry))}
        self._find_files_beside(name, folder, sorted(others - new.keys()))
        due = {*new.values(), *folder.sessions}
        if not everything and beside == folder.beside:
            known = folder.sessions.items()
            same = {i for i, s in known if inodes.get(s.transcript.name) == s.transcript.inode}
            due -= same - (sides ^ folder.with_side_folder)
        for session_id in due:
            self.check_session(name, session_id, updates)

    def _find_files_beside(self, folder_name: str, folder: _Folder, names: list[str]) -> None:
        folder.agent_owners = {
            name: folder.agent_owners.get(name)
            or layout.flat_agent_owner(f"{self.projects}/{folder_name}/{name}")
            for name in names
            if layout.is_subagent(name) and name.isprintable()
        }
        folder.beside = defaultdict(list)
        for name, owner in folder.agent_owners.items():
            folder.beside[owner or ""].append(name)
        for name in names:
            if (owner := layout.conflict_owner(name)) and name.isprintable():
                folder.beside[owner].append(name)

    def lone_conflict_files(self) -> list[str]:
        """The paths of those that lie beside no transcript of their session."""
        return [
            f"{self.projects}/{folder_name}/{name}"
            for folder_name, folder in self._folders.items()
            for owner in folder.beside.keys() - folder.sessions.keys()
            for name in folder.beside[owner]
            if layout.conflict_owner(name)
        ]

    def lone_agents(self) -> dict[str, tuple[str, list[str]]]:
        """The folder and the names of flat subagents that lie beside no transcript, by session."""
        return {
            owner: (folder_name, names)
            for folder_name, folder in self._folders.items()
            for owner in folder.beside.keys() - folder.sessions.keys()
            if owner and (names := list(filter(layout.is_subagent, folder.beside[owner])))
        }

    def parts(self, folder_name: str, names: list[str]) -> list[Part]:
        return [part for name in names if (part := _part(f"{self.projects}/{folder_name}", name))]

    def _read(
        self, folder_name: str, folder: _Folder, session_id: str, known: Session | None
    ) -> Session | None:
        """`known` itself if nothing changed."""
        base = f"{self.projects}/{folder_name}"
        transcript = _part(base, f"{session_id}.jsonl")
        if transcript is None:
            return None
        names, title_file = folder.beside.get(session_id, []), None
        if session_id in folder.with_side_folder:
            entries = _list(f"{base}/{session_id}")
            for kind in filter(entries.__contains__, layout.SIDE_FOLDERS):
                names = [*names, *_side_names(base, f"{session_id}/{kind}")]
            if layout.TITLE_FILE in entries:
                title_file = layout.read_title_file(f"{base}/{session_id}/{layout.TITLE_FILE}")
        side_parts = tuple(filter(None, [_part(base, name) for name in names])) if names else ()
        known = known or self._cached(folder_name, session_id)
        if known and known.transcript == transcript and not self._should_retry(known):
            if (known.side_parts, known.title_file) == (side_parts, title_file):
                return known
            summary, error = known.summary, known.error
        else:
            summary, error = self._summarise(transcript, [known] if known else None, session_id)
        for other in self._earlier(session_id):  # new objects would leave gaps in memory
            if other.transcript == transcript:
                session_id, transcript = other.id, other.transcript
        key = (self.place, folder_name, session_id)
        return Session.of(key, transcript, summary, side_parts, title_file, error)

    def _cached(self, folder_name: str, session_id: str) -> Session | None:
        for session in self._earlier(session_id):
            if session.folder == folder_name and session.place == self.place and not session.error:
                return session
        return None

    def _should_retry(self, session: Session) -> bool:
        if session.error is None:
            return False
        path = session.transcript.path
        is_due = time.monotonic() > self._retry_at.get(path, 0)
        return is_due or (session.error.startswith("Permission") and os.access(path, os.R_OK))

    def _summarise(
        self, transcript: Part, known: list[Session] | None, session_id: str
    ) -> tuple[Summary, str | None]:
        earlier = None
        for session in known or self._earlier(session_id):
            before = session.transcript
            if before.inode != transcript.inode or session.error:
                continue
            if (before.size, before.mtime_ns) == (transcript.size, transcript.mtime_ns):
                return session.summary, None
            if before.size < transcript.size:
                earlier = session.summary
        try:
            with transcript.open() as file:
                return summarise(file, earlier), None
        except OSError as error:
            self._retry_at[transcript.path] = time.monotonic() + _RETRY_UNREADABLE
            return known[0].summary if known else Summary(), describe(error)


def unknown_transcripts(root: str, known_paths: Container[str]) -> Iterator[Part]:
    projects = layout.projects_path(root)
    for folder in _list(projects):
        base = f"{projects}/{folder}"
        for name in _list(base):
            if f"{base}/{name}" not in known_paths and layout.transcript_id(name):
                yield from filter(None, [_part(base, name)])


def _side_names(base: str, folder: str) -> list[str]:
    """The files, then those in its folders. Not os.walk, which costs three times as much."""
    try:
        with os.scandir(f"{base}/{folder}") as entries:
            found = [(e.is_dir(follow_symlinks=False), f"{folder}/{e.name}") for e in entries]
    except OSError:
        return []
    names = []
    for is_folder, name in sorted(found):
        if is_folder:
            names += _side_names(base, name)
        elif layout.is_side_text(name):
            names.append(name)
    return names


def _part(base: str, name: str) -> Part | None:
    path, target = f"{base}/{name}", None
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            status, target = os.stat(path), os.path.realpath(path)
    except OSError:
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return Part(name, base, status.st_size, status.st_mtime_ns, status.st_ino, target)


def _folder_versions(projects: str) -> dict[str, tuple[int, int]]:
    """Each real folder once: people link a moved project's new folder to its old one."""
    found: dict[tuple[int, int], tuple[str, int]] = {}
    for name in sorted(_list(projects)):
        try:
            status = os.stat(f"{projects}/{name}")
        except OSError:
            continue
        identity = status.st_dev, status.st_ino
        is_alias = identity in found and os.path.islink(f"{projects}/{name}")
        if stat.S_ISDIR(status.st_mode) and not is_alias:
            found[identity] = name, status.st_mtime_ns
    return {name: (inode, mtime) for (_, inode), (name, mtime) in found.items()}


def _inodes(path: str) -> dict[str, int]:
    try:
        with os.scandir(path) as entries:
            return {entry.name: entry.inode() for entry in entries}
    except OSError:
        return {}


def _list(path: str) -> list[str]:
    try:
        return os.listdir(path)
    except OSError:
        return []
