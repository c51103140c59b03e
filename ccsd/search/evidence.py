"""Which conversations match a query, exactly, and the rows that show it."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

from ccsd.catalog.session import Session
from ccsd.catalog.view import View
from ccsd.search.database import ROW_BITS, SOURCE_BITS, Kind, first_row, source_of
from ccsd.search.ledger import Ledger
from ccsd.search.lookup import ALWAYS, Expression, Lookup


class Conversations:
    """Leads from rows to conversations and back. A conversation goes by the id of its head."""

    def __init__(self, view: View, ledger: Ledger, lookup: Lookup) -> None:
        self.view, self.ledger, self.lookup = view, ledger, lookup
        self._lineage = view.catalog.lineage()
        self._chained = self._lineage.follows.keys() | self._lineage.follows.values()

    def find(self, expression: Expression) -> "Found":
        rows = self.lookup.rows(expression)
        if self.lookup.times != ALWAYS:
            titles = bisect_left(rows, first_row(Kind.prompt))
            rows[:titles] = filter(self._is_title_in_time, rows[:titles])
        return Found(self, rows)

    def _is_title_in_time(self, row: int) -> bool:
        session = self.view.catalog.get(self.ledger.session_of.get(source_of(row), ""))
        since, until = self.lookup.times
        return session is not None and since <= int(session.updated_at.timestamp()) <= until

    def of_sources(self, sources: Iterable[int]) -> set[str]:
        return self.of_sessions(filter(None, map(self.ledger.session_of.get, sources)))

    def of_sessions(self, session_ids: Iterable[str]) -> set[str]:
        found = set(session_ids)
        followers = found & self._lineage.follows.keys()
        return found - followers | set(map(self._lineage.head, followers))

    def sources(self, head: str) -> list[int]:
        """The head's first, and none of a file that is gone."""
        ledger = self.ledger
        members = self._lineage.members(head)
        return [n for i in members for n in ledger.sources_of.get(i, ()) if n in ledger.session_of]

    def representatives(self, heads: Iterable[str]) -> dict[str, Session]:
        """The session that stands for each conversation that may be shown."""
        found, get = {}, self.view.catalog.get
        for head in heads:
            session = get(head)
            if session and head in self._chained:
                session = self.view.representative(session)
            if session and session.summary.messages and not self.view.catalog.is_trashed(session):
                found[head] = session
        return found


class Found:
    """The rows that match one expression, in order."""

    def __init__(self, conversations: Conversations, rows: list[int]) -> None:
        self.rows = rows
        self._conversations = conversations
        self._starts = [bisect_left(rows, first_row(kind)) for kind in range(len(Kind) + 1)]

    def count(self, *kinds: Kind) -> int:
        return sum(self._starts[kind + 1] - self._starts[kind] for kind in kinds)

    @cached_property
    def heads_by_kind(self) -> list[set[str]]:
        found = []
        for kind in Kind:
            # A common word has a hundred thousand rows, so no Python code runs for each.
            rows = self.rows[self._starts[kind] : self._starts[kind + 1]]
            shifted = set(map(ROW_BITS.__rrshift__, rows))
            sources = map((kind << SOURCE_BITS).__rsub__, shifted)
            found.append(self._conversations.of_sources(sources))
        return found

    @cached_property
    def heads(self) -> set[str]:
        return set().union(*self.heads_by_kind)

    def best_kind(self, head: str) -> Kind | None:
        for kind, heads in zip(_KINDS, self.heads_by_kind, strict=True):
            if head in heads:
                return kind
        return None

    def rows_of(self, kind: Kind, sources: list[int]) -> list[int]:
        rows, found = self.rows, []
        for source in sources:
            first = first_row(kind, source)
            found += rows[bisect_left(rows, first) : bisect_left(rows, first + (1 << ROW_BITS))]
        return found


_KINDS = tuple(Kind)
