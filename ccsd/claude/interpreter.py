"""The one place that decides who said what in a record."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import msgspec

from ccsd.claude import events, tools
from ccsd.claude.events import Call, Event, Notice, Prompt, Result
from ccsd.claude.reader import decode
from ccsd.claude.records import PLACEHOLDERS, Attachment, Block, Content, Message, Record, text_of

E = TypeVar("E", bound=Event)

_CALLS: dict[str, type[Call]] = {
    **dict.fromkeys(tools.EDITING_TOOLS, events.Edit),
    **dict.fromkeys(tools.AGENT_TOOLS, events.AgentLaunch),
    "TodoWrite": events.TaskChange,
}
_OUTPUT = re.compile(r"</?(?:local-command|bash)-std(?:out|err)>")


def interpret(record: Record) -> list[Event]:
    # A plugin command's output for the screen alone can hold anything, such as the viewer's token.
    if record.is_display_only:
        return []
    if record.type == "assistant":
        return _from_model(record.message) if record.message else []
    if sent := sent_to_model(record):
        return _from_user(record, *sent)
    if record.attachment and record.attachment.type == "file":
        return _mention(record, record.attachment)
    if record.subtype == "local_command":
        return list(_in_text(decode(record.content, str) or "", "system"))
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
    if record.type == "assistant":
        return record.message is not None and record.message.model != "<synthetic>"
    if record.is_meta or not (sent := sent_to_model(record)):
        return False
    first = sent[0] if isinstance(sent[0], str) else sent[0][0].text if sent[0] else ""
    is_local = first.startswith(("<command-name>", "<local-command-"))
    return not is_local and (record.type == "user" or sent[1] == "human")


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
    if record.is_compact_summary:
        return [events.Compaction(text_of(content))]
    found: list[Event] = []
    typed, attached = [], []
    for block in _blocks(content):
        if block.type == "tool_result":
            outcome: events.Outcome = "failed" if block.is_error else "done"
            found.append(Result(block.tool_use_id, outcome, block.content, record.tool_use_result))
        elif block.type in PLACEHOLDERS and not record.is_meta:
            attached.append(PLACEHOLDERS[block.type])
        for event in _in_text(block.text, origin) if block.text else ():
            if record.is_meta:
                found.append(events.Context(event.text))
            elif isinstance(event, Prompt):
                typed.append(event.text)
            else:
                found.append(event)
    if (text := "\n".join(typed).strip()) or attached:
        found.append(Prompt(text, tuple(attached)))
    return found


def _in_text(text: str, origin: str) -> Iterator[events.Said]:
    is_typed = origin in ("", "human")
    if text.startswith("<command-") and (name := _inside(text, "command-name")):
        is_local = text.startswith("<command-name>") or not is_typed
        yield (events.Command if is_local else Prompt)(
            f"{name} {_inside(text, 'command-args')}".strip()
        )
    elif text.startswith("<bash-input>"):
        yield Prompt(f"! {_inside(text, 'bash-input')}")
    elif _OUTPUT.match(text):
        if (output := _OUTPUT.sub("\n", text).strip()) not in ("", "(no content)"):
            yield events.Output(output)
    elif text.startswith("<task-notification>"):
        told = (_inside(text, "summary") or "A background task ended", _inside(text, "result"))
        yield Notice("\n\n".join(told).strip())
    elif text.startswith("[Request interrupted"):
        yield Notice("Interrupted")
    elif text.startswith("<ide_"):
        yield events.Context(text)
    elif text and not text.startswith(("<system-reminder>", "<local-command-", "Caveat: The mess")):
        is_hook = text.startswith(("<user-prompt-submit-hook>", "<session-start-hook>"))
        yield Prompt(text) if is_typed and not is_hook else Notice(text.strip())


def _inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()


def _mention(record: Record, attachment: Attachment) -> list[Event]:
    """An `@file` mention reads like a tool call with its result."""
    content: Any = decode(attachment.content, object)
    for key in ("file", "content"):
        content = content.get(key, "") if isinstance(content, dict) else content
    path, text = map(msgspec.json.encode, ({"file_path": attachment.filename}, content))
    call = Call(record.uuid, "Attached", msgspec.Raw(path))
    return [call, Result(call.id, "done", msgspec.Raw(text))]
