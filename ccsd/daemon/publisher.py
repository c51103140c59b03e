"""Turning the catalog's feed into the events that subscribers get."""

import threading
from collections.abc import Callable, Container, Iterator
from datetime import UTC, datetime

import msgspec

from ccsd.catalog.feed import FeedReader
from ccsd.catalog.session import Session
from ccsd.catalog.view import View
from ccsd.claude.registry import Entry
from ccsd.protocol.activity import EventKind, SessionEvent
from ccsd.protocol.sessions import State

_IN_HOME, _GONE = ("active", "pending"), ("expired", "trashed", "remote", None)


class _Seen(msgspec.Struct, frozen=True, gc=False):
    session: Session | None = None
    state: State | None = None
    entry: Entry | None = None
    is_pinned: bool = False


_NOTHING = _Seen()


class Publisher:
    """Compares each changed session with what it last was. `erasing` holds those being deleted."""

    def __init__(
        self, view: View, erasing: Container[str], send: Callable[[list[bytes]], None]
    ) -> None:
        self._view, self._erasing, self._send = view, erasing, send
        self._reader = FeedReader(view.catalog.feed)
        self._seen: dict[str, _Seen] = {}
        self._number = 0
        self._lock = threading.Lock()

    def begin(self) -> None:
        """What exists at the start is no event."""
        self._reader.take()
        self._seen = self._look(self._all_ids())

    def publish(self) -> None:
        with self._lock:
            changes = self._reader.take()
            ids = self._all_ids() if changes is None else [change.id for change in changes]
            events = []
            for session_id, now in self._look(ids).items():
                before, self._seen[session_id] = self._seen.get(session_id, _NOTHING), now
                if now == _NOTHING:
                    del self._seen[session_id]
                for kind in _differences(before, now, session_id in self._erasing):
                    events.append(self._event(kind, session_id, before, now))
            if events:
                self._send(list(map(msgspec.json.encode, events)))

    def _all_ids(self) -> list[str]:
        view = self._view
        return [*self._seen, *view.presence.facts.entries, *(s.id for s in view.sessions())]

    def _look(self, ids: list[str]) -> dict[str, _Seen]:
        view, found = self._view, {}
        with view.catalog.lock:  # or a session on its way between two folders would seem lost
            entries = view.presence.facts.entries
            for session_id in dict.fromkeys(ids):
                session = view.catalog.get(session_id)
                state = view.state(session) if session else None
                is_pinned = session_id in view.pinned
                found[session_id] = _Seen(session, state, entries.get(session_id), is_pinned)
        return found

    def _event(self, kind: EventKind, session_id: str, before: _Seen, now: _Seen) -> SessionEvent:
        self._number += 1
        session = None if kind == "deleted" else now.session or before.session
        entry = now.entry or before.entry
        return SessionEvent(
            kind,
            self._number,
            datetime.now(UTC),
            session_id,
            session.title if session else None,
            (session and session.project) or (entry and entry.cwd) or None,
            now.state,
            now.entry.awaited if now.entry else None,
        )


def _differences(before: _Seen, now: _Seen, is_erasing: bool) -> Iterator[EventKind]:
    if now.entry and not before.entry:
        yield "opened"
    yield from _of_files(before, now, is_erasing)
    if before.entry and not now.entry:
        yield "closed"
    elif now.entry and now.entry.activity:
        if before.entry is None or _doing(before.entry) != _doing(now.entry):
            yield now.entry.activity


def _doing(entry: Entry) -> tuple[object, ...]:
    """With the time of a wait, which tells one permission prompt from the next."""
    is_waiting = entry.activity == "waiting"
    return entry.activity, entry.awaited, entry.status_updated_at if is_waiting else None


def _of_files(before: _Seen, now: _Seen, is_erasing: bool) -> list[EventKind]:
    old, new = before.session, now.session
    kinds: list[EventKind] = []
    if old and not new and (is_erasing or before.state in _GONE):
        kinds.append("deleted")
    elif now.state in _GONE and before.state not in _GONE:
        kinds.append("lost")
    elif now.state == "archived" and before.state in _IN_HOME:
        kinds.append("archived")
    elif now.state in _IN_HOME and old and before.state not in _IN_HOME:
        kinds.append("restored")
    elif new and now.state in _IN_HOME and (old is None or _size(new) > _size(old)):
        kinds.append("appended")
    if old and new and old.title != new.title and (old.summary.messages or new.name):
        kinds.append("renamed")
    is_told = is_erasing or (kinds and (old is None or kinds[0] not in ("appended", "renamed")))
    if _listed(before) != _listed(now) and not is_told:
        kinds.append("changed")
    return kinds


def _size(session: Session) -> int:
    return session.transcript.size + sum(part.size for part in session.side_parts)


def _listed(seen: _Seen) -> tuple[object, ...]:
    """What else a list shows."""
    return seen.state, seen.is_pinned, seen.session and seen.session.folder
