"""Opening, sharing and dropping the index's database."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import apsw

from ccsd import cache_files, files
from ccsd.search import database, lookup
from ccsd.search.database import IndexedFile

_MOST_IDLE_READERS = 2

log = logging.getLogger(__name__)


class Superseded(Exception):
    """The database was closed, so what the caller knew of it is void."""


class Busy(Exception):
    """It was not the caller's turn in time."""


class Connections:
    """One writer and any number of readers. Reading never waits for writing."""

    def __init__(self, path: Path, on_open: Callable[[Iterator[IndexedFile]], None]) -> None:
        self.path = path
        self.epoch = 0  # changes whenever the database is closed
        self._on_open = on_open
        self._idle_readers: list[apsw.Connection] = []
        self._busy_readers = 0
        self._writer: apsw.Connection | None = None
        self._inode: int | None = None  # None until it can be read
        self._is_shut = False
        self.is_unlinked = False  # then only the connections that are open can reach it
        # In this order. Locks are not fair; whoever holds the turnstile is the next to write.
        self._turnstile = threading.Lock()
        self._writing = threading.Lock()
        self._admitting = threading.Lock()
        self._readers_changed = threading.Condition()

    @property
    def is_open(self) -> bool:
        try:
            return self.is_unlinked or self.path.stat().st_ino == self._inode
        except OSError:
            return False

    @property
    def size(self) -> int:
        size = 0
        for path in cache_files.files_of(self.path):
            with suppress(OSError):
                size += path.stat().st_size
        return size

    def open(self) -> int:
        """Makes the database if need be, and returns the epoch."""
        epoch = self.epoch
        if self.is_open:
            return epoch
        with self._exclusively():
            if self._is_shut:
                raise Superseded
            if not self.is_open:
                self.disconnect(discard=self._inode is not None or not self.path.exists())
                if not self.path.exists():
                    files.make_folder(self.path.parent)
                    database.create(self.path)
                self._writer = database.connect(self.path)
                self._on_open(database.read_sources(self._writer))
                self._idle_readers.append(lookup.connect(self.path))
                self._inode = self.path.stat().st_ino
            return self.epoch

    @contextmanager
    def snapshot(self) -> Iterator[apsw.Connection]:
        with self._admitting, self._readers_changed:
            if not self.is_open:
                raise Superseded
            idle = self._idle_readers
            self._readers_changed.wait_for(lambda: idle or not self.is_unlinked)
            reader = idle.pop() if idle else lookup.connect(self.path)
            self._busy_readers += 1
        try:
            with database.transaction(reader):
                yield reader
        finally:
            with self._readers_changed:
                self._busy_readers -= 1
                self._readers_changed.notify()
                if len(idle) < _MOST_IDLE_READERS:
                    idle.append(reader)
                else:
                    reader.close(force=True)

    @contextmanager
    def _without_readers(self) -> Iterator[None]:
        with self._admitting, self._readers_changed:
            self._readers_changed.wait_for(lambda: not self._busy_readers)
            yield

    @contextmanager
    def turn(self, epoch: int, timeout: float = -1) -> Iterator[apsw.Connection]:
        """The right to write, also through a child."""
        with self._exclusively(timeout):
            if self._writer is None or epoch != self.epoch:
                raise Superseded
            yield self._writer

    @contextmanager
    def _exclusively(self, timeout: float = -1) -> Iterator[None]:
        if not self._turnstile.acquire(timeout=timeout):
            raise Busy
        is_ours = self._writing.acquire(timeout=timeout)
        self._turnstile.release()
        if not is_ours:
            raise Busy
        try:
            yield
        finally:
            self._writing.release()

    def empty_log(self, writer: apsw.Connection) -> None:
        with self._without_readers():
            writer.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)

    def unlink(self) -> None:
        """Within a turn. Takes the files out of the folder, and goes on using them."""
        with self._without_readers():
            while len(self._idle_readers) < _MOST_IDLE_READERS:
                self._idle_readers.append(lookup.connect(self.path))
            self.is_unlinked = True
            cache_files.remove(self.path)

    def rewrite(self, writer: apsw.Connection) -> None:
        """Within a turn. Replaces the unlinked files."""
        with cache_files.rewritten(writer, self.path):
            self.disconnect()

    def disconnect(self, discard: bool = False) -> None:
        """Within a turn."""
        with self._without_readers():
            for connection in filter(None, (*self._idle_readers, self._writer)):
                connection.close(force=True)
            self._idle_readers.clear()
            self._inode = self._writer = None
            self.is_unlinked = False
            self.epoch += 1
            if discard:
                cache_files.remove(self.path)

    def discard(self, why: Exception, epoch: int | None = None) -> None:
        """With `epoch`, not if another thread has made a new database since."""
        with self._exclusively():
            if epoch in (None, self.epoch) or self._inode is None:
                log.warning("the search index is made anew: %r", why)
                self.disconnect(discard=True)

    def shut(self) -> None:
        self._is_shut = True
        with self._exclusively():
            self.disconnect()
