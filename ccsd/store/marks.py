"""What must be remembered about a session, as empty files that `ls` and `rm` can handle."""

from collections.abc import Iterator
from pathlib import Path

from ccsd.claude.layout import SESSION_ID
from ccsd.files import sync_folder, write_file


class Marks:
    """A durable set of session ids."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._ids = {path.name for path in folder.glob("*") if SESSION_ID.fullmatch(path.name)}

    def __contains__(self, session_id: str) -> bool:
        return session_id in self._ids

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._ids))

    def __len__(self) -> int:
        return len(self._ids)

    def add(self, session_id: str) -> None:
        if session_id not in self._ids:
            write_file(self._folder / session_id, b"")
            self._ids.add(session_id)

    def discard(self, session_id: str) -> None:
        if session_id in self._ids:
            (self._folder / session_id).unlink(missing_ok=True)
            sync_folder(self._folder)
            self._ids.discard(session_id)
