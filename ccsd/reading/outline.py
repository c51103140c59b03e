"""Where the steps of a conversation lie in its files, so that any page is a few seeks away."""

from collections.abc import Callable
from typing import BinaryIO, NamedTuple

import msgspec

from ccsd.catalog.position import Position
from ccsd.claude import speech, tools
from ccsd.claude.chain import Chain, Link
from ccsd.claude.reader import Reader
from ccsd.claude.records import Block
from ccsd.claude.speech import EntryKind, Spoken
from ccsd.claude.summary import probe


class Transcript(NamedTuple):
    """A transcript or a side file, on disk or in memory."""

    start: Position
    open: Callable[[], BinaryIO]

    def position(self, offset: int) -> str:
        return str(self.start._replace(offset=offset))


class Place(msgspec.Struct, gc=False):
    source: int
    offset: int
    length: int
    kind: EntryKind | None  # None if the record is no step
    tools: tuple[str, ...]  # the names of those that it calls


PlacedLink = Link[Place]


class Outline:
    """Holds no text. `read` takes the files of a conversation, the oldest first."""

    def __init__(self) -> None:
        self.chain: Chain[Place] = Chain()
        self.results: dict[str, Place] = {}  # by the id of the call
        self.calls: dict[str, PlacedLink] = {}
        self.failed: set[str] = set()
        self.saved: dict[str, str] = {}  # the call for each file in tool-results/
        self.live: list[PlacedLink] = []
        self._read_so_far: list[tuple[int, int]] = []  # an offset and a probe for each file

    def read(self, files: list[BinaryIO]) -> "Outline":
        """Returns itself if the last file has only grown, else a new outline."""
        known = self._read_so_far
        if any(probe(file, end) != sum_ for file, (end, sum_) in zip(files, known, strict=False)):
            return Outline().read(files)
        size = len(self.chain.links)
        for number, file in enumerate(files):
            start = known[number][0] if number < len(known) else 0
            before = len(self.chain.links)
            reader = Reader(file, Spoken, start)
            for offset, length, record in reader:
                if self.chain.wants(record):
                    self._add(record, Place(number, offset, length, None, ()))
            if number + 1 < len(known) and len(self.chain.links) > before:
                return Outline().read(files)
            if reader.offset != start or number == len(known):
                known[number : number + 1] = [(reader.offset, probe(file, reader.offset))]
        if len(self.chain.links) > size:
            self.live = self.chain.live()
        return self

    def _add(self, record: Spoken, place: Place) -> None:
        self.chain.add(record, place)
        for kind, said in speech.speech(record):
            if place.kind in (None, "thinking"):
                place.kind = kind
            if isinstance(said, Block):
                place.tools += (said.name,)
                self.calls[said.id] = self.chain.links[-1]
        for result in speech.blocks(record, "tool_result"):
            self.results[result.tool_use_id] = place
            if result.is_error:
                self.failed.add(result.tool_use_id)
            if name := tools.saved_result(result):
                self.saved[name] = result.tool_use_id
