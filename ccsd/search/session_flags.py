"""What ordering and hiding need to know of each session.

A common word matches thousands of them. Kept ready like this, no Python code runs for each.
"""

import os
from collections import defaultdict

from ccsd.catalog.session import Session


class SessionFlags:
    def __init__(self) -> None:
        self.recency: dict[str, int] = defaultdict(int)
        self.headless: set[str] = set()
        self.only_kept: set[str] = set()  # expired or trashed
        self.empty: set[str] = set()  # gone, or without a message
        self.doubled: set[str] = set()  # the id lies in several project folders

    def note(self, session_id: str, versions: list[Session]) -> None:
        session = versions[0] if versions else None
        # One number, with the start of the id to break ties, takes half the memory of a pair.
        milliseconds = int(session.updated_at.timestamp() * 1000) if session else 0
        self.recency[session_id] = milliseconds << 64 | int.from_bytes(os.fsencode(session_id)[:8])
        for group, belongs in (
            (self.headless, session and session.is_headless),
            (self.only_kept, session and session.place == "kept"),
            (self.empty, not session or not session.summary.messages),
            (self.doubled, len(versions) > 1 and versions[1].place == versions[0].place),
        ):
            (group.add if belongs else group.discard)(session_id)
