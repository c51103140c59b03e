"""Which members of a continuation chain are one conversation, and which are redundant."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ccsd.claude.summary import Summary


@dataclass
class Lineage:
    """Pure data over session ids. A session that no chain names is its own conversation."""

    follows: dict[str, str] = field(default_factory=dict)  # member -> the one that carries it on
    redundant: dict[str, str] = field(default_factory=dict)  # member -> why dedupe may take it
    originals: dict[str, list[str]] = field(default_factory=dict)  # copy -> what it continues
    _members: dict[str, list[str]] = field(default_factory=dict)

    def head(self, session_id: str) -> str:
        while session_id in self.follows:
            session_id = self.follows[session_id]
        return session_id

    def members(self, session_id: str) -> list[str]:
        """The whole conversation: its head, then the others from the newest to the oldest."""
        return self._members.get(self.head(session_id)) or [session_id]

    def _join(self, member: str, carrier: str, redundant_because: str | None) -> None:
        above = carrier
        while above != member and above in self.follows:
            above = self.follows[above]
        if above == member:  # it would close a circle
            return
        self.follows[member] = carrier
        self.redundant.pop(member, None)
        if redundant_because:
            self.redundant[member] = redundant_because

    def _distance(self, session_id: str) -> int:
        steps = 0
        while session_id in self.follows:
            session_id, steps = self.follows[session_id], steps + 1
        return steps


def trace(summaries: Mapping[str, Summary]) -> Lineage:
    """Compares uuids, never counts: a copy that starts at a compaction is shorter, yet newer."""
    lineage = Lineage()
    needed_by_a_stub = set()
    for original_id, original in sorted(summaries.items()):
        for copy_id, turn_when_copied in original.continued_in.items():
            copy = summaries.get(copy_id)
            if copy is None or copy_id == original_id:
                continue
            lineage.originals.setdefault(copy_id, []).append(original_id)
            has_gone_on = f"has no turn of its own, and {original_id[:8]} has gone on"
            if not copy.newest_turn and original.newest_turn == turn_when_copied:
                needed_by_a_stub.add(original_id)
                lineage._join(copy_id, original_id, None)
            elif copy.newest_turn and (
                not original.newest_turn or original.newest_turn in copy.keys
            ):
                lineage._join(original_id, copy_id, f"continued in {copy_id[:8]}")
            elif not copy.newest_turn or copy.newest_turn in original.keys:
                lineage._join(copy_id, original_id, has_gone_on)
    for original_id in needed_by_a_stub:
        lineage.redundant.pop(original_id, None)
    for member in sorted(lineage.follows, key=lineage._distance):
        head = lineage.head(member)
        lineage._members.setdefault(head, [head]).append(member)
    return lineage
