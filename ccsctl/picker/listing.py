"""Which sessions the picker lists, the part of them that it has loaded, and the cursor."""

from dataclasses import dataclass, field, replace
from typing import Any

from ccsctl.requests import Ask
from ccsd.protocol.picker import Browse, Window
from ccsd.protocol.search import Hit, Match, Search
from ccsd.protocol.sessions import Scope, SessionRow

MOST_RESULTS = 500
_MARGIN = 60  # rows loaded beyond each edge of the screen
_RESULTS_STEP = 20


@dataclass(frozen=True)
class Filter:
    everywhere: bool = False
    archived: bool = True
    query: str = ""


@dataclass
class Loaded:
    filter: Filter
    window: Window
    matches: int = 0  # of a search, those beyond MOST_RESULTS too
    incomplete: bool = False
    problem: str | None = None
    corrected: str = ""


@dataclass(frozen=True)
class Wanted:
    """One request's worth of rows. Unlike the Listing, it can go to another thread."""

    filter: Filter
    request: Browse | Search

    def fetch(self, ask: Ask) -> Loaded:
        if isinstance(self.request, Browse):
            return Loaded(self.filter, ask(self.request))
        found = ask(self.request)
        window = Window(list(found.sessions), 0, min(found.total, MOST_RESULTS))
        if len(found.sessions) < (self.request.limit or 0):
            window.total = len(found.sessions)
        return Loaded(
            self.filter, window, found.total, found.incomplete, found.problem, found.corrected
        )


@dataclass
class Listing:
    scope: Scope | None
    filter: Filter = Filter()  # what the user asked for last; `loaded` may lag behind
    loaded: Loaded = field(default_factory=lambda: Loaded(Filter(), Window([], 0, 0)))
    keep: set[str] = field(default_factory=set)
    ticked: dict[str, SessionRow] = field(default_factory=dict)  # by id, for one key to act on
    cursor: int = 0
    top: int = 0
    height: int = 40  # in lines

    @property
    def window(self) -> Window:
        return self.loaded.window

    @property
    def is_search(self) -> bool:
        return bool(self.loaded.filter.query)

    @property
    def lines_per_row(self) -> int:
        return 2 if self.is_search else 1

    @property
    def page(self) -> int:
        return max(1, self.height // self.lines_per_row)

    @property
    def visible(self) -> range:
        return range(self.top, min(self.top + self.page, self.window.total))

    @property
    def selected(self) -> SessionRow | None:
        return self.row(self.cursor)

    @property
    def is_current(self) -> bool:
        """Whether the screen shows what the keys so far have asked for."""
        return self.loaded.filter == self.filter and all(map(self.row, self.visible))

    @property
    def is_near_an_edge(self) -> bool:
        ahead = 1 if self.is_search else _MARGIN // 2
        first, last = self.top - ahead, self.top + self.page + ahead
        return not all(map(self.row, range(max(first, 0), min(last, self.window.total))))

    def row(self, place: int) -> SessionRow | None:
        index = place - self.window.offset
        return self.window.rows[index] if 0 <= index < len(self.window.rows) else None

    def change(self, **changes: Any) -> None:
        self.filter = replace(self.filter, **changes)
        self.keep.clear()
        self.ticked.clear()  # or a key would act on rows that are no longer listed

    def tick(self, row: SessionRow) -> None:
        if self.ticked.pop(row.id, None) is None:
            self.ticked[row.id] = row

    def take_ticked(self) -> list[SessionRow]:
        rows, self.ticked = list(self.ticked.values()), {}
        return rows

    def move_to(self, place: int) -> None:
        self.cursor = max(0, min(place, self.window.total - 1))
        top = max(min(self.top, self.cursor), self.cursor - self.page + 1)
        self.top = max(0, min(top, self.window.total - self.page))

    def wanted(self) -> Wanted:
        scope = None if self.filter.everywhere else self.scope
        is_same = self.filter == self.loaded.filter
        top = self.top if is_same else 0
        if query := self.filter.query:
            needed = top + max(1, self.height // 2) + 1
            if is_same:
                needed = max(needed + -needed % _RESULTS_STEP, len(self.window.rows))
            limit = min(needed, MOST_RESULTS)
            return Wanted(self.filter, Search(query, scope, as_you_type=True, limit=limit, hits=2))
        follow = self.selected.id if is_same and self.selected else None
        offset, limit = max(0, top - _MARGIN), self.height + 2 * _MARGIN
        request = Browse(scope, self.filter.archived, sorted(self.keep), offset, limit, follow)
        return Wanted(self.filter, request)

    def load(self, ask: Ask) -> None:
        self.take(self.wanted().fetch(ask))

    def take(self, loaded: Loaded) -> None:
        """The cursor stays on its session, so that a key never acts on one that slid under it."""
        before, is_same = self.selected, loaded.filter == self.loaded.filter
        self.loaded = loaded
        if not is_same:
            self.cursor = self.top = 0
        elif before and (self.selected is None or self.selected.id != before.id):
            for place, row in enumerate(self.window.rows, self.window.offset):
                if row.id == before.id:
                    self.top += place - self.cursor if self.top else 0
                    self.cursor = place
                    break
        self.move_to(self.cursor)


def hits_of(row: SessionRow) -> list[Hit]:
    return row.hits if isinstance(row, Match) else []


def missing_words(row: SessionRow) -> list[str]:
    return row.missing if isinstance(row, Match) else []


def text_hit(row: SessionRow) -> Hit | None:
    """The best match in the conversation itself, as against its title."""
    return next((hit for hit in hits_of(row) if hit.position), None)


def matched_words(row: SessionRow) -> list[str]:
    words = (hit.snippet[start:end] for hit in hits_of(row) for start, end in hit.highlights)
    return sorted({word for word in words if word.strip()}, key=lambda word: (-len(word), word))
