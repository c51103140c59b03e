"""The interface of both stores, and the cache that they share."""

import os
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from ccsd.catalog.references import fold
from ccsd.hashes import blake2b
from ccsd.protocol.snapshots import Snapshot, SnapshotRow, StoreKind
from ccsd.snapshots.drafts import Draft

_CACHED_BYTES = 16 << 20
# File times advance in ticks, so a file this young could change again and look the same.
_SETTLED_NS = 50_000_000


@dataclass
class Saved:
    """A snapshot in a store."""

    draft: Draft
    store: StoreKind
    path: str
    project: str
    key: str = ""  # tells it from the others in its file
    written_ns: int = 0  # orders the saves of one second

    @cached_property
    def id(self) -> str:
        return self.id_in(self.project)

    def id_in(self, project: str) -> str:
        """The id that it had while its project lay there."""
        identity = f"{self.path}\0{self.key}"
        if project != self.project:
            identity = identity.replace(self.project, project)
        return blake2b(os.fsencode(identity), 5)

    @cached_property
    def order(self) -> tuple[float, int]:
        return self.draft.created_at.timestamp(), self.written_ns

    @cached_property
    def row(self) -> SnapshotRow:
        draft = self.draft
        return SnapshotRow(
            self.id,
            draft.title,
            self.project,
            self.store,
            printable_path(self.path),
            draft.session_id,
            draft.created_at,
            draft.context_percentage,
            draft.model,
            dict(Counter(item.category for item in draft.items)),
            len(draft.items),
        )

    @cached_property
    def searchable(self) -> list[str]:
        """The folded text of each item. One without a title is found by the snapshot's."""
        return [
            fold("\n".join((item.title or self.draft.title, item.content, *item.tags)))
            for item in self.draft.items
        ]

    def whole(self) -> Snapshot:
        fields = (getattr(self.row, name) for name in SnapshotRow.__struct_fields__)
        return Snapshot(*fields, items=self.draft.items)  # type: ignore[misc]


@dataclass
class Contents:
    snapshots: list[Saved] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def extend(self, other: "Contents") -> None:
        self.snapshots += other.snapshots
        self.problems += other.problems


class SnapshotStore(Protocol):
    def read(self) -> Contents:
        """Never raises for what the files hold: it names the unreadable and gives the rest."""

    def add(self, drafts: list[Draft]) -> list[Saved]:
        """Each appears whole or not at all, and replaces nothing."""

    def remove(self, ids: Collection[str]) -> None: ...


def printable_path(path: str) -> str:
    return path.encode(errors="replace").decode()


def unreadable(path: str, reason: str) -> Contents:
    return Contents(problems=[printable_path(f"cannot read {path}: {reason}")])


class _Cache:
    """What files held, for as long as they look the same. The least used ones leave first."""

    def __init__(self) -> None:
        self._entries: OrderedDict[str, tuple[object, int, Contents]] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def read(self, key: str, files: list[os.stat_result], load: Callable[[], Contents]) -> Contents:
        looks = [(file.st_ino, file.st_size, file.st_ctime_ns) for file in files]
        with self._lock:
            if (entry := self._entries.get(key)) and entry[0] == looks:
                self._entries.move_to_end(key)
                return entry[2]
        is_settled = all(abs(time.time_ns() - file.st_ctime_ns) > _SETTLED_NS for file in files)
        contents, size = load(), sum(file.st_size for file in files)
        if is_settled and size <= _CACHED_BYTES and not contents.problems:
            with self._lock:
                self._bytes += size - self._entries.pop(key, (None, 0))[1]
                self._entries[key] = looks, size, contents
                while self._bytes > _CACHED_BYTES:
                    self._bytes -= self._entries.popitem(last=False)[1][1]
        return contents


cache = _Cache()
