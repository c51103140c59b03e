"""The daemon's parts, wired together."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ccsd import system
from ccsd.catalog.session import Session
from ccsd.claude import layout
from ccsd.daemon.watcher import Watcher
from ccsd.daemon.worker import Worker
from ccsd.errors import CcsdError
from ccsd.locations import Locations
from ccsd.settings import Settings, load_settings
from ccsd.store.housekeeping import Housekeeping
from ccsd.store.kept.policy import Policy
from ccsd.store.kept.worker import CopyWorker
from ccsd.store.store import Store

if TYPE_CHECKING:
    from ccsd.search.index import Index

_SWEEP_EVERY = 120.0
_POLL_EVERY = 2.0
_POLL_AN_EXIT = 0.25
_SAVE_EVERY = 300.0
_STOP_TIMEOUT = 20.0
# The first queries come before the background work, which would compete with them.
_HEAD_START_FOR_QUERIES = 0.05

log = logging.getLogger(__name__)


class Daemon:
    def __init__(self, locations: Locations) -> None:
        system.use_one_heap()
        self.locations = locations
        self.store = Store(Path(locations.claude_home), Path(locations.data))
        self.view, self.catalog = self.store.view, self.store.catalog
        self.stopping = self.store.stopping
        self.ready = threading.Event()
        self.housekeeping = Housekeeping(self.store)
        self.copy_worker = CopyWorker(self.store)
        self._follower = Worker("watching", self._follow, self.stopping, pause=0.1)
        self._tidier = Worker("housekeeping", self._tidy, self.stopping, pause=0.02)
        self._copier = Worker("keeping", self._keep, self.stopping, pause=0.1)
        # A search indexes what is new by itself, so this one can let appends pile up.
        self.indexer = Worker("indexing", self._update_index, self.stopping, pause=1.0)
        self.workers = [self._follower, self._tidier, self._copier, self.indexer]
        self._index: Index | None = None
        self._making_index = threading.Lock()
        self.store.erasers.append(lambda session_ids: self.index.erase(session_ids))
        self.watcher = Watcher(
            locations.claude_home, self.catalog.hint, self._follower.wake, self._sweep_soon
        )
        self.catalog.subscribe(lambda _before, _after: self.wake())
        self._sweep_due = 0.0
        self._save_due = 0.0
        self._our_lock_file = self._lock_file()

    @property
    def index(self) -> "Index":
        """Loaded on first use, so that the first answer after a start does not wait for it."""
        with self._making_index:
            if self._index is None:
                from ccsd.search.index import Index

                path = Path(self.locations.data, "cache", "search.db")
                self._index = Index(path, self.catalog)
            return self._index

    def settings(self) -> Settings:
        """Read on each use, so that an edit needs no restart."""
        return load_settings(self.locations.settings)

    def keeping_policy(self) -> Policy:
        return Policy(self.settings().keep, layout.retention_days(self.store.home))

    def start(self, earlier: Callable[[], list[Session]]) -> None:
        self.watcher.start()
        self.store.open(earlier())
        self.ready.set()
        if not self.stopping.wait(_HEAD_START_FOR_QUERIES):
            for worker in self.workers:
                worker.start()

    def stop(self) -> None:
        self.stopping.set()
        self.watcher.stop()
        if self._index:
            self._index.stop()
        for worker in self.workers:
            worker.join(_STOP_TIMEOUT)
        # A move that is still under way gets to finish; the journal covers one that does not.
        if self.ready.is_set() and self.store.lock.acquire(timeout=_STOP_TIMEOUT):
            try:
                self.store.copies.save()
                self.catalog.save()
            except OSError as error:
                log.warning("cannot save the catalog: %s", error)

    def catch_up(self) -> None:
        """Afterwards an answer reflects every complete record written before the call."""
        while not self.ready.wait(0.5):
            if self.stopping.is_set():
                raise CcsdError("the daemon is stopping; try again", "unavailable")
        if self._sweep_due == 0 or self.watcher.is_refused:
            self._sweep()
        self.view.catch_up()
        self.store.loss_detector.doubt_deletions()

    def wake(self) -> None:
        for worker in self.workers:
            if worker is not self._follower:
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

    def _follow(self) -> float:
        if self._lock_file() != self._our_lock_file or not os.path.exists(self.locations.socket):
            # A second daemon could start beside this one, or no ccsctl could reach it.
            log.warning("the lock or the socket was removed")
            signal.raise_signal(signal.SIGTERM)
            return _SWEEP_EVERY
        self.watcher.attach()
        if time.monotonic() >= self._sweep_due:
            self._sweep()
        self.catch_up()
        self.wake()
        if time.monotonic() >= self._save_due:
            self._save_due = time.monotonic() + _SAVE_EVERY
            self.catalog.save()
        if self.store.presence.expects_an_exit:
            return _POLL_AN_EXIT
        return self._sweep_due - time.monotonic() if self.watcher.is_complete else _POLL_EVERY

    def _tidy(self) -> float:
        self.view.catch_up()
        return self.housekeeping.run(self.settings().dedupe)

    def _keep(self) -> float:
        return self.copy_worker.run(self.keeping_policy())

    def _update_index(self) -> float:
        delay = self.index.work()
        system.give_back_memory()
        return delay
