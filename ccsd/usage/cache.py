"""Keeping the usage cache in step with the catalog."""

import logging
import math
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import apsw

from ccsd import cache_files
from ccsd.catalog.catalog import Catalog
from ccsd.catalog.feed import FeedReader
from ccsd.catalog.session import Part, Session
from ccsd.claude.reader import Reader
from ccsd.claude.summary import probe
from ccsd.claude.usage import UsageRecord, replies_in
from ccsd.errors import CcsdError, describe
from ccsd.usage import prices
from ccsd.usage.database import Database, File

T = TypeVar("T")

log = logging.getLogger(__name__)


class _Damaged(CcsdError):
    """The cache has been removed, and the work must start again."""


class UsageCache:
    """Thread-safe. The lock is held for one session at a time, so queries get a turn."""

    def __init__(self, path: Path, catalog: Catalog, stopping: threading.Event) -> None:
        self.unreadable: dict[str, str] = {}  # why, by session
        self.lone_agents: dict[str, tuple[str, list[str]]] = {}
        self._path, self._catalog, self._stopping = path, catalog, stopping
        self._reader = FeedReader(catalog.feed)
        self._database: Database | None = None
        self._stale: set[str] = set()
        self._lock = threading.Lock()
        self._pricing = threading.Lock()

    def read(self, query: Callable[[Database], T], of: Collection[Session] | None = None) -> T:
        """Runs `query` on a current cache. With `of`, only those sessions' figures are current."""
        with self._lock:
            self._stale.update(self.unreadable)
        return self._read(query, of)

    def catch_up(self) -> None:
        self._read(lambda _: None, None)

    def _read(self, query: Callable[[Database], T], of: Collection[Session] | None) -> T:
        with suppress(_Damaged):
            return self._read_once(query, of)
        return self._read_once(query, of)

    def _read_once(self, query: Callable[[Database], T], of: Collection[Session] | None) -> T:
        self._count(of)
        while True:
            with self._open() as cache:
                missing = cache.tariffs.keys() - cache.prices.keys()
                if missing and of is not None:
                    missing &= {tariff for _, tariff, *_ in cache.sums_of([s.id for s in of])}
                if not missing:
                    return query(cache)
            self._price()

    def outstanding(self, seconds: float) -> int:
        """Works for about so long, and returns how many sessions and prices are left."""
        with suppress(CcsdError):  # the worker reports it
            self._count(None, time.monotonic() + seconds)
            with self._open() as cache:
                return len(self._stale) + len(cache.tariffs) - len(cache.prices)
        return 1

    def context_window(self, model: str | None) -> int | None:
        """Does not wait, so it is None for a model that has just appeared."""
        if (cache := self._database) is None:
            return None
        known = (p for n, p in list(cache.prices.items()) if p and cache.tariffs[n].model == model)
        return next((each.context_window for each in known), None)

    @contextmanager
    def _open(self) -> Iterator[Database]:
        with self._lock:
            try:
                if is_new := self._database is None:
                    self._database = Database(self._path, prices.edition())
                assert self._database
                changes = self._reader.take()
                if changes is None or is_new:
                    self._stale = self._database.sessions() | self.lone_agents.keys()
                    self._stale.update(session.id for session in self._catalog.sessions())
                self._stale.update(c.id for c in changes or () if c.kind in ("files", "state"))
                yield self._database
            except (apsw.Error, OSError, *cache_files.DAMAGE) as error:
                if self._database:
                    self._database.close()
                self._database = None
                if not isinstance(error, cache_files.DAMAGE):
                    raise CcsdError(f"cannot use {self._path}: {error}") from error
                log.info("the usage cache is made anew: %s", error)
                cache_files.remove(self._path)
                raise _Damaged(f"{self._path} was damaged: {error}") from error
        time.sleep(0)  # locks are not fair, so let a waiting query in

    def _count(self, of: Collection[Session] | None, deadline: float = math.inf) -> None:
        with self._open() as began_with:
            before, now = self.lone_agents, self._catalog.lone_agents()
            self._stale.update(i for i in before.keys() | now.keys() if before.get(i) != now.get(i))
            self.lone_agents = now
            stale = [(i, self._catalog.get(i)) for i in self._stale]
        if of is not None:
            others = (each for each in stale if each[0] not in now)
            stale = [(i, session) for i, session in others if _bears_on(session, of)]
        # Old forks do not name their parent, so shared replies go to the one that ended first.
        stale.sort(key=lambda each: each[1].updated_at.timestamp() if each[1] else 0)
        for session_id, _ in stale:
            if self._stopping.is_set():
                raise CcsdError("the daemon is stopping; try again", "unavailable")
            if time.monotonic() > deadline:
                return
            with self._open() as cache, cache.transaction():
                if cache is not began_with:
                    raise _Damaged(f"{self._path} was made anew meanwhile; try again")
                if session_id in self._stale:
                    self._count_session(cache, session_id)
                    self._stale.discard(session_id)
                    self._stale = self._stale or set()  # a set never shrinks

    def _count_session(self, cache: Database, session_id: str) -> None:
        known, parts = cache.files(session_id), self._parts(session_id)
        self.unreadable.pop(session_id, None)
        for name in known.keys() - parts.keys():
            cache.remove_file(known[name])
        for name, part in parts.items():
            file = known.get(name) or cache.add_file(session_id, name)
            if (file.size, file.mtime_ns) != (part.size, part.mtime_ns):
                try:
                    _count_file(cache, session_id, part, file)
                except FileNotFoundError:
                    pass  # it has moved or gone, which the feed is about to tell
                except (OSError, CcsdError) as error:
                    self.unreadable[session_id] = describe(error)

    def _parts(self, session_id: str) -> dict[str, Part]:
        """By names that stay the same when the session moves. The trash is left out."""
        catalog, found = self._catalog, dict[str, Part]()
        with catalog.lock:
            versions = catalog.versions(session_id)
            present = [each for each in versions if each.place != "kept"]
            for number, session in enumerate(present or versions):
                if not catalog.is_trashed(session):
                    found |= {f"{number}/{p.name}": p for p in catalog.parts(session)}
        if not versions and (lone := self.lone_agents.get(session_id)):
            found = {f"0/{part.name}": part for part in catalog.parts_in_home(*lone)}
        return {name: part for name, part in found.items() if part.is_records}

    def _price(self) -> None:
        with self._pricing:
            with self._open() as cache:
                wanted = [tariff for n, tariff in cache.tariffs.items() if n not in cache.prices]
            found = dict(zip(wanted, prices.look_up(wanted) if wanted else [], strict=True))
            with self._open() as cache, cache.transaction():
                for number, tariff in cache.tariffs.items():
                    if tariff in found:
                        cache.set_prices(number, found[tariff])


def _bears_on(changed: Session | None, sessions: Collection[Session]) -> bool:
    """A fork, or a session that is gone, decides whom the replies that they share belong to."""
    return changed is None or any(
        changed.id == other.id or changed.summary.shares_messages(other.summary)
        for other in sessions
    )


def _count_file(cache: Database, session_id: str, part: Part, file: File) -> None:
    with part.open() as content:
        has_grown = probe(content, file.offset) == file.probe
        reader = Reader(content, UsageRecord, file.offset if has_grown else 0)
        records = (record for _, _, record in reader)
        replies = replies_in(records, session_id, max(part.mtime_ns // 10**9, 0))
        read = File(file.id, part.size, part.mtime_ns, reader.offset, probe(content, reader.offset))
    if not has_grown:
        cache.remove_replies(file)
    cache.add_replies(read, replies)
