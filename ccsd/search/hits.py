"""Choosing the records that show why a conversation matched, and quoting them."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import cast

from ccsd.catalog.position import Position
from ccsd.catalog.session import Part
from ccsd.claude.interpreter import interpret
from ccsd.claude.records import Record
from ccsd.protocol import search as protocol
from ccsd.protocol.search import Hit, Speaker
from ccsd.search import pieces, snippets
from ccsd.search.database import COLUMNS, KINDS_IN, Span, TextKind, kind_of, source_of
from ccsd.search.lookup import Edit
from ccsd.search.matches import Conversations
from ccsd.search.passages import Passage, Passages
from ccsd.search.query import Query, Term

_SPARE_QUOTES = 2  # a continuation repeats its original's records


def of_passages(
    conversations: Conversations, passages: list[Passage], terms: list[Term], count: int
) -> list[Hit]:
    """The best first. Each next hit is the one that shows the most terms not shown yet."""
    waiting = sorted(passages, key=lambda passage: (-passage.score, passage.row))
    hits: dict[str, Hit] = {}
    shown = 0
    for _ in range(count + _SPARE_QUOTES):
        if not waiting or len(hits) == count:
            break
        best = max(waiting, key=lambda p: (p.terms & ~shown).bit_count()) if shown else waiting[0]
        waiting.remove(best)
        held = [term for number, term in enumerate(terms) if best.terms >> number & 1]
        if (hit := quote(conversations, best.row, best.span, held)) and hit.snippet:
            hits.setdefault(hit.snippet, hit)
            shown |= best.terms
    return list(hits.values())


def of_edits(
    conversations: Conversations, heads: list[str], edits: list[Edit], count: int
) -> dict[str, list[Hit]]:
    hits: dict[str, list[Hit]] = {head: [] for head in heads}
    for edit in (e for e in edits if e.source not in conversations.unquotable):
        if (head := conversations.head_of(edit.source)) in hits and len(hits[head]) < count:
            snippet = f"edited {edit.path[-snippets.LENGTH :]}"
            place = _place(conversations, edit.source, edit.offset, edit.at)
            hits[head].append(Hit(snippet, [], "tool", "assistant", *place))
    return hits


def of_beginning(conversations: Conversations, head: str) -> list[Hit]:
    """For a search without words: the first prompt within its times."""
    said = conversations.lookup.first_said(conversations.sources(head))
    hit = quote(conversations, *said, []) if said else None
    return [hit] if hit and hit.snippet else []


def quote(conversations: Conversations, row: int, span: Span, terms: list[Term]) -> Hit | None:
    """None if the file has gone meanwhile."""
    kind, source = kind_of(row), source_of(row)
    if kind is TextKind.title:
        snippet, highlights, _ = snippets.cut(_whole_text(conversations, row, span), terms)
        return Hit(snippet, highlights, "title", "title", None, None)
    try:
        part, offset = conversations.source_table.tasks[source].part, span.offset
        with part.open() as file:
            text, record = pieces.read_piece(file, part, kind, span)
            snippet, highlights, (start, end) = snippets.cut(text, terms)
            if record is None:
                offset = pieces.place_in_plain(file, offset, text[:start], text[start:end])
    except (KeyError, OSError):
        return None
    who = cast(protocol.Kind, kind.name), _speaker(kind, record, part)
    return Hit(snippet, highlights, *who, *_place(conversations, source, offset, span.at))


def quoting(conversations: Conversations, query: Query) -> set[str]:
    """Who holds the query letter for letter: in a pasted `rm -rf`, the minus is text."""
    assert query.verbatim
    letters = re.compile(r"\s+".join(map(re.escape, query.text.split())), re.IGNORECASE)
    found, heads, seen = conversations.find(query.verbatim), set(), set()
    for table, kinds in KINDS_IN.items():
        rows = [row for kind in kinds for row in found.rows(kind)]
        passages = Passages(conversations.lookup, table, [query.verbatim], [1])
        for passage in passages.in_rows(rows, len(rows), COLUMNS):
            source, span = source_of(passage.row), passage.span
            head, record = (
                conversations.head_of(source),
                (source, kind_of(passage.row), span.offset),
            )
            if head not in heads and record not in seen:
                seen.add(record)
                if letters.search(_whole_text(conversations, passage.row, span)):
                    heads.add(head)
    return heads


def _whole_text(conversations: Conversations, row: int, span: Span) -> str:
    with suppress(KeyError, OSError):
        task = conversations.source_table.tasks[source_of(row)]
        if (kind := kind_of(row)) is TextKind.title:
            return "".join(task.titles[span.offset :][:1])
        with task.part.open() as file:
            return pieces.read_whole(file, task.part, kind, span)[0]
    return ""


def _place(
    conversations: Conversations, source: int, offset: int, at: int
) -> tuple[datetime, str | None]:
    task = conversations.source_table.tasks.get(source)
    session = task and conversations.view.catalog.newest(task.source.session)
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
