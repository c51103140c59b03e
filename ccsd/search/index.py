"""Keeping the index current, and making it anew when it is missing, damaged or of another age."""

import logging
import math
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import apsw

from ccsd import files
from ccsd.catalog.catalog import Catalog
from ccsd.errors import CcsdError, describe
from ccsd.protocol.control import IndexStatus, Progress
from ccsd.search import database, lookup, writing
from ccsd.search.child import Child
from ccsd.search.ledger import GRACE, Ledger
from ccsd.search.orders import Advance, Merge, Order, Outcome

T = TypeVar("T")

_SMALL = 8 << 20  # what the daemon indexes by itself, while a query waits
_LARGEST_APPEND = 128 << 20  # what a query waits for
_BATCH = 16 << 20
_FILES_IN_A_BATCH = 400
_WORTH_MERGING = 4  # batches
_DISK_TO_LEAVE = 64 << 20
_AFTER_FAILURE = 10.0
_PATIENCE = 3.0  # of a query; only erasing holds a turn that long
_FAILURES = (apsw.Error, OSError, *database.DAMAGE)

log = logging.getLogger(__name__)


class _Superseded(Exception):
    """The index was closed under a long job."""


class _Busy(Exception):
    """It was not our turn in time."""


class Index:
    """There is one writer at a time. Long work goes in short steps, and lets queries in between."""

    def __init__(self, path: Path, catalog: Catalog, stopping: threading.Event) -> None:
        self.ledger = Ledger(catalog)
        self.problem: str | None = None  # why the last write failed
        self._path, self._stopping = path, stopping
        self._reader: apsw.Connection | None = None
        self._writer: apsw.Connection | None = None
        self._inode = self._opened = 0
        self._children: set[Child] = set()
        self._is_merging = False
        # In this order. Locks are not fair; whoever holds the turnstile is the next to write.
        self._turnstile = threading.Lock()
        self._writing = threading.Lock()
        self._reading = threading.Lock()

    def read(self, question: Callable[[apsw.Connection, bool], T]) -> T:
        """Asks an index that has what was just appended, and tells whether it has everything."""
        for _ in range(3):
            is_complete, opened = self.catch_up(), self._opened
            try:
                with self._reading:
                    if reader := self._reader:
                        with database.transaction(reader):
                            return question(reader, is_complete and opened == self._opened)
            except _FAILURES as error:
                self._recover(error, opened)
        raise CcsdError(self.problem or f"cannot read the search index {self._path}")

    def catch_up(self) -> bool:
        """Indexes what has just changed, and tells if that was all. A failure sets `problem`."""
        for _ in range(3):
            opened = self._opened
            try:
                opened = self._open()
                self.ledger.follow_catalog()
                urgent, is_all = self.ledger.urgent(_SMALL, _LARGEST_APPEND)
                if urgent:
                    with self._turn(opened, _PATIENCE) as writer:
                        self._index_now(writer, urgent)
                if is_all:
                    self.problem = None
                return is_all
            except _Superseded:
                continue
            except (_Busy, CcsdError):
                break
            except _FAILURES as error:
                if not self._recover(error, opened):
                    break
        return False

    def _index_now(self, writer: apsw.Connection, sources: list[int]) -> None:
        cost = sum(task.cost for task in self.ledger.unfinished(sources))
        with self._hands(writer, is_small=cost <= _SMALL) as carry_out:
            while tasks := self.ledger.unfinished(sources):
                self.ledger.record(carry_out(Advance(tasks, _BATCH)))

    def work(self) -> float:
        """The background job. Returns the seconds until its next run, if nothing changes."""
        self.ledger.retry_unreadable()
        self.catch_up()
        opened = self._opened
        try:
            if not self.ledger.is_complete and self._reader:
                self._index_backlog(opened)
            if self.ledger.orphans(GRACE):
                with self._turn(opened) as writer:
                    self._remove_orphans(writer, GRACE)
                with self._child() as child:
                    self._merge_in_turns(opened, child)
        except _Superseded:
            return 0
        except _FAILURES as error:
            if self._recover(error, opened):
                return 0
        if self.problem:
            return _AFTER_FAILURE
        if not self.ledger.is_complete:
            return 0
        return GRACE if self.ledger.is_waiting else math.inf

    def erase(self, session_ids: list[str]) -> None:
        """Afterwards no file of the index holds a word of the files that are gone."""
        if not session_ids:
            return
        try:
            self.catch_up()  # a namesake may have taken over a source, and must replace its rows
            opened = self._open()
            self.ledger.follow_catalog()
            # All in one turn: a write between two steps could leave the merge unfinished.
            with self._turn(opened) as writer:
                self._remove_orphans(writer, 0)
                with self._hands(writer, is_small=self._size() <= _SMALL) as carry_out:
                    _merge(carry_out)
                self._empty_log(writer)
        except (CcsdError, _Superseded, *_FAILURES) as error:
            log.warning("the search index is dropped, because it cannot be rewritten: %r", error)
            self._close(discard=True)

    def stop(self) -> None:
        for child in list(self._children):
            child.kill()
        self._close()

    def status(self) -> IndexStatus:
        problems = [f"cannot index a file: {why}" for why in self.ledger.unreadable[:3]]
        problems += filter(None, [self.problem])
        return IndexStatus(self._size(), self.ledger.is_complete and not problems, problems)

    def progress(self) -> Progress | None:
        if self.problem or (self.ledger.is_complete and not self._is_merging):
            return None
        done, total = self.ledger.progress()
        return Progress("search index", done, total + 1)

    def _size(self) -> int:
        size = 0
        for path in database.files_of(self._path):
            with suppress(OSError):
                size += path.stat().st_size
        return size

    def _index_backlog(self, opened: int) -> None:
        batches, self._is_merging = 0, True
        try:
            with self._child() as child:
                for is_talk in (True, False):
                    waiting = [task.source.id for task in self.ledger.unfinished()]
                    while waiting:
                        self._require_room()
                        batches += self._index_batch(child, opened, waiting, is_talk)
                        self.catch_up()
                if batches >= _WORTH_MERGING and self.ledger.progress()[1] < batches * _BATCH * 4:
                    self._merge_in_turns(opened, child)
        finally:
            self._is_merging = False

    def _index_batch(self, child: Child, opened: int, waiting: list[int], is_talk: bool) -> bool:
        """Takes what needs no more of this stage out of `waiting`."""
        with self._turn(opened):
            tasks = self.ledger.unfinished(waiting[:_FILES_IN_A_BATCH])
            tasks = [task for task in tasks if task.needs_talk or not is_talk]
            waiting[:_FILES_IN_A_BATCH] = [task.source.id for task in tasks]
            if tasks:
                self.ledger.record(self._send(child, Advance(tasks, _BATCH)))
                self.problem = None
            return bool(tasks)

    def _require_room(self) -> None:
        """The client needs the last of the disk more than we do."""
        if shutil.disk_usage(self._path.parent).free < _DISK_TO_LEAVE:
            raise apsw.FullError

    def _remove_orphans(self, writer: apsw.Connection, for_seconds: float) -> None:
        try:
            with database.transaction(writer):
                for source in self.ledger.release(for_seconds):
                    writing.remove(writer, source)
        except apsw.Error:
            with self._reading:
                self._disconnect(discard=False)  # so that the ledger learns of them again
            raise

    def _merge_in_turns(self, opened: int, child: Child) -> None:
        def step(order: Merge) -> Outcome:
            with self._turn(opened):
                return self._send(child, order)

        _merge(step)
        with self._turn(opened) as writer:
            self._empty_log(writer)

    def _empty_log(self, writer: apsw.Connection) -> None:
        with self._reading:
            writer.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)

    def _send(self, child: Child, order: Order) -> Outcome:
        try:
            return child.carry_out(order)
        except CcsdError:
            with self._reading:
                self._disconnect(discard=False)  # it may have died after its commit
            raise

    @contextmanager
    def _hands(
        self, writer: apsw.Connection, is_small: bool
    ) -> Iterator[Callable[[Order], Outcome]]:
        """Who carries out the orders of one turn."""
        with self._child() as child:
            yield writing.Writer(writer).carry_out if is_small else partial(self._send, child)

    @contextmanager
    def _child(self) -> Iterator[Child]:
        with closing(Child(self._path)) as child:
            self._children.add(child)
            try:
                yield child
            finally:
                self._children.discard(child)

    @contextmanager
    def _exclusively(self, timeout: float = -1) -> Iterator[None]:
        if not self._turnstile.acquire(timeout=timeout):
            raise _Busy
        is_ours = self._writing.acquire(timeout=timeout)
        self._turnstile.release()
        if not is_ours:
            raise _Busy
        try:
            yield
        finally:
            self._writing.release()

    @contextmanager
    def _turn(self, opened: int, timeout: float = -1) -> Iterator[apsw.Connection]:
        with self._exclusively(timeout):
            if self._writer is None or opened != self._opened or self._stopping.is_set():
                raise _Superseded
            yield self._writer

    def _is_open(self) -> bool:
        try:
            return self._reader is not None and self._path.stat().st_ino == self._inode
        except OSError:
            return False

    def _open(self) -> int:
        """Returns a number that changes whenever what we know of the index is void."""
        if self._is_open():
            return self._opened
        with self._exclusively(), self._reading:
            if self._stopping.is_set():
                raise _Superseded
            if not self._is_open():
                self._disconnect(discard=self._reader is not None or not self._path.exists())
                if not self._path.exists():
                    files.make_folder(self._path.parent)
                    database.create(self._path)
                self._writer = database.connect(self._path)
                self.ledger.load(database.read_sources(self._writer))
                self._inode, self.problem = self._path.stat().st_ino, None
                self._reader = lookup.connect(self._path)
            return self._opened

    def _recover(self, error: Exception, opened: int) -> bool:
        """Whether to try again at once."""
        if isinstance(error, apsw.SQLError) and str(error).startswith("fts5"):
            raise error  # a fault in a query of ours is no reason to drop the index
        folder, why = self._path.parent, describe(error)
        with suppress(OSError):
            if isinstance(error, database.DAMAGE):
                with self._exclusively(), self._reading:
                    if opened == self._opened or self._reader is None:
                        log.warning("the search index is made anew: %s", error)
                        self._disconnect(discard=True)
                return True
            if shutil.disk_usage(folder.parent).free < _DISK_TO_LEAVE:
                why = "the disk is full"
        why = "the disk is full" if isinstance(error, apsw.FullError) else why
        if (problem := f"cannot write the search index in {folder}: {why}") != self.problem:
            log.warning(problem)
        self.problem = problem
        return False

    def _close(self, discard: bool = False) -> None:
        with self._exclusively(), self._reading:
            self._disconnect(discard)

    def _disconnect(self, discard: bool) -> None:
        for connection in filter(None, (self._reader, self._writer)):
            connection.close(force=True)
        self._reader = self._writer = None
        self._opened += 1
        for path in database.files_of(self._path) if discard else ():
            path.unlink(missing_ok=True)


def _merge(carry_out: Callable[[Merge], Outcome]) -> None:
    order = Merge(is_first=True)
    while carry_out(order).has_merged:
        order = Merge(is_first=False)
