"""Changing the index. Each job is one short transaction, in the daemon or in its child."""

from concurrent.futures import Executor, Future
from itertools import chain, groupby, takewhile
from operator import attrgetter
from pathlib import Path
from zlib import crc32

import apsw
import msgspec

from ccsd.errors import describe
from ccsd.search.database import (
    COLUMN_NAMES,
    COLUMNS,
    SIZE_STEP,
    TABLES,
    TextKind,
    first_row,
    kind_of,
    transaction,
)
from ccsd.search.jobs import COST_OF_A_FILE, Advance, Job, Merge, Outcome, Task
from ccsd.search.scanning import Row, Scan

_MERGE_PAGES = 500
_ROWS_IN_A_STATEMENT = 600  # SQLite takes 32,766 values

Values = tuple[int | bytes | None, ...]
Scans = dict[bytes, Scan]  # by their task, encoded


class Writer:
    """With a `helper`, the files of the next job are read while SQLite stores this one."""

    def __init__(self, connection: apsw.Connection, helper: Executor | None = None) -> None:
        self._connection, self._helper = connection, helper
        self._ahead: Future[Scans] | None = None

    def run_job(self, job: Job) -> Outcome:
        with transaction(self._connection):
            return self._merge(job) if isinstance(job, Merge) else self._advance(job)

    def _advance(self, job: Advance) -> Outcome:
        connection, outcome = self._connection, Outcome()
        ready, self._ahead = self._ahead.result() if self._ahead else {}, None
        scans = self._scan(job.tasks, job.budget, ready, outcome.unreadable).values()
        if self._helper:
            rest = job.tasks[len(scans) + len(outcome.unreadable) :]
            rest = list(takewhile(attrgetter("is_at_start"), rest))
            self._ahead = self._helper.submit(self._scan, rest, job.budget, ready, {})
        for scan in scans:
            _store_all_but_rows(connection, scan)
            outcome.sources.append(scan.source)
        # FTS5 starts a new segment whenever a row id is not above the one before.
        _store_rows(connection, sorted((r for s in scans for r in s.rows), key=attrgetter("id")))
        return outcome

    def _scan(
        self, tasks: list[Task], budget: int, ready: Scans, unreadable: dict[int, str]
    ) -> Scans:
        scans: Scans = {}
        spent = 0
        for task in tasks:
            key = msgspec.msgpack.encode(task)
            try:
                scans[key] = ready.get(key) or Scan(self._connection, task, budget)
            except OSError as error:
                is_gone = not Path(task.part.path).exists()
                unreadable[task.source.id] = "" if is_gone else describe(error)
            else:
                if (spent := spent + scans[key].bytes + COST_OF_A_FILE) >= budget:
                    break
        return scans

    def _merge(self, job: Merge) -> Outcome:
        connection, before = self._connection, self._connection.total_changes()
        pages = -_MERGE_PAGES if job.is_first else _MERGE_PAGES  # negative: take every segment
        for table in TABLES:
            connection.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('merge', ?)", (pages,))
        if connection.total_changes() - before > len(TABLES):
            return Outcome(has_merged=True)
        connection.execute(f"PRAGMA incremental_vacuum({_MERGE_PAGES})").fetchall()
        return Outcome(has_merged=connection.pragma("freelist_count") > 0)


def remove(connection: apsw.Connection, source: int) -> None:
    for kind in TextKind:
        _remove_rows(connection, kind, first_row(kind, source), first_row(kind, source + 1))
    connection.execute("DELETE FROM edits WHERE source = ?", (source,))
    connection.execute("DELETE FROM sources WHERE id = ?", (source,))


def _remove_rows(connection: apsw.Connection, kind: TextKind, first: int, end: int) -> None:
    removed = connection.execute(
        "DELETE FROM rows WHERE id >= ? AND id < ? RETURNING id", (first, end)
    ).fetchall()
    connection.executemany(f"DELETE FROM {kind.table} WHERE rowid = ?", sorted(removed))


def _store_rows(connection: apsw.Connection, rows: list[Row]) -> None:
    for row in rows:
        if row.is_stored:
            _remove_rows(connection, kind_of(row.id), row.id, row.id + 1)
    _insert(connection, "rows", list(map(_place_of, rows)))
    for table, same in groupby(rows, lambda row: kind_of(row.id).table):
        texts = [(row.id, *row.texts, *[None] * (COLUMNS - len(row.texts))) for row in same]
        _insert(connection, f"{table} (rowid, {COLUMN_NAMES})", texts)


def _place_of(row: Row) -> Values:
    times = [span.at for span in row.spans]
    sizes = bytes(min(len(text) // SIZE_STEP, 255) for text in row.texts)
    return row.id, min(times), max(times), row.is_full, sizes, msgspec.msgpack.encode(row.spans)


def _insert(connection: apsw.Connection, target: str, rows: list[Values]) -> None:
    """Many rows in one statement: after each, SQLite's thread waits for the reader's GIL."""
    for first in range(0, len(rows), _ROWS_IN_A_STATEMENT):
        some = rows[first : first + _ROWS_IN_A_STATEMENT]
        marks = ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
        values = list(chain.from_iterable(some))
        connection.execute(f"INSERT INTO {target} VALUES {marks}", values, can_cache=False)


def _store_all_but_rows(connection: apsw.Connection, scan: Scan) -> None:
    source = scan.source
    if scan.starts_over:
        remove(connection, source.id)
    elif scan.is_retitled:
        row = first_row(TextKind.title, source.id)
        _remove_rows(connection, TextKind.title, row, row + 1)
    for call, path, offset, at in scan.edits:
        key = (source.id, crc32(call.encode()))
        if path:
            values = (*key, path, offset, at)
            connection.execute("INSERT OR REPLACE INTO edits VALUES (?, ?, ?, ?, ?)", values)
        else:
            connection.execute("DELETE FROM edits WHERE source = ? AND call = ?", key)
    state = msgspec.msgpack.encode(source)
    connection.execute("INSERT OR REPLACE INTO sources VALUES (?, ?)", (source.id, state))
