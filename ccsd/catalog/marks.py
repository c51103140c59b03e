"""What must be remembered about a session, as empty files that `ls` and `rm` can handle."""

from collections.abc import Iterator
from pathlib import Path

from ccsd.catalog.feed import Feed
from ccsd.claude.layout import SESSION_ID
from ccsd.files import sync, write_file


class Marks:
    """A durable set of session ids. With a `feed`, each change is one of the session's state."""

    def __init__(self, folder: Path, feed: Feed | None = None) -> None:
        self._folder, self._feed = folder, feed
        self._ids = {path.name for path in folder.glob("*") if SESSION_ID.fullmatch(path.name)}

    def __contains__(self, session_id: object) -> bool:
        return session_id in self._ids

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._ids))

    def __len__(self) -> int:
        return len(self._ids)

    def add(self, session_id: str) -> None:
        if session_id not in self._ids:
            write_file(self._folder / session_id, b"")
            self._ids.add(session_id)
            self._publish(session_id)

    def discard(self, session_id: str) -> None:
        if session_id in self._ids:
            (self._folder / session_id).unlink(missing_ok=True)
            sync(self._folder)
            self._ids.discard(session_id)
            self._publish(session_id)

    def _publish(self, session_id: str) -> None:
        if self._feed:
            self._feed.publish("state", session_id)
