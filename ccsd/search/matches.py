"""Which conversations match a query, exactly, and the rows that show it."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cached_property

from ccsd.catalog.session import Key, Session
from ccsd.catalog.view import View
from ccsd.protocol.sessions import FINDABLE
from ccsd.search.database import ROW_BITS, SOURCE_BITS, TextKind, first_row, source_of
from ccsd.search.lookup import ALWAYS, Expression, Lookup
from ccsd.search.sources import SourceTable

_KINDS = tuple(TextKind)  # iterating an enum is slow


class Conversations:
    """Leads from rows to conversations and back. A conversation goes by the id of its head."""

    def __init__(self, view: View, source_table: SourceTable, lookup: Lookup) -> None:
        self.view, self.source_table, self.lookup = view, source_table, lookup
        self._lineage = view.catalog.lineage()
        self._followers = set(self._lineage.follows)
        self._chosen: dict[str, Session] = {}  # among namesakes
        self.unquotable: set[int] = set()  # the sources of the other namesakes

    def find(self, expression: Expression) -> "Found":
        rows = self.lookup.rows(expression)
        if self.lookup.times != ALWAYS:
            titles = bisect_left(rows, first_row(TextKind.prompt))
            rows[:titles] = filter(self._is_title_in_time, rows[:titles])
        return Found(self, rows)

    def _is_title_in_time(self, row: int) -> bool:
        session = self.view.catalog.newest(self.source_table.session_of.get(source_of(row), ""))
        since, until = self.lookup.times
        return session is not None and since <= int(session.updated_at.timestamp()) <= until

    def of_sources(self, sources: Iterable[int]) -> set[str]:
        return self.of_sessions(filter(None, map(self.source_table.session_of.get, sources)))

    def of_sessions(self, session_ids: Iterable[str]) -> set[str]:
        found = set(session_ids)
        found -= (followers := found & self._followers)
        found.update(map(self._lineage.head, followers))
        return found

    def sources(self, head: str) -> list[int]:
        """The head's first, and none of a file that is gone."""
        source_table = self.source_table
        members = self._lineage.members(head)
        return [
            n
            for i in members
            for n in source_table.sources_of.get(i, ())
            if n in source_table.session_of
        ]

    def messages(self, head: str) -> int:
        members = map(self.view.catalog.newest, self._lineage.members(head))
        return sum(member.summary.messages for member in members if member)

    def showable(self, heads: set[str]) -> set[str]:
        flags, catalog = self.source_table.flags, self.view.catalog
        hidden = heads & flags.empty
        kept = filter(None, map(catalog.get, heads & flags.only_kept))
        hidden.update(session.id for session in filter(catalog.is_trashed, kept))
        # Another member can stand for such a head.
        return heads - {head for head in hidden if not self.representative(head)}

    def choose_namesake(
        self, head: str, allowed: set[Key], matches: Callable[[list[int]], bool]
    ) -> bool:
        """Of the sessions that share an id, lets the first whose own sources match stand for it."""
        catalog = self.view.catalog
        versions = catalog.versions(head)
        namesakes = [session for session in versions if session.place == versions[0].place]
        sources, tasks = self.sources(head), self.source_table.tasks
        for session in (namesake for namesake in namesakes if namesake.key in allowed):
            foreign = {part.path for other in namesakes for part in catalog.parts(other)}
            foreign -= {part.path for part in catalog.parts(session)}
            own = [n for n in sources if (task := tasks.get(n)) and task.part.path not in foreign]
            if matches(own):
                self._chosen[head] = session
                self.unquotable.update(set(sources).difference(own))
                return True
        return False

    def representative(self, head: str) -> Session | None:
        session = self.view.catalog.get(head)
        if (chosen := self._chosen.get(head)) and self.view.state(chosen) in FINDABLE:
            return chosen
        return self.view.representative(session) if session else None


class Found:
    """The rows that match one expression, in order."""

    def __init__(self, conversations: Conversations, rows: list[int]) -> None:
        self.rows = rows
        self._conversations = conversations
        self._starts = [bisect_left(rows, first_row(kind)) for kind in range(len(TextKind) + 1)]

    def count(self, *kinds: TextKind) -> int:
        return sum(self._starts[kind + 1] - self._starts[kind] for kind in kinds)

    @cached_property
    def heads_by_kind(self) -> list[set[str]]:
        found = []
        for kind in TextKind:
            # A common word has a hundred thousand rows, so no Python code runs for each.
            rows = self.rows[self._starts[kind] : self._starts[kind + 1]]
            shifted = set(map(ROW_BITS.__rrshift__, rows))
            sources = map((kind << SOURCE_BITS).__rsub__, shifted)
            found.append(self._conversations.of_sources(sources))
        return found

    @cached_property
    def heads(self) -> set[str]:
        return set().union(*self.heads_by_kind)

    def best_kind(self, head: str) -> TextKind | None:
        for kind, heads in zip(_KINDS, self.heads_by_kind, strict=True):
            if head in heads:
                return kind
        return None

    def rows_of(self, kind: TextKind, sources: list[int]) -> list[int]:
        rows, found = self.rows, []
        for source in sources:
            first = first_row(kind, source)
            found += rows[bisect_left(rows, first) : bisect_left(rows, first + (1 << ROW_BITS))]
        return found
