"""Choosing the records that show why a conversation matched, and quoting them."""

from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple, cast

from ccsd.catalog.position import Position
from ccsd.catalog.session import Part
from ccsd.claude.interpreter import interpret
from ccsd.claude.records import Record
from ccsd.protocol import search as protocol
from ccsd.protocol.search import Hit, Speaker
from ccsd.search import pieces, snippets
from ccsd.search.database import TABLES, TOOLS, Span, TextKind, kind_of, source_of
from ccsd.search.lookup import Edit
from ccsd.search.matches import Conversations, Found
from ccsd.search.query import Term

_SPARE_QUOTES = 2  # a continuation repeats its original's records


class Candidate(NamedTuple):
    row: int
    span: Span
    terms: frozenset[int]


class Quoter:
    def __init__(self, conversations: Conversations, terms: list[Term]) -> None:
        self._conversations, self._terms = conversations, terms

    def hits(
        self, heads: list[str], found: list[Found], together: list[Found], count: int
    ) -> dict[str, list[Hit]]:
        """`found` has the rows of each term, and `together` those where they all meet."""
        rarest_first = sorted(found, key=lambda term: len(term.rows))
        rows = {head: self._rows(head, together, rarest_first, count) for head in heads}
        candidates = self.candidates([row for each in rows.values() for row in each])
        return {
            head: self._choose([one for row in each for one in candidates[row]], count)
            for head, each in rows.items()
        }

    def _rows(self, head: str, together: list[Found], terms: list[Found], count: int) -> list[int]:
        unquotable, rows = self._conversations.unquotable, []
        sources = [n for n in self._conversations.sources(head) if n not in unquotable]
        for found in (*reversed(together), *terms[: count + 1]):
            kinds = (kind for kind in TextKind if head in found.heads_by_kind[kind])
            for kind in kinds:
                rows += (more := found.rows_of(kind, sources)[:count])
                if (more and len(terms) > 1) or len(rows) >= count:
                    break
        return list(dict.fromkeys(rows))

    def candidates(self, rows: list[int]) -> dict[int, list[Candidate]]:
        """The pieces of each row that hold any of the terms."""
        found: dict[int, list[Candidate]] = defaultdict(list)
        for table in TABLES:
            expressions = [term.expression(table == TOOLS) for term in self._terms]
            term_of = [n for n, each in enumerate(expressions) for _ in each.split(" OR ")]
            wanted = [row for row in rows if kind_of(row).table == table]
            lookup = self._conversations.lookup
            for row, phrases in lookup.pieces(table, " OR ".join(expressions), wanted):
                held = defaultdict(set)
                for term, spans in zip(term_of, phrases, strict=True):
                    for span in spans:
                        held[span].add(term)
                found[row] = [Candidate(row, s, frozenset(held[s])) for s in sorted(held)]
        return found

    def _choose(self, candidates: list[Candidate], count: int) -> list[Hit]:
        """Each next hit is the one that shows the most terms not shown yet."""
        hits: dict[str, Hit] = {}
        shown: set[int] = set()
        for _ in range(count + _SPARE_QUOTES):
            if not candidates or len(hits) == count:
                break
            best = max(candidates, key=lambda c: (len(c.terms - shown), len(c.terms)))
            candidates.remove(best)
            if (hit := self._quote(best)) and hit.snippet:
                hits.setdefault(hit.snippet, hit)
                shown |= best.terms
        return list(hits.values())

    def read(self, candidate: Candidate) -> str:
        """The whole text that it is part of; nothing if the file has gone meanwhile."""
        with suppress(KeyError, OSError):
            task = self._conversations.source_table.tasks[source_of(candidate.row)]
            if (kind := kind_of(candidate.row)) is TextKind.title:
                return "".join(task.titles[candidate.span.offset :][:1])
            with task.part.open() as file:
                return pieces.read_whole(file, task.part, kind, candidate.span)[0]
        return ""

    def _quote(self, candidate: Candidate) -> Hit | None:
        kind, span, source = kind_of(candidate.row), candidate.span, source_of(candidate.row)
        terms = [self._terms[number] for number in candidate.terms]
        if kind is TextKind.title:
            snippet, highlights, _ = snippets.cut(self.read(candidate), terms)
            return Hit(snippet, highlights, "title", "title", None, None)
        try:
            part, offset = self._conversations.source_table.tasks[source].part, span.offset
            with part.open() as file:
                text, record = pieces.read_piece(file, part, kind, span)
                snippet, highlights, (start, end) = snippets.cut(text, terms)
                if record is None:
                    offset = pieces.place_in_plain(file, offset, text[:start], text[start:end])
        except (KeyError, OSError):
            return None
        who = cast(protocol.Kind, kind.name), _speaker(kind, record, part)
        return Hit(snippet, highlights, *who, *self._place(source, offset, span.at))

    def hits_of_edits(
        self, heads: list[str], edits: list[Edit], count: int
    ) -> dict[str, list[Hit]]:
        hits: dict[str, list[Hit]] = {head: [] for head in heads}
        for edit in (e for e in edits if e.source not in self._conversations.unquotable):
            for head in self._conversations.of_sources([edit.source]):
                if head in hits and len(hits[head]) < count:
                    snippet = f"edited {edit.path[-snippets.LENGTH :]}"
                    place = self._place(edit.source, edit.offset, edit.at)
                    hits[head].append(Hit(snippet, [], "tool", "assistant", *place))
        return hits

    def _place(self, source: int, offset: int, at: int) -> tuple[datetime, str | None]:
        task = self._conversations.source_table.tasks.get(source)
        session = task and self._conversations.view.catalog.newest(task.source.session)
        position = str(Position.of(session, task.part, offset)) if task and session else None
        return datetime.fromtimestamp(at, UTC), position


def _speaker(kind: TextKind, record: Record | None, part: Part) -> Speaker:
    if kind is TextKind.prompt:
        return "user"
    if record is None or (kind is TextKind.tool and record.type != "assistant"):
        return "tool"
    kinds = {event.kind for event in interpret(record)}
    if "compaction" in kinds:
        return "summary"
    if "notice" in kinds and kind is TextKind.tool:
        return "tool"
    return "subagent" if "agent" in kinds or pieces.is_subagent(record, part) else "assistant"
