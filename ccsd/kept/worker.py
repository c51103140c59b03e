"""Deciding when each copy is brought up to date, in the background."""

import logging
import math
import threading
import time

from ccsd.catalog.feed import FeedReader
from ccsd.catalog.liveness import QUIET_SECONDS
from ccsd.catalog.presence import Presence
from ccsd.catalog.session import Session
from ccsd.errors import CcsdError, describe
from ccsd.kept import updating
from ccsd.kept.copies import Copies
from ccsd.kept.policy import Policy
from ccsd.protocol.control import KeepingStatus

_APPEND_EVERY = 20.0  # to the copy of a session that is being written
_SOONEST = 0.1
_RETRY = 60.0
_REVIEW_EVERY = 3600.0
_NAMED_LOSSES = 5

log = logging.getLogger(__name__)


class CopyWorker:
    def __init__(self, copies: Copies, presence: Presence) -> None:
        self._copies, self._catalog, self._presence = copies, copies.catalog, presence
        self._reader = FeedReader(self._catalog.feed)
        self._policy: Policy | None = None
        self._reviewed_at = -math.inf
        self._lock = threading.Lock()  # for the reader and `_changed`
        self._changed: dict[str, int] = {}  # with the number of each one's last change
        self._copied_at: dict[str, float] = {}  # of sessions that are being written
        self._failed: dict[str, tuple[float, Exception]] = {}

    def run(self, policy: Policy, stopping: threading.Event) -> float:
        """Returns the seconds until it should run again, unless something changes first."""
        waits = {i: self._wait_for(i) for i in self._take_changes(policy)}
        due = [s for i, wait in waits.items() if wait <= 0 for s in self._stale(i, policy)]
        # Oldest first: the cleanup takes those next.
        for session in sorted(due, key=lambda session: session.modified_ns):
            if stopping.is_set():
                break
            self._update(session.id, policy)
            self._copies.pack(session.id)
            time.sleep(0.0002)  # locks are not fair, so let a waiting request in
        for session_id in waits:
            self._copies.pack(session_id)
        self._copies.save()
        return max(_SOONEST, min([_REVIEW_EVERY, *map(self._wait_for, list(self._changed))]))

    def flush(self, policy: Policy) -> None:
        """Append now what would otherwise wait for its turn."""
        for session_id in self._copied_at.keys() & self._take_changes(policy):
            if session_id not in self._failed and self._stale(session_id, policy):
                self._update(session_id, policy)

    def outstanding(self, policy: Policy) -> int:
        """How many copies will be made within seconds."""
        waiting = self._take_changes(policy) - self._failed.keys() - self._copied_at.keys()
        if stale := sum(bool(self._stale(session_id, policy)) for session_id in waiting):
            return stale
        with self._copies.lock:  # the last one looks current a moment before it is saved
            self._copies.save()
        return 0

    def _take_changes(self, policy: Policy) -> set[str]:
        with self._lock:
            changes, now = self._reader.take(), time.monotonic()
            if changes is None or policy != self._policy or now - self._reviewed_at > _REVIEW_EVERY:
                self._changed |= {s.id: self._catalog.feed.number for s in self._catalog.sessions()}
                self._policy, self._reviewed_at = policy, now
            self._changed |= {c.id: c.number for c in changes or () if c.place != "kept"}
            return set(self._changed)

    def _stale(self, session_id: str, policy: Policy) -> list[Session]:
        """Its versions that differ from their copy. If there are none, it is done with."""
        number = self._changed.get(session_id)
        stale = [s for s in self._copies.originals(session_id) if self._is_stale(s, policy)]
        if not stale:
            self._finish(session_id, number)
        return stale

    def _finish(self, session_id: str, number: int | None) -> None:
        if session_id in self._copied_at and session_id not in self._presence.facts.holders:
            return  # no change will tell when it has gone quiet, and its last check is due
        with self._lock:
            if self._changed.get(session_id) == number:
                self._changed.pop(session_id, None)
                self._changed = self._changed or {}  # a dictionary never shrinks
                self._failed.pop(session_id, None)

    def _is_stale(self, session: Session, policy: Policy) -> bool:
        copy = self._copies.copy_of(session)
        if self._copies.strays(session.id):
            return True
        if copy is None:
            return bool(session.summary.messages) and policy.wants(session)
        copy = copy.for_reading()
        if not copy.manifest.is_final and not self._is_open(session) and policy.wants(session):
            return True
        kept = {(part.name, part.size, part.mtime_ns) for part in copy.parts(with_left=False)}
        parts = (session.transcript, *session.side_parts)
        return kept != {(part.name, part.size, part.mtime_ns) for part in parts}

    def _is_open(self, session: Session) -> bool:
        """Also while something that has no registry entry here is writing to it."""
        verdict = self._presence.verdict([session])
        is_recent = abs(time.time() - session.modified_ns / 1e9) < QUIET_SECONDS
        return verdict.liveness == "open" or (verdict.liveness == "unknown" and is_recent)

    def _wait_for(self, session_id: str) -> float:
        due = self._failed.get(session_id, (0, None))[0]
        if session_id in self._copied_at:
            session = self._catalog.get(session_id)
            if session and self._is_open(session):
                due = max(due, self._copied_at.get(session_id, 0) + _APPEND_EVERY)
                if settles_in := self._presence.verdict([session]).settles_in:
                    return min(due - time.monotonic(), settles_in)
            else:
                self._copied_at.pop(session_id, None)
        return due - time.monotonic()

    def _update(self, session_id: str, policy: Policy) -> None:
        number = self._changed.get(session_id)
        try:
            with self._copies.lock:
                for session in self._stale(session_id, policy):
                    is_open, may_add = self._is_open(session), policy.wants(session)
                    updating.update(self._copies, session, is_open=is_open, may_add=may_add)
                    if is_open:
                        self._copied_at[session_id] = time.monotonic()
        except (OSError, CcsdError) as error:
            if session_id not in self._failed and not isinstance(error, updating.DiskFull):
                log.warning("cannot keep a copy of %s: %s", session_id, describe(error))
            self._failed[session_id] = time.monotonic() + _RETRY, error.with_traceback(None)
        else:
            self._failed.pop(session_id, None)
            self._finish(session_id, number)

    def verify(self) -> list[str]:
        """Repairs copies and archived files from each other, and names what stays damaged."""
        copies, damaged = self._copies, []
        for copy in copies.all():
            with copies.lock:
                if not copies.holds(copy):
                    continue
                copy.recover()
                broken = [name for name in copy.files if not copy.is_sound(name)]
                session = next(
                    (s for s in copies.catalog.present(copy.id) if s.folder == copy.folder), None
                )
                if session and broken:
                    updating.remake(copies, session, copy, broken)
                damaged += [str(copy.stored(name)) for name in broken if not copy.is_sound(name)]
                if session and session.place == "archive":
                    updating.check(copies, session)
                copy.pack()
        return damaged

    def status(self, policy: Policy) -> KeepingStatus:
        copies = self._copies.all()
        losses = [copy.loss for copy in copies]
        return KeepingStatus(
            off_because=policy.off_because,
            protected=losses.count(None),
            saved_from_cleanup=sum(loss.cause == "cleanup" for loss in losses if loss),
            bytes=sum(copy.stored_size for copy in copies),
        )

    @property
    def problems(self) -> list[str]:
        problems = [f"cannot read a kept copy: {why}" for why in self._copies.unreadable]
        failures = {describe(error): (i, error) for i, (_, error) in list(self._failed.items())}
        for why, (i, error) in list(failures.items())[:3]:
            is_general = isinstance(error, updating.DiskFull)
            problems.append(why if is_general else f"cannot keep a copy of {i[:8]}: {why}")
        losses = ((copy.id[:8], copy.loss) for copy in self._copies.all())
        if lost := sorted(i for i, loss in losses if loss and loss.cause == "unexplained"):
            more = f" and {len(lost) - _NAMED_LOSSES} more" if len(lost) > _NAMED_LOSSES else ""
            problems.append(
                f"vanished for no clear reason: {', '.join(lost[:_NAMED_LOSSES])}{more}. "
                "The copies stay; see `ccsctl list --all --state expired`"
            )
        return problems
