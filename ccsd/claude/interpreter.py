"""The one place that decides who said what in a record."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import msgspec

from ccsd.claude import events, tools
from ccsd.claude.events import Call, Event, Notice, Prompt, Result
from ccsd.claude.reader import decode
from ccsd.claude.records import (
    CONTENT,
    PLACEHOLDERS,
    Attachment,
    Block,
    Content,
    Message,
    Record,
    text_of,
)
from ccsd.claude.tool_results import from_result
from ccsd.claude.user_text import said_in

E = TypeVar("E", bound=Event)

_CALLS: dict[str, type[Call]] = {
    **dict.fromkeys(tools.EDITING_TOOLS, events.Edit),
    **dict.fromkeys(tools.AGENT_TOOLS, events.AgentLaunch),
    **dict.fromkeys(tools.TASK_TOOLS, events.TaskChange),
}
_NO_RECORD = "00000000-0000-0000-0000-000000000000"
_CONTINUED = "This session is being continued from a previous conversation"


def interpret(record: Record) -> list[Event]:
    # A plugin command's output for the screen alone can hold anything, such as the viewer's token.
    if record.is_display_only:
        return []
    if record.type == "assistant":
        return _from_model(record.message) if record.message else []
    if sent := sent_to_model(record):
        return _from_user(record, *sent)
    if record.type == "queue-operation":  # `prompt_queue` tells which of these count
        return _from_user(record, decode(record.content, CONTENT) or "", "")
    if record.attachment and record.attachment.type == "file":
        return _mention(record, record.attachment)
    if record.subtype == "local_command":
        return list(said_in(decode(record.content, str) or "", "system"))
    return []


def events_of(kind: type[E], records: Iterable[Record]) -> Iterator[E]:
    return (event for record in records for event in interpret(record) if isinstance(event, kind))


def prompt_text(record: Record) -> str:
    return "\n".join(prompt.text for prompt in events_of(Prompt, [record]))


def sent_to_model(record: Record) -> tuple[Content, str] | None:
    """The content of a user's turn, and its origin: "human", something else, or "" if unknown."""
    if record.type == "user" and record.message:
        return record.message.content, record.origin.kind if record.origin else ""
    # What arrives while a tool runs gets no `user` record.
    if (queued := record.attachment) and queued.type == "queued_command":
        usual = "human" if queued.command_mode == "prompt" else queued.command_mode
        origin = queued.origin or record.origin
        return queued.prompt, origin.kind if origin else usual
    return None


def is_turn(record: Record) -> bool:
    """Whether the conversation went on, rather than Claude Code making a note."""
    message = record.message
    if record.type == "assistant":
        return message is not None and message.model != "<synthetic>"
    if record.is_meta or not (sent := sent_to_model(record)):
        return False
    content, origin = sent
    if record.type != "user":
        return origin == "human"
    if not isinstance(content, str) and content and content[0].type == "tool_result":
        return True  # as most are, and the catalog asks about each
    said = _from_user(record, content, origin)
    return not all(isinstance(event, events.Command | events.Output) for event in said)


def is_rewind_to_start(record: Record) -> bool:
    """The mark that new versions write before the first reply that follows such a rewind."""
    return record.type == "last-prompt" and record.leaf_uuid == _NO_RECORD


def _blocks(content: Content) -> list[Block]:
    return [Block("text", content)] if isinstance(content, str) else content


def _from_model(message: Message) -> list[Event]:
    found: list[Event] = []
    is_synthetic = message.model == "<synthetic>"
    for block in _blocks(message.content):
        if block.type == "tool_use":
            found.append(_CALLS.get(block.name, Call)(block.id, block.name, block.input))
        elif block.type == "thinking":
            found.append(events.Thinking(block.thinking))
        elif (text := block.text.strip()) and not is_synthetic:
            found.append(events.Reply(text))
        elif text and text != "No response requested.":
            found.append(Notice(text))
    if message.usage and not is_synthetic:
        found.append(events.Usage(message.id, message.model, message.usage))
    return found


def _from_user(record: Record, content: Content, origin: str) -> list[Event]:
    is_unmarked_summary = not origin and isinstance(content, str) and content.startswith(_CONTINUED)
    if record.is_compact_summary or is_unmarked_summary:
        return [events.Compaction(text_of(content))]
    found: list[Event] = []
    attached = []
    for block in _blocks(content):
        if block.type == "tool_result":
            found += from_result(block, record.tool_use_result)
        elif record.is_meta and block.text:
            for said in said_in(block.text, origin):
                found.append(said if said.kind == "agent" else events.Context(said.text))
        elif block.text:
            found += said_in(block.text, origin)
        elif block.type in PLACEHOLDERS and not record.is_meta and origin in ("", "human"):
            attached.append(PLACEHOLDERS[block.type])
    return _with_one_prompt(found, attached) if attached or len(found) > 1 else found


def _with_one_prompt(found: list[Event], attached: list[str]) -> list[Event]:
    prompts = [event for event in found if isinstance(event, Prompt)]
    if not prompts and not attached:
        return found
    whole = prompts[0] if prompts else Prompt("")
    whole.text, whole.attached = "\n".join(each.text for each in prompts), tuple(attached)
    return [*(event for event in found if not isinstance(event, Prompt)), whole]


def _mention(record: Record, attachment: Attachment) -> list[Event]:
    """An `@file` mention reads like a tool call with its result."""
    content: Any = decode(attachment.content, object)
    for key in ("file", "content"):
        content = content.get(key, "") if isinstance(content, dict) else content
    path, text = map(msgspec.json.encode, ({"file_path": attachment.filename}, content))
    call = Call(record.uuid, "Attached", msgspec.Raw(path))
    return [call, Result(call.id, "done", msgspec.Raw(text), attachment.content)]
