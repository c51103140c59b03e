"""When to sync, one round of it, and what the rest of the daemon asks of sync."""

import logging
import math
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from ccsd.catalog.feed import FeedReader
from ccsd.catalog.session import Session
from ccsd.errors import CcsdError, describe
from ccsd.kept.policy import Policy
from ccsd.locations import Data, Locations
from ccsd.protocol.sync import Machine, SyncStatus, Transfer
from ccsd.store.store import Store
from ccsd.sync import erasures, settings
from ccsd.sync.receiving import Receiver
from ccsd.sync.sending import Sender
from ccsd.sync.state import StateFiles
from ccsd.sync.target import IndexFile, Target

# 20 s until an open session is copied, a wait for our round, and one for the other machine's.
_EVERY = 120.0
_SOON = 10.0  # after a session has closed or was deleted
_FIRST_RETRY, _LAST_RETRY = 30.0, 240.0
_STOPPED_AFTER = 86_400.0

log = logging.getLogger(__name__)


class Syncer:
    def __init__(
        self,
        store: Store,
        locations: Locations,
        policy: Callable[[], Policy],
        cached: list[Session],
    ) -> None:
        self.settings, key = settings.load(store.data)
        self._store, self._policy = store, policy
        self._target = Target(locations, self.settings, key)
        self._target.rclone.on_progress = self._note_progress
        self._reader = FeedReader(store.catalog.feed)
        self._sender = Sender(store, self._target, StateFiles(locations, self.settings.name))
        self._sender.look_at_everything()
        self.receiver = Receiver(store, locations, self._sender.state.index, cached)
        self.receiver.erased = [each.deletion for each in erasures.waiting(store.data).values()]
        self.receiver.show()
        self._lock = threading.Lock()  # for a round
        self._work = store.data / Data.SYNC_WORK
        shutil.rmtree(self._work, ignore_errors=True)  # a crash leaves users' text there
        self._transfer: Transfer | None = None
        self._failure: CcsdError | None = None
        self._last_policy: Policy | None = None
        self._ended_at, self._delay = -math.inf, 0.0

    def run(self) -> float:
        """The background job. Returns the seconds until its next run, if nothing changes."""
        with self._lock:
            self._take_changes()
            if time.monotonic() >= self._ended_at + self._delay:
                with suppress(CcsdError):
                    self._attempt(check=False)
            return self._ended_at + self._delay - time.monotonic()

    def now(self, check: bool = False) -> None:
        with self._lock:
            self.receiver.clones(afresh=True)
            self.receiver.missing.clear()
            self._attempt(check)

    def try_now(self, seconds: float) -> None:
        """For someone who is waiting. After that long, it goes on in the background."""

        def attempt() -> None:
            with suppress(CcsdError):
                self.now()

        thread = threading.Thread(target=attempt, name="syncing", daemon=True)
        thread.start()
        thread.join(seconds)

    def stop(self) -> None:
        self._target.rclone.stop()

    def leave(self, force: bool) -> None:
        state = self._sender.state
        is_untold = state.is_changed and state.index.deletions
        if erasures.waiting(self._store.data) or state.owes_audit or is_untold:
            try:
                self.now()
            except CcsdError as error:
                if not force:
                    why = f"deleted sessions are still in the backup ({error})"
                    raise CcsdError(f"{why}; --force leaves them there", "refused") from None
        self.stop()
        with self._lock:
            self._delay = math.inf
            self.receiver.show({})

    def _take_changes(self) -> None:
        changes, holders = self._reader.take(), self._store.presence.facts.holders
        if changes is None:
            self._sender.look_at_everything()
        for change in changes or ():
            if change.place == "kept" or change.kind != "files":
                self._sender.changed.add(change.id)
                if not self._failure and change.id not in holders:
                    self._delay = min(self._delay, _SOON)

    def _attempt(self, check: bool) -> None:
        if self._delay == math.inf:
            raise CcsdError("this machine has left the sync", "unavailable")
        try:
            self._round(check)
            (self._store.data / Data.SYNCED).touch()
        except (CcsdError, OSError) as error:
            failure = error if isinstance(error, CcsdError) else CcsdError(describe(error))
            if not self._failure and failure.code != "unavailable":
                log.warning("cannot sync: %s", failure)
            self._delay = min(2 * self._delay, _LAST_RETRY) if self._failure else _FIRST_RETRY
            self._failure = CcsdError(str(failure), failure.code)
            raise failure from None
        else:
            self._failure, self._delay = None, _EVERY
        finally:
            self._ended_at, self._transfer = time.monotonic(), None

    def _round(self, check: bool) -> None:
        sender, receiver, target = self._sender, self.receiver, self._target
        receiver.show()
        listed = target.indexes()
        sender.check_identity(listed)
        receiver.set_own(sender.state.index)
        with self._folder() as folder:
            sender.note_deletions(receiver.read_indexes(target, listed, folder))
        policy = self._policy()
        if policy != self._last_policy:
            sender.look_at_everything()
        self._last_policy = policy
        self._take_changes()
        self._withdraw()
        ids = sorted(sender.changed, key=self._modified)  # the newest go first
        while not (failure := self._send(ids, listed, policy, check)):
            if not ids and not sender.state.owes_audit:
                break
            self._receive(policy)  # a first upload can take hours
            self._withdraw()
            check = False
        while self._receive(policy):
            pass
        if failure:
            raise failure

    def _withdraw(self) -> None:
        with self._store.copies.lock:
            self._sender.withdraw(self.receiver.others)
            self.receiver.erased = []

    def _send(
        self, ids: list[str], listed: list[IndexFile], policy: Policy, check: bool
    ) -> CcsdError | None:
        """One batch. A full target must stop neither the index nor the other direction."""
        sender, others, failure = self._sender, self.receiver.others, None
        try:
            ids += sender.audit(others, reads_all=check).difference(ids)
            with self._folder() as folder:
                sender.send_batch(ids, folder, policy, others, partial(self._announce, "Sending"))
        except CcsdError as error:
            failure = error
        try:
            with self._folder() as folder:
                sender.publish(listed, folder)
        except CcsdError as error:
            failure = failure or error
        self.receiver.set_own(sender.state.index)
        if self._store.stopping.is_set():
            raise CcsdError("the daemon is stopping; try again", "unavailable")
        return failure

    def _receive(self, policy: Policy) -> bool:
        self._take_changes()
        announce = partial(self._announce, "Receiving")
        unsent = self._sender.changed - self._sender.failed.keys()
        with self._folder() as folder:
            return self.receiver.receive_batch(self._target, folder, policy, unsent, announce)

    def _modified(self, session_id: str) -> int:
        session = self._store.catalog.get(session_id)
        return session.transcript.mtime_ns if session else 0

    @contextmanager
    def _folder(self) -> Iterator[Path]:
        """Empty, and removed afterwards, since it holds users' text."""
        shutil.rmtree(self._work, ignore_errors=True)
        self._work.mkdir()
        try:
            yield self._work
        finally:
            self._transfer = None
            shutil.rmtree(self._work, ignore_errors=True)

    def _announce(self, name: str, total: int) -> None:
        self._transfer = Transfer(name, 0, total)

    def _note_progress(self, done: int) -> None:
        if transfer := self._transfer:
            transfer.done = min(done, transfer.total)

    def note_erasure(self, session: Session, is_by_request: bool) -> None:
        """Called before its files go, under the lock of the copies."""
        deletions = erasures.record(self._store, session, is_by_request)
        self.receiver.erased += deletions
        if any(self.receiver.has_mirrored(deletion.id) for deletion in deletions):
            self.receiver.show()

    def status(self) -> SyncStatus:
        sender, receiver = self._sender, self.receiver
        own, names, failure = sender.state.index, receiver.names(), self._failure
        synced_at = 0.0
        with suppress(FileNotFoundError):
            synced_at = (self._store.data / Data.SYNCED).stat().st_mtime
        machines = [
            Machine(names.get(each.machine, each.name), each is own, _time(at), len(each.sessions))
            for each, at in ((own, synced_at), *((i, i.synced_at) for i in receiver.others))
        ]
        is_overdue = time.time() - (synced_at or own.joined_at) > _STOPPED_AFTER
        problems = [f"cannot back up {i[:8]}: {why}" for i, why in list(sender.failed.items())[:3]]
        for machine, why in list(receiver.unreadable.items()):
            problems.append(f"cannot read what {names.get(machine, 'a machine')} wrote: {why}")
        if lost := len(sender.lost):
            problems.append(f"the backup has lost {lost:,} of this machine's files")
        if off_because := self._policy().off_because:
            problems.append(f"nothing is backed up: ccsd keeps no copies, because {off_because}")
        return SyncStatus(
            self.settings.shown_target,
            machines,
            self._transfer,
            failure=str(failure) if failure else None,
            has_stopped=bool(failure and (is_overdue or failure.code == "refused")),
            missing_files=len(receiver.missing),
            deleted_elsewhere=sorted(filter(self._store.catalog.get, {*sender.deleted_elsewhere})),
            problems=problems,
        )


def _time(seconds: float) -> datetime | None:
    return datetime.fromtimestamp(int(seconds), UTC) if seconds else None
