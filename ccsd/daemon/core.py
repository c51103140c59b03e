"""The daemon's parts, wired together."""

import logging
import math
import os
import signal
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ccsd import system
from ccsd.catalog.feed import Feed
from ccsd.catalog.session import Session
from ccsd.catalog.view import View
from ccsd.claude import settings as claude_settings
from ccsd.daemon.publisher import Publisher
from ccsd.daemon.watcher import ExitWatcher, Watcher
from ccsd.daemon.worker import Worker
from ccsd.errors import CcsdError
from ccsd.kept.policy import Policy
from ccsd.kept.worker import CopyWorker
from ccsd.locations import Data, Locations
from ccsd.settings import Settings, load_settings
from ccsd.store import deleting, purging
from ccsd.store.housekeeping import Housekeeping
from ccsd.store.store import Store
from ccsd.sync.switch import Sync

if TYPE_CHECKING:
    from ccsd.edits.cache import EditCache
    from ccsd.search.index import Index
    from ccsd.usage.cache import UsageCache

_SWEEP_EVERY = 300.0  # most of an idle daemon's CPU time
_POLL_EVERY = 2.0
_POLL_OPEN_SESSIONS = 30.0  # no event comes through a linked folder
_GATHER_EVENTS = 0.04  # most of the 100 ms in which a change must reach subscribers
_REST_IN_BULK = 30  # times as long as the last look took
_CHECK_EVERY = 10.0
_WATCH_LOSSES = 1.0
_EMPTY_TRASH_EVERY = 3600.0
_SAVE_EVERY = 300.0
_STOP_TIMEOUT = 20.0
# The first queries come before the background work, which would compete with them.
_HEAD_START_FOR_QUERIES = 0.05

log = logging.getLogger(__name__)


class Daemon:
    def __init__(self, locations: Locations, publish: Callable[[list[bytes]], None]) -> None:
        system.use_one_heap()
        self.locations = locations
        self.view = View.of(Path(locations.claude_home), Path(locations.data), Feed(self.wake))
        self.catalog = self.view.catalog
        self.store = Store(self.view, Path(locations.data))
        self.stopping = self.store.stopping
        self.can_list = threading.Event()  # comes before `ready`, which takes every kept copy
        self.ready = threading.Event()
        self._needs_copies = threading.Event()
        self._listed_at = 0  # the feed's number then
        self.housekeeping = Housekeeping(self.store)
        self.copy_worker = CopyWorker(self.store.copies, self.view.presence)
        self._follower = Worker("watching", self._follow, self.stopping, pause=_GATHER_EVENTS)
        self._exits = ExitWatcher(self._follower.wake)
        self._publisher = Publisher(self.view, self.store.erasing, publish)
        self._checker = Worker("checking", self._check, self.stopping, pause=0)
        # A search indexes what is new by itself, so this one can let appends pile up.
        self.indexer = Worker("indexing", self._update_index, self.stopping, pause=1.0)
        self.keeper = Worker("keeping", self._keep, self.stopping, pause=0.1)
        self.sync = Sync(self.store, locations, self.keeping_policy, self.wake)
        self.edit_scanner = Worker("scanning edits", self._scan_edits, self.stopping, pause=2.0)
        self.counter = Worker("counting usage", self._count_usage, self.stopping, pause=1.0)
        self._consumers = [
            Worker("publishing", self._publish, self.stopping, pause=0),
            Worker("housekeeping", self._tidy, self.stopping, pause=0.25),
            self.keeper,
            Worker("syncing", self.sync.run, self.stopping, pause=1.0),
            self.indexer,
            self.edit_scanner,
            self.counter,
        ]
        self.workers = [self._follower, self._checker, *self._consumers]
        self._index: Index | None = None
        self._edits: EditCache | None = None
        self._making_index = threading.Lock()
        self._usage: UsageCache | None = None
        self.watcher = Watcher(
            locations.claude_home, self.catalog.hint, self._follower.wake, self._sweep_soon
        )
        self._sweep_due = 0.0
        self._save_due = 0.0
        self._trash_due = 0.0
        self._trash_state: tuple[Policy, int] | None = None  # when it was last emptied
        self._our_lock_file = self._lock_file()

    @property
    def index(self) -> "Index":
        """Loaded on first use, so that the first answer after a start does not wait for it."""
        with self._making_index:
            if self._index is None:
                from ccsd.search.index import Index

                self._index = Index(Path(self.locations.data, Data.INDEX), self.catalog)
            return self._index

    @property
    def edits(self) -> "EditCache":
        with self._making_index:
            if self._edits is None:
                from ccsd.edits.cache import EditCache

                path = Path(self.locations.data, Data.EDITS)
                self._edits = EditCache(path, self.catalog, self.stopping)
            return self._edits

    @property
    def unscanned_for_edits(self) -> int:
        return len(self._edits.backlog) if self._edits else 0

    @property
    def usage(self) -> "UsageCache":
        with self._making_index:
            if self._usage is None:
                from ccsd.usage.cache import UsageCache

                path = Path(self.locations.data, Data.USAGE)
                self._usage = UsageCache(path, self.catalog, self.stopping)
            return self._usage

    def settings(self) -> Settings:
        """Read on each use, so that an edit needs no restart."""
        return load_settings(self.locations.settings)

    def keeping_policy(self) -> Policy:
        return Policy(self.settings().keep, claude_settings.retention(self.store.home))

    def start(self, cached: Callable[[], list[Session]]) -> None:
        self.watcher.start()
        try:
            self._open(cached())
        except Exception:
            self.can_list.clear()  # or `stop` would wait for the rest
            raise
        self.can_list.set()
        self.ready.set()
        if not self.stopping.wait(_HEAD_START_FOR_QUERIES):
            for worker in self.workers:
                worker.start()

    def _open(self, cached: list[Session]) -> None:
        self._sweep_due = time.monotonic() + _SWEEP_EVERY  # opening is a sweep
        self.store.open([session for session in cached if session.place != "remote"])
        if self.sync.is_set_up or self.store.losses.purges:  # both change what is listed
            self.store.finish_opening()
            self.sync.load(cached)
            self._publisher.begin()
            return
        self._listed_at = self.catalog.feed.number
        self.view.catch_up()
        self.can_list.set()
        self._needs_copies.wait(_HEAD_START_FOR_QUERIES)
        self._publisher.begin()
        self.store.finish_opening()

    def stop(self) -> None:
        self.stopping.set()
        if self.can_list.is_set():  # losses that it has logged must be saved
            self.ready.wait(_STOP_TIMEOUT)
        self.sync.stop()
        self.watcher.stop()
        if self._index:
            self._index.stop()
        for worker in self.workers:
            worker.join(_STOP_TIMEOUT)
        if self._edits:
            self._edits.finish_erasing()
        # A move that is still under way gets to finish; the journal covers one that does not.
        if self.ready.is_set() and self.store.lock.acquire(timeout=_STOP_TIMEOUT):
            try:
                if self._is_in_place():
                    self.store.catch_up()
                    self.store.copies.save()
                    self.catalog.save()
                    self.copy_worker.flush(self.keeping_policy())
            except (OSError, CcsdError) as error:
                log.warning("cannot save the catalog and the copies: %s", error)

    def catch_up(self) -> None:
        """Afterwards an answer reflects every complete record written before the call."""
        self._needs_copies.set()
        self._wait_for(self.ready)
        if self.watcher.is_stale:
            self._check()
        if self._sweep_due == 0 or self.watcher.is_refused:
            self._sweep()
        self.store.catch_up()
        purging.follow_purges(self.store)

    def catch_up_to_list(self) -> None:
        """As `catch_up`, but the copies of sessions that have not changed may still be loading."""
        self._wait_for(self.can_list)
        if not self.ready.is_set() and self._sweep_due and not self.watcher.is_refused:
            self.view.catch_up()
            changes, _ = self.catalog.feed.since(self._listed_at)
            if changes is not None and all(c.place in (None, "kept") for c in changes):
                return
        self.catch_up()

    def _wait_for(self, stage: threading.Event) -> None:
        while not stage.wait(0.5):
            if self.stopping.is_set():
                raise CcsdError("the daemon is stopping; try again", "unavailable")

    def finish_erasing(self) -> None:
        """Take deleted sessions out of the caches, also where a crash cut that short."""
        if self.store.erasing:
            with deleting.erasures(self.store) as session_ids:
                self._publisher.publish()  # while the marks still tell a deletion from a loss
                self.catalog.remove_saved()
                self.index.erase(session_ids)
                self.edits.erase(session_ids)
            self._save_due = 0
            self._follower.wake()

    def wake(self) -> None:
        for worker in self._consumers:
            worker.wake()

    def _sweep_soon(self) -> None:
        self._sweep_due = 0
        self._follower.wake()

    def _sweep(self) -> None:
        with self.catalog.lock:
            self._sweep_due = time.monotonic() + _SWEEP_EVERY
            self.catalog.refresh(everything=True)

    def _lock_file(self) -> int | None:
        try:
            return os.stat(self.locations.lock).st_ino
        except FileNotFoundError:
            return None

    def _is_in_place(self) -> bool:
        """Otherwise a second daemon could start, or this store would serve another Claude home."""
        is_our_home = os.path.realpath(self.locations.claude_home) == self.locations.real_home
        return is_our_home and self._lock_file() == self._our_lock_file

    def _check(self) -> float:
        """No event tells that a watched folder, or one above it, was moved away."""
        sockets = self.locations.socket, self.locations.events_socket
        is_reachable = all(map(os.path.exists, sockets))
        if not is_reachable or self._lock_file() != self._our_lock_file or self.watcher.is_stale:
            if not (is_reachable and self._is_in_place()):
                log.warning(
                    "the lock or the socket was removed, or the Claude home leads elsewhere"
                )
                self.stopping.set()
                os.kill(os.getpid(), signal.SIGTERM)
                raise CcsdError("the daemon is stopping; try again", "unavailable")
            self.watcher.attach()
        return _CHECK_EVERY

    def _follow(self) -> float:
        began = time.thread_time()
        delay = self._follow_once()
        # Each move has the folder listed again, which would make a bulk change quadratic.
        self.store.no_bulk.wait((time.thread_time() - began) * _REST_IN_BULK)
        return delay

    def _follow_once(self) -> float:
        self._check()
        if time.monotonic() >= self._sweep_due:
            self._sweep()
        self.catch_up()
        open_sessions = map(self.catalog.get, self.view.presence.facts.holders)
        self.watcher.watch_open(s.transcript.path for s in open_sessions if s and s.place == "home")
        self.wake()
        if time.monotonic() >= self._save_due:
            self._save_due = time.monotonic() + _SAVE_EVERY
            self.catalog.save()
        if not self.watcher.is_complete:
            return _POLL_EVERY
        until_sweep = self._sweep_due - time.monotonic()
        is_any_unwatched = any(map(self._may_be_linked, self.view.presence.facts.holders))
        return min(until_sweep, _POLL_OPEN_SESSIONS) if is_any_unwatched else until_sweep

    def _may_be_linked(self, session_id: str) -> bool:
        if (session := self.catalog.get(session_id)) is None or session.place != "home":
            return True
        path = session.transcript.path
        return any(map(os.path.islink, (path, os.path.dirname(path), path.removesuffix(".jsonl"))))

    def _publish(self) -> float:
        self._publisher.publish()
        self._exits.watch(h.pid for each in self.view.presence.facts.holders.values() for h in each)
        return math.inf

    def _tidy(self) -> float:
        self.store.no_bulk.wait()
        self.catch_up()
        self.finish_erasing()
        return self.housekeeping.run(self.settings().dedupe)

    def _keep(self) -> float:
        policy, losses = self.keeping_policy(), self.store.losses
        is_watching = losses.explain_recent()
        state = policy, losses.count
        if state != self._trash_state or time.monotonic() >= self._trash_due:
            deleting.empty_trash(self.store, policy)
            self.finish_erasing()
            self._trash_state, self._trash_due = state, time.monotonic() + _EMPTY_TRASH_EVERY
        with system.sharing_syncs():
            delay = self.copy_worker.run(policy, self.stopping)
        return min(delay, _WATCH_LOSSES) if is_watching else delay

    def has_looked_at_trash(self, policy: Policy) -> bool:
        return self._trash_state == (policy, self.store.losses.count)

    def _scan_edits(self) -> float:
        return self._edits.work() if self._edits else math.inf

    def _count_usage(self) -> float:
        self.usage.catch_up()
        return math.inf

    def _update_index(self) -> float:
        delay = self.index.work()
        system.give_back_memory()
        return delay
