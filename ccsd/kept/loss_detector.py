"""Noticing that a transcript has gone or come back, and recording why it went."""

import logging
import threading
import time
from collections.abc import Container

import msgspec

from ccsd.catalog.feed import FeedReader
from ccsd.catalog.session import Session
from ccsd.claude import layout, settings
from ccsd.errors import CcsdError, describe
from ccsd.kept import updating
from ccsd.kept.copies import Copies
from ccsd.kept.copy import Copy
from ccsd.kept.loss import CAUSES, STAMP_DELAY, Evidence, Loss, explain

log = logging.getLogger(__name__)


class LossDetector:
    """`erasing` holds the ids that ccsd is deleting itself."""

    def __init__(self, copies: Copies, erasing: Container[str]) -> None:
        self.purges: dict[str, float] = {}  # when each project folder was purged, until handled
        self.count = 0  # of the losses recorded since the start
        self._copies, self._catalog, self._erasing = copies, copies.catalog, erasing
        self._reader = FeedReader(self._catalog.feed)
        self._reading = threading.Lock()
        self._waiting: dict[str, Session | None] = {}  # with what each was when it went
        self._is_reviewing = False
        self._recent: set[Copy] = set()

    def begin(self, cached: list[Session]) -> None:
        """Account for what happened while no daemon ran. `cached` is what the last one saw."""
        self._reader = FeedReader(self._catalog.feed)
        changed = (s for s in cached if s.place != "kept" and self._catalog.get(s.id) is not s)
        was = {s.id: s for s in changed if not self._catalog.present(s.id)}
        self.review_at_start(self._copies.all(), was)

    def review_at_start(self, loaded: list[Copy], was: dict[str, Session]) -> None:
        has_purged = layout.has_purged(self._catalog.home)
        with self._copies.lock:
            for copy in loaded:
                loss, is_present = copy.loss, self._catalog.present(copy.id)
                if is_present and has_purged and self._copies.is_purged(copy):
                    self._review(copy.id, None, is_witnessed=False)
                    if self._copies.holds(copy):
                        self._copies.set_loss(copy, None)
                elif loss and loss.cause == "purge":
                    self._note_purge(copy.folder, copy.id, 0)
            for session_id in {copy.id for copy in loaded} | was.keys():
                if self._needs_review(session_id, was.get(session_id)):
                    self._review(session_id, was.get(session_id), is_witnessed=False)

    def follow(self) -> None:
        """Record each loss that the catalog has seen. It waits only if there is one."""
        with self._reading:
            changes = self._reader.take()
            changed = {c.id: c.gone for c in changes or () if c.place in ("home", "archive")}
            if changes is None:
                changed = dict.fromkeys(copy.id for copy in self._copies.all())
            self._waiting |= {i: was for i, was in changed.items() if self._needs_review(i, was)}
            if not self._waiting and not self._is_reviewing:
                return
        with self._copies.lock:
            with self._reading:
                waiting, self._waiting, self._is_reviewing = self._waiting, {}, True
            try:
                self._catalog.refresh()  # a move of ours may have been under way
                for session_id, was in waiting.items():
                    self._review(session_id, was, is_witnessed=True)
            finally:
                self._is_reviewing = False

    def explain_recent(self) -> bool:
        """Look again at losses that may yet turn out to be the cleanup's. True if any are left."""
        for copy in list(self._recent):
            with self._copies.lock:
                loss = copy.loss if self._copies.holds(copy) else None
                if loss and loss.cause == "unexplained":
                    if (explained := self._explained(copy, loss)) != loss:
                        self._copies.set_loss(copy, explained)
                    if abs(time.time() - loss.at) < STAMP_DELAY:
                        continue
                self._recent.discard(copy)
        return bool(self._recent)

    def _needs_review(self, session_id: str, was: Session | None) -> bool:
        present, copies = self._copies.originals(session_id), self._copies.copies_of(session_id)
        if not present:
            return was is not None or any(not copy.loss for copy in copies)
        return any(copy.loss for copy in copies) or self._is_replaced(present[0])

    def _is_replaced(self, session: Session) -> bool:
        """A quick sign, so that the earlier text is not missing from even one search."""
        kept = (s for s in self._catalog.versions(session.id) if s.place == "kept")
        return not session.error and any(
            copy.folder == session.folder
            and (
                copy.transcript.size > session.transcript.size
                or not session.summary.digests.startswith(copy.summary.digests[:8])
            )
            for copy in kept
        )

    def _review(self, session_id: str, was: Session | None, is_witnessed: bool) -> None:
        copies = self._copies
        if present := copies.originals(session_id):
            for copy in copies.copies_of(session_id):  # it may have been purged and recreated
                self._note_purge(copy.folder, copy.id, copy.manifest.in_place_since)
            try:
                updating.update(copies, present[0], may_add=False)
            except (OSError, CcsdError) as error:  # the worker tries again, and reports it
                log.warning("cannot check the copy of %s: %s", session_id, describe(error))
            for copy in copies.copies_of(session_id):
                if copy.loss:
                    self._copies.set_loss(copy, None)
                    copies.history.add("returned", session_id, "its transcript is there again")
        elif session_id not in self._erasing:
            found = copies.copies_of(session_id)
            for copy in found:
                if not copy.loss:
                    self._note_loss(copy, was, is_witnessed)
            if was and was.place == "home" and not found:
                if was.summary.messages:
                    copies.history.add("lost", session_id, "its transcript is gone, with no copy")
                self._note_purge(was.folder, session_id, was.transcript.mtime_ns / 1e9)

    def _note_loss(self, copy: Copy, was: Session | None, is_witnessed: bool) -> None:
        now = time.time()
        last_seen = now if is_witnessed else copy.manifest.checked_at
        size = was.transcript.size if was else 0
        loss = Loss(now, "unexplained", last_seen, is_witnessed, size, is_told=False)
        self._copies.publish(copy, was if is_witnessed and copy.manifest.is_final else None)
        self._record(copy, self._explained(copy, loss))
        self._recent.add(copy)
        self._note_purge(copy.folder, copy.id, copy.manifest.in_place_since)

    def _explained(self, copy: Copy, loss: Loss) -> Loss:
        evidence = Evidence(
            last_written=copy.transcript.mtime_ns / 1e9 if copy.transcript else 0,
            is_purged=self._copies.is_purged(copy),
            last_cleanup=layout.last_cleanup(self._catalog.home),
            retention_days=settings.retention(self._catalog.home).days,
        )
        return msgspec.structs.replace(loss, cause=explain(loss, evidence))

    def _record(self, copy: Copy, loss: Loss) -> None:
        self._copies.set_loss(copy, loss)
        self.count += 1
        action = "trashed" if loss.is_deliberate else "expired"
        self._copies.history.add(action, copy.id, CAUSES[loss.cause])

    def _note_purge(self, folder: str, session_id: str, since: float) -> None:
        purged_at = layout.purged_at(self._catalog.home, folder, session_id)
        if purged_at is not None and purged_at >= since:
            self.purges[folder] = max(purged_at, self.purges.get(folder, 0))

    def trash(self, copy: Copy) -> None:
        """For a session that a purge of its project could not reach."""
        now = time.time()
        self._copies.publish(copy)
        self._record(copy, Loss(now, "purge", now, witnessed=True, is_told=False))
