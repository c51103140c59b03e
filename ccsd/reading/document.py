"""A whole conversation in memory, for the renderers. It holds every text of its records.

People read it to learn what a shared file gives away, so nothing is shortened, and whatever no
entry would show gets an entry of its own.
"""

import re
import sys
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

import msgspec

from ccsd.catalog.position import Position
from ccsd.protocol.reading import Entry, ToolCall
from ccsd.reading.entries import Detail, Thread
from ccsd.reading.outline import Transcript
from ccsd.reading.tool_panels import panels

Records = Iterable[Mapping[str, Any]]

_WHOLE = Detail(tools=True, thinking=True, longest_text=sys.maxsize)
_MOST_SEARCHES = 100  # each takes as long as the text is
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_LINE_END_OR_TAG = re.compile(r'\n|</?[a-z][a-z_-]{2,30}(?: id="\w{1,16}")?>')
# Claude Code's own words, which entries show in other ways.
_STOCK_TEXTS = {
    *("pending", "in_progress", "completed", "Conversation compacted", "No response requested."),
    *("[Request interrupted by user]", "[Request interrupted by user for tool use]"),
}
_TEXT_OF_BLOCKS = ("text", "thinking", "content", "input")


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
        files: Iterable[tuple[str, str]] = (),
    ) -> "Document":
        """Takes records as JSON objects, and subagents by their file's name, `agent-ID.jsonl`.

        `files` are the names and texts of whatever else belongs to it. They come last.
        """
        side_files = {name: _source(name, each) for name, each in (subagents or {}).items()}
        inner = {each.position(0): _entries(each, side_files) for each in side_files.values()}
        entries = _entries(_source("", records), side_files)
        placed = set(_launched(entries, inner))
        for name, source in side_files.items():
            if (position := source.position(0)) not in placed:
                call = ToolCall("Subagent", input={}, subagent=position)
                entries.append(Entry("tool", name, position, None, call))
                placed.update(_launched(entries[-1:], inner))
        for name, text in files:
            entries.append(Entry("tool", name, "", None, ToolCall("File", input={}, result=text)))
        return cls(title, facts, entries, inner)


def unshown(text: str, shown: str, lines: Container[str] = ()) -> bool:
    """Whether `text` says more than `shown` and `lines` do, apart from tags like `<bash-input>`."""
    if text.strip() in shown:
        return False
    pieces = {piece.strip() for piece in _LINE_END_OR_TAG.split(_COLOUR.sub("", text))}
    pieces -= {line.strip() for line in _LINE_END_OR_TAG.split(shown)}
    rest = [piece for piece in pieces if piece not in lines]
    return len(rest) > _MOST_SEARCHES or any(piece not in shown for piece in rest)


def _source(name: str, records: Records) -> Transcript:
    content = msgspec.json.Encoder().encode_lines(records)
    return Transcript(Position("", name, 0), lambda: BytesIO(content))


def _launched(entries: list[Entry], inner: Mapping[str, list[Entry]]) -> Iterator[str]:
    waiting, unseen = list(entries), dict(inner)
    for entry in waiting:
        if entry.tool and entry.tool.subagent in unseen:
            yield entry.tool.subagent
            waiting += unseen.pop(entry.tool.subagent)


def _entries(source: Transcript, side_files: dict[str, Transcript]) -> list[Entry]:
    found: list[Entry] = []
    lines: set[str] = set()  # a result is shown with its call, which came earlier
    with Thread([source], side_files) as thread, source.open() as file:
        steps = {step.value.offset: step for step in thread.outline.live}
        offset = 0
        for line in file:
            entries = thread.entries(steps[offset], _WHOLE) if offset in steps else []
            shown = "\n".join(text for entry in entries for text in _shown(entry))
            lines.update(piece.strip() for piece in _LINE_END_OR_TAG.split(shown))
            record = msgspec.json.decode(line)
            content = record["message"]["content"] if "message" in record else record.get("content")
            texts = (text for text in _texts(content) if text not in _STOCK_TEXTS)
            rest = [text for text in texts if unshown(text, shown, lines)]
            found += entries
            if rest:
                text = "\n".join(["Also in this message:", *rest]).replace("\x1b", "␛")
                for prompt in (entry.text for entry in entries if entry.kind == "prompt"):
                    for words in prompt.split("\n")[:_MOST_SEARCHES]:
                        text = text.replace(words, "[as above]") if " " in words.strip() else text
                found.append(Entry("notice", text, source.position(offset), None))
            offset += len(line)
    return found


def _shown(entry: Entry) -> Iterator[str]:
    if entry.tool is None:
        yield entry.text
        return
    for panel in panels(entry.tool):
        yield panel.label
        yield re.sub(r"(?m)^[ +-]", "", panel.text) if panel.language == "diff" else panel.text


def _texts(content: object, is_input: bool = False) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, list):
        for each in content:
            yield from _texts(each, is_input)
    elif isinstance(content, dict):
        for key, value in content.items():
            if is_input or key in _TEXT_OF_BLOCKS:
                yield from _texts(value, is_input or key == "input")
