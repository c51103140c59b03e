"""Opening the conversations of the catalog, and remembering the outlines of the last few."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ccsd.catalog.position import Position
from ccsd.catalog.session import Part, Session
from ccsd.catalog.view import View
from ccsd.errors import CcsdError
from ccsd.reading.entries import Thread
from ccsd.reading.outline import Outline, Transcript

_MOST_OUTLINES = 32
_MOST_RECORDS = 12_000  # in all but the newest outline; each takes about 600 bytes
_KEEP_LARGER_FOR = 120.0  # seconds


@dataclass
class _Remembered:
    outline: Outline = field(default_factory=Outline)
    lock: threading.Lock = field(default_factory=threading.Lock)


class OutlineCache:
    """Thread-safe."""

    def __init__(self, view: View) -> None:
        self.view = view
        self._remembered: dict[tuple[str, ...], _Remembered] = {}
        self._lock = threading.Lock()
        self._forgetting: threading.Timer | None = None

    def members(self, session: Session) -> list[Session]:
        """Of its conversation, the oldest first."""
        members = reversed(self.view.catalog.conversation(session))
        return [m for m in members if m is session or self.view.state(m) != "trashed"]

    def locate(self, session: Session, position: Position) -> tuple[Session, Part]:
        members = [m for m in self.members(session) if m.id.startswith(position.member.lower())]
        for member in members if position.member else [session]:
            for part in self.view.catalog.parts(member):
                if Position.of(member, part, 0).file == position.file:
                    if position.offset >= max(part.size, 1):
                        raise CcsdError(f"{position} lies past the end of the file", "not_found")
                    return member, part
        raise CcsdError(f"{position} is not in the conversation {session.id[:8]}", "not_found")

    @contextmanager
    def open(self, session: Session, position: Position | None = None) -> Iterator[Thread]:
        """The whole conversation, or the subagent that `position` is in."""
        members = self.members(session)
        files = [(member, member.transcript) for member in members]
        if position and position.file:
            member, part = self.locate(session, position)
            files = [(member, part)] if part.is_records else files
        sides = (_source(m, part) for m in members for part in self.view.catalog.parts(m)[1:])
        side_files = {source.start.file: source for source in sides}
        remembered = self._recall(tuple(part.path for _, part in files))
        with remembered.lock:
            # If reading fails half-way, the next request starts afresh.
            earlier, remembered.outline = remembered.outline, Outline()
            with Thread([_source(*file) for file in files], side_files, earlier) as thread:
                remembered.outline = thread.outline
                if len(thread.outline.chain.links) > _MOST_RECORDS:
                    self._forget_soon()
                yield thread

    def _recall(self, key: tuple[str, ...]) -> _Remembered:
        with self._lock:
            wanted = self._remembered.pop(key, None) or _Remembered()
            sizes = {k: len(each.outline.chain.links) for k, each in self._remembered.items()}
            while len(sizes) >= _MOST_OUTLINES or sum(sizes.values()) > _MOST_RECORDS:
                oldest = next(iter(sizes))
                del sizes[oldest], self._remembered[oldest]
            self._remembered[key] = wanted
            return wanted

    def _forget_soon(self) -> None:
        """Or an idle daemon would hold a huge outline until another conversation is read."""
        with self._lock:
            if self._forgetting:
                self._forgetting.cancel()
            self._forgetting = threading.Timer(_KEEP_LARGER_FOR, self._forget)
            self._forgetting.daemon = True
            self._forgetting.start()

    def _forget(self) -> None:
        with self._lock:
            self._remembered.clear()


def _source(member: Session, part: Part) -> Transcript:
    return Transcript(Position.of(member, part, 0), part.open)
