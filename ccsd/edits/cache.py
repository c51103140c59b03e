"""The steps of all sessions on disk, kept current from the catalog's feed."""

import logging
import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

import apsw
import msgspec

from ccsd import cache_files
from ccsd.catalog.catalog import Catalog
from ccsd.catalog.feed import FeedReader
from ccsd.catalog.session import Part, Session
from ccsd.claude.summary import probe
from ccsd.edits.fingerprints import Fingerprint
from ccsd.edits.scanning import Scan, ScanState, Step
from ccsd.errors import CcsdError, describe

T = TypeVar("T")

# Raise it whenever the tables, or what goes into them, change. The cache is then made anew.
FORMAT = 3
STEP_COLUMNS = ", ".join(Step.__struct_fields__)
_SCHEMA = f"""
    CREATE TABLE sources (
        id INTEGER PRIMARY KEY, session, name, size, mtime_ns, state, UNIQUE (session, name));
    CREATE TABLE steps (id INTEGER PRIMARY KEY, source, {STEP_COLUMNS}, keys, sizes, removed);
    CREATE INDEX by_source ON steps (source, kind);
    CREATE INDEX by_path ON steps (path, kind);
    CREATE TABLE anchors (key, step, PRIMARY KEY (key, step)) WITHOUT ROWID;
"""
_ADD_STEP = f"INSERT INTO steps VALUES (NULL{', ?' * (len(Step.__struct_fields__) + 4)})"
_SESSIONS_AT_ONCE = 20
_SCANNED_AT_ONCE = 8 << 20  # in bytes: less than this is not worth a backlog
_AFTER_A_QUESTION = 0.5  # another often follows, and should not wait for the backlog

log = logging.getLogger(__name__)


class EditCache:
    """Thread-safe. It holds paths, offsets and checksums of lines, but no text of a session.

    Nothing is scanned before the first question. That question waits only for the sessions that
    can bear on it, and the others form a backlog for `work`.
    """

    def __init__(self, path: Path, catalog: Catalog, stopping: threading.Event) -> None:
        self._path, self._catalog, self._stopping = path, catalog, stopping
        self._feed = FeedReader(catalog.feed)
        self._lock = threading.RLock()
        self._connection: apsw.Connection | None = None
        self._changed: set[str] = set()
        self._unreadable: set[str] = set()
        self.backlog: dict[str, None] = {}  # the sessions that were never scanned, the newest last
        self._asked_at = 0.0
        self._is_unlinked = False

    def read(self, question: Callable[[apsw.Connection], T]) -> T:
        """The question calls `cover` for what it needs of the backlog."""
        self._asked_at = time.monotonic()
        with self._lock:
            self._changed |= self._unreadable
            self._unreadable.clear()
            try:
                return self._attempt(question)
            finally:
                self._asked_at = time.monotonic()

    def cover(self, is_wanted: Callable[[Session], bool]) -> None:
        """Scans the sessions of the backlog that are wanted."""
        for session_id in list(self.backlog):
            if (session := self._catalog.newest(session_id)) and is_wanted(session):
                self._changed.add(session_id)
                del self.backlog[session_id]
        self._current()

    def work(self) -> float:
        """The background job. Returns the seconds until its next run, if nothing changes."""
        self.finish_erasing()
        while self._connection and not self._stopping.is_set():
            if time.monotonic() < self._asked_at + _AFTER_A_QUESTION:
                return _AFTER_A_QUESTION
            with self._lock:
                if self.backlog:
                    self._changed.add(self.backlog.popitem()[0])
                self._attempt(lambda _: None)
                if not self.backlog:
                    break
        return math.inf

    def erase(self, session_ids: list[str]) -> None:
        """Afterwards no file of the cache holds a trace of these sessions.

        The database is unlinked, and stays in use until `finish_erasing` has written a new one.
        """
        with self._lock:
            if not session_ids or not (self._is_unlinked or self._path.exists()):
                return
            try:
                database = self._connection or self._open()
                with database:
                    for session_id in session_ids:
                        self._update(database, session_id)
                self._is_unlinked = True
                cache_files.remove(self._path)
            except (apsw.Error, *cache_files.DAMAGE):
                self._discard()

    def finish_erasing(self) -> None:
        if not self._is_unlinked:
            return
        with self._lock:
            try:
                if self._connection:
                    with cache_files.rewritten(self._connection, self._path):
                        self._close()
                    self._open()
            except (apsw.Error, OSError):
                self._discard()

    def _attempt(self, question: Callable[[apsw.Connection], T]) -> T:
        """A damaged cache is made anew."""
        try:
            try:
                return question(self._current())
            except cache_files.DAMAGE as error:
                log.warning("making %s anew: %s", self._path, error)
                self._discard()
                return question(self._current())
        except apsw.Error as error:
            self._close()
            raise CcsdError(f"cannot write {self._path}: {describe(error)}") from error

    def _current(self) -> apsw.Connection:
        if not (self._is_unlinked or self._path.exists()):  # someone cleared the cache folder
            self._discard()
        database = self._connection or self._open()
        if (changes := self._feed.take()) is None:
            self._review_everything(database)
        for change in changes or ():
            if change.kind == "files" and change.id not in self.backlog:
                self._changed.add(change.id)
        while self._changed:
            if self._stopping.is_set():
                raise CcsdError("the daemon is stopping; try again", "unavailable")
            batch = list(islice(self._changed, _SESSIONS_AT_ONCE))
            with database:
                for session_id in batch:
                    self._update(database, session_id)
            self._changed.difference_update(batch)  # only now: an error undoes the whole batch
        return database

    def _open(self) -> apsw.Connection:
        database = self._connection = cache_files.connect(self._path, _SCHEMA, str(FORMAT))
        self._feed.take()
        self._review_everything(database)
        return database

    def _close(self) -> None:
        if self._connection:
            with suppress(apsw.Error):
                self._connection.close(True)
        self._connection, self.backlog, self._is_unlinked = None, {}, False

    def _discard(self) -> None:
        self._close()
        cache_files.remove(self._path)

    def _review_everything(self, database: apsw.Connection) -> None:
        self._changed = {str(row[0]) for row in database.execute("SELECT session FROM sources")}
        unscanned = (s for s in self._catalog.sessions() if s.id not in self._changed)
        oldest_first = sorted(unscanned, key=attrgetter("updated_at"))
        self.backlog = dict.fromkeys(session.id for session in oldest_first)
        if sum(session.transcript.size for session in oldest_first) < _SCANNED_AT_ONCE:
            self._changed.update(self.backlog)
            self.backlog = {}

    def _update(self, database: apsw.Connection, session_id: str) -> None:
        session = self._catalog.newest(session_id)
        parts = {p.name: p for p in self._catalog.parts(session) if p.is_records} if session else {}
        query = "SELECT id, name, size, mtime_ns FROM sources WHERE session = ?"
        for source, name, size, mtime_ns in list(database.execute(query, (session_id,))):
            part = parts.pop(str(name), None)
            if part is None:
                _forget_steps(database, source)
                database.execute("DELETE FROM sources WHERE id = ?", (source,))
            elif (size, mtime_ns) != (part.size, part.mtime_ns):
                self._scan(database, session_id, source, part)
        for part in parts.values():
            query = "INSERT INTO sources VALUES (NULL, ?, ?, 0, 0, NULL)"
            database.execute(query, (session_id, part.name))
            self._scan(database, session_id, database.last_insert_rowid(), part)

    def _scan(self, database: apsw.Connection, session_id: str, source: int, part: Part) -> None:
        query = "SELECT size, state FROM sources WHERE id = ?"
        size, saved = database.execute(query, (source,)).get
        state = msgspec.msgpack.decode(saved, type=ScanState) if saved else ScanState()
        try:
            with part.open() as file, database:
                has_grown = part.size > size and part.inode == state.inode
                if not has_grown or probe(file, state.offset) != state.probe:
                    _forget_steps(database, source)
                    state = ScanState(inode=part.inode)
                _add_steps(database, source, Scan(file, state))
                query = "UPDATE sources SET size = ?, mtime_ns = ?, state = ? WHERE id = ?"
                saved = msgspec.msgpack.encode(state)
                database.execute(query, (part.size, part.mtime_ns, saved, source))
        except OSError:  # mostly a file that is being moved
            self._unreadable.add(session_id)


def _add_steps(database: apsw.Connection, source: int, scan: Scan) -> None:
    anchors = []
    for step, lines in scan:
        packed = map(bytes, lines) if lines else (None, None, None)
        database.execute(_ADD_STEP, (source, *msgspec.structs.astuple(step), *packed))
        if lines:
            number = database.last_insert_rowid()
            anchors += [(key, number) for key in lines.anchors()]
    database.executemany("INSERT INTO anchors VALUES (?, ?)", anchors)


def _forget_steps(database: apsw.Connection, source: int) -> None:
    query = "SELECT id, keys, sizes, removed FROM steps WHERE source = ? AND keys NOT NULL"
    anchors = [
        (key, number)
        for number, *packed in database.execute(query, (source,))
        for key in Fingerprint.unpack(*packed).anchors()
    ]
    database.executemany("DELETE FROM anchors WHERE key = ? AND step = ?", anchors)
    database.execute("DELETE FROM steps WHERE source = ?", (source,))
