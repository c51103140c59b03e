"""The text in a record that someone may look for later, and the files that it edits."""

from collections.abc import Iterator
from typing import Any

import msgspec

from ccsd.claude import records
from ccsd.claude.reader import decode
from ccsd.claude.records import Block, Content, Record

_EDITING_TOOLS = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit"})
# Claude Code repeats these in every session.
_BOILERPLATE = ("<system-reminder>", "<local-command-caveat>", "Caveat: The messages below")


class _Target(msgspec.Struct):
    file_path: str = ""
    notebook_path: str = ""


class _FileText(msgspec.Struct):
    content: str = ""


class _AttachedFile(msgspec.Struct):
    file: _FileText | None = None


def reply_text(record: Record) -> str:
    """What the model wrote for people to read, summaries at a compaction included."""
    if record.message and (record.type == "assistant" or record.is_compact_summary):
        return "\n".join(records.texts(record.message.content))
    return ""


def tool_text(record: Record) -> str:
    """Tool calls and results, `@file` contents, and what commands and tasks reported."""
    found: list[str] = []
    if attachment := record.attachment:
        if attachment.type == "file":
            attached = decode(attachment.content, _AttachedFile)
            text = attached.file.content if attached and attached.file else ""
            found = [attachment.filename, text or decode(attachment.content, str) or ""]
        elif attachment.type == "queued_command" and records.queued_prompt(record) is None:
            found = records.texts(attachment.prompt)
    elif record.message and record.type in records.MESSAGE_TYPES:
        for block in _blocks(record):
            if block.type == "tool_use":
                found += block.name, *_strings(decode(block.input, object))
            elif block.type == "tool_result" and block.content:
                found += records.texts(decode(block.content, Content) or "")  # type: ignore[arg-type]
        if record.type == "user" and not record.is_compact_summary:
            said = records.texts(record.message.content)
            if said and not records.prompt_text(record):
                found += (text for text in said if not text.startswith(_BOILERPLATE))
    return "\n".join(found)


def edits(record: Record) -> Iterator[tuple[str, str | None]]:
    """The id and path of each call that edits a file, and the id alone of any call that failed."""
    for block in _blocks(record):
        if block.is_error:
            yield block.tool_use_id, None
        elif block.name in _EDITING_TOOLS and (target := decode(block.input, _Target)):
            yield block.id, target.file_path or target.notebook_path


def _blocks(record: Record) -> list[Block]:
    content = record.message.content if record.message else ""
    return [] if isinstance(content, str) else content


def _strings(value: Any) -> Iterator[str]:
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            waiting += reversed(value.values())
        elif isinstance(value, list):
            waiting += reversed(value)
        elif value is not None and not isinstance(value, bool):
            yield str(value)
