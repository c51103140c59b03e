"""Questions to the index, within the kinds and the times that a search asks for."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import apsw
import msgspec

from ccsd.search import database, words
from ccsd.search.database import TABLES, TALK, Span, TextKind, decode_spans, first_row, source_of

ALWAYS = (-(1 << 62), 1 << 62)
# Called for a row that matches, with the row's `sizes` and `spans`.
Visitor = Callable[[apsw.FTS5ExtensionApi, bytes, bytes], None]

_KIND_SHIFT = database.ROW_BITS + database.SOURCE_BITS
_PATH_ENDS_IN = r"substr('/' || replace(edits.path, '\', '/'), -length({0})) = {0}"
_decode_numbers = msgspec.json.Decoder(list[int]).decode


def connect(path: Path) -> apsw.Connection:
    connection = database.connect(path)
    # Queries come stemmed already. SQLite would stem a prefix too, and `deploy*` would then miss
    # `deployment`.
    connection.register_fts5_tokenizer(words.TOKENIZER[0], lambda *_: _split_at_spaces)
    connection.register_fts5_function("is_between", _is_between)
    connection.register_fts5_function("visit", _visit)
    for table in TABLES:
        connection.execute(
            f"CREATE VIRTUAL TABLE temp.{table}_words USING fts5vocab(main, {table}, row)"
        )
    return connection


def _split_at_spaces(text: bytes, _flags: int, _locale: str | None) -> Iterator[Any]:
    return ((*word.span(), word[0].decode()) for word in re.finditer(rb"[^ ]+", text))


def _visit(api: apsw.FTS5ExtensionApi, *arguments: Any) -> None:
    visitor, sizes, spans = arguments
    visitor(api, sizes, spans)


def _is_between(api: apsw.FTS5ExtensionApi, *arguments: Any) -> bool:
    encoded, since, until = arguments
    spans = decode_spans(encoded)
    columns = (column for n in range(api.phrase_count) for column in api.phrase_columns(n))
    return any(since <= spans[column].at <= until for column in columns)


class Edit(NamedTuple):
    source: int
    path: str
    offset: int
    at: int


class Lookup:
    def __init__(
        self, connection: apsw.Connection, kinds: Collection[TextKind], times: tuple[int, int]
    ) -> None:
        self._connection, self._kinds, self.times = connection, kinds, times

    def rows(self, table: str, expression: str) -> list[int]:
        """Every row that matches, in order. Titles have no time, so they always pass."""
        if not (kinds := [kind for kind in self._kinds if kind.table == table]):
            return []
        # One value comes back, because each step of a cursor would have to wait for the GIL.
        sql = f"SELECT json_group_array({table}.rowid) FROM {table}"
        conditions = f"{table} MATCH :match"
        if table == TALK and len(kinds) < TextKind.tool:
            conditions += f" AND {table}.rowid >> {_KIND_SHIFT} IN ({_listed(kinds)})"
        if self.times != ALWAYS:
            sql += f" CROSS JOIN rows ON id = {table}.rowid"
            conditions += f""" AND (id < {first_row(TextKind.prompt)}
                OR latest >= :since AND earliest <= :until AND (
                    earliest >= :since AND latest <= :until
                    OR is_between({table}, spans, :since, :until)))"""
        values = {"match": expression, "since": self.times[0], "until": self.times[1]}
        return _decode_numbers(self._connection.execute(f"{sql} WHERE {conditions}", values).get)

    def visit(
        self, table: str, expression: str, rows: Collection[int], seek: bool, visitor: Visitor
    ) -> None:
        """Those of `rows` that match. Without `seek`, SQLite passes over all rows that match."""
        sql = f"""SELECT count(*) FROM {table} CROSS JOIN rows ON id = {table}.rowid
            WHERE {table} MATCH ?
            AND {"" if seek else "+"}{table}.rowid IN (SELECT value FROM json_each(?))
            AND visit({table}, ?, sizes, spans)"""
        values = (expression, msgspec.json.encode(list(rows)).decode(), apsw.pyobject(visitor))
        # A cached statement would keep the visitor, and all that it gathered.
        self._connection.execute(sql, values, can_cache=False).fetchall()

    def sources_in_time(self) -> set[int]:
        """Those with any text but a title."""
        sql = f"""SELECT id, iif(earliest < ?1 AND latest > ?2, spans, NULL) FROM rows
            WHERE latest >= ?1 AND earliest <= ?2
            AND id >> {_KIND_SHIFT} IN ({_listed([kind for kind in self._kinds if kind])})"""
        rows = self._connection.execute(sql, self.times)
        return {source_of(row) for row, spans in rows if not spans or self._first_in_time(spans)}

    def first_said(self, sources: list[int]) -> tuple[int, Span] | None:
        """The row and place of the first prompt, else reply, else tool text."""
        sql = (
            "SELECT id, spans FROM rows WHERE latest >= ? AND earliest <= ? AND id BETWEEN ? AND ?"
        )
        for kind, source in product(sorted(filter(None, self._kinds)), sources):
            ids = first_row(kind, source), first_row(kind, source + 1) - 1
            with closing(self._connection.execute(sql, (*self.times, *ids))) as rows:
                for row, spans in rows:
                    if span := self._first_in_time(spans):
                        return row, span
        return None

    def _first_in_time(self, spans: bytes) -> Span | None:
        since, until = self.times
        return next((span for span in decode_spans(spans) if since <= span.at <= until), None)

    def row_count(self, table: str) -> int:
        return int(self._connection.execute(f"SELECT count(*) FROM {table}_docsize").get)

    def is_known(self, stem: str, excluded: Collection[int]) -> bool:
        """Whether any other source holds it, whatever the kinds and the times."""
        sql = "SELECT rowid FROM {0} WHERE {0} MATCH ?"
        for table in TABLES:
            with closing(self._connection.execute(sql.format(table), (f'"{stem}"',))) as rows:
                if any(source_of(row) not in excluded for (row,) in rows):
                    return True
        return False

    def known_stems(self, stems: Collection[str], start: str, table: str) -> dict[str, int]:
        """Those that the table holds, with their numbers of rows. Most begin with `start`."""
        sql = f"""SELECT json_group_object(term, doc) FROM (
            SELECT term, doc FROM {table}_words WHERE term >= :start AND term < :start || '{{'
            UNION ALL SELECT term, doc FROM json_each(:others)
                CROSS JOIN {table}_words ON term = value)"""
        others = msgspec.json.encode([s for s in stems if not s.startswith(start)]).decode()
        found = self._connection.execute(sql, {"start": start, "others": others}).get
        return {stem: rows for stem, rows in msgspec.json.decode(found).items() if stem in stems}

    def edits(self, end: str = "") -> list[Edit]:
        """Of any file, or of those whose path ends so, in whole names. The newest first."""
        sql = f"""SELECT source, path, offset, at FROM edits
            WHERE (:end = '/' OR {_PATH_ENDS_IN.format(":end")})
            AND at BETWEEN :since AND :until ORDER BY at DESC"""
        values = {"end": f"/{end}", "since": self.times[0], "until": self.times[1]}
        return [Edit(*found) for found in self._connection.execute(sql, values)]

    def sources_editing(self, names: set[str]) -> list[int]:
        """Of files with these names, in any folder."""
        sql = f"""SELECT json_group_array(DISTINCT source) FROM json_each(?) CROSS JOIN edits
            WHERE {_PATH_ENDS_IN.format("value")}"""
        ends = json.dumps([f"/{name}" for name in names])
        return _decode_numbers(self._connection.execute(sql, [ends]).get)


def _listed(kinds: list[TextKind]) -> str:
    return ", ".join(str(kind.value) for kind in kinds)
