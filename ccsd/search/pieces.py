"""Cutting a session's files into the pieces that are indexed, and reading one back."""

import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from ccsd.catalog.session import Part
from ccsd.claude.events import Call, Event, Prompt, Result, Said
from ccsd.claude.interpreter import interpret
from ccsd.claude.reader import read_at
from ccsd.claude.records import Record
from ccsd.escapes import without_escapes
from ccsd.search.database import Span, TextKind

WINDOW = 32_000
_OVERLAP = 1000  # so that a phrase across the end of a window is whole in it
_REST_OF_WORD = re.compile(r"\w{0,200}")


def talk_in(events: list[Event], record: Record, part: Part) -> dict[TextKind, str]:
    """The prompt and the reply that a record holds, if any."""
    found: dict[TextKind, str] = {}
    for event in events:
        if isinstance(event, Said) and (kind := _kind_of(event, record, part)) is not TextKind.tool:
            found[kind] = f"{found[kind]}\n{event.text}" if kind in found else event.text
    return found


def tool_text(events: list[Event], record: Record, part: Part) -> str:
    found: list[str] = []
    for event in events:
        if isinstance(event, Call):
            found += event.name, *_strings(event.input)
        elif isinstance(event, Result) or (
            isinstance(event, Said) and _kind_of(event, record, part) is TextKind.tool
        ):
            found.append(event.text)
    return "\n".join(found)


def is_indexed(record: Record) -> bool:
    """Not the screens of Claude Code's own commands, nor notes without a place in the chain."""
    return bool(record.uuid) and record.type != "system"


def _kind_of(said: Said, record: Record, part: Part) -> TextKind:
    if isinstance(said, Prompt):  # no person typed a subagent's prompt
        is_task = is_subagent(record, part) and not said.is_in_result
        return TextKind.reply if is_task else TextKind.prompt
    return TextKind.reply if said.kind in ("reply", "compaction", "agent") else TextKind.tool


def _strings(value: Any) -> Iterator[str]:
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            waiting += reversed(value.values())
        elif isinstance(value, list):
            waiting += reversed(value)
        elif value is not None and not isinstance(value, bool):
            yield str(value)


def is_subagent(record: Record, part: Part) -> bool:
    return bool(record.is_sidechain) or "agent-" in part.name


def windows(text: str) -> Iterator[str]:
    return (_window(text, number) for number in range((len(text) - 1) // WINDOW + 1))


def _window(text: str, number: int) -> str:
    block = text[number * WINDOW : (number + 1) * WINDOW + _OVERLAP]
    return _tidy(block, number > 0, len(block) == WINDOW + _OVERLAP)


def plain_window(file: BinaryIO, part: Part, offset: int) -> str:
    """Of a whole tool result, which has no records."""
    file.seek(offset)
    block = file.read(WINDOW + _OVERLAP)
    if part.name.endswith(".json"):
        block = block.replace(b"\\n", b"  ")
    return _tidy(block.decode(errors="replace"), offset > 0, len(block) == WINDOW + _OVERLAP)


def place_in_plain(file: BinaryIO, offset: int, before: str, word: str) -> int:
    """Where a word of the window at `offset` is in the file, given the text before it."""
    file.seek(offset)
    at_least = len(before.encode())
    return offset + max(file.read(WINDOW + _OVERLAP).find(word.encode(), at_least), at_least)


def _tidy(block: str, is_cut_before: bool, is_cut_after: bool) -> str:
    """Without the halves of words at a cut, and the escape codes that would stick to words."""
    if is_cut_after and (rest := _REST_OF_WORD.match(block, len(block) - 200)):
        block = block[: rest.end()]
    if is_cut_before:
        block = _REST_OF_WORD.sub("", block, count=1)
    return without_escapes(block)


def read_piece(file: BinaryIO, part: Part, kind: TextKind, span: Span) -> tuple[str, Record | None]:
    text, record = read_whole(file, part, kind, span)
    return _window(text, span.window) if record else text, record


def read_whole(file: BinaryIO, part: Part, kind: TextKind, span: Span) -> tuple[str, Record | None]:
    """Of a record, the text of all its windows."""
    if not part.is_records:
        return plain_window(file, part, span.offset), None
    record = read_at(file, span.offset, span.length, Record)
    if record is None:
        return "", None
    if kind is TextKind.tool:
        return tool_text(interpret(record), record, part), record
    return talk_in(interpret(record), record, part).get(kind, ""), record
