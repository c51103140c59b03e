"""Which records of a transcript are the conversation, and which were rewound."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from typing import Generic, Literal, TypeVar

import msgspec

from ccsd.claude.events import Command, Event, Prompt, Result
from ccsd.claude.interpreter import interpret, is_turn
from ccsd.claude.records import MESSAGE_TYPES, Record

T = TypeVar("T")

# Old versions chain through progress records, of which a file can hold millions.
_MOST_DETOURS = 4096

Role = Literal["reply", "result", "message", "boundary", "note"]


class Link(msgspec.Struct, Generic[T], gc=False):
    number: int  # in the order of arrival
    parent: str | None
    role: Role
    message_id: str | None
    is_turn: bool
    is_sidechain: bool
    value: T


class Chain(Generic[T]):
    """The tree that `parentUuid` makes, with a value of the caller's for each record.

    The files of a continuation can be added one after another, the oldest first.
    """

    def __init__(self) -> None:
        self.links: list[Link[T]] = []
        self.by_uuid: dict[str, Link[T]] = {}
        self._detours: OrderedDict[str, str | None] = OrderedDict()
        self._caveats: set[str] = set()
        self._latest: str | None = None  # outside sidechains

    def wants(self, record: Record) -> bool:
        """Call it for every record in turn, and `add` those for which it is true."""
        if not record.uuid:
            return False
        if record.type == "progress":
            self._detour(record.uuid, self._parent_uuid(record))
            return False
        earlier = self.by_uuid.get(record.uuid)
        if earlier is None:
            return True
        # A message that outlived a compaction is written again, now after the summary. It keeps
        # its first place, and what follows it also follows the summary.
        parent_uuid = self._parent_uuid(record)
        parent = self.by_uuid.get(parent_uuid or "")
        if parent and parent.number > earlier.number and parent_uuid != earlier.parent:
            self._detour(record.uuid, parent_uuid)
        return False

    def add(self, record: Record, events: list[Event], value: T) -> None:
        parent = self._parent_uuid(record)
        # Old versions write the caveat before local commands once, and hang every later `! command`
        # on it. That is no rewind.
        if parent in self._caveats and any(map(_is_command, events)):
            parent = self._latest
        elif record.is_meta and not events:
            self._caveats.add(record.uuid)
        if not record.is_sidechain:
            self._latest = record.uuid
        self.by_uuid[record.uuid] = link = Link(
            len(self.links),
            parent,
            _role(record, events),
            record.message.id if record.message else None,
            is_turn(record),
            bool(record.is_sidechain),
            value,
        )
        self.links.append(link)

    def live(self) -> list[Link[T]]:
        """From the first record to the newest turn, through every compaction."""
        turns = [link for link in self.links if link.is_turn] or self.links
        if not turns:
            return []
        own = (link for link in reversed(turns) if not link.is_sidechain)
        return self._ending_in(next(own, turns[-1]))

    def through(self, link: Link[T]) -> list[Link[T]]:
        """The branch that holds `link`, as it was when it was left."""
        below, leaf = {link.number}, link
        for other in self.links[link.number + 1 :]:
            if (parent := self._parent(other)) and parent.number in below:
                below.add(other.number)
                leaf = other if other.is_turn else leaf
        return self._ending_in(leaf)

    def _detour(self, uuid: str, to: str | None) -> None:
        self._detours[uuid] = to
        if len(self._detours) > _MOST_DETOURS:
            self._detours.popitem(last=False)

    def _parent_uuid(self, record: Record) -> str | None:
        uuid = record.parent_uuid or record.logical_parent_uuid
        return self._detours.get(uuid, uuid) if uuid else None

    def _parent(self, link: Link[T]) -> Link[T] | None:
        if link.parent is None and link.role != "boundary":
            return None
        if parent := self.by_uuid.get(link.parent or ""):
            return parent
        # Its parent was on a damaged line. What came before is still the conversation.
        earlier = (self.links[number] for number in range(link.number - 1, -1, -1))
        return next((other for other in earlier if other.is_sidechain == link.is_sidechain), None)

    def _ancestry(self, start: Link[T], seen: set[int]) -> Iterator[Link[T]]:
        link: Link[T] | None = start
        while link and link.number not in seen:
            seen.add(link.number)
            yield link
            link = self._parent(link)

    def _ending_in(self, leaf: Link[T]) -> list[Link[T]]:
        trunk: set[int] = set()
        replies = {link.message_id for link in self._ancestry(leaf, trunk) if link.message_id}
        children: dict[int, list[Link[T]]] = {}
        for link in self.links:
            if link.number not in trunk and (parent := self._parent(link)):
                if link.is_sidechain == parent.is_sidechain:
                    children.setdefault(parent.number, []).append(link)
        # Parallel tool calls and their results hang beside the trunk, as rewound turns do.
        kept, unvisited = set(trunk), [(n, n == leaf.number) for n in trunk if n in children]
        while unvisited:
            number, is_past_leaf = unvisited.pop()
            for link in children.get(number, ()):
                if (
                    is_past_leaf
                    or link.role == "result"
                    or (link.role == "reply" and link.message_id in replies)
                    or (link.role == "note" and number not in trunk)
                ):
                    kept.add(link.number)
                    unvisited.append((link.number, is_past_leaf))
        # Records are not always written in chain order.
        placed: set[int] = set()
        runs = (list(self._ancestry(self.links[number], placed)) for number in sorted(kept))
        return [link for run in runs for link in reversed(run)]


def _is_command(event: Event) -> bool:
    return isinstance(event, Command) or (isinstance(event, Prompt) and event.text[:1] in "!/")


def _role(record: Record, events: list[Event]) -> Role:
    if record.type not in MESSAGE_TYPES:
        return "boundary" if record.subtype == "compact_boundary" else "note"
    if record.type == "assistant":
        return "reply"
    return "result" if any(isinstance(event, Result) for event in events) else "message"


def live_chain(records: Iterable[tuple[Record, T]]) -> list[T]:
    """The values paired with the records of the conversation, in its order, each uuid once."""
    chain: Chain[T] = Chain()
    for record, value in records:
        if chain.wants(record):
            chain.add(record, interpret(record), value)
    return [link.value for link in chain.live()]
