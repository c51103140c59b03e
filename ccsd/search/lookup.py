"""Questions to the index, within the kinds and the times that a search asks for."""

import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import apsw
import msgspec

from ccsd.search import database, words
from ccsd.search.database import TALK, TOOLS, Span, TextKind, decode_spans, first_row

ALWAYS = (-(1 << 62), 1 << 62)
Expression = Callable[[bool], str | None]  # in FTS5's syntax, given whether it is for the tools

_decode_numbers = msgspec.json.Decoder(list[int]).decode


def connect(path: Path) -> apsw.Connection:
    connection = database.connect(path)
    # Queries come stemmed already. SQLite would stem a prefix too, and `deploy*` would then miss
    # `deployment`.
    connection.register_fts5_tokenizer(words.TOKENIZER[0], lambda *_: _split_at_spaces)
    connection.register_fts5_function("occurrences", lambda api, *_: api.inst_count)
    connection.register_fts5_function("columns", _columns)
    connection.register_fts5_function("is_between", _is_between)
    return connection


def _split_at_spaces(text: bytes, _flags: int, _locale: str | None) -> Iterator[Any]:
    return ((*word.span(), word[0].decode()) for word in re.finditer(rb"[^ ]+", text))


def _columns(api: apsw.FTS5ExtensionApi, *_: Any) -> bytes:
    return msgspec.json.encode([api.phrase_columns(n) for n in range(api.phrase_count)])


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

    def rows(self, expression: Expression) -> list[int]:
        """Every row that matches, in order. Titles have no time, so they always pass."""
        found = []
        for table in database.TABLES:
            kinds = [kind for kind in self._kinds if kind.table == table]
            if not kinds or not (match := expression(table == TOOLS)):
                continue
            # One value comes back, because each step of a cursor would have to wait for the GIL.
            sql = f"SELECT json_group_array({table}.rowid) FROM {table}"
            conditions = f"{table} MATCH :match"
            if table == TALK and len(kinds) < TextKind.tool:
                shift = database.ROW_BITS + database.SOURCE_BITS
                conditions += f" AND {table}.rowid >> {shift} IN ({_listed(kinds)})"
            if self.times != ALWAYS:
                sql += f" CROSS JOIN rows ON id = {table}.rowid"
                conditions += f""" AND (id < {first_row(TextKind.prompt)}
                    OR latest >= :since AND earliest <= :until AND (
                        earliest >= :since AND latest <= :until
                        OR is_between({table}, spans, :since, :until)))"""
            values = {"match": match, "since": self.times[0], "until": self.times[1]}
            numbers = self._connection.execute(f"{sql} WHERE {conditions}", values).get
            found += _decode_numbers(numbers)
        return found

    def occurrences_in_talk(self, expression: str) -> dict[int, int]:
        sql = f"SELECT rowid, occurrences({TALK}) FROM {TALK} WHERE {TALK} MATCH ?"
        return dict(self._connection.execute(sql, (expression,)))

    def pieces(
        self, table: str, expression: str, rows: list[int]
    ) -> Iterator[tuple[int, list[list[Span]]]]:
        """For each of `rows`, the pieces that hold each phrase of the expression."""
        if not rows:
            return
        # Each seek would gather all the words of a prefix again, so then one scan is faster.
        scan = "+" if '"*' in expression else ""
        sql = f"""SELECT id, spans, columns({table}) FROM {table}
            CROSS JOIN rows ON id = {table}.rowid WHERE {table} MATCH ?
            AND {scan}{table}.rowid IN (SELECT value FROM json_each(?))"""
        values = (expression, msgspec.json.encode(rows).decode())
        since, until = self.times
        for row, encoded, columns in self._connection.execute(sql, values):
            spans, is_title = decode_spans(encoded), row < first_row(TextKind.prompt)
            by_phrase = ([spans[column] for column in c] for c in msgspec.json.decode(columns))
            yield row, [[s for s in x if is_title or since <= s.at <= until] for x in by_phrase]

    def edits(self, path: str) -> list[Edit]:
        """Of any file whose path ends so, in whole names. A backslash counts as a slash."""
        sql = r"""SELECT source, path, offset, at FROM edits
            WHERE substr('/' || replace(path, '\', '/'), ?) = ? AND at BETWEEN ? AND ?
            ORDER BY at DESC"""
        values = (-len(path) - 1, f"/{path}", *self.times)
        return [Edit(*found) for found in self._connection.execute(sql, values)]


def _listed(kinds: list[TextKind]) -> str:
    return ", ".join(str(kind.value) for kind in kinds)
