"""All kept copies in memory, as the catalog's kept sessions."""

import time
import uuid
from collections.abc import Iterable
from pathlib import Path

from ccsd.catalog.catalog import Catalog
from ccsd.catalog.session import Key, Session
from ccsd.claude.summary import Summary, summarise
from ccsd.errors import CcsdError, describe
from ccsd.store.kept.copy import Copy
from ccsd.store.kept.loss import Cause, Loss

_UNREAD = Summary()


class Copies:
    """The disk changes only under the store's lock."""

    def __init__(self, root: Path, catalog: Catalog) -> None:
        self.root = root
        self.unreadable: list[str] = []
        self._catalog = catalog
        self._copies: dict[tuple[str, str], Copy] = {}
        self._earlier: set[Copy] = set()
        self._unsaved: set[Copy] = set()

    def load(self, earlier: list[Session]) -> None:
        cached = {session.key: session for session in earlier if session.place == "kept"}
        for path in self.root.glob("*/*/"):
            try:
                copy = Copy.read(self.root, path.parent.name, path.name)
            except (OSError, CcsdError) as error:
                self.unreadable.append(describe(error))
            else:
                self._add(copy, cached.get(("kept", copy.folder, copy.id)))

    def copies(self) -> list[Copy]:
        return [copy for copy in list(self._copies.values()) if copy.transcript]

    def copy_of(self, session: Session) -> Copy | None:
        return self._copies.get((session.folder, session.id))

    def copies_of(self, session_id: str) -> list[Copy]:
        kept = (s for s in self._catalog.versions(session_id) if s.place == "kept")
        return [copy for session in kept if (copy := self.copy_of(session))]

    def holds(self, copy: Copy) -> bool:
        return self._copies.get((copy.folder, copy.id)) is copy

    def folders(self, session_id: str) -> set[str]:
        """From the disk, so that a copy that is unfinished or unreadable counts too."""
        return {path.parent.name for path in self.root.glob(f"*/{session_id}")}

    def is_present(self, session_id: str) -> bool:
        return any(session.place != "kept" for session in self._catalog.versions(session_id))

    def earlier_copies(self, session_id: str) -> list[Copy]:
        """What this session held before it was cut or replaced, unless that was restored."""
        found = (copy for copy in list(self._earlier) if copy.manifest.replaced_by == session_id)
        return [copy for copy in found if copy.id != session_id and self.holds(copy)]

    def replaced_by(self, session_id: str) -> list[Session]:
        sessions = (self._catalog.get(copy.id) for copy in self.earlier_copies(session_id))
        return [session for session in sessions if session and session.place == "kept"]

    def strays(self, session_id: str) -> list[Copy]:
        """Its copies under project folders that it is no longer in."""
        occupied = {s.folder for s in self._catalog.versions(session_id) if s.place != "kept"}
        return [copy for copy in self.copies_of(session_id) if copy.folder not in occupied]

    def shortfall(self, session: Session) -> str | None:
        """Says so if the transcript had grown since the copy was made."""
        copy = self.copy_of(session)
        loss = copy.manifest.loss if copy and session.place == "kept" else None
        if loss and (missing := loss.last_size - session.transcript.size) > 0:
            return f"the copy is from earlier, and lacks the last {missing:,} bytes"
        return None

    def set_loss(self, copy: Copy, loss: Loss | None) -> None:
        copy.manifest.loss = loss
        self._unsaved.add(copy)
        self._catalog.set_trashed(copy.folder, copy.id, bool(loss and loss.is_deliberate))

    def save(self) -> None:
        for copy in list(self._unsaved):
            self._unsaved.discard(copy)
            if self.holds(copy):
                try:
                    copy.save()
                except OSError:
                    self._unsaved.add(copy)
                    raise

    def publish(self, copy: Copy, like: Session | None = None) -> None:
        """Show the copy to the catalog. Only one that stands in for its session is read."""
        if copy.transcript is None:
            return
        transcript, *side_parts = copy.parts()
        summary, title_file, error = _UNREAD, None, None
        if like and like.transcript.size == transcript.size and not like.error:
            summary, title_file = like.summary, like.title_file
        elif not self.is_present(copy.id):
            try:
                with transcript.open() as file:
                    summary = summarise(file)
                title_file = copy.title_file()
            except OSError as failure:
                summary, error = Summary(messages=1), describe(failure)
        key: Key = ("kept", copy.folder, copy.id)
        session = Session.of(key, transcript, summary, tuple(side_parts), title_file, error)
        self._catalog.set_kept(copy.folder, copy.id, session)

    def claim(self, session: Session) -> Copy | None:
        """Its copy, brought over from the folder that it left if need be."""
        if copy := self.copy_of(session):
            return copy
        strays = self.strays(session.id)
        return self._move(strays[0], session.folder, session.id, session) if strays else None

    def new_copy(self, session: Session) -> Copy:
        copy = Copy(self.root, session.folder, session.id)
        if copy.path.exists():
            raise CcsdError(f"{copy.path} cannot be read, so it is left as it is")
        self._copies[session.folder, session.id] = copy
        return copy

    def set_aside(self, copy: Copy, cause: Cause) -> str:
        """Make the copy a session of its own, since its id now stands for something else."""
        now = time.time()
        copy.manifest.replaced_by = copy.id if cause == "replaced" else None
        copy.save()
        aside = self._move(copy, copy.folder, str(uuid.uuid4()))
        self.set_loss(aside, Loss(now, cause, now, witnessed=True, settled=True))
        self.save()
        return aside.id

    def follow(self, session: Session, new_id: str) -> None:
        """The session has a new id, and its copy goes along if it is a copy of that one."""
        copy, renamed = self.copy_of(session), self._catalog.get(new_id)
        if copy and copy.transcript and renamed:
            if copy.is_held_by(copy.transcript_name, Path(renamed.transcript.path)):
                self._move(copy, copy.folder, new_id, renamed)

    def erase(self, session_id: str, folders: Iterable[str]) -> None:
        for folder in folders:
            copy = self._copies.get((folder, session_id)) or Copy(self.root, folder, session_id)
            if copy.path.exists():
                copy.erase()
            self._forget(copy)

    def _move(self, copy: Copy, folder: str, session_id: str, like: Session | None = None) -> Copy:
        moved = copy.moved_to(folder, session_id)
        self._add(moved, like)
        self._forget(copy)
        return moved

    def _add(self, copy: Copy, like: Session | None) -> None:
        self._copies[copy.folder, copy.id] = copy
        if copy.manifest.replaced_by:
            self._earlier.add(copy)
        if (loss := copy.manifest.loss) and loss.is_deliberate:
            self._catalog.set_trashed(copy.folder, copy.id, True)
        self.publish(copy, like)

    def _forget(self, copy: Copy) -> None:
        self._copies.pop((copy.folder, copy.id), None)
        self._earlier.discard(copy)
        self._catalog.set_kept(copy.folder, copy.id, None)
        self._catalog.set_trashed(copy.folder, copy.id, False)
