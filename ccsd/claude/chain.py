"""Which records of a transcript are the conversation, and which were rewound.

Branches have many causes: parallel calls, retried API errors, a cleared context, two terminals.
So every record belongs to the conversation unless a person went back, which shows as a new prompt
at the very place of an earlier one, or as Claude Code's mark for a rewind to the start.
"""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from typing import Generic, Literal, TypeVar

import msgspec

from ccsd.claude.events import Command, Event, Prompt
from ccsd.claude.interpreter import interpret, is_rewind_to_start, is_turn
from ccsd.claude.records import Record

T = TypeVar("T")

# Old versions chain through progress records, of which a file can hold millions.
_MOST_DETOURS = 4096

# A "prompt" begins a turn. A "note" is passed over in finding the place where it does.
Role = Literal["prompt", "boundary", "step", "note"]


class Link(msgspec.Struct, Generic[T], gc=False):
    number: int  # in the order of arrival
    parent: str | None
    role: Role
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
        self._roots: list[Link[T]] = []  # the one that has the latest reply, and any later ones
        self._is_back_at_start = False
        self._restarts: list[tuple[Link[T], Link[T]]] = []  # a rewound root, and its successor

    def wants(self, record: Record) -> bool:
        """Call it for every record in turn, and `add` those for which it is true."""
        if not record.uuid:
            self._is_back_at_start |= is_rewind_to_start(record)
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
        role = _role(record, events)
        link = Link(len(self.links), parent, role, bool(record.is_sidechain), value)
        self.by_uuid[record.uuid] = link
        self.links.append(link)
        if not record.is_sidechain:
            self._follow_roots(record, link)

    def _follow_roots(self, record: Record, link: Link[T]) -> None:
        """The mark can come before or after the new root, so the next reply settles it."""
        if link.parent is None and link.role != "boundary":
            self._roots.append(link)
        if record.type == "assistant":
            if self._is_back_at_start:
                self._restarts += ((root, self._roots[-1]) for root in self._roots[:-1])
            self._is_back_at_start = False
            del self._roots[:-1]

    def live(self) -> list[Link[T]]:
        """The conversation in its order, through every compaction."""
        own = [link for link in self.links if not link.is_sidechain]
        has_turns = any(link.role != "note" for link in own)
        return self._without_rewound(own if has_turns else self.links)

    def through(self, link: Link[T]) -> list[Link[T]]:
        """The inline subagent or the rewound branch that holds `link`, as it was when left."""
        links = [other for other in self.links if other.is_sidechain == link.is_sidechain]
        children = self._children(links)
        if link.is_sidechain:
            *_, root = self._ancestry(link, set())
            links = sorted(_subtree(root, children, set()), key=lambda other: other.number)
        last = max(other.number for other in _subtree(link, children, set()))
        return self._without_rewound([other for other in links if other.number <= last])

    def _detour(self, uuid: str, to: str | None) -> None:
        self._detours[uuid] = to
        if len(self._detours) > _MOST_DETOURS:
            self._detours.popitem(last=False)

    def _parent_uuid(self, record: Record) -> str | None:
        uuid = record.parent_uuid or record.logical_parent_uuid
        return self._detours.get(uuid, uuid) if uuid else None

    def _parent(self, link: Link[T]) -> Link[T] | None:
        if link.parent is None:
            return None
        if parent := self.by_uuid.get(link.parent):
            return parent
        # Its parent was on a damaged line, so it follows whatever came before.
        earlier = (self.links[number] for number in range(link.number - 1, -1, -1))
        return next((other for other in earlier if other.is_sidechain == link.is_sidechain), None)

    def _ancestry(self, start: Link[T], seen: set[int]) -> Iterator[Link[T]]:
        link: Link[T] | None = start
        while link and link.number not in seen:
            seen.add(link.number)
            yield link
            link = self._parent(link)

    def _children(self, links: list[Link[T]]) -> dict[int, list[Link[T]]]:
        children: dict[int, list[Link[T]]] = {}
        for link in links:
            if parent := self._parent(link):
                children.setdefault(parent.number, []).append(link)
        return children

    def _without_rewound(self, links: list[Link[T]]) -> list[Link[T]]:
        placed = self._rewound(links)
        ordered: list[Link[T]] = []
        for link in links:
            if link.number in placed:
                continue
            parent = self.by_uuid.get(link.parent or "")
            if parent and parent.number > link.number:  # written out of order
                run = list(self._ancestry(link, placed))[::-1]
                # A compaction can name one of the records that follow it as its parent.
                ordered += [link, *run[:-1]] if self._parent(run[0]) is link else run
            else:
                placed.add(link.number)
                ordered.append(link)
        return ordered

    def _rewound(self, links: list[Link[T]]) -> set[int]:
        rewound: set[int] = set()
        children: dict[int, list[Link[T]]] = {}
        for branch, new_prompt in self._replaced(links):
            children = children or self._children(links)
            left = list(_subtree(branch, children, rewound))
            # A branch that went on afterwards is another terminal's.
            later = (link for link in left if link.number >= new_prompt.number)
            if any(link.role in ("prompt", "boundary") for link in later):
                rewound.difference_update(link.number for link in left)
        return rewound

    def _replaced(self, links: list[Link[T]]) -> Iterator[tuple[Link[T], Link[T]]]:
        """The start of each branch whose place a later prompt took, and that prompt."""
        yield from (pair for pair in self._restarts if pair[1].number <= links[-1].number)
        ways: dict[int, list[Link[T]]] = {}  # by place: from the latest prompt there up to it
        for link in links:
            if link.role == "boundary":  # what follows a compaction can hang on any older record
                ways.clear()
            if link.role != "prompt":
                continue
            way = []
            for above in self._ancestry(link, set()):
                way.append(above)
                if above is not link and above.role != "note":
                    break
            if len(way) > 1:
                place, shared = way[-1].number, {each.number for each in way}
                if own := [each for each in ways.get(place, ()) if each.number not in shared]:
                    yield own[-1], link
                ways[place] = way


def _subtree(top: Link[T], children: dict[int, list[Link[T]]], seen: set[int]) -> Iterator[Link[T]]:
    waiting = [top]
    while waiting:
        if (link := waiting.pop()).number not in seen:
            seen.add(link.number)
            yield link
            waiting += children.get(link.number, ())


def _is_command(event: Event) -> bool:
    return isinstance(event, Command) or (isinstance(event, Prompt) and event.form != "typed")


def _role(record: Record, events: list[Event]) -> Role:
    if record.type == "user":
        if any(isinstance(event, Prompt) and not event.is_in_result for event in events):
            return "prompt"
    elif record.subtype == "compact_boundary":
        return "boundary"
    # An API error is written late, on the record that was being answered.
    return "step" if record.subtype == "api_error" or is_turn(record) else "note"


def live_chain(records: Iterable[tuple[Record, T]]) -> list[T]:
    """The values paired with the records of the conversation, in its order, each uuid once."""
    chain: Chain[T] = Chain()
    for record, value in records:
        if chain.wants(record):
            chain.add(record, interpret(record), value)
    return [link.value for link in chain.live()]
