"""Opening, sharing and dropping the index's database."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import apsw

from ccsd import files
from ccsd.search import database, lookup
from ccsd.search.database import IndexedFile

log = logging.getLogger(__name__)


class Superseded(Exception):
    """The database was closed, so what the caller knew of it is void."""


class Busy(Exception):
    """It was not the caller's turn in time."""


class Connections:
    """One reader and one writer at a time. Reading never waits for writing."""

    def __init__(self, path: Path, on_open: Callable[[list[IndexedFile]], None]) -> None:
        self.path = path
        self.epoch = 0  # changes whenever the database is closed
        self._on_open = on_open
        self._reader: apsw.Connection | None = None
        self._writer: apsw.Connection | None = None
        self._inode = 0
        self._is_shut = False
        # In this order. Locks are not fair; whoever holds the turnstile is the next to write.
        self._turnstile = threading.Lock()
        self._writing = threading.Lock()
        self._reading = threading.Lock()

    @property
    def is_open(self) -> bool:
        try:
            return self._reader is not None and self.path.stat().st_ino == self._inode
        except OSError:
            return False

    @property
    def size(self) -> int:
        size = 0
        for path in database.files_of(self.path):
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
                self.disconnect(discard=self._reader is not None or not self.path.exists())
                if not self.path.exists():
                    files.make_folder(self.path.parent)
                    database.create(self.path)
                self._writer = database.connect(self.path)
                self._on_open(database.read_sources(self._writer))
                self._inode = self.path.stat().st_ino
                self._reader = lookup.connect(self.path)
            return self.epoch

    @contextmanager
    def snapshot(self) -> Iterator[apsw.Connection]:
        with self._reading:
            if self._reader is None:
                raise Superseded
            with database.transaction(self._reader):
                yield self._reader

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
        with self._reading:
            writer.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)

    def disconnect(self, discard: bool = False) -> None:
        """Within a turn."""
        with self._reading:
            for connection in filter(None, (self._reader, self._writer)):
                connection.close(force=True)
            self._reader = self._writer = None
            self.epoch += 1
            for path in database.files_of(self.path) if discard else ():
                path.unlink(missing_ok=True)

    def discard(self, why: Exception, epoch: int | None = None) -> None:
        """With `epoch`, not if another thread has made a new database since."""
        with self._exclusively():
            if epoch in (None, self.epoch) or self._reader is None:
                log.warning("the search index is made anew: %r", why)
                self.disconnect(discard=True)

    def shut(self) -> None:
        self._is_shut = True
        with self._exclusively():
            self.disconnect()
