"""Changing the index. Each order is one short transaction, in the daemon or in its child."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO
from zlib import crc32

import apsw
import msgspec

from ccsd.catalog.session import Part
from ccsd.claude import passages
from ccsd.claude.reader import Reader
from ccsd.claude.records import Record
from ccsd.claude.summary import parse_time, probe
from ccsd.errors import describe
from ccsd.files import CHUNK
from ccsd.search import pieces, words
from ccsd.search.database import (
    COLUMN_NAMES,
    COLUMNS,
    TABLES,
    Kind,
    Source,
    Span,
    decode_spans,
    first_row,
    kind_of,
)

_ROW_BYTES = 48_000
_MERGE_PAGES = 500
# Checking a byte costs about this much less than indexing it.
_CHECKING_IS_CHEAPER = 16
_COST_OF_A_FILE = 20_000


class Task(msgspec.Struct, array_like=True, gc=False):
    """A file as it is now, and what the index has of it. The talk is indexed before the tools."""

    source: Source
    part: Part
    titles: tuple[str, ...]
    at: int  # the time of text that has none of its own

    @property
    def needs_talk(self) -> bool:
        source, part = self.source, self.part
        is_same = (source.size, source.mtime_ns) == (part.size, part.mtime_ns)
        return not is_same or source.titles != self.titles

    @property
    def is_done(self) -> bool:
        return not self.needs_talk and self.source.tools_offset == self.source.talk_offset

    @property
    def has_only_grown(self) -> bool:
        source, part = self.source, self.part
        return source.inode == part.inode and source.size < part.size

    @property
    def is_append(self) -> bool:
        source = self.source
        return self.has_only_grown and 0 < source.tools_offset == source.talk_offset

    @property
    def cost(self) -> int:
        """Of all that is left, in bytes to read."""
        done = self.source.tools_offset if self.source.tools_offset <= self.part.size else 0
        to_check = done if self.needs_talk and not self.has_only_grown else 0
        return _COST_OF_A_FILE + self.part.size - done + to_check // _CHECKING_IS_CHEAPER


class Advance(msgspec.Struct, tag=True):
    """Take each task one stage on, in order, until about `budget` bytes are read."""

    tasks: list[Task]
    budget: int


class Merge(msgspec.Struct, tag=True):
    """One step of rewriting the tables, which leaves out every word of a removed row."""

    is_first: bool


class Outcome(msgspec.Struct):
    sources: list[Source] = []
    unreadable: dict[int, str] = {}  # by source; "" for a file that has moved or gone
    has_merged: bool = False


def carry_out(connection: apsw.Connection, order: Advance | Merge) -> Outcome:
    with connection:
        if isinstance(order, Merge):
            outcome = Outcome(has_merged=_merge(connection, order.is_first))
        else:
            outcome = _advance(connection, order)
    return outcome


def _merge(connection: apsw.Connection, is_first: bool) -> bool:
    before = connection.total_changes()
    pages = -_MERGE_PAGES if is_first else _MERGE_PAGES  # negative: take in every segment
    for table in TABLES:
        connection.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('merge', ?)", (pages,))
    has_merged = connection.total_changes() - before > len(TABLES)
    if not has_merged:
        connection.execute(f"PRAGMA incremental_vacuum({_MERGE_PAGES})").fetchall()
    return has_merged or connection.pragma("freelist_count") > 0


def remove(connection: apsw.Connection, source: int) -> None:
    for kind in Kind:
        _remove_rows(connection, kind, first_row(kind, source), first_row(kind, source + 1))
    connection.execute("DELETE FROM edits WHERE source = ?", (source,))
    connection.execute("DELETE FROM sources WHERE id = ?", (source,))


def _remove_rows(connection: apsw.Connection, kind: Kind, first: int, end: int) -> None:
    removed = connection.execute(
        "DELETE FROM rows WHERE id >= ? AND id < ? RETURNING id", (first, end)
    ).fetchall()
    connection.executemany(f"DELETE FROM {kind.table} WHERE rowid = ?", sorted(removed))


class _Row:
    def __init__(self, id: int, is_stored: bool = False) -> None:
        self.id, self.is_stored = id, is_stored
        self.spans: list[Span] = []
        self.texts: list[bytes] = []
        self.size = 0

    def add(self, span: Span, text: str) -> None:
        self.spans.append(span)
        self.texts.append(indexable := words.indexable(text))
        self.size += len(indexable)

    @property
    def is_full(self) -> bool:
        return len(self.spans) == COLUMNS or self.size >= _ROW_BYTES


def _advance(connection: apsw.Connection, order: Advance) -> Outcome:
    outcome, budget = Outcome(), order.budget
    passes = []
    for task in order.tasks:
        try:
            with task.part.open() as file:
                one = _Pass(connection, task, file)
                budget -= one.run(budget) + _COST_OF_A_FILE
        except OSError as error:
            is_gone = not Path(task.part.path).exists()
            outcome.unreadable[task.source.id] = "" if is_gone else describe(error)
        else:
            passes.append(one)
            outcome.sources.append(one.source)
        if budget <= 0:
            break
    for one in passes:
        one.store_all_but_rows()
    # FTS5 starts a new segment whenever a row id is not above the one before.
    _store_rows(connection, sorted((r for one in passes for r in one.rows), key=lambda r: r.id))
    return outcome


def _store_rows(connection: apsw.Connection, rows: list[_Row]) -> None:
    for row in rows:
        if row.is_stored:
            _remove_rows(connection, kind_of(row.id), row.id, row.id + 1)
    for row in rows:
        times = [span.at for span in row.spans]
        values = (row.id, min(times), max(times), row.is_full, msgspec.msgpack.encode(row.spans))
        connection.execute("INSERT INTO rows VALUES (?, ?, ?, ?, ?)", values)
    for row in rows:
        connection.execute(
            f"INSERT INTO {kind_of(row.id).table} (rowid, {COLUMN_NAMES}) "
            f"VALUES (?{', ?' * COLUMNS})",
            (row.id, *row.texts, *[None] * (COLUMNS - len(row.texts))),
        )


class _Pass:
    """One stage of one task. It reads first and stores later, so a failed read changes nothing."""

    def __init__(self, connection: apsw.Connection, task: Task, file: BinaryIO) -> None:
        self.source = msgspec.structs.replace(task.source)
        self.rows: list[_Row] = []
        self._connection, self._task, self._file = connection, task, file
        self._last_rows: dict[Kind, _Row] = {}
        self._edits: list[tuple[str, str | None, int, int]] = []
        self._starts_over = self._is_retitled = False
        self._reached = 0

    def run(self, budget: int) -> int:
        """Returns how many bytes it got on."""
        return self._index_talk(budget) if self._task.needs_talk else self._index_tools(budget)

    def _index_talk(self, budget: int) -> int:
        source, part = self.source, self._task.part
        if source.talk_offset and not self._is_still_there():
            self._starts_over = True
            source = self.source = Source(source.id, source.session, source.name)
        if source.titles != self._task.titles:
            self._is_retitled, source.titles = True, self._task.titles
            self._last_rows[Kind.title] = _Row(first_row(Kind.title, source.id))
            for number, title in enumerate(source.titles):
                self._add(Kind.title, Span(number, 0, 0, 0), title)
        start = source.talk_offset
        end = self._reached = min(part.size, start + budget)
        if part.is_records:
            for offset, length, record in self._records(start, end):
                kind, text = pieces.talk_in(record, part)
                if text:
                    self._add_record(kind, offset, length, record, text)
        source.talk_offset = self._reached
        source.crc32 = _checksum(self._file, start, self._reached, source.crc32)
        source.probe, source.inode = probe(self._file, self._reached), part.inode
        # Short of `end` is a torn last line, which has to wait for the file to grow.
        is_at_end = end == part.size or self._reached < end
        source.size, source.mtime_ns = (part.size, part.mtime_ns) if is_at_end else (end, 0)
        return self._reached - start

    def _is_still_there(self) -> bool:
        """Whether the file begins with what is indexed."""
        source, task = self.source, self._task
        if task.part.size < source.size or probe(self._file, source.talk_offset) != source.probe:
            return False
        if not task.part.is_records and source.mtime_ns and task.part.size > source.size:
            return False  # its last window may end within a word
        return task.has_only_grown or _checksum(self._file, 0, source.talk_offset) == source.crc32

    def _index_tools(self, budget: int) -> int:
        source, task = self.source, self._task
        start = source.tools_offset
        end = min(source.talk_offset, start + budget)
        if task.part.is_records:
            for offset, length, record in self._records(start, end):
                if text := passages.tool_text(record):
                    at = self._add_record(Kind.tool, offset, length, record, text)
                    self._edits += ((*edit, offset, at) for edit in passages.edits(record))
            end = max(end, self._reached)
        else:
            for offset in range(start, end, pieces.WINDOW):
                text = pieces.plain_window(self._file, task.part, offset)
                self._add(Kind.tool, Span(offset, 0, 0, task.at), text)
                end = offset + pieces.WINDOW
        source.tools_offset = min(end, source.talk_offset)
        return source.tools_offset - start

    def _records(self, start: int, end: int) -> Iterator[tuple[int, int, Record]]:
        """Those that begin before `end`. Afterwards `_reached` is where the next one begins."""
        # Its own file, because reopening a row reads earlier records meanwhile.
        with self._task.part.open() as file:
            reader = Reader(file, Record, start)
            for found in reader:
                if found[0] >= end:
                    self._reached = found[0]
                    return
                yield found
            self._reached = reader.offset

    def _add_record(self, kind: Kind, offset: int, length: int, record: Record, text: str) -> int:
        moment = parse_time(record.timestamp)
        at = int(moment.timestamp()) if moment else self._task.at
        for number, window in enumerate(pieces.windows(text)):
            self._add(kind, Span(offset, length, number, at), window)
        return at

    def _add(self, kind: Kind, span: Span, text: str) -> None:
        row = self._last_rows.get(kind) or self._reopen(kind)
        if row.is_full:
            row = _Row(row.id + 1)
        if row is not self._last_rows.get(kind) or not row.spans:
            self.rows.append(row)
            self._last_rows[kind] = row
        row.add(span, text)

    def _reopen(self, kind: Kind) -> _Row:
        """The last row is filled up, so that many appends give the same index as one reading."""
        first, end = (first_row(kind, self.source.id + n) for n in (0, 1))
        last = self._connection.execute(
            "SELECT id, is_full, spans FROM rows WHERE id >= ? AND id < ? ORDER BY id DESC LIMIT 1",
            (first, end),
        ).get
        if last is None or self._starts_over:
            return _Row(first)
        row_id, is_full, encoded = last
        spans = decode_spans(encoded)
        if is_full or sum(span.length for span in spans) > 4 * CHUNK:
            return _Row(row_id + 1)
        row = _Row(row_id, is_stored=True)
        for span in spans:
            row.add(span, pieces.read_piece(self._file, self._task.part, kind, span)[0])
        return _Row(row_id + 1) if row.is_full else row

    def store_all_but_rows(self) -> None:
        connection, source = self._connection, self.source
        if self._starts_over:
            remove(connection, source.id)
        elif self._is_retitled:
            row = first_row(Kind.title, source.id)
            _remove_rows(connection, Kind.title, row, row + 1)
        for call, path, offset, at in self._edits:
            key = (source.id, crc32(call.encode()))
            if path:
                values = (*key, path, offset, at)
                connection.execute("INSERT OR REPLACE INTO edits VALUES (?, ?, ?, ?, ?)", values)
            else:
                connection.execute("DELETE FROM edits WHERE source = ? AND call = ?", key)
        state = msgspec.msgpack.encode(source)
        connection.execute("INSERT OR REPLACE INTO sources VALUES (?, ?)", (source.id, state))


def _checksum(file: BinaryIO, start: int, end: int, value: int = 0) -> int:
    file.seek(start)
    while start < end and (block := file.read(min(CHUNK, end - start))):
        start, value = start + len(block), crc32(block, value)
    return value
