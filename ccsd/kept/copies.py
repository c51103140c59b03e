"""All kept copies in memory, shown to the catalog as its kept sessions."""

import os
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from ccsd.catalog.catalog import Catalog
from ccsd.catalog.session import Key, Session
from ccsd.claude import layout
from ccsd.claude.summary import Summary, summarise
from ccsd.errors import CcsdError, describe
from ccsd.history import History
from ccsd.kept.copy import Copy
from ccsd.kept.loss import Cause, Loss

_UNREAD = Summary()


class Copies:
    """Whoever changes a copy, on disk or in memory, holds `lock`. Looking needs none."""

    def __init__(self, root: Path, catalog: Catalog, history: History) -> None:
        self.root, self.catalog, self.history = root, catalog, history
        self.lock = threading.RLock()
        self.unreadable: list[str] = []
        self._copies: defaultdict[str, dict[str, Copy]] = defaultdict(dict)  # by folder and id
        self._earlier: set[Copy] = set()
        self._unsaved: set[Copy] = set()
        self._untold: set[Copy] = set()
        self._postponed: list[Session] = []

    def load(self, cached: list[Session], postponed: Mapping[str, Session]) -> None:
        """Reading manifests is slow, and no list shows the one copy of an unchanged session."""
        folders_of = defaultdict(list)
        for folder in _folders_in(self.root):
            for session_id in _folders_in(self.root / folder):
                folders_of[session_id].append(folder)
        known = {s.key: s for s in cached if s.id not in postponed}
        for session_id, folders in folders_of.items():
            if (session := postponed.get(session_id)) and folders == [session.folder]:
                self._postponed.append(session)
                continue
            for folder in folders:
                was = (
                    known.get(("kept", folder, session_id)),
                    known.get(("home", folder, session_id)),
                )
                now = (s for s in self.catalog.versions(session_id) if s.folder == folder)
                self._read(folder, session_id, [*filter(None, was), *now])

    def load_postponed(self) -> list[Copy]:
        sessions, self._postponed = self._postponed, []
        return [copy for s in sessions if (copy := self._read(s.folder, s.id, [s]))]

    def _read(self, folder: str, session_id: str, versions: list[Session]) -> Copy | None:
        try:
            copy = Copy.read(self.root, folder, session_id)
        except (OSError, CcsdError) as error:
            self.unreadable.append(describe(error))
            return None
        size = copy.transcript and copy.transcript.size
        with self.lock:
            self._add(copy, next((s for s in versions if s.transcript.size == size), None))
            copy.pack()
        return copy if copy.has_transcript else None

    def all(self) -> list[Copy]:
        found = (copy for each in list(self._copies.values()) for copy in list(each.values()))
        return [copy for copy in found if copy.has_transcript]

    def copy_of(self, session: Session) -> Copy | None:
        return self._copies[session.folder].get(session.id)

    def copies_of(self, session_id: str) -> list[Copy]:
        kept = (s for s in self.catalog.versions(session_id) if s.place == "kept")
        return [copy for session in kept if (copy := self.copy_of(session))]

    def holds(self, copy: Copy) -> bool:
        return self._copies[copy.folder].get(copy.id) is copy

    def folders(self, session_id: str) -> set[str]:
        """From the disk, so that a copy that is unfinished or unreadable counts too."""
        return {path.parent.name for path in self.root.glob(f"*/{session_id}")}

    def originals(self, session_id: str) -> list[Session]:
        """The versions that have copies. Until two parts are joined, that is the archived one."""
        present = self.catalog.present(session_id)
        return [session for session in present if session.place == present[-1].place]

    def earlier_copies(self, session_id: str | None = None) -> list[Copy]:
        """What a session held before it was rewritten, unless that was restored. Newest first."""
        found = [
            copy
            for copy in list(self._earlier)
            if copy.manifest.replaced_by not in (None, copy.id)
            and session_id in (None, copy.manifest.replaced_by)
        ]
        return sorted(found, key=lambda copy: -copy.manifest.checked_at)

    def earlier_sessions(self, session_id: str) -> list[Session]:
        sessions = (self.catalog.get(copy.id) for copy in self.earlier_copies(session_id))
        return [session for session in sessions if session and session.place == "kept"]

    def strays(self, session_id: str) -> list[Copy]:
        """Its copies under project folders that it is no longer in."""
        occupied = {session.folder for session in self.catalog.present(session_id)}
        return [copy for copy in self.copies_of(session_id) if copy.folder not in occupied]

    def is_purged(self, copy: Copy) -> bool:
        purged_at = layout.purged_at(self.catalog.home, copy.folder, copy.id)
        return purged_at is not None and purged_at >= copy.manifest.in_place_since

    def set_loss(self, copy: Copy, loss: Loss | None) -> None:
        copy.manifest.loss = loss
        if loss is None:  # no earlier purge or rewrite applies to a session that is back
            copy.manifest.in_place_since = copy.manifest.checked_at = time.time()
            copy.manifest.replaced_by, copy.manifest.is_continued = None, False
        self._unsaved.add(copy)
        self._show_loss(copy)
        self.catalog.feed.publish("state", copy.id, "kept")

    def _show_loss(self, copy: Copy) -> None:
        loss = copy.manifest.loss
        (self._untold.add if loss and not loss.is_told else self._untold.discard)(copy)
        self.catalog.set_trashed(copy.folder, copy.id, bool(loss and loss.is_deliberate))

    @property
    def untold(self) -> list[Copy]:
        return list(self._untold)

    def save(self) -> None:
        """Write the manifests whose loss has changed. Queries get the lock between two."""
        for copy in list(self._unsaved):
            with self.lock:
                if self.holds(copy):
                    copy.save()
                    copy.pack()
                self._unsaved.discard(copy)

    def pack(self, session_id: str) -> None:
        """Once work on its copies is done."""
        for copy in self.copies_of(session_id):
            if not copy.is_packed:
                with self.lock:
                    copy.pack()

    def publish(self, copy: Copy, like: Session | None = None) -> None:
        """Show the copy to the catalog. Only one that stands in for its session is read."""
        if copy.transcript is None:
            return
        summary, title_file, error = _UNREAD, None, None
        if like and like.transcript.size == copy.transcript.size and not like.error:
            summary, title_file = like.summary, like.title_file
        elif not self.catalog.present(copy.id):
            try:
                copy.recover()
                with copy.open(copy.transcript_name) as file:
                    summary = summarise(file)
                title_file = copy.title_file()
            except OSError as failure:
                summary, error = Summary(messages=1), describe(failure)
        transcript, *side_parts = copy.parts()
        key: Key = ("kept", copy.folder, copy.id)
        session = Session.of(key, transcript, summary, tuple(side_parts), title_file, error)
        self.catalog.set_kept(copy.folder, copy.id, session)

    def claim(self, session: Session) -> Copy | None:
        """Its copy, brought over from the folder that it left if need be."""
        if copy := self.copy_of(session):
            return copy
        strays = self.strays(session.id)
        return self.move(strays[0], session.folder, session.id, session) if strays else None

    def new_copy(self, session: Session) -> Copy:
        copy = Copy(self.root, session.folder, session.id)
        if copy.path.exists():
            raise CcsdError(f"{copy.path} cannot be read, so it is left as it is")
        self._copies[session.folder][session.id] = copy
        return copy

    def set_aside(self, copy: Copy, cause: Cause, why: str) -> None:
        """Make the copy a session of its own, since its id now stands for something else.

        After an edit the copy also stays, for the files that only it still has.
        """
        now, new_id = time.time(), str(uuid.uuid4())
        loss = Loss(now, cause, now, witnessed=True, is_told=cause == "edited")
        replaced_by = None if cause == "unexplained" else copy.id
        aside = copy.as_session(new_id, loss, replaced_by, stays=cause == "edited")
        if cause != "edited":
            self._forget(copy)
        self._add(aside, None)
        self.history.add("separated", copy.id, f"{why}; the earlier one is {new_id}")

    def take_back(self, earlier: Copy, session: Session) -> None:
        """Undo `set_aside`, once the transcript has all of its messages again."""
        self.erase(session.id, [session.folder])
        self.set_loss(self.move(earlier, session.folder, session.id), None)

    def move(self, copy: Copy, folder: str, session_id: str, like: Session | None = None) -> Copy:
        moved = copy.moved_to(folder, session_id)
        self._add(moved, like)
        self._forget(copy)
        return moved

    def erase(self, session_id: str, folders: Iterable[str]) -> None:
        for folder in folders:
            copy = self._copies[folder].get(session_id) or Copy(self.root, folder, session_id)
            if copy.path.exists():
                copy.erase()
            self._forget(copy)

    def _add(self, copy: Copy, like: Session | None) -> None:
        self._copies[copy.folder][copy.id] = copy
        if copy.manifest.replaced_by:
            self._earlier.add(copy)
        if copy.manifest.loss:
            self._show_loss(copy)
        self.publish(copy, like)

    def _forget(self, copy: Copy) -> None:
        self._copies[copy.folder].pop(copy.id, None)
        self._earlier.discard(copy)
        self._untold.discard(copy)
        self.catalog.set_kept(copy.folder, copy.id, None)
        self.catalog.set_trashed(copy.folder, copy.id, False)


def _folders_in(path: Path) -> list[str]:
    try:
        with os.scandir(path) as entries:
            return [entry.name for entry in entries if entry.is_dir()]
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []
