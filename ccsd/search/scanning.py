"""Reading one stage of a file into rows. It writes nothing, so a failed read changes nothing."""

from collections.abc import Iterator
from typing import BinaryIO
from zlib import crc32

import apsw
import msgspec

from ccsd.claude.events import Edit, Result
from ccsd.claude.file_records import is_copied
from ccsd.claude.interpreter import interpret
from ccsd.claude.prompt_queue import with_queued_prompts
from ccsd.claude.reader import Reader
from ccsd.claude.records import Record
from ccsd.claude.summary import parse_time, probe
from ccsd.files import CHUNK
from ccsd.search import pieces, words
from ccsd.search.database import COLUMNS, IndexedFile, Span, TextKind, decode_spans, first_row
from ccsd.search.jobs import Task

_ROW_BYTES = 48_000
_MOST_BYTES_REREAD = 4 << 20
_LEAST_SIZE = 200  # of a message, for ranking: very many short ones make a long session too


class Row:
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


class Scan:
    """The next stage of a task, for `budget` bytes. At a file's start it needs no database."""

    def __init__(self, connection: apsw.Connection, task: Task, budget: int) -> None:
        self.source = msgspec.structs.replace(task.source)
        self.rows: list[Row] = []
        self._connection, self._task = connection, task
        self._last_rows: dict[TextKind, Row] = {}
        self.edits: list[tuple[str, str | None, int, int]] = []
        self.starts_over = self.is_retitled = False
        self._reached = 0
        with task.part.open() as self._file:
            self.bytes = self._index_talk(budget) if task.needs_talk else self._index_tools(budget)

    def _index_talk(self, budget: int) -> int:
        source, part = self.source, self._task.part
        if source.talk_offset and not self._is_still_there():
            self.starts_over = True
            source = self.source = IndexedFile(source.id, source.session, source.name)
        if source.titles != self._task.titles:
            self.is_retitled, source.titles = True, self._task.titles
            self._last_rows[TextKind.title] = Row(first_row(TextKind.title, source.id))
            for number, title in enumerate(source.titles):
                self._add(TextKind.title, Span(number, 0, 0, 0), title)
        start = source.talk_offset
        end = self._reached = min(part.size, start + budget)
        if part.is_records:
            queue, records = list(source.queue), self._records(start, end)
            for offset, length, record in with_queued_prompts(records, self._file, queue):
                for kind, text in pieces.talk_in(interpret(record), record, part).items():
                    self._add_record(kind, offset, length, record, text)
                    self._note_talk(kind, record, text)
            source.queue = tuple(queue)
        source.talk_offset = self._reached
        source.crc32 = _checksum(self._file, start, self._reached, source.crc32)
        source.probe, source.inode = probe(self._file, self._reached), part.inode
        # Short of `end` is a torn last line, which has to wait for the file to grow.
        is_at_end = end == part.size or self._reached < end
        source.size, source.mtime_ns = (part.size, part.mtime_ns) if is_at_end else (end, 0)
        return self._reached - start

    def _note_talk(self, kind: TextKind, record: Record, text: str) -> None:
        source, size = self.source, max(len(text.encode()), _LEAST_SIZE)
        source.talk_size += size
        source.prompt_size += size if kind is TextKind.prompt else 0
        source.is_fork |= is_copied(record)
        if record.git_branch and record.git_branch not in source.git_branches:
            source.git_branches += (record.git_branch,)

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
                if not pieces.is_indexed(record):
                    continue
                events, at = interpret(record), 0
                if text := pieces.tool_text(events, record, task.part):
                    at = self._add_record(TextKind.tool, offset, length, record, text)
                for event in events:
                    if isinstance(event, Edit):
                        self.edits.append((event.id, event.path, offset, at))
                    elif isinstance(event, Result) and event.outcome != "done":
                        self.edits.append((event.id, None, offset, at))
            end = max(end, self._reached)
        else:
            for offset in range(start, end, pieces.WINDOW):
                text = pieces.plain_window(self._file, task.part, offset)
                self._add(TextKind.tool, Span(offset, 0, 0, task.at), text)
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

    def _add_record(
        self, kind: TextKind, offset: int, length: int, record: Record, text: str
    ) -> int:
        moment = parse_time(record.timestamp)
        at = int(moment.timestamp()) if moment and 1970 < moment.year < 3000 else self._task.at
        for number, window in enumerate(pieces.windows(text)):
            self._add(kind, Span(offset, length, number, at), window)
        return at

    def _add(self, kind: TextKind, span: Span, text: str) -> None:
        row = self._last_rows.get(kind) or self._reopen(kind)
        if row.is_full:
            row = Row(row.id + 1)
        if row is not self._last_rows.get(kind) or not row.spans:
            self.rows.append(row)
            self._last_rows[kind] = row
        row.add(span, text)

    def _reopen(self, kind: TextKind) -> Row:
        """The last row is filled up, so that many appends give the same index as one reading."""
        first, end = (first_row(kind, self.source.id + n) for n in (0, 1))
        if self._task.is_at_start or self.starts_over:
            return Row(first)
        last = self._connection.execute(
            "SELECT id, is_full, spans FROM rows WHERE id >= ? AND id < ? ORDER BY id DESC LIMIT 1",
            (first, end),
        ).get
        if last is None:
            return Row(first)
        row_id, is_full, encoded = last
        spans = decode_spans(encoded)
        if is_full or sum(span.length for span in spans) > _MOST_BYTES_REREAD:
            return Row(row_id + 1)
        row = Row(row_id, is_stored=True)
        for span in spans:
            row.add(span, pieces.read_piece(self._file, self._task.part, kind, span)[0])
        return Row(row_id + 1) if row.is_full else row


def _checksum(file: BinaryIO, start: int, end: int, value: int = 0) -> int:
    file.seek(start)
    while start < end and (block := file.read(min(CHUNK, end - start))):
        start, value = start + len(block), crc32(block, value)
    return value
