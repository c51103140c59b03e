"""A conversation as Markdown."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, tzinfo

from msgspec.structs import replace

from ccsd.protocol.reading import Entry, ToolCall
from ccsd.reading.clipping import line
from ccsd.reading.document import Document
from ccsd.reading.tool_panels import Panel, panels

_BACKTICKS = re.compile(r"`+")
_FENCE = re.compile(r"^ {0,3}(`{3,}(?=[^`\n]*$)|~{3,})(.*)$", re.MULTILINE)
_FOLDED_LENGTH = 200


def render_markdown(document: Document) -> str:
    """For a Markdown viewer, which must show every text and run none."""
    listed = "".join(f"- {label}: {_escaped(value)}\n" for label, value in document.facts if value)
    writer = _WriterForViewers(UTC, True, document.subagents)
    head = f"# {_escaped(document.title)}\n" + (listed and f"\n{listed}")
    return head + writer.write(document.entries)


def heading(title: str, facts: Sequence[tuple[str, str]]) -> str:
    listed = "".join(f"- {label}: {line(value, 500)}\n" for label, value in facts if value)
    return f"# {line(title, _FOLDED_LENGTH)}\n" + (listed and f"\n{listed}")


class Writer:
    """Remembers who spoke last, so a conversation can be written a page at a time."""

    def __init__(
        self,
        zone: tzinfo | None,
        unfold: bool,
        subagents: Mapping[str, list[Entry]] | None = None,
        asker: str = "User",
    ) -> None:
        self._zone, self._unfold, self._asker = zone, unfold, asker
        self._subagents = dict(subagents or {})
        self._speaker = ""
        self._is_in_list = False

    def write(self, entries: Iterable[Entry]) -> str:
        return "".join(piece for entry in entries for piece in self._pieces(entry))

    def _pieces(self, entry: Entry) -> Iterator[str]:
        if title := self._title(entry):
            self._is_in_list = False
            yield f"\n## {title}\n"
        if entry.hit:
            self._is_in_list = False
            yield f"\n**▶ {entry.position}**\n"
        body = self._body(entry)
        is_item = entry.kind not in ("prompt", "reply", "agent", "compaction") and "\n" not in body
        yield f"{body}\n" if is_item and self._is_in_list else f"\n{body}\n"
        self._is_in_list = is_item

    def _title(self, entry: Entry) -> str:
        if entry.kind in ("command", "output", "notice"):
            return ""
        speaker = {"prompt": self._asker, "compaction": "Compacted"}.get(entry.kind, "Claude")
        if entry.kind == "agent":
            speaker = f"Agent {code(entry.sender)}" if entry.sender else "Another agent"
        is_going_on, self._speaker = speaker == self._speaker == "Claude", speaker
        notes = (speaker, self._time(entry.at), "rewound" if entry.rewound else "")
        return "" if is_going_on else " · ".join(filter(None, notes))

    def _time(self, moment: datetime | None) -> str:
        if moment is None or not 1 < moment.year < 9999:
            return ""
        local = f"{moment.astimezone(self._zone):%Y-%m-%d %H:%M}"
        return f"{local} UTC" if self._zone is UTC else local

    def _body(self, entry: Entry) -> str:
        if entry.tool:
            return self._call(entry.text, entry.tool, self._unfold or entry.hit)
        if entry.kind in ("prompt", "reply", "agent"):
            return closed(entry.text)
        if entry.kind == "command":
            return f"- {code(line(entry.text, _FOLDED_LENGTH))}"
        if entry.kind in ("compaction", "thinking"):
            return quoted(f"*Thinking:* {entry.text}" if entry.kind == "thinking" else entry.text)
        folded = line(entry.text, _FOLDED_LENGTH)
        if (self._unfold or entry.hit) and folded != entry.text:
            return fenced(entry.text)
        return f"- {'⎿ ' if entry.kind == 'output' else ''}{folded}"

    def _call(self, subject: str, call: ToolCall, unfold: bool) -> str:
        inner = self._subagents.pop(call.subagent or "", None)
        outcome = "(refused)" if call.refused else "(failed)" * call.failed
        words = [f"- **{call.name}**", subject and code(subject), outcome]
        if call.subagent and inner is None:
            words.append(f"(subagent at {call.subagent})")
        if call.whole_result:
            words.append(f"(more of the result at {call.whole_result})")
        pieces = [" ".join(filter(None, words))]
        if unfold:
            pieces += (self._panel(panel, subject) for panel in panels(call))
        if inner:
            writer = type(self)(self._zone, self._unfold, self._subagents, "Task")
            pieces.append(quoted(writer.write(inner).strip()))
        return "\n\n".join(pieces)

    def _panel(self, panel: Panel, subject: str) -> str:
        return fenced(panel.text, panel.language)


class _WriterForViewers(Writer):
    """A message that holds HTML, or that Markdown would hide a part of, becomes a code block."""

    def _body(self, entry: Entry) -> str:
        from ccsd.reading.markup import stays_text

        if entry.tool:
            tool = replace(entry.tool, name=_escaped(entry.tool.name))
            return self._call(entry.text, tool, unfold=True)
        body = super()._body(entry)
        is_cut = entry.kind == "command" and line(entry.text, _FOLDED_LENGTH) != entry.text
        return body if stays_text(body) and not is_cut else fenced(entry.text)

    def _panel(self, panel: Panel, subject: str) -> str:
        is_news = panel.label not in (subject, "Input", "Result", "Error", "Command", "Tasks")
        label = f"{_escaped(panel.label)}\n\n" if is_news else ""
        return label + fenced(panel.text, panel.language)


def _escaped(text: str) -> str:
    return re.sub(r"[\\<\[`]|~(?=~)", r"\\\g<0>", " ".join(text.split()))


def _ticks(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in _BACKTICKS.findall(text))])


def code(text: str) -> str:
    ticks, space = _ticks(text, 1), " " * ("`" in text)
    return f"{ticks}{space}{text}{space}{ticks}"


def fenced(text: str, language: str = "") -> str:
    fence = _ticks(text, 3)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def quoted(text: str) -> str:
    return "\n".join(f"> {each}".rstrip() for each in text.split("\n"))


def closed(text: str) -> str:
    """A code block that a message leaves open would swallow the rest of the conversation."""
    opening = ""
    for fence, rest in _FENCE.findall(text):
        if not opening:
            opening = fence
        elif fence.startswith(opening) and not rest.strip():
            opening = ""
    return f"{text}\n{opening}" if opening else text
