"""Answering a search request."""

import math
import os
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import chain

import apsw

from ccsd.catalog.view import View
from ccsd.errors import CcsdError
from ccsd.protocol.search import Hit, Match, Matches, Search
from ccsd.search import hits, words
from ccsd.search.database import TOOLS, TextKind, source_of
from ccsd.search.index import Index
from ccsd.search.lookup import ALWAYS, Lookup
from ccsd.search.matches import Conversations
from ccsd.search.query import lacking, parse, spellings_of, telling
from ccsd.search.ranking import Ranking
from ccsd.search.selecting import Selector
from ccsd.search.spelling import as_written

_SURELY_AN_ID = 6  # characters; fewer, such as `2026` or `dead`, begin an id by chance


def search(index: Index, view: View, request: Search) -> Matches:
    return index.read(partial(_answer, index, view, request))


def sessions_naming(index: Index, paths: Collection[str]) -> set[str] | None:
    """Those that edited a file of such a name, or whose tool text has it with its folder.

    None if the index cannot tell.
    """
    ends = {"/".join(path.split("/")[-2:]) for path in paths}
    if not all(words.split(words.spaced(end)) for end in ends):
        return None

    def ask(connection: apsw.Connection, is_complete: bool) -> set[str] | None:
        if not is_complete:
            return None
        lookup = Lookup(connection, {TextKind.tool}, ALWAYS)
        phrases = (str(spellings_of(end, is_prefix=False)[0]) for end in ends)
        sources = {source_of(row) for phrase in phrases for row in lookup.rows(TOOLS, phrase)}
        sources.update(lookup.sources_editing(set(map(os.path.basename, paths))))
        return set(filter(None, map(index.source_table.session_of.get, sources)))

    with suppress(CcsdError):
        return index.read(ask)
    return None


def _answer(
    index: Index, view: View, request: Search, connection: apsw.Connection, is_complete: bool
) -> Matches:
    query = parse(request.query, request.as_you_type)
    kinds = {TextKind[name] for name in request.kinds} or set(TextKind)
    times = _seconds(request.since, ALWAYS[0]), _seconds(request.until, ALWAYS[1])
    lookup = Lookup(connection, kinds, times)
    conversations = Conversations(view, index.source_table, lookup, request.states)

    selector = Selector(conversations, query, request)
    named = sorted(selector.by_id())
    selection = selector.by_words(may_correct=not named)
    ranking = Ranking(conversations, query, selection, request.hits)
    heads = ranking.order()
    if named:
        is_id = len(query.text.strip()) >= _SURELY_AN_ID
        heads = list(dict.fromkeys(named + heads if is_id else heads + named))
    shown = heads[: request.limit]

    quotes: dict[str, list[Hit]] = {}
    missing: dict[str, list[str]] = {}
    typed = " ".join(query.text.casefold().split())
    if terms := selection.terms:
        for head, evidence in ranking.evidence([h for h in shown if h in selection.heads]).items():
            quotes[head] = hits.of_passages(conversations, evidence.passages, terms, request.hits)
            quotes[head].sort(key=lambda hit: typed not in hit.snippet.casefold())
            if selection.some_words:
                missing[head] = lacking(query, terms, ranking.holds(head))
    elif selector.edits:
        quotes = hits.of_edits(conversations, shown, selector.edits, request.hits)
    for head in (head for head in shown if head not in quotes):
        quotes[head] = hits.of_beginning(conversations, head)[: request.hits]
    rows = [
        view.extended_row(Match, session, hits=quotes[head], missing=missing.get(head, []))
        for head in shown
        if (session := conversations.representative(head))
    ]
    corrections = as_written(selector.corrector.corrections, chain(*quotes.values()))
    is_loose = selection.some_words or selection.terms != telling(query.wanted)
    return Matches(rows, len(heads), not is_complete, index.problem, corrections, is_loose)


def _seconds(moment: datetime | None, otherwise: int) -> int:
    if moment is None:
        return otherwise
    return math.floor(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
