"""Keeping the index current, and making it anew when it is missing, damaged or outdated."""

import logging
import math
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import apsw

from ccsd import cache_files
from ccsd.catalog.catalog import Catalog
from ccsd.errors import CcsdError, describe
from ccsd.protocol.control import IndexStatus, Progress
from ccsd.search import database, writing
from ccsd.search.connections import Busy, Connections, Superseded
from ccsd.search.indexer_process import IndexerProcess
from ccsd.search.jobs import Advance, Job, Merge, Outcome
from ccsd.search.sources import GRACE, SourceTable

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
_FAILURES = (apsw.Error, OSError, *cache_files.DAMAGE)

log = logging.getLogger(__name__)


class Index:
    """There is one writer at a time. Long work goes in short steps, and lets queries in between."""

    def __init__(self, path: Path, catalog: Catalog) -> None:
        self.source_table = SourceTable(catalog)
        self.problem: str | None = None  # why the last write failed
        self._connections = Connections(path, self.source_table.load)
        self._children: set[IndexerProcess] = set()
        self._is_working = self._is_erasing = self._has_lost_a_child = False

    def read(self, question: Callable[[apsw.Connection, bool], T]) -> T:
        """Asks an index that has what was just appended, and tells whether it has everything."""
        for _ in range(3):
            is_complete, epoch = self.catch_up(), self._connections.epoch
            try:
                with self._connections.snapshot() as reader:
                    return question(reader, is_complete and epoch == self._connections.epoch)
            except Superseded:
                continue
            except _FAILURES as error:
                self._recover(error, epoch)
        raise CcsdError(self.problem or f"cannot read the search index {self._connections.path}")

    def catch_up(self) -> bool:
        """Indexes what has just changed, and tells if that was all. A failure sets `problem`."""
        for _ in range(3):
            epoch = self._connections.epoch
            try:
                epoch = self._connections.open()
                self.source_table.follow_catalog()
                small = _WITHOUT_A_CHILD if self._is_working else _SMALL
                urgent, is_all = self.source_table.urgent(small, _LARGEST_APPEND)
                if urgent:
                    with self._connections.turn(epoch, _PATIENCE) as writer:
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
        cost = sum(task.cost for task in self.source_table.unfinished(sources))
        is_ours = cost <= _WITHOUT_A_CHILD or self._connections.is_unlinked
        with self._child() as child:
            run_job = writing.Writer(writer).run_job if is_ours else partial(self._send, child)
            while tasks := self.source_table.unfinished(sources):
                self.source_table.record(run_job(Advance(tasks, _BATCH)))

    def work(self) -> float:
        """The background job. Returns the seconds until its next run, if nothing changes."""
        self._finish_erasing()
        self.source_table.retry_unreadable()
        self.catch_up()
        epoch = self._connections.epoch
        try:
            if not self.source_table.is_complete and self._connections.is_open:
                self._index_backlog(epoch)
            if self.source_table.orphans(GRACE):
                with self._connections.turn(epoch) as writer:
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
        if not self.source_table.is_complete:
            return 0
        return GRACE if self.source_table.is_waiting else math.inf

    def erase(self, session_ids: list[str]) -> None:
        """Afterwards no file of the index holds a word of the files that are gone.

        Their words lie all over the database, and rewriting it takes seconds. So it is unlinked
        now, like the transcripts, and serves queries until `work` has written one without them.
        """
        if not session_ids:
            return
        self._is_erasing = True
        try:
            try:
                self._unlink()
            except Superseded:  # it waited for the end of an earlier rewrite
                self._unlink()
        except (CcsdError, Superseded, *_FAILURES) as error:
            self._connections.discard(error)
        finally:
            self._is_erasing = False

    def _unlink(self) -> None:
        self.catch_up()  # a namesake may have taken over a source, and must replace its rows
        epoch = self._connections.open()
        self.source_table.follow_catalog()
        with self._connections.turn(epoch) as writer:
            self._connections.unlink()
            self._remove_orphans(writer, 0)

    def _finish_erasing(self) -> None:
        def step(job: Merge) -> Outcome:
            if self._is_erasing:  # another delete is waiting, and needs a new merge anyway
                raise Superseded
            return writing.Writer(writer).run_job(job)

        epoch = self._connections.epoch
        if not self._connections.is_unlinked:
            return
        try:
            # All in one turn: a write between two steps could leave the merge unfinished.
            with suppress(Superseded), self._connections.turn(epoch) as writer:
                # A merge that was under way has copied deleted rows already, and needs another.
                while _merge(step):
                    pass
                self._connections.rewrite(writer)
        except _FAILURES as error:
            self._connections.discard(error)

    def stop(self) -> None:
        for child in list(self._children):
            child.kill()
        self._finish_erasing()
        self._connections.shut()

    def status(self) -> IndexStatus:
        problems = [f"cannot index a file: {why}" for why in self.source_table.unreadable[:3]]
        problems += filter(None, [self.problem])
        return IndexStatus(
            self._connections.size, self.source_table.is_complete and not problems, problems
        )

    def progress(self) -> Progress | None:
        is_busy = self._is_working or self._connections.is_unlinked
        if self.problem or (self.source_table.is_complete and not is_busy):
            return None
        done, total = self.source_table.progress()
        return Progress("search index", done, total + 1)

    def _index_backlog(self, epoch: int) -> None:
        batches, self._is_working = 0, True
        try:
            with self._child() as child:
                for is_talk in (True, False):
                    waiting = [task.source.id for task in self.source_table.unfinished()]
                    while waiting:
                        self._require_room()
                        batches += self._index_batch(child, epoch, waiting, is_talk)
                        self.catch_up()
                # Merging rewrites everything, so it needs a backlog in proportion.
                if batches >= max(_WORTH_MERGING, self._connections.size // _BATCH):
                    self._merge_in_turns(epoch, child)
        finally:
            self._is_working = False

    def _index_batch(
        self, child: IndexerProcess, epoch: int, waiting: list[int], is_talk: bool
    ) -> bool:
        """Takes what needs no more of this stage out of `waiting`."""
        with self._connections.turn(epoch):
            tasks = self.source_table.unfinished(waiting[:_FILES_IN_A_BATCH])
            tasks = [task for task in tasks if task.needs_talk or not is_talk]
            waiting[:_FILES_IN_A_BATCH] = [task.source.id for task in tasks]
            if tasks:
                is_long = len(self.source_table.tasks) > _LONG_HISTORY_FILES
                job = Advance(tasks, _BATCH_OF_A_LONG_HISTORY if is_long else _BATCH)
                self.source_table.record(self._send(child, job))
                self.problem, self._has_lost_a_child = None, False
            return bool(tasks)

    def _require_room(self) -> None:
        """Claude Code needs the last of the disk more than we do."""
        if shutil.disk_usage(self._connections.path.parent).free < _DISK_TO_LEAVE:
            raise apsw.FullError

    def _remove_orphans(self, writer: apsw.Connection, for_seconds: float) -> None:
        try:
            with database.transaction(writer):
                for source in self.source_table.release(for_seconds):
                    writing.remove(writer, source)
        except apsw.Error:
            self._connections.disconnect()  # so that the source table learns of them again
            raise

    def _merge_in_turns(self, epoch: int, child: IndexerProcess) -> None:
        def step(job: Merge) -> Outcome:
            with self._connections.turn(epoch):
                return self._send(child, job)

        _merge(step)
        with self._connections.turn(epoch) as writer:
            self._connections.empty_log(writer)

    def _send(self, child: IndexerProcess, job: Job) -> Outcome:
        if self._connections.is_unlinked:  # a child could not open it
            raise Superseded
        try:
            return child.run_job(job)
        except CcsdError:
            self._connections.disconnect()  # it may have died after its commit
            raise

    @contextmanager
    def _child(self) -> Iterator[IndexerProcess]:
        with closing(IndexerProcess(self._connections.path)) as child:
            self._children.add(child)
            try:
                yield child
            finally:
                self._children.discard(child)

    def _recover(self, error: Exception, epoch: int) -> bool:
        """Whether to try again at once."""
        if isinstance(error, apsw.SQLError) and str(error).startswith("fts5"):
            raise error  # a fault in a query of ours is no reason to drop the index
        folder, why = self._connections.path.parent, describe(error)
        with suppress(OSError):
            if isinstance(error, cache_files.DAMAGE):
                self._connections.discard(error, epoch)
                return True
            if shutil.disk_usage(folder.parent).free < _DISK_TO_LEAVE:
                why = "the disk is full"
        why = "the disk is full" if isinstance(error, apsw.FullError) else why
        if (problem := f"cannot write the search index in {folder}: {why}") != self.problem:
            log.warning(problem)
        self.problem = problem
        return False


def _merge(run_job: Callable[[Merge], Outcome]) -> bool:
    """Whether there was anything to do."""
    job = Merge(is_first=True)
    while run_job(job).has_merged:
        job = Merge(is_first=False)
    return not job.is_first
