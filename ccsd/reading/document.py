"""A whole conversation in memory, made of records from anywhere, for the renderers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

import msgspec

from ccsd.catalog.position import Position
from ccsd.protocol.reading import LONGEST_TEXT, Entry
from ccsd.reading.entries import Detail, Thread
from ccsd.reading.outline import Transcript

Records = Iterable[Mapping[str, Any]]


@dataclass
class Document:
    title: str
    facts: Sequence[tuple[str, str]]  # labels and values for under the title
    entries: list[Entry]
    subagents: dict[str, list[Entry]] = field(default_factory=dict)  # by ToolCall.subagent

    @classmethod
    def of(
        cls,
        title: str,
        facts: Sequence[tuple[str, str]],
        records: Records,
        subagents: Mapping[str, Records] | None = None,
    ) -> "Document":
        """Takes records as JSON objects, and subagents by their file's name, `agent-ID.jsonl`."""
        side_files = {name: _source(name, each) for name, each in (subagents or {}).items()}
        inner = {each.position(0): _entries(each, side_files) for each in side_files.values()}
        return cls(title, facts, _entries(_source("", records), side_files), inner)


def _source(name: str, records: Records) -> Transcript:
    content = msgspec.json.Encoder().encode_lines(records)
    return Transcript(Position("", name, 0), lambda: BytesIO(content))


def _entries(source: Transcript, side_files: dict[str, Transcript]) -> list[Entry]:
    detail = Detail(tools=True, thinking=True, longest_text=LONGEST_TEXT)
    with Thread([source], side_files) as thread:
        steps = (step for step in thread.outline.live if step.value.kind)
        return [entry for step in steps for entry in thread.entries(step, detail)]
