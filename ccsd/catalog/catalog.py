"""Every session in the Claude home, the archive, the kept copies and on other machines."""

import heapq
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import product
from pathlib import Path

from ccsd.catalog import cache
from ccsd.catalog.feed import Feed
from ccsd.catalog.lineage import Lineage, trace
from ccsd.catalog.remote import RemoteSessions
from ccsd.catalog.session import Key, Part, Session
from ccsd.catalog.tree import Tree, Updates
from ccsd.catalog.versions import Versions
from ccsd.locations import Data

# Events take a moment to arrive, so a query looks at the likeliest files by itself.
_RECENT_SESSIONS = 32
# watchdog holds back every event for 0.5 s after a file is moved out of the tree.
_EVENTS_HELD_BACK = 0.7


class Catalog:
    """Thread-safe. Events are hints and files are the truth: call `refresh` before reading."""

    def __init__(self, home: Path, data: Path, feed: Feed) -> None:
        self.home, self.archive, self.feed = home, data / Data.ARCHIVE, feed
        self._cache_path = data / Data.CATALOG
        self._saved_number = -1
        self.lock = threading.RLock()
        self._saving = threading.Lock()
        self._home = Tree("home", str(home), self._earlier)
        self._archive = Tree("archive", str(self.archive), self._earlier)
        self._versions = Versions(data / Data.KEPT)
        self._remote = RemoteSessions(self._versions)
        self._cached: dict[str, list[Session]] = defaultdict(list)
        self._recent: dict[Key, None] = {}
        self._hints: set[tuple[str, str]] = set()
        self._distrust_events_until = 0.0
        self._chained: set[str] = set()
        self._trashed: set[Key] = set()
        self._doubled: set[str] = set()
        self._lineage: Lineage | None = None

    def load(self, earlier: Iterable[Session]) -> dict[str, Session]:
        """Returns the sessions that are just as they were. The feed tells only of the others."""
        with self.lock:
            for session in earlier:
                self._cached[session.id].append(session)
            found: Updates = {}
            self._check_folders(found, everything=True)
            counts = Counter(session_id for _, _, session_id in found)
            unchanged, changed = {}, Updates()
            for key, now in found.items():
                was = self._cached.get(key[2], [])
                is_alone = len(was) == counts[key[2]] == 1
                if now and is_alone and was[0] is now and not now.summary.continued_in:
                    unchanged[now.id] = now
                    self._versions.add_only(now)
                else:
                    changed[key] = now
            self._cached.clear()
            self._apply(changed)
            in_home = (session for session in self.sessions() if session.place == "home")
            newest = heapq.nlargest(_RECENT_SESSIONS, in_home, key=lambda s: s.modified_ns)
            self._recent = dict.fromkeys(session.key for session in reversed(newest))
            return unchanged

    def save(self) -> None:
        with self._saving:
            number = self.feed.number
            if number != self._saved_number:
                cache.save(self._cache_path, self.sessions())
                self._saved_number = number

    def remove_saved(self) -> None:
        """It holds titles and prompts of deleted sessions, and saving a large one takes long."""
        with self._saving:
            self._cache_path.unlink(missing_ok=True)
            self._saved_number = -1

    def hint(self, folder: str, name: str) -> None:
        self._hints.add((folder, name))

    def refresh(self, open_ids: Iterable[str] = (), everything: bool = False) -> None:
        with self.lock:
            updates: Updates = {}
            self._check_folders(updates, everything or self._distrusts_events())
            while self._hints:
                self._home.check_name(*self._hints.pop(), updates)
            open_keys = (s.key for i in open_ids for s in self._versions.distinct(i))
            for place, folder, session_id in {*self._recent, *open_keys}:
                if place == "home":
                    self._home.check_session(folder, session_id, updates)
            if gone := [key for key, session in updates.items() if session is None]:
                # It may have landed in a folder that we had looked at already.
                self._check_folders(updates, everything=False)
                arrived = {s.id for s in updates.values() if s}
                if any(place == "home" and i not in arrived for place, _, i in gone):
                    self._distrust_events_until = time.monotonic() + _EVENTS_HELD_BACK
            self._apply(updates)

    def reread(self, session: Session) -> None:
        """After a write of our own, which in the archive no event would report."""
        with self.lock:
            updates: Updates = {}
            tree = self._home if session.place == "home" else self._archive
            tree.check_session(session.folder, session.id, updates)
            self._apply(updates)

    def note_move(self, session: Session, new_folder: str | None = None) -> None:
        """After we have moved or erased its files. It costs the same however many others exist."""
        if new_folder not in (None, session.folder) or any(
            "/" not in p.name for p in session.side_parts
        ):
            self.refresh([session.id])
            return
        with self.lock:
            updates: Updates = {}
            folders = {session.folder, *(other.folder for other in self.versions(session.id))}
            for tree, folder in product((self._home, self._archive), folders):
                tree.check_moved(folder, session.id, updates)
            self._apply(updates)

    def set_kept(self, folder: str, session_id: str, copy: Session | None) -> None:
        with self.lock:
            self._apply({("kept", folder, session_id): copy})

    def set_remote(self, family: str, sessions: list[Session]) -> None:
        """All that other machines have of a family of ids. Of equal ones, the first is shown."""
        with self.lock:
            self._remote.offer(family, sessions)
            self._arrange_remote(family)

    def family(self, family: str) -> list[Session]:
        with self.lock:
            return self._remote.versions(family)

    def _arrange_remote(self, family: str) -> None:
        before = {s.key: s for s in self._remote.versions(family) if s.place == "remote"}
        after = {session.key: session for session in self._remote.arrange(family)}
        gone: Updates = dict.fromkeys(before.keys() - after.keys())
        self._publish(gone | {key: s for key, s in after.items() if s != before.get(key)})

    def set_trashed(self, folder: str, session_id: str, is_trashed: bool) -> None:
        with self.lock:
            key: Key = ("kept", folder, session_id)
            if is_trashed != (key in self._trashed):
                self._trashed ^= {key}
                self._lineage = None
                self.feed.publish("state", session_id)

    def is_trashed(self, session: Session) -> bool:
        return session.place == "kept" and session.key in self._trashed

    def _distrusts_events(self) -> bool:
        return time.monotonic() < self._distrust_events_until

    def _check_folders(self, updates: Updates, everything: bool) -> None:
        self._home.check_folders(updates, everything)
        self._archive.check_folders(updates, everything)

    def _earlier(self, session_id: str) -> list[Session]:
        return self._versions.distinct(session_id) or self._cached.get(session_id, [])

    def _apply(self, updates: Updates) -> None:
        self._publish(updates)
        for family in self._remote.affected([session_id for _, _, session_id in updates]):
            self._arrange_remote(family)

    def _publish(self, updates: Updates) -> None:
        changes = [(self._replace(key, session), session) for key, session in updates.items()]
        for (place, _, session_id), (before, after) in zip(updates, changes, strict=True):
            if before or after:
                self.feed.publish("files", session_id, place, None if after else before)

    def _replace(self, key: Key, session: Session | None) -> Session | None:
        place, _, session_id = key
        before, versions = self._versions.put(key, session), self._versions.distinct(session_id)
        self._recent.pop(key, None)
        if session:
            if session.summary.continued_in:
                self._chained.update((session_id, *session.summary.continued_in))
            if place == "home":
                self._recent[key] = None
                if len(self._recent) > _RECENT_SESSIONS:
                    del self._recent[next(iter(self._recent))]
        if session_id in self._chained:
            self._lineage = None
        self._doubled.discard(session_id)
        if len(versions) > 1 and {"home", "archive"} <= {other.place for other in versions}:
            self._doubled.add(session_id)
        return before

    def root_of(self, session: Session) -> Path:
        return self.home if session.place == "home" else self.archive

    def lone_conflict_files(self) -> list[str]:
        with self.lock:
            return self._home.lone_conflict_files()

    def lone_agents(self) -> dict[str, tuple[str, list[str]]]:
        """Old versions leave them for sessions with no transcript. The feed does not tell."""
        with self.lock:
            return {
                i: each for i, each in self._home.lone_agents().items() if i not in self._versions
            }

    def parts_in_home(self, folder: str, names: list[str]) -> list[Part]:
        return self._home.parts(folder, names)

    def get(self, session_id: str) -> Session | None:
        """The version that counts: in the home, else archived, else kept, else remote."""
        return self._versions.first(session_id)

    def newest(self, session_id: str) -> Session | None:
        """The version to read. That is `get`'s, unless another machine has carried it on."""
        versions = self._versions.distinct(session_id)
        return versions[-1 if versions[-1].place == "remote" else 0] if versions else None

    def readable(self, session_id: str) -> list[Session]:
        """The versions with text of their own. A remote one has every turn of the others."""
        versions = self._versions.distinct(session_id)
        remote = [session for session in versions if session.place == "remote"]
        return remote or [session for session in versions if session.place != "kept"] or versions

    def present(self, session_id: str) -> list[Session]:
        """Its versions in the Claude home and the archive."""
        return [s for s in self._versions.distinct(session_id) if s.place in ("home", "archive")]

    def versions(self, session_id: str) -> list[Session]:
        """One id can lie in two project folders, in the archive and in a kept copy at once."""
        return self._versions.get(session_id, [])

    def sessions(self) -> list[Session]:
        """All of them, except the kept copies of sessions that still exist."""
        with self.lock:
            return self._versions.visible()

    def is_in_home_and_archive(self, session: Session) -> bool:
        return session.id in self._doubled

    def in_home_and_archive(self) -> list[Session]:
        """The home's version of each id that is archived too."""
        with self.lock:
            return [self._versions[session_id][0] for session_id in self._doubled]

    def parts(self, session: Session) -> list[Part]:
        """The transcript, then its side files, including those that only a kept copy still has."""
        parts = {part.name: part for part in session.side_parts}
        for other in self._versions.distinct(session.id):
            if other.place == "kept":
                parts = {part.name: part for part in other.side_parts} | parts
        return [session.transcript, *parts.values()]

    def lineage(self) -> Lineage:
        with self.lock:
            if self._lineage is None:
                chained = (session for i in self._chained if (session := self.newest(i)))
                self._lineage = trace({s.id: s.summary for s in chained if not self.is_trashed(s)})
            return self._lineage

    def conversation(self, session: Session) -> list[Session]:
        """The members of its continuation chain, the one that carries it on first."""
        ids = self._member_ids(session)
        members = (session if i == session.id else self.newest(i) for i in ids)
        return [member for member in members if member]

    def _member_ids(self, session: Session) -> list[str]:
        return self.lineage().members(session.id) if session.id in self._chained else [session.id]
