"""Turning the steps of an outline into entries."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import BinaryIO, TypeVar

from ccsd.catalog.position import Position
from ccsd.claude import tools
from ccsd.claude.events import AgentLaunch, AgentMessage, Call, Prompt, Result, Said, Thinking
from ccsd.claude.interpreter import events_of, interpret, prompt_text
from ccsd.claude.prompt_queue import queued_uuid
from ccsd.claude.reader import Reader, read_at
from ccsd.claude.records import Record
from ccsd.claude.summary import parse_time
from ccsd.escapes import without_escapes
from ccsd.protocol.reading import Entry, ToolCall
from ccsd.reading.clipping import clip, clip_value, line
from ccsd.reading.outline import Outline, Place, PlacedLink, Transcript

C = TypeVar("C", bound=Call)

_LONGEST_SUBJECT = 160
_LONGEST_QUESTIONS = 2000
_RECORDS_BEFORE_A_PROMPT = 8


@dataclass(frozen=True)
class Detail:
    tools: bool = False
    thinking: bool = False
    longest_text: int = 100_000
    focus: Sequence[str] = ()

    def clip(self, text: str) -> str:
        return without_escapes(clip(text, self.longest_text, self.focus))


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
        record = self.record(step.value)
        position, at = self.position(step.value), parse_time(record.timestamp)
        found = []
        for event in interpret(record):
            if isinstance(event, Call):
                subject, call = self._call(event, record.cwd, detail)
                found.append(Entry("tool", subject, position, at, call))
            elif isinstance(event, Thinking) and detail.thinking and (thought := event.text):
                found.append(Entry("thinking", detail.clip(thought), position, at))
            elif isinstance(event, Said) and (event.kind or step.value.kind is None):
                attached = event.attached if isinstance(event, Prompt) else ()
                text = detail.clip("\n".join([event.text, *attached]).strip())
                sender = line(event.sender, 80) if isinstance(event, AgentMessage) else None
                found.append(Entry(event.kind or "notice", text, position, at, sender=sender))
        return found

    def successful_calls(self, kind: type[C], step: PlacedLink) -> list[C]:
        calls = events_of(kind, [self.record(step.value)] if kind in step.value.calls else [])
        return [call for call in calls if call.id not in self.outline.failed]

    def result(self, call: Call) -> Result | None:
        place = self.outline.results.get(call.id)
        results = events_of(Result, [self.record(place)] if place else [])
        return next((result for result in results if result.id == call.id), None)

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
            answered = (result.id for result in events_of(Result, [record]))
            call = next((outline.calls[id] for id in answered if id in outline.calls), None)
            own = outline.chain.by_uuid.get(record.uuid or queued_uuid(record))
            near = own if own and own.value.kind == "prompt" else call or own or near
        return near or next(iter(links), None)

    def record(self, place: Place) -> Record:
        return read_at(self.files[place.source], place.offset, place.length, Record) or Record()

    def _call(self, event: Call, cwd: str | None, detail: Detail) -> tuple[str, ToolCall]:
        given = event.input
        call = ToolCall(line(event.name, _LONGEST_SUBJECT), event.id in self.outline.failed)
        call.refused = self.outline.failed.get(event.id) == "refused"
        call.unanswered = event.id not in self.outline.results
        if isinstance(event, AgentLaunch):
            call.subagent = self.subagent(event)
            call.subagent_missing = not (call.subagent or call.unanswered or call.failed)
        if detail.tools:
            call.input = clip_value(given, detail.longest_text, detail.focus)
            if result := self.result(event):
                call.result = detail.clip(result.text)
                if whole := self.side_files.get(result.saved_as or ""):
                    call.whole_result = whole.position(0)
        subject = tools.subject(event.name, given).removeprefix(f"{cwd}/")
        longest = _LONGEST_QUESTIONS if event.name == tools.QUESTION_TOOL else _LONGEST_SUBJECT
        return line(subject, longest), call

    def subagent(self, launch: AgentLaunch) -> str | None:
        """The position where its conversation starts."""
        if (result := self.result(launch)) and (file := self.side_files.get(result.agent_file)):
            return file.position(0)
        return self._subagents_by_prompt.get(hash(launch.task))

    @cached_property
    def _subagents_by_prompt(self) -> dict[int, str]:
        """For those that still run, and for old versions, which write them into the transcript."""
        found = {}
        for step in self.outline.chain.links:
            if step.is_sidechain and step.parent is None and step not in self.outline.live[:1]:
                found[hash(prompt_text(self.record(step.value)))] = self.position(step.value)
        for name, source in self.side_files.items():
            if name.endswith(".jsonl") and (prompt := _first_prompt(source)):
                found[hash(prompt)] = source.position(0)
        return found


def _whereabouts(step: PlacedLink) -> tuple[int, int]:
    return step.value.source, step.value.offset


def _first_prompt(source: Transcript) -> str:
    try:
        with source.open() as file:
            records = islice(Reader(file, Record), _RECORDS_BEFORE_A_PROMPT)
            return next(filter(None, (prompt_text(record) for _, _, record in records)), "")
    except OSError:
        return ""
