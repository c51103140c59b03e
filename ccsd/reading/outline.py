"""Where the steps of a conversation lie in its files, so that any page is a few seeks away."""

from collections.abc import Callable
from typing import BinaryIO, NamedTuple

import msgspec

from ccsd.catalog.position import Position
from ccsd.claude.chain import Chain, Link
from ccsd.claude.events import Call, EntryKind, Outcome, Result
from ccsd.claude.interpreter import interpret
from ccsd.claude.prompt_queue import Queued, with_queued_prompts
from ccsd.claude.reader import Reader
from ccsd.claude.records import Record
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
    calls: tuple[type[Call], ...]  # the kinds of call that it makes


PlacedLink = Link[Place]


class Outline:
    """Holds no text. `read` takes the files of a conversation, the oldest first."""

    def __init__(self) -> None:
        self.chain: Chain[Place] = Chain()
        self.results: dict[str, Place] = {}  # by the id of the call
        self.calls: dict[str, PlacedLink] = {}
        self.failed: dict[str, Outcome] = {}  # the calls that did not succeed
        self.saved: dict[str, str] = {}  # the call for each file in tool-results/
        self.live: list[PlacedLink] = []
        self._queues: dict[int, list[Queued]] = {}  # by file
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
            queue = self._queues.setdefault(number, [])
            reader = Reader(file, Record, start)
            for offset, length, record in with_queued_prompts(reader, file, queue):
                if self.chain.wants(record):
                    self._add(record, Place(number, offset, length, None, ()))
            if number + 1 < len(known) and len(self.chain.links) > before:
                return Outline().read(files)
            if reader.offset != start or number == len(known):
                known[number : number + 1] = [(reader.offset, probe(file, reader.offset))]
        if len(self.chain.links) > size:
            self.live = self.chain.live()
        return self

    def _add(self, record: Record, place: Place) -> None:
        self.chain.add(record, events := interpret(record), place)
        for event in events:
            if event.kind and (place.kind in (None, "thinking") or event.kind == "prompt"):
                place.kind = event.kind
            if isinstance(event, Call):
                place.calls += (type(event),)
                self.calls[event.id] = self.chain.links[-1]
            elif isinstance(event, Result):
                self.results[event.id] = place
                if event.outcome != "done":
                    self.failed[event.id] = event.outcome
                if name := event.saved_as:
                    self.saved[name] = event.id
