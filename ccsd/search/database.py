"""The index on disk.

A *source* is one file of a session. A *piece* is the text of one kind in one of its records, or a
window of a long text. A *row* of a full-text table packs consecutive pieces, one in each column:
a common word then has few rows, a phrase cannot span two records, and a column names the record.
The text itself is not stored.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import apsw
import msgspec

from ccsd.catalog.session import Part
from ccsd.claude.prompt_queue import Queued
from ccsd.search.words import TOKENIZER

# Raise it whenever the tables, or what goes into them, change. The index is then made anew.
FORMAT = 6
COLUMNS = 48
ROW_BITS, SOURCE_BITS = 20, 32
SIZE_STEP = 128  # the size of each piece is stored as one byte, in steps of so many bytes
TALK, TOOLS = "talk", "tools"
TABLES = (TALK, TOOLS)
COLUMN_NAMES = ", ".join(f"c{n}" for n in range(COLUMNS))


class TextKind(IntEnum):
    title = 0
    prompt = 1
    reply = 2
    tool = 3

    @property
    def table(self) -> str:
        return TOOLS if self is TextKind.tool else TALK


TALK_KINDS = (TextKind.title, TextKind.prompt, TextKind.reply)
KINDS = (*TALK_KINDS, TextKind.tool)  # iterating or calling an enum is slow
KINDS_IN = {TALK: TALK_KINDS, TOOLS: (TextKind.tool,)}


class IndexedFile(msgspec.Struct, array_like=True, gc=False):
    """How far a file is indexed. It is known by its content, so a move changes nothing here."""

    id: int
    session: str
    name: str
    titles: tuple[str, ...] = ()
    size: int = 0
    mtime_ns: int = 0
    inode: int = 0
    talk_offset: int = 0
    tools_offset: int = 0  # follows talk_offset
    probe: int = 0  # these two check the bytes before talk_offset
    crc32: int = 0
    queue: tuple[Queued, ...] = ()  # as it was at talk_offset
    prompt_size: int = 0  # bytes of text
    talk_size: int = 0  # with the prompts
    git_branches: tuple[str, ...] = ()
    is_fork: bool = False  # some of its records say that they were copied from another session

    def share_values(self, part: Part) -> None:
        """Keep one object for each value that it has twice, or that the catalog has too."""
        known = {value: value for value in (part.name, part.size, part.mtime_ns, part.inode)}
        for field in ("name", "size", "mtime_ns", "inode", "talk_offset", "tools_offset"):
            value = getattr(self, field)
            setattr(self, field, known.get(value, value))
        self.git_branches = _shared(self.git_branches)


@lru_cache(1024)
def _shared(names: tuple[str, ...]) -> tuple[str, ...]:
    return names


class Span(NamedTuple):
    """Where a piece is in its source."""

    offset: int
    length: int
    window: int
    at: int  # seconds since the epoch


decode_spans = msgspec.msgpack.Decoder(list[Span]).decode


def first_row(kind: int, source: int = 0) -> int:
    """Row ids sort by kind, then by source, then by place in it."""
    return ((kind << SOURCE_BITS) + source) << ROW_BITS


FIRST_TOOL_ROW = first_row(TextKind.tool)


def kind_of(row: int) -> TextKind:
    return KINDS[row >> ROW_BITS + SOURCE_BITS]


def source_of(row: int) -> int:
    return row >> ROW_BITS & (1 << SOURCE_BITS) - 1


def connect(path: Path) -> apsw.Connection:
    """To an index that exists."""
    connection = apsw.Connection(str(path), apsw.SQLITE_OPEN_READWRITE)
    connection.set_busy_timeout(5000)
    connection.execute("""
        PRAGMA synchronous = NORMAL;
        PRAGMA secure_delete = ON;
        PRAGMA temp_store = MEMORY;
        PRAGMA cache_size = -500;
        PRAGMA journal_size_limit = 1000000;
    """).fetchall()
    return connection


@contextmanager
def transaction(connection: apsw.Connection) -> Iterator[None]:
    connection.execute("BEGIN")
    try:
        yield
        connection.execute("COMMIT")
    finally:
        if connection.in_transaction:  # after some errors SQLite has rolled back already
            connection.execute("ROLLBACK")


def create(path: Path) -> None:
    full_text = "".join(
        f"""CREATE VIRTUAL TABLE {table} USING fts5(
                {COLUMN_NAMES}, content = '', contentless_delete = 1,
                tokenize = '{" ".join(TOKENIZER)}' {", prefix = 1" if table == TALK else ""});
            INSERT INTO {table} ({table}, rank) VALUES
                ('hashsize', 16000000), ('automerge', 16), ('crisismerge', 32), ('pgsz', 16300);"""
        for table in TABLES
    )
    connection = apsw.Connection(str(path))
    try:
        connection.execute(f"""
            PRAGMA synchronous = OFF;
            PRAGMA page_size = 16384;
            PRAGMA auto_vacuum = INCREMENTAL;
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            BEGIN;
            CREATE TABLE sources (id INTEGER PRIMARY KEY, state BLOB);
            CREATE TABLE rows (id INTEGER PRIMARY KEY, earliest, latest, is_full, sizes, spans);
            CREATE TABLE edits (source, call, path, offset, at, PRIMARY KEY (source, call))
                WITHOUT ROWID;
            {full_text}
            PRAGMA user_version = {FORMAT};
            COMMIT;
        """).fetchall()
    finally:
        connection.close()


def read_sources(connection: apsw.Connection) -> Iterator[IndexedFile]:
    if connection.pragma("user_version") != FORMAT:
        raise apsw.NotADBError("it has another format")
    decode = msgspec.msgpack.Decoder(IndexedFile).decode
    return (decode(state) for (state,) in connection.execute("SELECT state FROM sources"))
