"""Which of other machines' sessions the catalog shows, and under which id.

A version is hidden if another one has its start and its newest turn. One that carries on a local
session takes that session's id. Any other gets an id that differs in its first 8 digits.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import count
from zlib import crc32

from msgspec.structs import replace

from ccsd.catalog.session import Part, Session


def family_of(session_id: str) -> str:
    """What the ids of a conversation's branches on different machines have in common."""
    return session_id[8:]


def has_turn(digests: bytes, turn: int) -> bool:
    return not turn or turn.to_bytes(8, "little") in digests


def start_of(session: Session) -> int:
    """The digest of its first message, or 0 if it has no turn."""
    return session.summary.keys[0] if session.summary.newest_turn else 0


def holds(fuller: Session, other: Session) -> bool:
    """Turns are only ever appended, so whoever has both ends of a version has all of it."""
    digests, turn = fuller.summary.digests, other.summary.newest_turn
    if not turn:
        return fuller.id == other.id
    return has_turn(digests, turn) and has_turn(digests, start_of(other))


class RemoteSessions:
    """The catalog calls this under its lock. `by_id` is its table of versions."""

    def __init__(self, by_id: Mapping[str, list[Session]]) -> None:
        self._by_id = by_id
        self._offered: dict[str, list[Session]] = {}
        self._ids: dict[str, set[str]] = defaultdict(set)  # by family; empty until it is needed

    def offer(self, family: str, sessions: list[Session]) -> None:
        if not self._ids:
            self._note(self._by_id)
        if sessions:
            self._offered[family] = sessions
        else:
            self._offered.pop(family, None)

    def affected(self, session_ids: list[str]) -> set[str]:
        """The families to arrange anew after these local sessions have changed."""
        if self._ids or self._offered:
            self._note(session_ids)
        return {family for i in session_ids if (family := family_of(i)) in self._offered}

    def _note(self, session_ids: Iterable[str]) -> None:
        for session_id in session_ids:
            self._ids[family_of(session_id)].add(session_id)

    def versions(self, family: str) -> list[Session]:
        """All that the catalog has of a family."""
        if not self._ids:
            self._note(self._by_id)
        return [s for i in sorted(self._ids.get(family, ())) for s in self._by_id.get(i, ())]

    def arrange(self, family: str) -> list[Session]:
        local = [session for session in self.versions(family) if session.place != "remote"]
        fullest: list[Session] = []
        for session in self._offered.get(family, ()):
            if not any(holds(other, session) for other in (*local, *fullest)):
                fullest = [*(other for other in fullest if not holds(session, other)), session]
        shown: dict[str, Session] = {}
        for session in fullest:
            placed = _placed(session, local, set(shown))
            shown[placed.id] = placed
        self._note(shown)
        return list(shown.values())


def _placed(session: Session, local: list[Session], taken: set[str]) -> Session:
    for earlier in sorted(local, key=lambda other: other.id != session.id):
        namesakes = [other for other in local if other.id == earlier.id]
        is_kin = earlier.id == session.id or earlier.summary.newest_turn
        if is_kin and earlier.id not in taken and all(_continues(session, s) for s in namesakes):
            project = earlier.project or session.project
            return replace(_renamed(session, earlier.id), folder=earlier.folder, project=project)
    taken = taken | {other.id for other in local}
    seeds = (f"{session.machine_id} {session.id} {number}".encode() for number in count())
    others = (f"{crc32(seed):08x}{family_of(session.id)}" for seed in seeds)
    is_free = session.id not in taken
    return session if is_free else _renamed(session, next(i for i in others if i not in taken))


def _continues(session: Session, earlier: Session) -> bool:
    turn = earlier.summary.newest_turn
    is_level = bool(turn) and turn == session.summary.newest_turn  # it only begins earlier
    return not (earlier.error or is_level) and has_turn(session.summary.digests, turn)


def _renamed(session: Session, new_id: str) -> Session:
    def renamed(part: Part) -> Part:
        return replace(part, name=part.name.replace(session.id, new_id))

    side_parts = tuple(map(renamed, session.side_parts))
    return replace(
        session, id=new_id, transcript=renamed(session.transcript), side_parts=side_parts
    )
