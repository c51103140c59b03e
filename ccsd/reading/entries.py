"""Turning the steps of an outline into entries."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, BinaryIO

from ccsd.catalog.position import Position
from ccsd.claude import speech, tools
from ccsd.claude.reader import Reader, decode
from ccsd.claude.records import Block, Record, prompt_text
from ccsd.claude.summary import parse_time
from ccsd.protocol.reading import Entry, ToolCall
from ccsd.reading.clipping import clip, clip_value, line, uncoloured
from ccsd.reading.outline import Outline, Place, PlacedLink, Transcript

_LONGEST_SUBJECT = 160
_RECORDS_BEFORE_A_PROMPT = 8


@dataclass(frozen=True)
class Detail:
    tools: bool = False
    thinking: bool = False
    longest_text: int = 100_000
    focus: Sequence[str] = ()

    def clip(self, text: str) -> str:
        return uncoloured(clip(text, self.longest_text, self.focus))


class Thread(ExitStack):
    """A conversation or a subagent, with its files open. `side_files` go by their base names."""

    def __init__(
        self,
        sources: list[Transcript],
        side_files: dict[str, Transcript],
        earlier: Outline | None = None,
    ) -> None:
        super().__init__()
        self.sources, self.side_files = sources, side_files
        with ExitStack() as opened:
            self.files: list[BinaryIO] = [opened.enter_context(s.open()) for s in sources]
            self.outline = (earlier or Outline()).read(self.files)
            self.push(opened.pop_all())

    def position(self, place: Place) -> str:
        return self.sources[place.source].position(place.offset)

    def entries(self, step: PlacedLink, detail: Detail) -> list[Entry]:
        data = self._bytes(step.value)
        record = decode(data, speech.Spoken) or speech.Spoken()
        position, at = self.position(step.value), parse_time(record.timestamp)
        found, thoughts = [], None
        for kind, said in speech.speech(record):
            if isinstance(said, Block):
                subject, call = self._call(said, record.cwd, detail)
                found.append(Entry(kind, subject, position, at, call))
            elif kind != "thinking":
                found.append(Entry(kind, detail.clip(said), position, at))
            elif detail.thinking:
                thoughts = thoughts or iter(speech.thoughts(data))
                if thought := next(thoughts, "").strip():
                    found.append(Entry(kind, detail.clip(thought), position, at))
        if step.value.kind is None and record.message and not record.is_display_only:
            told = speech.text_of(record.message.content)
            found.append(Entry("notice", detail.clip(told), position, at))
        return found

    def successful_calls(self, step: PlacedLink) -> list[tuple[str, tools.Input]]:
        calls = speech.blocks(self._record(step.value), "tool_use")
        return [(call.name, _input(call)) for call in calls if call.id not in self.outline.failed]

    def step_at(self, position: Position) -> PlacedLink | None:
        """A tool's result leads to its call. `position.member` has eight characters."""
        outline, links = self.outline, self.outline.chain.links
        starts = [source.start for source in self.sources]
        if (start := position._replace(offset=0)) not in starts:
            return outline.calls.get(outline.saved.get(position.file, ""))
        source = starts.index(start)
        after = bisect_right(links, (source, position.offset), key=_whereabouts)
        near = links[after - 1] if after else None
        if near and near.value.source == source:
            if position.offset < near.value.offset + near.value.length:
                position = position._replace(offset=near.value.offset)
        # The outline has only the first writing of a record, and this may be a later one.
        for _, _, record in islice(Reader(self.files[source], Record, position.offset), 1):
            answered = (result.tool_use_id for result in speech.blocks(record, "tool_result"))
            call = next((outline.calls[id] for id in answered if id in outline.calls), None)
            near = call or outline.chain.by_uuid.get(record.uuid) or near
        return near or next(iter(links), None)

    def _record(self, place: Place) -> Record:
        return decode(self._bytes(place), Record) or Record()

    def _bytes(self, place: Place) -> bytes:
        self.files[place.source].seek(place.offset)
        return self.files[place.source].read(place.length)

    def _call(self, block: Block, cwd: str | None, detail: Detail) -> tuple[str, ToolCall]:
        given = _input(block)
        call = ToolCall(line(block.name, _LONGEST_SUBJECT), block.id in self.outline.failed)
        place = self.outline.results.get(block.id)
        if block.name in tools.AGENT_TOOLS:
            launched = tools.launched_agent(self._bytes(place)) if place else None
            call.subagent = self._subagent(launched, given.get("prompt"))
        if detail.tools:
            call.input = clip_value(given, detail.longest_text, detail.focus)
            answers = speech.blocks(self._record(place), "tool_result") if place else []
            answer = next((each for each in answers if each.tool_use_id == block.id), block)
            if place or answer.content:
                call.result = detail.clip(speech.result_text(answer))
            if whole := self.side_files.get(tools.saved_result(answer) or ""):
                call.whole_result = whole.position(0)
        subject = tools.subject(block.name, given)
        return line(subject.removeprefix(f"{cwd}/"), _LONGEST_SUBJECT), call

    def _subagent(self, name: str | None, prompt: object) -> str | None:
        if name in self.side_files:
            return self.side_files[name].position(0)
        return self._subagents_by_prompt.get(hash(prompt.strip() if isinstance(prompt, str) else 0))

    @cached_property
    def _subagents_by_prompt(self) -> dict[int, str]:
        """For those that still run, and for old versions, which write them into the transcript."""
        found = {}
        for step in self.outline.chain.links:
            if step.is_sidechain and step.parent is None and step not in self.outline.live[:1]:
                found[hash(prompt_text(self._record(step.value)))] = self.position(step.value)
        for name, source in self.side_files.items():
            if name.endswith(".jsonl") and (prompt := _first_prompt(source)):
                found[hash(prompt)] = source.position(0)
        return found


def _whereabouts(step: PlacedLink) -> tuple[int, int]:
    return step.value.source, step.value.offset


def _input(call: Block) -> tools.Input:
    return decode(call.input, dict[str, Any]) or {}


def _first_prompt(source: Transcript) -> str:
    try:
        with source.open() as file:
            records = islice(Reader(file, Record), _RECORDS_BEFORE_A_PROMPT)
            return next(filter(None, (prompt_text(record) for _, _, record in records)), "")
    except OSError:
        return ""
