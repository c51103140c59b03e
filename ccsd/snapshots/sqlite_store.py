"""`.ctx-save/context.db`: one row for each item. A session's rows of one second are a snapshot."""

import os
import stat
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, timedelta
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from ccsd.claude.summary import parse_time
from ccsd.errors import CcsdError
from ccsd.protocol.snapshots import Item
from ccsd.snapshots.drafts import Draft, is_plausible, one_line, percentage, split_tags, title_from
from ccsd.snapshots.store import Contents, Saved, cache, unreadable

if TYPE_CHECKING:
    from apsw import Connection

_LARGEST_DATABASE = 256 << 20
_BUSY_TIMEOUT_MS = 10_000
_LONGEST_TRANSACTION = 60.0
_TIME = "%Y-%m-%d %H:%M:%S"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS context_saves (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL,
    created_at DATETIME DEFAULT CURRENT_TIMESTAMP,
    project_path TEXT,
    context_percentage INTEGER,
    title TEXT NOT NULL,
    category TEXT NOT NULL,
    content TEXT NOT NULL,
    tags TEXT,
    model TEXT
)"""
# For a snapshot whose items all have titles of their own. ctx-save never looks at it.
_TITLES = "ccsd_titles_v1"


class _Row(NamedTuple):
    rowid: str
    session_id: str
    created_at: str
    project_path: str
    context_percentage: str
    title: str
    category: str
    content: str
    tags: str
    model: str


_INSERT = f"INSERT INTO context_saves ({', '.join(_Row._fields[1:])}) VALUES (?,?,?,?,?,?,?,?,?)"


@dataclass
class SqliteStore:
    path: str
    project: str | None  # None: a database for any project, whose rows name theirs

    def read(self) -> Contents:
        try:
            files = [os.stat(self.path)]
            with suppress(FileNotFoundError):
                files.append(os.stat(f"{self.path}-wal"))
        except FileNotFoundError:
            return Contents()
        except OSError as error:
            return unreadable(self.path, error.strerror or str(error))
        if not all(stat.S_ISREG(file.st_mode) for file in files):
            return unreadable(self.path, "it is no plain file")
        key = f"{self.path}\0{self.project}"
        return cache.read(key, files, lambda: self._load(files[0].st_mtime_ns))

    def _load(self, written_ns: int) -> Contents:
        contents = Contents()
        try:
            with self._transaction(writing=False) as db:
                titles = _titles(db)
                for rows in self._groups(db):
                    if saved := self._snapshot(rows, titles):
                        saved.written_ns = written_ns
                        contents.snapshots.append(saved)
                    else:
                        reason = f"created_at {rows[0].created_at[:40]!r} is no time"
                        contents.extend(unreadable(f"row {rows[0].rowid} of {self.path}", reason))
        except CcsdError as error:
            return Contents(problems=[str(error)])
        return contents

    def add(self, drafts: list[Draft]) -> list[Saved]:
        os.close(os.open(self.path, os.O_CREAT | os.O_RDWR | os.O_NOFOLLOW, 0o600))
        with self._transaction(writing=True) as db:
            db.execute(_SCHEMA)
            return [self._insert(db, draft) for draft in drafts]

    def _insert(self, db: "Connection", draft: Draft) -> Saved:
        session, moment = draft.session_id, draft.created_at.astimezone(UTC)
        later = "SELECT created_at FROM context_saves WHERE session_id = ? AND created_at >= ?"
        taken = {time for (time,) in db.execute(later, (session, f"{moment:{_TIME}}"))}
        while (time := f"{moment:{_TIME}}") in taken:  # or two saves would read as one
            moment += timedelta(seconds=1)
        items = [Item(i.category, i.content, i.title or draft.title, i.tags) for i in draft.items]
        shared = (session, time, self.project, draft.context_percentage)
        db.executemany(
            _INSERT,
            (
                (*shared, i.title, i.category, i.content, ",".join(i.tags), draft.model)
                for i in items
            ),
        )
        if title_from(items) != draft.title:
            db.execute(f"CREATE TABLE IF NOT EXISTS {_TITLES} (session_id, created_at, title)")
            db.execute(f"INSERT INTO {_TITLES} VALUES (?, ?, ?)", (session, time, draft.title))
        return self._saved(replace(draft, created_at=moment), time, self.project or "")

    def remove(self, ids: Collection[str]) -> None:
        with self._transaction(writing=True) as db:
            titles, removal = _titles(db), "DELETE FROM context_saves"
            if "deleted_at" in _columns(db, "context_saves"):  # as version 3 itself deletes
                removal = "UPDATE context_saves SET deleted_at = CURRENT_TIMESTAMP"
            for rows in self._groups(db):
                if (saved := self._snapshot(rows, titles)) and saved.id in ids:
                    db.executemany(f"{removal} WHERE rowid = ?", ((row.rowid,) for row in rows))
                    if (key := (rows[0].session_id, rows[0].created_at)) in titles:
                        which = "session_id = ? AND created_at = ?"
                        db.execute(f"DELETE FROM {_TITLES} WHERE {which}", key)

    @contextmanager
    def _transaction(self, writing: bool) -> Iterator["Connection"]:
        import apsw

        try:
            # Even a reader must be able to roll back what a killed writer left.
            with closing(apsw.Connection(self.path, flags=apsw.SQLITE_OPEN_READWRITE)) as db:
                db.set_busy_timeout(_BUSY_TIMEOUT_MS)
                # The file may have come with a cloned repository.
                db.config(apsw.SQLITE_DBCONFIG_DEFENSIVE, 1)
                db.config(apsw.SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0)
                db.config(apsw.SQLITE_DBCONFIG_ENABLE_VIEW, 0)
                db.limit(apsw.SQLITE_LIMIT_LENGTH, _LARGEST_DATABASE)
                deadline = monotonic() + _LONGEST_TRANSACTION  # a trigger need never end
                db.set_progress_handler(lambda: monotonic() > deadline, 100_000)
                db.execute("PRAGMA secure_delete = on").fetchall()
                db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                yield db
                db.execute("COMMIT")
        except (apsw.Error, ValueError) as error:
            verb = "change" if writing else "read"
            raise CcsdError(f"cannot {verb} {self.path}: {error}") from None

    def _groups(self, db: "Connection") -> Collection[list[_Row]]:
        columns = _columns(db, "context_saves")
        if not columns and not db.execute("SELECT 1 FROM sqlite_schema").fetchall():
            return []
        if not columns >= {"content", "created_at"}:
            raise ValueError("it has no context_saves table of ctx-save's")
        # As bytes, so that one value of another type or encoding does not cost the others.
        wanted = (name if name in {*columns, "rowid"} else "''" for name in _Row._fields)
        query = ", ".join(f"CAST(coalesce({name}, '') AS BLOB)" for name in wanted)
        is_shared = "deleted_at" in columns
        present = "WHERE coalesce(deleted_at, '') = ''" if is_shared else ""
        groups: dict[tuple[str, ...], list[_Row]] = defaultdict(list)
        size = 0
        for values in db.execute(f"SELECT {query} FROM context_saves {present} ORDER BY rowid"):
            if (size := size + sum(map(len, values))) > _LARGEST_DATABASE:
                raise ValueError(f"it holds more than {_LARGEST_DATABASE >> 20} MiB of text")
            row = _Row(*[value.decode(errors="replace") for value in values])
            # The home folder as a project must not stand for all that version 3 keeps there.
            if not is_shared or self.project in (None, row.project_path):
                project = "" if self.project else row.project_path
                groups[row.session_id, row.created_at, project].append(row)
        return groups.values()

    def _snapshot(self, rows: list[_Row], titles: dict[tuple[str, str], str]) -> Saved | None:
        first = rows[0]
        if (created := parse_time(first.created_at)) is None or not is_plausible(created):
            return None
        items = [
            Item(row.category or "custom", row.content, one_line(row.title), split_tags([row.tags]))
            for row in rows
        ]
        title = titles.get((first.session_id, first.created_at), "")
        used = percentage(first.context_percentage)
        draft = Draft(title, first.session_id, created, used, first.model, items)
        return self._saved(draft, first.created_at, self.project or first.project_path)

    def _saved(self, draft: Draft, time: str, project: str) -> Saved:
        return Saved(draft, "sqlite", self.path, project, f"{draft.session_id}\n{time}\n{project}")


def _columns(db: "Connection", table: str) -> set[str]:
    return {column[1].lower() for column in db.execute(f"PRAGMA table_info({table})")}


def _titles(db: "Connection") -> dict[tuple[str, str], str]:
    if not _columns(db, _TITLES):
        return {}
    rows = db.execute(f"SELECT session_id, created_at, title FROM {_TITLES}")
    return {(session, time): str(title) for session, time, title in rows}
