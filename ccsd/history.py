"""What was moved or lost, when and why. It holds no titles, so `delete` need not edit it."""

import logging
from collections import deque
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from ccsd.claude.reader import Reader
from ccsd.locations import Data
from ccsd.protocol.changes import LogEntry

_LARGEST = 2 << 20
log = logging.getLogger(__name__)


class History:
    def __init__(self, data: Path) -> None:
        self._path, self._older = data / Data.HISTORY, data / Data.OLDER_HISTORY

    def add(self, action: str, session_id: str, reason: str) -> None:
        entry = LogEntry(datetime.now(UTC).replace(microsecond=0), action, session_id, reason)
        try:
            with self._path.open("ab") as file:
                file.write(msgspec.json.encode(entry) + b"\n")
                is_full = file.tell() > _LARGEST
            if is_full:
                self._path.replace(self._older)
        except OSError as error:  # the change itself is done, and must be reported as done
            log.warning("cannot write the history: %s", error)

    def last(self, count: int) -> list[LogEntry]:
        entries: deque[LogEntry] = deque(maxlen=min(count, _LARGEST))
        for path in (self._older, self._path):
            if path.exists():
                with path.open("rb") as file:
                    entries.extend(entry for _, _, entry in Reader(file, LogEntry))
        return list(entries)
