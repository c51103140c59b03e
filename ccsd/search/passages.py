"""Scoring the single messages, calls and results within some rows of the index."""

from bisect import bisect_left
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

import apsw

from ccsd.search.database import SIZE_STEP, TOOLS, Span, TextKind, decode_spans, first_row
from ccsd.search.lookup import ALWAYS, Lookup
from ccsd.search.query import Term

_PASSAGE_BYTES = 600
# BM25's length norm, by stored size: a longer text holds more words by chance, so each counts less.
_BREVITY = [1 / (0.75 + 0.25 * max(n * SIZE_STEP / _PASSAGE_BYTES, 1)) for n in range(256)]
# What two neighbours of the query add, as a share of their weights.
_AS_TYPED, _CLOSE = 0.25, 0.125
_CLOSE_WORDS = 8
_COMPARED_IN_A_ROW = 2  # for closeness
_FIRST_TIMED_ROW = first_row(TextKind.prompt)


class Passage(NamedTuple):
    score: float
    terms: int  # a bit for each term that it holds
    row: int
    column: int
    spans: bytes  # of the row; few are ever decoded

    @property
    def span(self) -> Span:
        return decode_spans(self.spans)[self.column]


class Passages:
    """Finds the passages of one table. Each term has its weight there."""

    def __init__(self, lookup: Lookup, table: str, terms: list[Term], weights: list[float]) -> None:
        self._lookup, self._table, self._terms, self._weights = lookup, table, terms, weights
        expressions = [term.expression(table == TOOLS) for term in terms]
        self._expression = " OR ".join(expressions)
        self._term_of = [n for n, each in enumerate(expressions) for _ in each.split(" OR ")]
        self._phrases_of: list[list[int]] = [[] for _ in terms]
        for phrase, number in enumerate(self._term_of):
            self._phrases_of[number].append(phrase)

    def in_rows(self, rows: Collection[int], matching: int, most: int) -> list[Passage]:
        """The `most` best of each row, and one for each further term that the row holds.

        `matching` is about how many rows hold a term, summed over the terms.
        """
        found: list[Passage] = []

        def visit(api: apsw.FTS5ExtensionApi, sizes: bytes, spans: bytes) -> None:
            found.extend(self._in_row(api, sizes, spans, most))

        # To seek a row costs as much as to pass over 80, and gathers a prefix's words again.
        seek = matching > 80 * len(rows) * len(self._term_of) and '"*' not in self._expression
        if rows:
            self._lookup.visit(self._table, self._expression, rows, seek, visit)
        return found

    def _in_row(
        self, api: apsw.FTS5ExtensionApi, sizes: bytes, spans: bytes, most: int
    ) -> list[Passage]:
        row, weights = api.rowid, self._weights
        held: dict[int, int] = {}
        scores: dict[int, float] = {}
        for phrase, number in enumerate(self._term_of):
            bit, weight = 1 << number, weights[number]
            for column in api.phrase_columns(phrase):
                if column not in held:
                    held[column], scores[column] = bit, weight * _BREVITY[sizes[column]]
                elif not held[column] & bit:
                    held[column] |= bit
                    scores[column] += weight * _BREVITY[sizes[column]]
        columns = sorted(scores, key=scores.__getitem__, reverse=True)
        if self._lookup.times != ALWAYS and row >= _FIRST_TIMED_ROW:
            (since, until), decoded = self._lookup.times, decode_spans(spans)
            columns = [column for column in columns if since <= decoded[column].at <= until]
        for column in columns[:_COMPARED_IN_A_ROW]:
            if held[column] & held[column] >> 1:
                scores[column] += self._closeness(api, column, held[column])
        chosen, shown = [], 0
        for number, column in enumerate(columns):
            if number < most or held[column] & ~shown:
                chosen.append(Passage(scores[column], held[column], row, column, spans))
                shown |= held[column]
        return chosen

    def _closeness(self, api: apsw.FTS5ExtensionApi, column: int, held: int) -> float:
        terms, weights, bonus = self._terms, self._weights, 0.0
        for first, second in pairwise(range(len(terms))):
            if held >> first & 3 == 3:
                left, right = (self._places(api, number, column) for number in (first, second))
                share = _share(left, right, terms[second].place - terms[first].place)
                bonus += share * (weights[first] + weights[second])
        return bonus

    def _places(self, api: apsw.FTS5ExtensionApi, number: int, column: int) -> list[int]:
        places: list[int] = []
        for phrase in self._phrases_of[number]:
            places += api.phrase_column_offsets(phrase, column)
        return places


def _share(left: list[int], right: list[int], distance: int) -> float:
    share = 0.0
    right.sort()
    for place in left:
        start = bisect_left(right, place - _CLOSE_WORDS)
        if near := right[start : bisect_left(right, place + distance + _CLOSE_WORDS, start)]:
            if place + distance in near:
                return _AS_TYPED
            share = _CLOSE
    return share
