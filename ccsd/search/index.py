"""Keeping the index current, and making it anew when it is missing, damaged or of another age."""

import logging
import math
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import apsw

from ccsd.catalog.catalog import Catalog
from ccsd.errors import CcsdError, describe
from ccsd.protocol.control import IndexStatus, Progress
from ccsd.search import database, writing
from ccsd.search.access import Access, Busy, Superseded
from ccsd.search.child import Child
from ccsd.search.ledger import GRACE, Ledger
from ccsd.search.orders import Advance, Merge, Order, Outcome

T = TypeVar("T")

# In bytes. The daemon would keep the memory that more than a little indexing takes.
_WITHOUT_A_CHILD = 1 << 20
_SMALL = 8 << 20  # of new files, what a query waits for
_LARGEST_APPEND = 128 << 20  # the same for files that grew
_BATCH = 20 << 20
# A long history takes the daemon more memory, so its batches, which are held twice, get less.
_LONG_HISTORY_FILES, _BATCH_OF_A_LONG_HISTORY = 3000, 4 << 20
_FILES_IN_A_BATCH = 400
_WORTH_MERGING = 4  # batches
_DISK_TO_LEAVE = 64 << 20
_AFTER_FAILURE = 10.0
_PATIENCE = 3.0  # of a query; only erasing holds a turn that long
_FAILURES = (apsw.Error, OSError, *database.DAMAGE)

log = logging.getLogger(__name__)


class Index:
    """There is one writer at a time. Long work goes in short steps, and lets queries in between."""

    def __init__(self, path: Path, catalog: Catalog) -> None:
        self.ledger = Ledger(catalog)
        self.problem: str | None = None  # why the last write failed
        self._access = Access(path, self.ledger.load)
        self._children: set[Child] = set()
        self._is_working = self._has_lost_a_child = False

    def read(self, question: Callable[[apsw.Connection, bool], T]) -> T:
        """Asks an index that has what was just appended, and tells whether it has everything."""
        for _ in range(3):
            is_complete, epoch = self.catch_up(), self._access.epoch
            try:
                with self._access.snapshot() as reader:
                    return question(reader, is_complete and epoch == self._access.epoch)
            except Superseded:
                continue
            except _FAILURES as error:
                self._recover(error, epoch)
        raise CcsdError(self.problem or f"cannot read the search index {self._access.path}")

    def catch_up(self) -> bool:
        """Indexes what has just changed, and tells if that was all. A failure sets `problem`."""
        for _ in range(3):
            epoch = self._access.epoch
            try:
                epoch = self._access.open()
                self.ledger.follow_catalog()
                small = _WITHOUT_A_CHILD if self._is_working else _SMALL
                urgent, is_all = self.ledger.urgent(small, _LARGEST_APPEND)
                if urgent:
                    with self._access.turn(epoch, _PATIENCE) as writer:
                        self._index_now(writer, urgent)
                if is_all:
                    self.problem = None
                return is_all
            except Superseded:
                continue
            except (Busy, CcsdError):
                break
            except _FAILURES as error:
                if not self._recover(error, epoch):
                    break
        return False

    def _index_now(self, writer: apsw.Connection, sources: list[int]) -> None:
        cost = sum(task.cost for task in self.ledger.unfinished(sources))
        with self._hands(writer, is_small=cost <= _WITHOUT_A_CHILD) as carry_out:
            while tasks := self.ledger.unfinished(sources):
                self.ledger.record(carry_out(Advance(tasks, _BATCH)))

    def work(self) -> float:
        """The background job. Returns the seconds until its next run, if nothing changes."""
        self.ledger.retry_unreadable()
        self.catch_up()
        epoch = self._access.epoch
        try:
            if not self.ledger.is_complete and self._access.is_open:
                self._index_backlog(epoch)
            if self.ledger.orphans(GRACE):
                with self._access.turn(epoch) as writer:
                    self._remove_orphans(writer, GRACE)
                with self._child() as child:
                    self._merge_in_turns(epoch, child)
        except Superseded:
            return 0
        except CcsdError:
            if self._has_lost_a_child:  # twice in a row is no accident
                raise
            self._has_lost_a_child = True
            return 0
        except _FAILURES as error:
            if self._recover(error, epoch):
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
            epoch = self._access.open()
            self.ledger.follow_catalog()
            # All in one turn: a write between two steps could leave the merge unfinished.
            with self._access.turn(epoch) as writer:
                self._remove_orphans(writer, 0)
                with self._hands(
                    writer, is_small=self._access.size <= _WITHOUT_A_CHILD
                ) as carry_out:
                    _merge(carry_out)
                self._access.empty_log(writer)
        except (CcsdError, Superseded, *_FAILURES) as error:
            self._access.discard(error)

    def stop(self) -> None:
        for child in list(self._children):
            child.kill()
        self._access.shut()

    def status(self) -> IndexStatus:
        problems = [f"cannot index a file: {why}" for why in self.ledger.unreadable[:3]]
        problems += filter(None, [self.problem])
        return IndexStatus(self._access.size, self.ledger.is_complete and not problems, problems)

    def progress(self) -> Progress | None:
        if self.problem or (self.ledger.is_complete and not self._is_working):
            return None
        done, total = self.ledger.progress()
        return Progress("search index", done, total + 1)

    def _index_backlog(self, epoch: int) -> None:
        batches, self._is_working = 0, True
        try:
            with self._child() as child:
                for is_talk in (True, False):
                    waiting = [task.source.id for task in self.ledger.unfinished()]
                    while waiting:
                        self._require_room()
                        batches += self._index_batch(child, epoch, waiting, is_talk)
                        self.catch_up()
                # Merging rewrites everything, so it needs a backlog in proportion.
                if batches >= max(_WORTH_MERGING, self._access.size // _BATCH):
                    self._merge_in_turns(epoch, child)
        finally:
            self._is_working = False

    def _index_batch(self, child: Child, epoch: int, waiting: list[int], is_talk: bool) -> bool:
        """Takes what needs no more of this stage out of `waiting`."""
        with self._access.turn(epoch):
            tasks = self.ledger.unfinished(waiting[:_FILES_IN_A_BATCH])
            tasks = [task for task in tasks if task.needs_talk or not is_talk]
            waiting[:_FILES_IN_A_BATCH] = [task.source.id for task in tasks]
            if tasks:
                is_long = len(self.ledger.tasks) > _LONG_HISTORY_FILES
                order = Advance(tasks, _BATCH_OF_A_LONG_HISTORY if is_long else _BATCH)
                self.ledger.record(self._send(child, order))
                self.problem, self._has_lost_a_child = None, False
            return bool(tasks)

    def _require_room(self) -> None:
        """The client needs the last of the disk more than we do."""
        if shutil.disk_usage(self._access.path.parent).free < _DISK_TO_LEAVE:
            raise apsw.FullError

    def _remove_orphans(self, writer: apsw.Connection, for_seconds: float) -> None:
        try:
            with database.transaction(writer):
                for source in self.ledger.release(for_seconds):
                    writing.remove(writer, source)
        except apsw.Error:
            self._access.disconnect()  # so that the ledger learns of them again
            raise

    def _merge_in_turns(self, epoch: int, child: Child) -> None:
        def step(order: Merge) -> Outcome:
            with self._access.turn(epoch):
                return self._send(child, order)

        _merge(step)
        with self._access.turn(epoch) as writer:
            self._access.empty_log(writer)

    def _send(self, child: Child, order: Order) -> Outcome:
        try:
            return child.carry_out(order)
        except CcsdError:
            self._access.disconnect()  # it may have died after its commit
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
        with closing(Child(self._access.path)) as child:
            self._children.add(child)
            try:
                yield child
            finally:
                self._children.discard(child)

    def _recover(self, error: Exception, epoch: int) -> bool:
        """Whether to try again at once."""
        if isinstance(error, apsw.SQLError) and str(error).startswith("fts5"):
            raise error  # a fault in a query of ours is no reason to drop the index
        folder, why = self._access.path.parent, describe(error)
        with suppress(OSError):
            if isinstance(error, database.DAMAGE):
                self._access.discard(error, epoch)
                return True
            if shutil.disk_usage(folder.parent).free < _DISK_TO_LEAVE:
                why = "the disk is full"
        why = "the disk is full" if isinstance(error, apsw.FullError) else why
        if (problem := f"cannot write the search index in {folder}: {why}") != self.problem:
            log.warning(problem)
        self.problem = problem
        return False


def _merge(carry_out: Callable[[Merge], Outcome]) -> None:
    order = Merge(is_first=True)
    while carry_out(order).has_merged:
        order = Merge(is_first=False)
