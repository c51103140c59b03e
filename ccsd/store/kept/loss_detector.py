"""Noticing that a copy's transcript has gone or come back, and working out why it went."""

import os
import time
from pathlib import Path

import msgspec

from ccsd.catalog.catalog import Catalog
from ccsd.catalog.session import Session
from ccsd.claude import layout
from ccsd.store.kept.copies import Copies
from ccsd.store.kept.copy import Copy
from ccsd.store.kept.loss import MANY, WATCH_SECONDS, Evidence, Loss, explain


class LossDetector:
    """It follows the catalog in memory at once; the keeper saves what it finds."""

    def __init__(self, copies: Copies, claude_home: Path, catalog: Catalog) -> None:
        self._copies, self._home, self._catalog = copies, claude_home, catalog
        self._unsettled: set[Copy] = set()
        self._losses: list[float] = []

    def begin(self) -> None:
        """Account for what happened while no daemon ran."""
        has_purged = layout.has_purged(self._home)
        for copy in self._copies.copies():
            loss = copy.manifest.loss
            if self._copies.is_present(copy.id):
                if loss or (has_purged and self._is_marked(copy)):
                    self._note_return(copy)
            elif loss is None or not loss.settled:
                unseen = Loss(time.time(), "unexplained", copy.manifest.checked_at, False)
                self._review(copy, loss or unseen)
        self._catalog.subscribe(self._follow_catalog)

    def settle(self) -> bool:
        """Look again at recent losses, which may turn out to be the cleanup's. True if any wait."""
        with self._catalog.lock:
            waiting, self._unsettled = self._unsettled, set()
            for copy in waiting:
                if copy.manifest.loss and self._copies.holds(copy):
                    self._review(copy, copy.manifest.loss)
            return bool(self._unsettled)

    def doubt_deletions(self) -> None:
        """Look again at the few losses that count as deliberate so far."""
        with self._catalog.lock:
            for copy in list(self._unsettled):
                if (loss := copy.manifest.loss) and loss.cause == "deleted":
                    self._review(copy, loss)

    def _follow_catalog(self, before: Session | None, after: Session | None) -> None:
        session = after or before
        if session is None or session.place == "kept" or (before and after):
            return
        copies = self._copies.copies_of(session.id)
        if self._copies.is_present(session.id):
            for copy in copies:
                if copy.manifest.loss:
                    self._note_return(copy)
        elif copies:
            now = time.time()
            self._losses = [at for at in self._losses[-MANY:] if now - at < WATCH_SECONDS] + [now]
            for copy in copies:
                is_witnessed = session.key[:2] == ("home", copy.folder) or len(copies) == 1
                is_witnessed = is_witnessed and session.place == "home"
                last_seen, size = self._catalog.looked_at, session.transcript.size
                self._copies.publish(copy, session)
                self._review(copy, Loss(now, "deleted", last_seen, is_witnessed, last_size=size))
            if len(self._losses) >= MANY:
                self.doubt_deletions()

    def _is_marked(self, copy: Copy) -> bool:
        purged_at = layout.purged_at(self._home, copy.folder, copy.id)
        return purged_at is not None and purged_at >= copy.manifest.in_place_since

    def _note_return(self, copy: Copy) -> None:
        """From here on, no earlier purge or replacement speaks for this session."""
        copy.manifest.in_place_since, copy.manifest.replaced_by = time.time(), None
        self._copies.set_loss(copy, None)

    def _review(self, copy: Copy, loss: Loss) -> None:
        evidence = Evidence(
            last_written=copy.transcript.mtime_ns / 1e9 if copy.transcript else 0,
            is_purged=self._is_marked(copy),
            last_cleanup=layout.last_cleanup(self._home),
            folder_is_readable=os.access(self._home / "projects" / copy.folder, os.R_OK | os.X_OK),
            others_lost=sum(abs(at - loss.at) < WATCH_SECONDS for at in self._losses) - 1,
        )
        is_settled = not loss.witnessed or abs(time.time() - loss.at) > WATCH_SECONDS
        loss = msgspec.structs.replace(loss, cause=explain(loss, evidence), settled=is_settled)
        if loss != copy.manifest.loss:
            self._copies.set_loss(copy, loss)
            if loss.cause == "purge":
                for earlier in self._copies.earlier_copies(copy.id):
                    self._copies.set_loss(earlier, msgspec.structs.replace(loss, settled=True))
        if not is_settled:
            self._unsettled.add(copy)
