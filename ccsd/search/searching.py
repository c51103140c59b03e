"""Answering a search request."""

import math
import re
from datetime import UTC, datetime
from functools import partial

import apsw

from ccsd.catalog.view import View
from ccsd.errors import CcsdError
from ccsd.protocol.search import Match, Matches, Search
from ccsd.search.database import TextKind, kind_of, source_of
from ccsd.search.edited_files import edits_of
from ccsd.search.hits import Quoter
from ccsd.search.index import Index
from ccsd.search.lookup import ALWAYS, Edit, Lookup
from ccsd.search.matches import Conversations, Found
from ccsd.search.query import Query, parse
from ccsd.search.ranking import Ranking


def search(index: Index, view: View, request: Search) -> Matches:
    return index.read(partial(_answer, index, view, request))


def _answer(
    index: Index, view: View, request: Search, connection: apsw.Connection, is_complete: bool
) -> Matches:
    query = parse(request.query, request.as_you_type)
    kinds = {TextKind[name] for name in request.kinds} or set(TextKind)
    times = _seconds(request.since, ALWAYS[0]), _seconds(request.until, ALWAYS[1])
    conversations = Conversations(view, index.source_table, Lookup(connection, kinds, times))
    edits = edits_of(conversations, request.file) if request.file else []

    heads, found = _matching(conversations, query, request.query, edits if request.file else None)
    if doubled := heads & index.source_table.flags.doubled:
        allowed = {session.key for session in view.sessions(request.scope)}
        matches = partial(_hold_all, found, edits if request.file else None)
        heads -= {h for h in doubled if not conversations.choose_namesake(h, allowed, matches)}
    heads = _narrowed(conversations, heads, request)
    ranking = Ranking(conversations, query, found)
    shown = ranking.order(heads)[: request.limit]
    quoter = Quoter(conversations, query.wanted)
    if query.wanted:
        hits = quoter.hits(shown, found, ranking.together, request.hits)
    else:
        hits = quoter.hits_of_edits(shown, edits, request.hits)
    rows = [
        view.extended_row(Match, session, hits=hits[head])
        for head in shown
        if (session := conversations.representative(head))
    ]
    return Matches(rows, len(heads), not is_complete, index.problem)


def _hold_all(found: list[Found], edits: list[Edit] | None, sources: list[int]) -> bool:
    has_edited = edits is None or any(edit.source in sources for edit in edits)
    return has_edited and all(any(term.rows_of(k, sources) for k in TextKind) for term in found)


def _narrowed(conversations: Conversations, heads: set[str], request: Search) -> set[str]:
    view = conversations.view
    if request.exclude and (excluded := _excluded(view, request.exclude)):
        heads = heads - conversations.of_sessions([excluded])
    if request.scope:
        heads = heads & conversations.of_sessions(s.id for s in view.sessions(request.scope))
    if request.states:
        sessions = ((head, conversations.representative(head)) for head in heads)
        heads = {head for head, s in sessions if s and view.state(s) in request.states}
    return conversations.showable(heads)


def _seconds(moment: datetime | None, otherwise: int) -> int:
    if moment is None:
        return otherwise
    return math.floor(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def _excluded(view: View, ref: str) -> str | None:
    """A session that asks before its first record is written has nothing to leave out."""
    try:
        return view.resolve(ref).id
    except CcsdError as error:
        if error.code != "not_found":
            raise
        return None


def _matching(
    conversations: Conversations, query: Query, typed: str, edits: list[Edit] | None
) -> tuple[set[str], list[Found]]:
    """The conversations, and if there are any, the rows of each wanted term."""
    heads = None if edits is None else conversations.of_sources({edit.source for edit in edits})
    found = []
    for term in query.wanted:
        found.append(conversations.find(term.expression))
        heads = found[-1].heads if heads is None else heads & found[-1].heads
        if not heads:
            return heads, []
    if heads is None:
        everything = list(conversations.source_table.session_of) if query.unwanted else ()
        heads = conversations.of_sources(everything)
    unwanted = {
        head for term in query.unwanted for head in conversations.find(term.expression).heads
    }
    if query.wanted and heads & unwanted:
        unwanted -= _quoting(conversations, query, typed)
    return heads - unwanted, found


def _quoting(conversations: Conversations, query: Query, typed: str) -> set[str]:
    """Where the query stands letter for letter: in a pasted `rm -rf`, the minus is text."""
    assert query.verbatim
    letters = re.compile(r"\s+".join(map(re.escape, typed.split())), re.IGNORECASE)
    quoter = Quoter(conversations, [query.verbatim])
    rows = conversations.find(query.verbatim.expression).rows
    records = {
        (source_of(row), kind_of(row), candidate.span.offset): candidate
        for row, candidates in quoter.candidates(rows).items()
        for candidate in candidates
    }
    heads: set[str] = set()
    for (source, _, _), candidate in records.items():
        head = conversations.of_sources([source])
        if not head <= heads and letters.search(quoter.read(candidate)):
            heads |= head
    return heads
