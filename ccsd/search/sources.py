"""Which indexed source each file of the catalog is, and what is left to index."""

import itertools
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import attrgetter

from ccsd.catalog.catalog import Catalog
from ccsd.catalog.feed import FeedReader
from ccsd.catalog.session import Part, Session
from ccsd.claude.summary import LONGEST_TITLE
from ccsd.search.database import IndexedFile
from ccsd.search.jobs import Outcome, Task
from ccsd.search.session_flags import SessionFlags

# Halfway through a move a file is nowhere, and its rows must wait for it.
GRACE = 60.0
_PICTURES = (".gif", ".jpeg", ".jpg", ".pdf", ".png", ".webp")  # among the tool results
_SIGNS_OF_SAMENESS = (attrgetter("name", "size", "mtime_ns"), attrgetter("name", "inode"))


class SourceTable:
    """Thread-safe. Readers may look into the public dictionaries without the lock."""

    def __init__(self, catalog: Catalog) -> None:
        self.tasks: dict[int, Task] = {}  # by source, for each file that exists, done or not
        self.session_of: dict[int, str] = {}  # for the same sources
        self.sources_of: dict[str, tuple[int, ...]] = {}  # by session, with the orphans
        self.flags = SessionFlags()
        self._orphans: dict[int, tuple[IndexedFile, float]] = {}
        self._unfinished: set[int] = set()
        self._fresh: set[int] = set()  # unfinished because of a change that we saw
        self._unreadable: dict[int, tuple[str, float]] = {}
        self._changed: set[str] = set()
        self._ids = itertools.count(1)
        self._catalog = catalog
        self._lock = threading.RLock()
        self._reader = FeedReader(catalog.feed)

    def load(self, sources: Iterable[IndexedFile]) -> None:
        with self._lock:
            self.tasks, self.session_of, self.sources_of, self._orphans = {}, {}, {}, {}
            self._unfinished, self._fresh, self._unreadable = set(), set(), {}
            now, numbers = time.monotonic(), defaultdict[str, list[int]](list)
            for source in sources:
                if session := self._catalog.get(source.session):
                    source.session = session.id
                    source.share_values(session.transcript)
                self._orphans[source.id] = source, now
                numbers[source.session].append(source.id)
            while numbers:  # one at a time, so that `_review` reuses their memory
                session_id, its = numbers.popitem()
                self.sources_of[session_id] = tuple(its)
            self._ids = itertools.count(max(self._orphans, default=0) + 1)
            self._changed.clear()
            self._reader.take()
            sessions = sorted(self._catalog.sessions(), key=attrgetter("updated_at"), reverse=True)
            for session_id in dict.fromkeys(session.id for session in sessions):
                self._review(session_id)
            self._fresh.clear()
            self._orphans = dict(self._orphans.items())  # a dictionary never shrinks

    def follow_catalog(self) -> None:
        with self._lock:
            if (changes := self._reader.take()) is None:
                self._changed.update(self.sources_of, (s.id for s in self._catalog.sessions()))
            self._changed.update(change.id for change in changes or () if change.kind == "files")
            while self._changed:
                self._review(self._changed.pop())
            self._changed.clear()  # only this makes a set give back its memory

    def _review(self, session_id: str) -> None:
        self.flags.note(session_id, self._catalog.readable(session_id))
        known = [self._detach(number) for number in self.sources_of.get(session_id, ())]
        numbers = [source.id for source, _ in known]
        spare, wanted = {source.id: source for source, _ in known}, self._files(session_id)
        for sign in (*_SIGNS_OF_SAMENESS, attrgetter("name")):
            if spare and wanted:
                wanted = self._pair(wanted, spare, sign)
        for session, part in wanted:
            numbers.append(number := next(self._ids))
            self._attach(IndexedFile(number, session_id, part.name), session, part)
        self._orphans.update((s.id, (s, since)) for s, since in known if s.id in spare)
        if numbers:
            self.sources_of[session_id] = tuple(numbers)
        for number in spare:
            self._finish(number)
            self.tasks.pop(number, None)
            self.session_of.pop(number, None)

    def _files(self, session_id: str) -> list[tuple[Session, Part]]:
        """One id can lie in several places, each with other text. A kept copy only stands in."""
        present = self._catalog.readable(session_id)
        found = {p.path: (session, p) for session in present for p in self._catalog.parts(session)}
        return [(s, part) for s, part in found.values() if not part.name.endswith(_PICTURES)]

    def _pair(
        self,
        wanted: list[tuple[Session, Part]],
        spare: dict[int, IndexedFile],
        sign: Callable[[IndexedFile | Part], object],
    ) -> list[tuple[Session, Part]]:
        """Gives files the spare sources with their sign, and returns the files that got none."""
        by_sign, left = {sign(source): source for source in reversed(spare.values())}, []
        for session, part in wanted:
            if source := by_sign.pop(sign(part), None):
                self._attach(spare.pop(source.id), session, part)
            else:
                left.append((session, part))
        return left

    def _detach(self, number: int) -> tuple[IndexedFile, float]:
        self._unreadable.pop(number, None)
        return self._orphans.pop(number, None) or (self.tasks[number].source, time.monotonic())

    def _attach(self, source: IndexedFile, session: Session, part: Part) -> None:
        titles = (session.name, session.summary.written_title) if part is session.transcript else ()
        distinct = tuple({title[: 5 * LONGEST_TITLE]: None for title in titles if title})
        source.share_values(part)
        before, task = self.tasks.get(source.id), Task(source, part, distinct, session.updated_at)
        self.tasks[source.id], self.session_of[source.id] = task, session.id
        if task.is_done:
            self._finish(source.id)
            return
        self._unfinished.add(source.id)
        # A new kept copy, for one, changes nothing in the file.
        if not before or (before.part, before.titles) != (part, distinct):
            self._fresh.add(source.id)

    def _finish(self, number: int) -> None:
        self._unfinished.discard(number)
        self._fresh.discard(number)
        if not self._unfinished:
            self._unfinished.clear()  # so that they give back their memory
            self._fresh.clear()

    def record(self, outcome: Outcome) -> None:
        with self._lock:
            for source in outcome.sources:
                if task := self.tasks.get(source.id):
                    source.id, source.session = task.source.id, task.source.session
                    source.share_values(task.part)
                    task.source = source
                    if task.is_done:
                        self._finish(source.id)
                    else:
                        self._unfinished.add(source.id)
                elif source.id in self._orphans:
                    self._orphans[source.id] = source, self._orphans[source.id][1]
            for number, why in outcome.unreadable.items():
                if number in self.tasks:
                    self._finish(number)
                    self._unreadable[number] = why, time.monotonic()

    @property
    def is_complete(self) -> bool:
        return not self._unfinished

    def unfinished(self, among: list[int] | None = None) -> list[Task]:
        """Those `among` some sources in their order, or all of them with the newest first."""
        with self._lock:
            if among is None:
                among = sorted(self._unfinished, key=lambda number: -self.tasks[number].at)
            return [self.tasks[number] for number in among if number in self._unfinished]

    def urgent(self, small: int, appended: int) -> tuple[list[int], bool]:
        """The sources that a query waits for, and whether those are all that is left.

        That is everything if it costs no more than `small`. Else it is what has just changed,
        with one budget for the files that were appended to and one for the others.
        """
        with self._lock:
            costs = itertools.accumulate(self.tasks[number].cost for number in self._unfinished)
            if all(cost <= small for cost in costs):
                return sorted(self._unfinished), True
            urgent, budgets = [], {False: small, True: appended}
            for number in sorted(self._fresh, key=lambda number: -self.tasks[number].part.mtime_ns):
                task = self.tasks[number]
                if task.cost <= budgets[task.is_append]:
                    urgent.append(number)
                    budgets[task.is_append] -= task.cost
            return urgent, len(urgent) == len(self._unfinished)

    def progress(self) -> tuple[int, int]:
        """Bytes done and in all. The talk takes about a quarter of the time."""
        with self._lock:
            tasks = [self.tasks[number] for number in self._unfinished]
            left = sum(task.cost if task.needs_talk else task.cost * 3 // 4 for task in tasks)
            total = max(left, sum(task.part.size for task in self.tasks.values()))
            return total - left, total

    def retry_unreadable(self) -> None:
        with self._lock:
            for number, (_, since) in list(self._unreadable.items()):
                if time.monotonic() - since >= GRACE:
                    self._changed.add(self.session_of[number])

    @property
    def unreadable(self) -> list[str]:
        return [why for why, _ in list(self._unreadable.values()) if why]

    @property
    def is_waiting(self) -> bool:
        return bool(self._orphans or self._unreadable)

    def orphans(self, for_seconds: float) -> list[int]:
        with self._lock:
            now = time.monotonic()
            return [n for n, (_, since) in self._orphans.items() if now - since >= for_seconds]

    def release(self, for_seconds: float) -> list[int]:
        """Forgets the sources whose files have been gone for so long. The caller removes them."""
        with self._lock:
            released = set(numbers := self.orphans(for_seconds))
            for session_id in {self._orphans[number][0].session for number in numbers}:
                left = tuple(n for n in self.sources_of[session_id] if n not in released)
                if left:
                    self.sources_of[session_id] = left
                else:
                    del self.sources_of[session_id]
            for number in numbers:
                del self._orphans[number]
            return numbers
