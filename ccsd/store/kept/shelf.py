"""All kept copies in memory, and what became of each one's transcript."""

import os
import time
import uuid
from pathlib import Path

import msgspec

from ccsd.catalog.catalog import Catalog
from ccsd.catalog.session import Key, Session
from ccsd.claude import layout
from ccsd.claude.summary import Summary, summarise
from ccsd.errors import CcsdError, describe
from ccsd.store.kept.copy import Copy
from ccsd.store.kept.loss import MANY, WATCH_SECONDS, Evidence, Loss, explain


class Shelf:
    """Memory follows the catalog at once; the disk changes only under the store's lock."""

    def __init__(self, root: Path, claude_home: Path, catalog: Catalog) -> None:
        self.unreadable: list[str] = []
        self.root = root
        self._home = claude_home
        self._catalog = catalog
        self._copies: dict[tuple[str, str], Copy] = {}
        self._unsaved: set[Copy] = set()
        self._unsettled: set[Copy] = set()
        self._losses: list[float] = []

    def load(self, earlier: list[Session]) -> None:
        cached = {session.key: session for session in earlier if session.place == "kept"}
        for path in self.root.glob("*/*/"):
            try:
                copy = Copy.read(path)
            except (OSError, CcsdError) as error:
                self.unreadable.append(describe(error))
                continue
            self._copies[copy.folder, copy.id] = copy
            manifest = copy.manifest
            if self._exists(copy.id):
                self._set_loss(copy, None)
            elif manifest.loss is None:
                self._set_loss(copy, Loss(time.time(), "unexplained", manifest.checked_at, False))
            elif not manifest.loss.settled:
                self._unsettled.add(copy)
            self.publish(copy, cached.get(("kept", copy.folder, copy.id)))
        self._review()
        self._catalog.subscribe(self._follow_catalog)

    def copies(self) -> list[Copy]:
        return [copy for copy in list(self._copies.values()) if copy.transcript]

    def copy_of(self, session: Session) -> Copy | None:
        return self._copies.get((session.folder, session.id))

    def is_trashed(self, session: Session) -> bool:
        copy = self.copy_of(session)
        loss = copy.manifest.loss if copy else None
        return loss is not None and loss.is_deliberate

    def replaced_by(self, session_id: str) -> list[Session]:
        """The expired sessions that hold what this one did before it was cut or replaced."""
        olds = (c for c in self.copies() if c.manifest.replaced_by == session_id)
        sessions = (self._catalog.get(copy.id) for copy in olds)
        return [session for session in sessions if session and session.place == "kept"]

    def _exists(self, session_id: str) -> bool:
        return any(session.place != "kept" for session in self._catalog.versions(session_id))

    def _follow_catalog(self, before: Session | None, after: Session | None) -> None:
        session = after or before
        if session is None or session.place == "kept" or (before and after):
            return
        copies = [
            self.copy_of(kept)
            for kept in self._catalog.versions(session.id)
            if kept.place == "kept"
        ]
        now, is_gone = time.time(), not self._exists(session.id)
        if is_gone and copies:
            self._losses = [at for at in self._losses[-MANY:] if now - at < WATCH_SECONDS] + [now]
        for copy in filter(None, copies):
            if not is_gone:
                self._set_loss(copy, None)
                continue
            was_home = session.place == "home"
            self._set_loss(copy, Loss(now, "deleted", self._catalog.looked_at, was_home))
            self._review_one(copy, session.transcript.mtime_ns)
            self.publish(copy, session)
        if is_gone and len(self._losses) >= MANY:
            self._review(only_deliberate=True)

    def _set_loss(self, copy: Copy, loss: Loss | None) -> None:
        if loss != copy.manifest.loss:
            copy.manifest.loss = loss
            self._unsaved.add(copy)
        if loss and not loss.settled:
            self._unsettled.add(copy)
        else:
            self._unsettled.discard(copy)

    def _review(self, only_deliberate: bool = False) -> None:
        for copy in list(self._unsettled):
            loss = copy.manifest.loss
            if loss and (loss.cause == "deleted" or not only_deliberate):
                self._review_one(copy)

    def _review_one(self, copy: Copy, written_ns: int | None = None) -> None:
        loss, transcript = copy.manifest.loss, copy.transcript
        if loss is None or transcript is None:
            return
        evidence = Evidence(
            last_written=(written_ns or transcript.mtime_ns) / 1e9,
            in_place_since=copy.manifest.in_place_since,
            purged_at=layout.purged_at(self._home, copy.folder, copy.id),
            last_cleanup=layout.last_cleanup(self._home),
            folder_is_readable=os.access(self._home / "projects" / copy.folder, os.R_OK | os.X_OK),
            others_lost=sum(abs(at - loss.at) < WATCH_SECONDS for at in self._losses) - 1,
        )
        is_settled = not loss.witnessed or abs(time.time() - loss.at) > WATCH_SECONDS
        cause = explain(loss, evidence)
        self._set_loss(copy, msgspec.structs.replace(loss, cause=cause, settled=is_settled))

    def settle(self) -> bool:
        """Look again at recent losses, which may turn out to be the cleanup's. True if any wait."""
        with self._catalog.lock:
            self._review()
        return bool(self._unsettled)

    def save(self) -> None:
        for copy in list(self._unsaved):
            self._unsaved.discard(copy)
            if self._copies.get((copy.folder, copy.id)) is copy:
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
        summary, title_file, error = Summary(), None, None
        if like and like.transcript.size == transcript.size and not like.error:
            summary, title_file = like.summary, like.title_file
        elif not self._exists(copy.id):
            try:
                with transcript.open() as file:
                    summary = summarise(file)
                title_file = copy.title_file()
            except OSError as failure:
                summary, error = Summary(messages=1), describe(failure)
        key: Key = ("kept", copy.folder, copy.id)
        session = Session.of(key, transcript, summary, tuple(side_parts), title_file, error)
        self._catalog.set_kept(copy.folder, copy.id, session)

    def copy_for(self, session: Session) -> Copy:
        """The copy to update: its own, the one from the folder that it left, or a new one."""
        if copy := self.copy_of(session):
            return copy
        versions = self._catalog.versions(session.id)
        occupied = {other.folder for other in versions if other.place != "kept"}
        for other in versions:
            if other.folder not in occupied and (left := self.copy_of(other)):
                return self._move(left, session.folder, session.id, session)
        path = self.root / session.folder / session.id
        if path.exists():
            raise CcsdError(f"{path} cannot be read, so it is left as it is")
        copy = self._copies[session.folder, session.id] = Copy(path)
        return copy

    def set_aside(self, copy: Copy) -> str:
        """Make the copy a session of its own, since its transcript now holds something else."""
        now = time.time()
        copy.manifest.replaced_by = copy.id
        copy.save()
        aside = self._move(copy, copy.folder, str(uuid.uuid4()))
        aside.manifest.loss = Loss(now, "replaced", now, witnessed=True, settled=True)
        aside.save()
        return aside.id

    def follow(self, session: Session, new_id: str) -> None:
        """The session has a new id, and its copy goes along if it is a copy of that one."""
        copy, renamed = self.copy_of(session), self._catalog.get(new_id)
        if copy and copy.transcript and renamed:
            if copy.is_held_by(copy.transcript_name, Path(renamed.transcript.path)):
                self._move(copy, copy.folder, new_id, renamed)

    def _move(self, copy: Copy, folder: str, session_id: str, like: Session | None = None) -> Copy:
        moved = self._copies[folder, session_id] = copy.moved_to(self.root / folder / session_id)
        self.publish(moved, like)
        self._forget(copy)
        return moved

    def erase(self, session_id: str) -> None:
        for path in self.root.glob(f"*/{session_id}"):
            copy = self._copies.get((path.parent.name, session_id)) or Copy(path)
            copy.erase()
            self._forget(copy)

    def _forget(self, copy: Copy) -> None:
        self._copies.pop((copy.folder, copy.id), None)
        self._unsettled.discard(copy)
        self._catalog.set_kept(copy.folder, copy.id, None)
