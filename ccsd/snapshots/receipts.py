"""The daemon's own note of what each session saved.

A session id inside a snapshot proves nothing, since a cloned repository can claim any. A receipt
lies outside every project and holds a digest of each item, never its text.
"""

import time
from pathlib import Path

import msgspec

from ccsd import files
from ccsd.claude.reader import decode
from ccsd.hashes import blake2b
from ccsd.locations import Data
from ccsd.protocol.snapshots import Item
from ccsd.snapshots.store import Saved

_VERSION = 1


class Receipt(msgspec.Struct):
    version: int
    saved_ns: int
    project: str
    snapshot: str
    items: list[str]


def digest(item: Item) -> str:
    return _digest(msgspec.json.encode(item))


def _digest(content: bytes) -> str:
    return blake2b(content, 16)


class Receipts:
    def __init__(self, data: str) -> None:
        self._sessions = Path(data, Data.SNAPSHOTS, "sessions")
        self._projects = Path(data, Data.SNAPSHOTS, "projects")

    def add(self, saved: Saved) -> None:
        project = saved.project.encode()
        if not (marker := self._projects / _digest(project)).exists():
            files.write_file(marker, project)
        if saved.draft.session_id:
            path = self._path(saved.draft.session_id)
            files.make_folder(path.parent)
            path.touch(0o600)
            items = [digest(item) for item in saved.draft.items]
            receipt = Receipt(_VERSION, time.time_ns(), saved.project, saved.id, items)
            files.append_line(path, msgspec.json.encode(receipt))

    def of(self, session_id: str) -> list[Receipt]:
        try:
            lines = self._path(session_id).read_bytes().splitlines()
        except FileNotFoundError:
            return []
        receipts = (decode(line, Receipt) for line in lines)
        return [receipt for receipt in receipts if receipt and receipt.version == _VERSION]

    def projects(self) -> set[str]:
        """Every directory that was saved into, though it may have no session."""
        return {marker.read_text("utf-8") for marker in self._projects.glob("[!.]*")}

    def _path(self, session_id: str) -> Path:
        return self._sessions / f"{_digest(session_id.encode())}.jsonl"
