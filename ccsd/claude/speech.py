"""What a record says to someone who reads the conversation."""

import re
from collections.abc import Iterator
from typing import Any, Literal

import msgspec

from ccsd.claude import records
from ccsd.claude.reader import decode
from ccsd.claude.records import Block, Content, Record

EntryKind = Literal[
    "prompt", "reply", "thinking", "tool", "compaction", "command", "output", "notice"
]

_OUTPUT = re.compile(r"</?(?:local-command|bash)-std(?:out|err)>")
_PLACEHOLDERS = {"image": "[image]", "document": "[document]"}
_NO_REPLY = "No response requested."


class Spoken(Record):
    # A plugin command's output, for the screen alone. It can hold the viewer's token.
    is_display_only: bool | None = None


def blocks(record: Record, kind: str) -> list[Block]:
    content = record.message.content if record.message else ""
    return [] if isinstance(content, str) else [block for block in content if block.type == kind]


def speech(record: Spoken) -> Iterator[tuple[EntryKind, str | Block]]:
    """The parts of a record in order. Tool calls stay blocks; thinking is left to `thoughts`."""
    if record.is_display_only:
        return
    message = record.message
    if record.type == "assistant" and message:
        yield from _reply(message.content, is_synthetic=message.model == "<synthetic>")
    elif record.is_compact_summary and message:
        yield "compaction", text_of(message.content)
    elif record.type == "user" and message and not record.is_meta:
        yield from _from_user(record, message.content)
    elif record.attachment and record.attachment.type == "queued_command":
        yield from _from_user(record, record.attachment.prompt)
    elif record.attachment and record.attachment.type == "file":
        yield "tool", _mention(record.attachment)
    elif record.subtype == "local_command":
        yield from _from_claude_code(decode(record.content, str) or "")


def _reply(content: Content, is_synthetic: bool) -> Iterator[tuple[EntryKind, str | Block]]:
    for block in [Block("text", content)] if isinstance(content, str) else content:
        if block.type == "tool_use":
            yield "tool", block
        elif block.type == "thinking":
            yield "thinking", ""
        elif (text := block.text.strip()) and not (is_synthetic and text == _NO_REPLY):
            yield "notice" if is_synthetic else "reply", text


def _from_user(record: Record, content: Content) -> Iterator[tuple[EntryKind, str]]:
    typed = records.prompt_text(record)
    if not isinstance(content, str):
        attached = (_PLACEHOLDERS[block.type] for block in content if block.type in _PLACEHOLDERS)
        typed = "\n".join([typed, *attached]).strip()
    if typed:
        yield "prompt", typed
    elif text := "\n".join(records.texts(content)).strip():
        yield from _from_claude_code(text)


def _from_claude_code(text: str) -> Iterator[tuple[EntryKind, str]]:
    if command := records.command_text(text):
        yield "command", command
    elif _OUTPUT.match(text):
        if (output := _OUTPUT.sub("\n", text).strip()) not in ("", "(no content)"):
            yield "output", output
    elif text.startswith("<task-notification>"):
        told = (_tagged(text, "summary") or "A background task ended", _tagged(text, "result"))
        yield "notice", "\n\n".join(told).strip()
    elif text.startswith("[Request interrupted"):
        yield "notice", "Interrupted"
    elif text and not text.startswith(("<system-reminder>", "<ide_", "<local-command-")):
        yield "notice", text


def _tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()


class _File(msgspec.Struct):
    content: msgspec.Raw = msgspec.Raw()


class _Mentioned(msgspec.Struct):
    file: _File | None = None


def _mention(attachment: records.Attachment) -> Block:
    """An `@file` mention reads like a tool call that holds its own result."""
    mentioned = decode(attachment.content, _Mentioned)
    content = mentioned.file.content if mentioned and mentioned.file else attachment.content
    path = msgspec.Raw(msgspec.json.encode({"file_path": attachment.filename}))
    return Block("tool_use", name="Attached", input=path, content=content)


def text_of(content: Content) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block.text or _PLACEHOLDERS.get(block.type, "") for block in content).strip()


def result_text(block: Block) -> str:
    shape: Any = Content
    return text_of(decode(block.content, shape) or "")


class _Thought(msgspec.Struct):
    type: str = ""
    thinking: str = ""


class _Thoughts(msgspec.Struct):
    content: list[_Thought]


class _Thinking(msgspec.Struct):
    message: _Thoughts


def thoughts(line: bytes) -> list[str]:
    """One for each "thinking" that `speech` yields. A Record leaves them undecoded."""
    record = decode(line, _Thinking)
    return [b.thinking for b in record.message.content if b.type == "thinking"] if record else []
