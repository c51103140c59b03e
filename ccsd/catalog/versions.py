"""The versions of each session id, in little memory."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from ccsd.catalog.session import Key, Part, Session
from ccsd.files import COMPRESSED

_PLACES = ("home", "archive", "kept", "remote")


class Versions(Mapping[str, list[Session]]):
    """By id, the one that counts first. Changing needs the catalog's lock, and looking up none.

    Most ids have one session and an exact kept copy of it. Then only the session is stored, not
    in a list, and the copy is worked out from it when asked for.
    """

    def __init__(self, kept: Path) -> None:
        self._kept = str(kept)
        self._by_id: dict[str, Session | list[Session]] = {}
        self._visible: dict[str | Key, Session] = {}  # the first by its id, as a key takes memory

    def __getitem__(self, session_id: str) -> list[Session]:
        found = self._by_id[session_id]
        return found if isinstance(found, list) else [found, self._exact_copy(found)]

    def __contains__(self, session_id: object) -> bool:
        return session_id in self._by_id

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_id)

    def __len__(self) -> int:
        return len(self._by_id)

    def first(self, session_id: str) -> Session | None:
        return self._visible.get(session_id)

    def distinct(self, session_id: str) -> list[Session]:
        """Without the kept copy, if that is exact."""
        found = self._by_id.get(session_id, [])
        return found if isinstance(found, list) else [found]

    def visible(self) -> list[Session]:
        return list(self._visible.values())

    def add_only(self, session: Session) -> None:
        """For an id that has no version yet."""
        self._by_id[session.id], self._visible[session.id] = [session], session

    def put(self, key: Key, session: Session | None) -> Session | None:
        """Returns what was in its place."""
        session_id = key[2]
        known = self.get(session_id, [])
        before = next((other for other in known if other.key == key), None)
        versions = [other for other in known if other is not before]
        versions += filter(None, [session])
        versions.sort(key=lambda each: (_PLACES.index(each.place), -each.transcript.size))
        for other in known[1:]:
            self._visible.pop(other.key, None)
        if not versions:
            self._by_id.pop(session_id, None)
            self._visible.pop(session_id, None)
            return before
        first, *others = versions
        is_exact = bool(others) and others == [self._exact_copy(first)]
        self._by_id[session_id] = first if is_exact else versions
        self._visible[session_id] = first
        self._visible.update(
            (s.key, s) for s in others if s.place != "kept" or first.place == "kept"
        )
        return before

    def _exact_copy(self, session: Session) -> Session:
        folder = f"{self._kept}/{session.folder}"
        transcript, *side_parts = (
            Part(p.name, folder, p.size, p.mtime_ns, stored=f"{session.id}/{p.name}{COMPRESSED}")
            for p in (session.transcript, *session.side_parts)
        )
        return replace(session, place="kept", transcript=transcript, side_parts=tuple(side_parts))
