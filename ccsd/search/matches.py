"""The way from rows of the index to conversations, and back."""

import weakref
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from itertools import chain, repeat
from operator import rshift, sub

from ccsd.catalog.lineage import Lineage
from ccsd.catalog.session import Key, Session
from ccsd.catalog.view import View
from ccsd.protocol.sessions import FINDABLE, State
from ccsd.search.database import (
    KINDS,
    KINDS_IN,
    ROW_BITS,
    SOURCE_BITS,
    TALK,
    TALK_KINDS,
    TOOLS,
    IndexedFile,
    TextKind,
    first_row,
    source_of,
)
from ccsd.search.lookup import ALWAYS, Lookup
from ccsd.search.query import Term
from ccsd.search.sources import SourceTable

RowRange = tuple[TextKind, int, int]


class Conversations:
    """A conversation goes by the id of its head."""

    def __init__(
        self,
        view: View,
        source_table: SourceTable,
        lookup: Lookup,
        states: Collection[State] | None,
    ) -> None:
        self.view, self.source_table, self.lookup = view, source_table, lookup
        self._states = [state for state in FINDABLE if not states or state in states]
        # As in `list`: among archived sessions, each member of a conversation stands for itself.
        self._by_member = "active" not in self._states and "pending" not in self._states
        self._lineage = Lineage() if self._by_member else view.catalog.lineage()
        self._followers = set(self._lineage.follows)
        self._chosen: dict[str, Session] = {}  # among namesakes
        self._found: dict[tuple[str, str], Found] = {}
        self.excluded: set[int] = set()  # the sources of the conversation that is left out
        self.unquotable: set[int] = set()  # the sources of the other namesakes

    def find(self, term: Term) -> "Found":
        expressions = term.expression(False), term.expression(True)
        if expressions not in self._found:
            self._found[expressions] = Found(self, *expressions)
        return self._found[expressions]

    def is_title_in_time(self, row: int) -> bool:
        session = self.view.catalog.newest(self.source_table.session_of.get(source_of(row), ""))
        since, until = self.lookup.times
        return session is not None and since <= int(session.updated_at.timestamp()) <= until

    def head_of(self, source: int) -> str:
        return self._lineage.head(self.source_table.session_of.get(source, ""))

    def heads_of(self, sources: list[int]) -> list[str]:
        ids = map(self.source_table.session_of.get, sources, repeat(""))
        return [self._lineage.head(id) if id in self._followers else id for id in ids]

    def of_rows(self, rows: Mapping[TextKind, Iterable[list[int]]]) -> set[str]:
        # A common word has a hundred thousand rows, so no Python code runs for each.
        sources: set[int] = set()
        for kind, lists in rows.items():
            shifted = set(map(rshift, chain.from_iterable(lists), repeat(ROW_BITS)))
            sources.update(map(sub, shifted, repeat(kind << SOURCE_BITS)))
        return self.of_sources(sources)

    def of_sources(self, sources: Iterable[int]) -> set[str]:
        return self.of_sessions(filter(None, map(self.source_table.session_of.get, sources)))

    def of_sessions(self, session_ids: Iterable[str]) -> set[str]:
        found = set(session_ids)
        found -= (followers := found & self._followers)
        found.update(map(self._lineage.head, followers))
        return found

    def sources(self, head: str) -> list[int]:
        """The head's first, and none of a file that is gone or of a namesake that is not shown."""
        source_table = self.source_table
        return [
            n
            for member in self._lineage.members(head)
            for n in source_table.sources_of.get(member, ())
            if n in source_table.session_of and n not in self.unquotable
        ]

    def files(self, sources: Iterable[int]) -> list[IndexedFile]:
        return [task.source for task in map(self.source_table.tasks.get, sources) if task]

    def showable(self, heads: set[str]) -> set[str]:
        if self._states != FINDABLE:
            return set(filter(self.representative, heads))
        flags, catalog = self.source_table.flags, self.view.catalog
        hidden = heads & flags.empty
        kept = filter(None, map(catalog.get, heads & flags.only_kept))
        hidden.update(session.id for session in filter(catalog.is_trashed, kept))
        # Another member can stand for such a head.
        return heads - {head for head in hidden if not self.representative(head)}

    def choose_namesake(
        self, head: str, allowed: set[Key], merit: Callable[[list[int]], int]
    ) -> bool:
        """Of the sessions that share an id, lets the one whose sources match best stand for it."""
        catalog = self.view.catalog
        versions = catalog.versions(head)
        namesakes = [session for session in versions if session.place == versions[0].place]
        self.unquotable.difference_update(self.source_table.sources_of.get(head, ()))
        sources, tasks = self.sources(head), self.source_table.tasks
        best, others = 0, set[int]()
        for session in (namesake for namesake in namesakes if namesake.key in allowed):
            foreign = {part.path for other in namesakes for part in catalog.parts(other)}
            foreign -= {part.path for part in catalog.parts(session)}
            own = [n for n in sources if (task := tasks.get(n)) and task.part.path not in foreign]
            if (its := merit(own)) > best:
                best, others, self._chosen[head] = its, set(sources).difference(own), session
        self.unquotable |= others
        return best > 0

    def representative(self, head: str) -> Session | None:
        view = self.view
        if (chosen := self._chosen.get(head)) and view.state(chosen) in self._states:
            return chosen
        if self._by_member:
            first = view.catalog.get(head)
            # A kept copy of a session that still exists is not listed.
            listed = [s for s in view.catalog.versions(head) if s is first or s.place != "kept"]
            return next(iter(view.conversations(listed, self._states)), None)
        session = view.catalog.get(head)
        return view.representative(session, self._states) if session else None


class Found:
    """The rows that match one term, in order. The tools are asked when first needed."""

    def __init__(self, conversations: Conversations, in_talk: str, in_tools: str) -> None:
        # It holds us, and a cycle would keep megabytes of rows until a rare collection.
        self._conversations: Conversations = weakref.proxy(conversations)
        self._expressions = {TALK: in_talk, TOOLS: in_tools}
        self._rows: dict[TextKind, list[int]] = {}
        self._ask(TALK)

    def rows(self, kind: TextKind) -> list[int]:
        if kind not in self._rows:
            self._ask(kind.table)
        return self._rows[kind]

    def as_typed(self, table: str) -> str:
        """The first spelling, in FTS5's syntax."""
        return self._expressions[table].partition(" OR ")[0]

    def _ask(self, table: str) -> None:
        conversations = self._conversations
        rows = conversations.lookup.rows(table, self._expressions[table])
        for kind in KINDS_IN[table]:
            start, end = (bisect_left(rows, first_row(kind + n)) for n in (0, 1))
            self._rows[kind] = rows[start:end]
        if table == TALK and conversations.lookup.times != ALWAYS:
            titles = self._rows[TextKind.title]
            titles[:] = filter(conversations.is_title_in_time, titles)

    @property
    def known_kinds(self) -> tuple[TextKind, ...]:
        """The talk, and the tools if they have been asked."""
        return KINDS if TextKind.tool in self._rows else TALK_KINDS

    def count(self, *kinds: TextKind) -> int:
        return sum(len(self.rows(kind)) for kind in kinds)

    @property
    def is_empty(self) -> bool:
        """Outside the excluded conversation, which often holds the query since it is asking."""
        sources = map(source_of, chain.from_iterable(map(self.rows, KINDS)))
        return all(source in self._conversations.excluded for source in sources)

    @cached_property
    def heads(self) -> set[str]:
        return self._conversations.of_rows({kind: [self.rows(kind)] for kind in KINDS})

    def is_in(self, sources: list[int]) -> bool:
        ranges = ranges_of(sources)
        return bool(self.within(ranges) or (self.rows(TextKind.tool) and self.within(ranges)))

    def within(self, ranges: list[RowRange]) -> list[int]:
        """Of the known kinds."""
        found = []
        for kind, first, end in ranges:
            if rows := self._rows.get(kind):
                start = bisect_left(rows, first)
                if start < len(rows) and rows[start] < end:
                    found += rows[start : bisect_left(rows, end, start)]
        return found


def ranges_of(sources: list[int]) -> list[RowRange]:
    """Where their rows are, from the titles to the tools."""
    return [(k, row := first_row(k, n), row + (1 << ROW_BITS)) for k in KINDS for n in sources]
