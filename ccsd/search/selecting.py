"""Which conversations a search gives, and by which terms they are ranked."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import NamedTuple

from ccsd.errors import CcsdError
from ccsd.protocol.search import Search
from ccsd.search import hits
from ccsd.search.database import KINDS, TALK_KINDS, TextKind
from ccsd.search.edited_files import edits_of
from ccsd.search.lookup import ALWAYS
from ccsd.search.matches import Conversations, Found
from ccsd.search.query import Query, Term, in_any_style, lacking, taken_apart, telling
from ccsd.search.spelling import Corrector

_SHORT_QUERY = 2  # words
_START_OF_ID = re.compile(r"[0-9a-f]{4}[0-9a-f-]{0,32}")
# Once a question has this many results and this many rows of tool text, its commoner words are
# no longer sought in all the tool text.
_ENOUGH_RESULTS, _ENOUGH_TOOL_ROWS = 500, 2000
_FEWEST_TO_BE_COMMONPLACE = 10


class Selection(NamedTuple):
    heads: set[str]
    terms: list[Term]  # those that carry weight
    some_words: bool = False  # some of the conversations lack some of the terms


class Selector:
    def __init__(self, conversations: Conversations, query: Query, request: Search) -> None:
        self._conversations, self._query, self._request = conversations, query, request
        self.corrector = Corrector(conversations)
        self.edits = edits_of(conversations, request.file) if request.file else None
        self._is_strict = request.all_words or request.limit is None
        self._excluded = conversations.of_sessions(self._members(request.exclude))
        conversations.excluded.update(*map(conversations.sources, self._excluded))

    def by_id(self) -> set[str]:
        """The conversations with a member whose id begins with the query."""
        conversations, start = self._conversations, self._query.text.strip().lower()
        if not _START_OF_ID.fullmatch(start):
            return set()
        ids = [id for id in list(conversations.source_table.sources_of) if id.startswith(start)]
        heads = conversations.of_sessions(ids)
        if heads and conversations.lookup.times != ALWAYS:
            heads &= conversations.of_sources(conversations.lookup.sources_in_time())
        return self._filtered(heads, lambda _: 1)

    def by_words(self, may_correct: bool) -> Selection:
        wanted = self._query.wanted
        if not wanted:
            return Selection(self._without_words(), [])
        if self._is_strict or not may_correct:
            return Selection(self._holding_all(wanted), telling(wanted))
        if len(wanted) <= _SHORT_QUERY:
            terms = list(map(self._as_meant, wanted))
            if heads := self._holding_all(terms):
                return Selection(heads, telling(terms))
        terms = list(map(self._as_meant, telling(taken_apart(wanted))))
        return Selection(self._holding_any(terms), terms, some_words=True)

    def _as_meant(self, term: Term) -> Term:
        if self._conversations.find(styled := in_any_style(term)).is_empty:
            corrected = self.corrector.corrected(term)
            return styled if corrected is term else corrected
        return styled

    def _without_words(self) -> set[str]:
        conversations, request = self._conversations, self._request
        if self.edits is None and conversations.lookup.times != ALWAYS:
            heads = conversations.of_sources(conversations.lookup.sources_in_time())
        elif self._query.unwanted or request.file or request.branch:
            heads = conversations.of_sessions(list(conversations.source_table.sources_of))
        else:
            return set()
        return self._filtered(heads, lambda _: 1)

    def _holding_all(self, terms: list[Term]) -> set[str]:
        found = list(map(self._conversations.find, terms))
        heads = found[0].heads
        for each in found[1:]:
            heads = heads and heads & each.heads
        return self._filtered(heads, lambda sources: all(each.is_in(sources) for each in found))

    def _holding_any(self, terms: list[Term]) -> set[str]:
        conversations = self._conversations
        found = list(map(conversations.find, terms))
        required = [each for term, each in zip(terms, found, strict=True) if term.is_quoted]
        if not required and self._has_only_commonplace(terms, found):
            return set()

        def merit(sources: list[int]) -> int:
            is_allowed = all(each.is_in(sources) for each in required)
            return is_allowed and sum(each.is_in(sources) for each in found)

        def allowed() -> set[str]:
            rows = {k: [each.rows(k) for each in found if k in each.known_kinds] for k in KINDS}
            heads = conversations.of_rows(rows).intersection(*(each.heads for each in required))
            return self._filtered(heads, merit)

        spent, enough = 0, max(_ENOUGH_RESULTS, self._request.limit or 0)
        may_stop = len(conversations.source_table.sources_of) >= enough
        for each in sorted(found, key=lambda each: each.count(*TALK_KINDS)):
            if may_stop and spent > _ENOUGH_TOOL_ROWS:
                if len(heads := allowed()) >= enough:
                    return heads
                may_stop = False
            spent += each.count(TextKind.tool)
        return allowed()

    def _has_only_commonplace(self, terms: list[Term], found: list[Found]) -> bool:
        """As "fix the zorblax error": what matches is in most sessions, and so tells nothing."""
        is_held = [not each.is_empty for each in found]
        if 2 * len(lacking(self._query, terms, is_held)) < sum(is_held):
            return False
        half = max(len(self._conversations.source_table.sources_of) / 2, _FEWEST_TO_BE_COMMONPLACE)
        return all(each.is_empty or len(each.heads) > half for each in found)

    def _filtered(self, heads: set[str], merit: Callable[[list[int]], int]) -> set[str]:
        """`merit` says how well some sources match, for choosing among sessions with one id."""
        conversations, request = self._conversations, self._request
        view, source_table = conversations.view, conversations.source_table
        if not heads:
            return heads
        needed = [] if self.edits is None else [{edit.source for edit in self.edits}]
        needed += [self._sources_on(request.branch)] if request.branch else []
        heads = heads.intersection(*map(conversations.of_sources, needed))
        heads -= self._excluded | self._unwanted(heads)
        if request.scope:
            heads &= conversations.of_sessions(s.id for s in view.sessions(request.scope))
        if doubled := heads & source_table.flags.doubled:
            allowed = {session.key for session in view.sessions(request.scope)}

            def own_merit(sources: list[int]) -> int:
                return all(some.intersection(sources) for some in needed) and merit(sources)

            heads -= {
                h for h in doubled if not conversations.choose_namesake(h, allowed, own_merit)
            }
        return conversations.showable(heads)

    def _sources_on(self, branch: str) -> set[int]:
        files = self._conversations.files(list(self._conversations.source_table.tasks))
        return {f.id for f in files if any(fnmatchcase(name, branch) for name in f.git_branches)}

    def _unwanted(self, heads: set[str]) -> set[str]:
        conversations, query = self._conversations, self._query
        unwanted = heads & {h for term in query.unwanted for h in conversations.find(term).heads}
        if query.wanted and unwanted:
            unwanted -= hits.quoting(conversations, query)
        return unwanted

    def _members(self, ref: str | None) -> list[str]:
        """A session that asks before its first record is written has nothing to leave out."""
        view = self._conversations.view
        try:
            return view.catalog.lineage().members(view.resolve(ref).id) if ref else []
        except CcsdError as error:
            if error.code != "not_found":
                raise
            return []
