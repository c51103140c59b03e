"""Turning the steps of an outline into entries."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, BinaryIO

from ccsd.claude import speech, tools
from ccsd.claude.reader import Reader, decode
from ccsd.claude.records import Block, Record, prompt_text
from ccsd.claude.summary import parse_time
from ccsd.protocol.reading import Entry, ToolCall
from ccsd.reading.clipping import clip, clip_value, line, uncoloured
from ccsd.reading.outline import Outline, Place, Source, Step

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
        self, sources: list[Source], side_files: dict[str, Source], earlier: Outline | None = None
    ) -> None:
        super().__init__()
        self.sources, self.side_files = sources, side_files
        with ExitStack() as opened:
            self.files: list[BinaryIO] = [opened.enter_context(s.open()) for s in sources]
            self.outline = (earlier or Outline()).read(self.files)
            self.push(opened.pop_all())

    def position(self, place: Place) -> str:
        return self.sources[place.source].position(place.offset)

    def entries(self, step: Step, detail: Detail) -> list[Entry]:
        data = self._bytes(step.value)
        record = decode(data, Record) or Record()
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
        return found

    def _bytes(self, place: Place) -> bytes:
        self.files[place.source].seek(place.offset)
        return self.files[place.source].read(place.length)

    def _call(self, block: Block, cwd: str | None, detail: Detail) -> tuple[str, ToolCall]:
        given = decode(block.input, dict[str, Any]) or {}
        call = ToolCall(line(block.name, _LONGEST_SUBJECT))
        place = self.outline.results.get(block.id)
        data = self._bytes(place) if place else b"{}"
        answers = speech.blocks(decode(data, Record) or Record(), "tool_result")
        answer = next((each for each in answers if each.tool_use_id == block.id), block)
        call.failed = bool(answer.is_error)
        if block.name in tools.AGENT_TOOLS:
            call.subagent = self._subagent(tools.launched_agent(data), given.get("prompt"))
        if detail.tools:
            call.input = clip_value(given, detail.longest_text, detail.focus)
            if answer.content:
                result = speech.result_text(answer)
                call.result = detail.clip(result)
                if whole := self.side_files.get(tools.saved_result(result) or ""):
                    call.whole_result = whole.position(0)
        subject = tools.subject(block.name, given)
        return line(subject.removeprefix(f"{cwd}/"), _LONGEST_SUBJECT), call

    def _subagent(self, name: str | None, prompt: object) -> str | None:
        if name in self.side_files:
            return self.side_files[name].position(0)
        return self._subagents_by_prompt.get(hash(prompt.strip() if isinstance(prompt, str) else 0))

    @cached_property
    def _subagents_by_prompt(self) -> dict[int, str]:
        """For those that still run, and for old clients, which write them into the transcript."""
        found = {}
        for step in self.outline.chain.links:
            if step.is_sidechain and step.parent is None and step not in self.outline.live[:1]:
                record = decode(self._bytes(step.value), Record) or Record()
                found[hash(prompt_text(record))] = self.position(step.value)
        for name, source in self.side_files.items():
            if name.endswith(".jsonl") and (prompt := _first_prompt(source)):
                found[hash(prompt)] = source.position(0)
        return found


def _first_prompt(source: Source) -> str:
    try:
        with source.open() as file:
            records = islice(Reader(file, Record), _RECORDS_BEFORE_A_PROMPT)
            return next(filter(None, (prompt_text(record) for _, _, record in records)), "")
    except OSError:
        return ""
