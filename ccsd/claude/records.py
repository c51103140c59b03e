"""The shape of a transcript record, and who said what in it."""

import re

import msgspec


class Block(msgspec.Struct, gc=False):
    """One block of a message. Bulky values stay undecoded until `reader.decode` is asked."""

    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: msgspec.Raw = msgspec.Raw()
    tool_use_id: str = ""
    content: msgspec.Raw = msgspec.Raw()
    is_error: bool | None = None


Content = str | list[Block]


class Message(msgspec.Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: Content = ""


class Origin(msgspec.Struct, gc=False):
    kind: str = ""


class Attachment(msgspec.Struct, gc=False):
    type: str = ""
    prompt: Content = ""
    origin: Origin | None = None
    filename: str = ""
    content: msgspec.Raw = msgspec.Raw()


class Record(msgspec.Struct, rename="camel", gc=False):
    type: str = ""
    subtype: str = ""
    uuid: str = ""
    parent_uuid: str | None = None
    logical_parent_uuid: str | None = None
    session_id: str | None = None
    timestamp: str = ""
    cwd: str | None = None
    git_branch: str | None = None
    entrypoint: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    origin: Origin | None = None
    message: Message | None = None
    attachment: Attachment | None = None
    content: msgspec.Raw = msgspec.Raw()
    custom_title: str | None = None
    ai_title: str | None = None
    relocated_cwd: str | None = None
    continued_in_session_id: str | None = None


MESSAGE_TYPES = frozenset({"user", "assistant"})
KNOWN_TYPES = MESSAGE_TYPES | {
    *("attachment", "system", "progress", "summary", "tag", "last-prompt", "continued-in"),
    *("custom-title", "ai-title", "agent-name", "relocated", "worktree-state", "cost-state"),
    *("file-history-snapshot", "file-history-delta", "queue-operation", "call-started"),
    *("api-request", "api-request-shape", "api-request-blob", "api-request-route"),
    *("mode", "permission-mode", "tools-used", "atis-latch"),
}

_LOCAL_COMMAND = ("<command-name>", "<local-command-")
# Text that Claude Code puts into a `user` record by itself.
_NOT_TYPED = (
    *_LOCAL_COMMAND,
    *("<system-reminder>", "<ide_", "<bash-stdout>", "<bash-stderr>", "<task-notification>"),
    *("<user-prompt-submit-hook>", "<session-start-hook>", "[Request interrupted by user"),
)
_COMMAND_NAME = re.compile(r"<command-name>([^<]*)</command-name>")
_COMMAND_ARGUMENTS = re.compile(r"<command-args>(.*)</command-args>", re.S)
_RENAMED = re.compile(r"<local-command-stdout>Session renamed to: (.+)</local-command-stdout>\s*")


def texts(content: Content) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [block.text for block in content if block.type == "text"]


def queued_prompt(record: Record) -> Content | None:
    """What a person typed while a tool ran. Claude Code writes no `user` record for it."""
    attachment = record.attachment
    if attachment and attachment.type == "queued_command":
        origin = attachment.origin or record.origin
        if origin and origin.kind == "human":
            return attachment.prompt
    return None


def is_turn(record: Record) -> bool:
    """Whether the conversation went on, rather than Claude Code making a note."""
    message = record.message
    if record.type == "assistant":
        return message is not None and message.model != "<synthetic>"
    if record.type == "user":
        if message is None or record.is_meta:
            return False
        content = message.content
        first = content if isinstance(content, str) else content[0].text if content else ""
        return not first.startswith(_LOCAL_COMMAND)
    return queued_prompt(record) is not None


def prompt_text(record: Record) -> str:
    """The words that a person (or, in a subagent's file, its parent) typed; else ""."""
    content = queued_prompt(record)
    if content is None:
        if record.type != "user" or not record.message or record.is_meta:
            return ""
        if record.is_compact_summary or (record.origin and record.origin.kind != "human"):
            return ""
        content = record.message.content
    typed = (_as_typed(text) for text in texts(content) if not text.startswith(_NOT_TYPED))
    return "\n".join(typed).strip()


def command_text(text: str) -> str:
    """`/name arguments` for Claude Code's echo of a slash command; else ""."""
    name = text.startswith("<command-") and _COMMAND_NAME.search(text)
    if not name:
        return ""
    arguments = _COMMAND_ARGUMENTS.search(text, name.end())
    return f"{name[1]} {arguments[1] if arguments else ''}".strip()


def _as_typed(text: str) -> str:
    if text.startswith("<bash-input>"):
        return "! " + text.removeprefix("<bash-input>").removesuffix("</bash-input>").strip()
    return command_text(text) or text


def name_in_rename_output(text: str) -> str | None:
    """The name in the output of `/rename`, the only trace of it that old versions leave."""
    match = _RENAMED.fullmatch(text)
    return match[1].strip() if match else None


def title_record(session_id: str, title: str) -> bytes:
    record = {"type": "custom-title", "customTitle": title, "sessionId": session_id}
    return msgspec.json.encode(record)


def relocated_record(session_id: str, directory: str) -> bytes:
    record = {"type": "relocated", "relocatedCwd": directory, "sessionId": session_id}
    return msgspec.json.encode(record)
