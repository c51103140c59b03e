"""What the daemon asks of whoever writes the index, and what it hears back."""

from datetime import datetime

import msgspec

from ccsd.catalog.session import Part
from ccsd.search.database import IndexedFile

COST_OF_A_FILE = 20_000
_CHECKING_IS_CHEAPER = 16  # than indexing


class Task(msgspec.Struct, array_like=True, gc=False):
    """A file as it is now, and what the index has of it. The talk is indexed before the tools."""

    source: IndexedFile
    part: Part
    titles: tuple[str, ...]
    updated_at: datetime  # of its session

    @property
    def at(self) -> int:
        """The time of text that has none of its own."""
        return min(self.part.mtime_ns // 10**9, int(self.updated_at.timestamp()))

    @property
    def needs_talk(self) -> bool:
        source, part = self.source, self.part
        is_same = (source.size, source.mtime_ns) == (part.size, part.mtime_ns)
        return not is_same or source.titles != self.titles

    @property
    def is_done(self) -> bool:
        return not self.needs_talk and self.source.tools_offset == self.source.talk_offset

    @property
    def is_at_start(self) -> bool:
        return not (self.source.talk_offset if self.needs_talk else self.source.tools_offset)

    @property
    def has_only_grown(self) -> bool:
        source, part = self.source, self.part
        return source.inode == part.inode and source.size < part.size

    @property
    def is_append(self) -> bool:
        source = self.source
        return self.has_only_grown and 0 < source.tools_offset == source.talk_offset

    @property
    def cost(self) -> int:
        """Of all that is left, in bytes to read."""
        done = self.source.tools_offset if self.source.tools_offset <= self.part.size else 0
        to_check = done if self.needs_talk and not self.has_only_grown else 0
        return COST_OF_A_FILE + self.part.size - done + to_check // _CHECKING_IS_CHEAPER


class Advance(msgspec.Struct, tag=True):
    """Take each task one stage on, in order, until about `budget` bytes are read."""

    tasks: list[Task]
    budget: int


class Merge(msgspec.Struct, tag=True):
    """One step of rewriting the tables, which leaves out every word of a removed row."""

    is_first: bool


class Outcome(msgspec.Struct):
    sources: list[IndexedFile] = []
    unreadable: dict[int, str] = {}  # by source; "" for a file that has moved or gone
    has_merged: bool = False


Job = Advance | Merge
