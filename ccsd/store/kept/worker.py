"""Making and refreshing kept copies in the background, and emptying the trash."""

import logging
import math
import time

from ccsd.catalog.liveness import QUIET_SECONDS
from ccsd.catalog.session import Session
from ccsd.errors import CcsdError, describe
from ccsd.protocol.control import KeepingStatus
from ccsd.store import deleting
from ccsd.store.kept.loss import DAY
from ccsd.store.kept.policy import Policy, has_room
from ccsd.store.store import Store

_RETRY = 60.0
_WATCH_LOSSES = 1.0
_REVIEW_EVERY = 3600.0
_NAMED_LOSSES = 5

log = logging.getLogger(__name__)


def keep(store: Store, session: Session, remake: frozenset[str] = frozenset()) -> None:
    """Bring one session's copy up to date. Files that have left its side stay in the copy."""
    copies, root = store.copies, store.root_of(session)
    copy = copies.claim(session) or copies.new_copy(session)
    for stray in copies.strays(session.id):
        reason = (
            f"it vanished from {stray.folder}; that one is {copies.set_aside(stray, 'unexplained')}"
        )
        store.history.add("separated", session.id, reason)
    transcript = root / copy.transcript_name
    status = transcript.stat()
    is_changed = copy.transcript and not copy.is_current(copy.transcript_name, status)
    if is_changed and not copy.is_held_by(copy.transcript_name, transcript):
        reason = f"it was cut or replaced; the earlier one is {copies.set_aside(copy, 'replaced')}"
        store.history.add("separated", session.id, reason)
        copy = copies.new_copy(session)
    failure = None
    for name in _names_to_keep(store, session):
        path = root / name
        is_foreign = path.is_symlink() and not name.startswith("projects/")
        try:
            if path.is_file() and not is_foreign:
                if name in remake or not copy.is_current(name, path.stat()):
                    copy.put(name, path, name in remake)
        except OSError as error:  # one unreadable side file must not cost the transcript its copy
            failure = error
    copy.manifest.in_place_since, copy.manifest.checked_at = status.st_ctime, time.time()
    copy.save()
    copies.publish(copy, session)
    if failure:
        raise failure


def _names_to_keep(store: Store, session: Session) -> list[str]:
    behind_links = [f"projects/{session.folder}/{part.name}" for part in session.side_parts]
    return [
        name
        for name in dict.fromkeys(store.files_of(session) + behind_links)
        # A job that began as another session holds that one's text, which `delete` must reach.
        if not name.startswith("jobs/") or name.startswith(f"jobs/{session.id[:8]}/")
    ]


class CopyWorker:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._policy: Policy | None = None
        self._changed: set[str] = set()
        self._queue: list[Session] = []
        self._failed: dict[str, tuple[float, str]] = {}
        self._is_disk_full = False
        self._reviewed_at = -math.inf
        store.catalog.subscribe(self._note_change)

    def _note_change(self, before: Session | None, after: Session | None) -> None:
        if (session := after or before) and session.place == "home":
            self._changed.add(session.id)

    def run(self, policy: Policy) -> float:
        """Returns the seconds until it should run again, unless something changes first."""
        store = self._store
        if policy != self._policy or time.monotonic() - self._reviewed_at > _REVIEW_EVERY:
            self._changed.update(s.id for s in store.catalog.sessions() if s.place == "home")
            self._empty_trash(policy)
            self._policy, self._reviewed_at = policy, time.monotonic()
        delay = _WATCH_LOSSES if store.loss_detector.settle() else _REVIEW_EVERY
        with store.lock:
            store.copies.save()
        self._is_disk_full = False
        waits = [(session, self._wait_for(session)) for session in self._take_stale(policy)]
        # Oldest first: the cleanup takes those next.
        self._queue = sorted((s for s, wait in waits if wait <= 0), key=lambda s: -s.modified_ns)
        while self._queue and not store.stopping.is_set():
            delay = min(delay, self._keep(self._queue[-1]))
            self._queue.pop()
        return min([delay, *(wait for _, wait in waits if wait > 0)])

    def _take_stale(self, policy: Policy) -> list[Session]:
        found = []
        for session_id in list(self._changed):
            with self._store.catalog.lock:
                stale = self._stale(session_id, policy)
                if not stale:
                    self._changed.discard(session_id)
                    self._failed.pop(session_id, None)
            found += stale
        return found

    def _stale(self, session_id: str, policy: Policy) -> list[Session]:
        versions = self._store.catalog.versions(session_id)
        return [s for s in versions if s.place == "home" and self._is_stale(s, policy)]

    def _is_stale(self, session: Session, policy: Policy) -> bool:
        copy = self._store.copies.copy_of(session)
        if copy is None or copy.transcript is None:
            return bool(session.summary.messages) and policy.wants(session)
        kept = {(part.name, part.size, part.mtime_ns) for part in copy.parts()}
        parts = (session.transcript, *session.side_parts)
        is_stale = any((part.name, part.size, part.mtime_ns) not in kept for part in parts)
        return bool(self._store.copies.strays(session.id)) or (is_stale and policy.wants(session))

    def _wait_for(self, session: Session) -> float:
        verdict = self._store.presence.verdict([session])
        retry_in = self._failed.get(session.id, (0, ""))[0] - time.monotonic()
        # A first copy is worth more than the chance that it must be made again.
        is_first = verdict.liveness != "open" and self._store.copies.copy_of(session) is None
        if verdict.liveness == "closed" or is_first:
            return retry_in
        until_quiet_for_a_day = session.modified_ns / 1e9 + DAY - time.time()
        return max(retry_in, min(verdict.settles_in or math.inf, until_quiet_for_a_day))

    def _keep(self, session: Session) -> float:
        store = self._store
        try:
            with store.lock:
                session = store.current(session)
                if not has_room(store.copies.root, session.transcript.size):
                    self._is_disk_full = True
                    return _RETRY
                if session.place == "home" and store.catalog.get(session.id):
                    keep(store, session)
        except (OSError, CcsdError) as error:
            self._failed[session.id] = time.monotonic() + _RETRY, describe(error)
            log.warning("cannot keep a copy of %s: %s", session.id, describe(error))
            return _RETRY
        time.sleep(0.0002)  # locks are not fair, so let a waiting request in
        return _WATCH_LOSSES

    def _empty_trash(self, policy: Policy) -> None:
        store = self._store
        with store.lock:
            store.catalog.refresh()
            for copy in store.copies.copies():
                session, loss = store.catalog.get(copy.id), copy.manifest.loss
                if session and session.place == "kept" and loss:
                    if reason := policy.erases(session, loss):
                        store.erasing.add(copy.id)
                        store.copies.erase(copy.id, [copy.folder])
                        store.history.add("deleted", copy.id, reason)
            deleting.clear_caches(store)

    def outstanding(self, policy: Policy) -> int:
        """How many copies will be made within seconds."""
        if self._queue or policy != self._policy:
            return len(self._queue) or max(len(self._store.catalog.sessions()), 1)
        if self._is_disk_full:
            return 0
        waiting = self._changed - self._failed.keys()
        stale = (session for i in waiting for session in self._stale(i, policy))
        return sum(self._wait_for(session) <= QUIET_SECONDS for session in stale)

    def verify(self) -> list[str]:
        """Remakes what is damaged from the living files, and names what it cannot."""
        store, damaged = self._store, []
        for copy in store.copies.copies():
            with store.lock:
                if not copy.path.exists():
                    continue
                broken = frozenset(name for name in copy.files if not copy.is_sound(name))
                session = store.catalog.get(copy.id)
                if broken and session and session.place != "kept" and session.folder == copy.folder:
                    keep(store, session, remake=broken)
                damaged += [
                    str(copy.path / copy.files[n].stored) for n in broken if not copy.is_sound(n)
                ]
        return damaged

    def status(self, policy: Policy) -> KeepingStatus:
        copies = self._store.copies.copies()
        losses = [copy.manifest.loss for copy in copies]
        return KeepingStatus(
            off_because=policy.off_because,
            protected=losses.count(None),
            saved_from_cleanup=sum(loss.cause == "cleanup" for loss in losses if loss),
            bytes=sum(kept.stored_size for copy in copies for kept in copy.files.values()),
        )

    @property
    def problems(self) -> list[str]:
        copies = self._store.copies
        problems = [f"cannot read a kept copy: {why}" for why in copies.unreadable]
        if self._is_disk_full:
            problems.append("keeping is paused, because the disk is nearly full")
        reasons = {why: session_id for session_id, (_, why) in list(self._failed.items())}
        problems += [f"cannot keep a copy of {i[:8]}: {why}" for why, i in reasons.items()][:3]
        lost = [
            c.id[:8] for c in copies.copies() if (x := c.manifest.loss) and x.cause == "unexplained"
        ]
        if lost:
            more = f" and {len(lost) - _NAMED_LOSSES} more" if len(lost) > _NAMED_LOSSES else ""
            problems.append(
                f"vanished for no clear reason: {', '.join(sorted(lost)[:_NAMED_LOSSES])}{more}. "
                "The copies stay; see `ccsctl list --all --state expired`"
            )
        return problems
