"""The shape of a transcript record. `interpreter` says what it means."""

from typing import Any

import msgspec


class Block(msgspec.Struct, gc=False):
    """One block of a message. Bulky values stay undecoded until `reader.decode` is asked."""

    type: str = ""
    text: str = ""
    thinking: msgspec.Raw = msgspec.Raw()
    id: str = ""
    name: str = ""
    input: msgspec.Raw = msgspec.Raw()
    tool_use_id: str = ""
    content: msgspec.Raw = msgspec.Raw()
    is_error: bool | None = None


Content = str | list[Block]
CONTENT: Any = Content  # for `reader.decode`, whose annotation takes no union


class Message(msgspec.Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: Content = ""
    usage: msgspec.Raw = msgspec.Raw()


class Origin(msgspec.Struct, gc=False):
    kind: str = ""


class Attachment(msgspec.Struct, rename="camel", gc=False):
    type: str = ""
    prompt: Content = ""
    command_mode: str = "prompt"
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
    slug: str | None = None  # names the plan
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_display_only: bool | None = None
    origin: Origin | None = None
    message: Message | None = None
    attachment: Attachment | None = None
    content: msgspec.Raw = msgspec.Raw()
    tool_use_result: msgspec.Raw = msgspec.Raw()
    operation: str = ""
    version: str | None = None
    summary: msgspec.Raw = msgspec.Raw()
    leaf_uuid: str | None = None
    custom_title: str | None = None
    ai_title: str | None = None
    relocated_cwd: str | None = None
    continued_in_session_id: str | None = None
    # For `file_records`.
    snapshot: msgspec.Raw = msgspec.Raw()
    backup: msgspec.Raw = msgspec.Raw()
    tracking_path: str = ""
    forked_from: msgspec.Raw = msgspec.Raw()
    request_session_id: str | None = None


NEWEST_KNOWN_VERSION = (2, 1, 358)  # of Claude Code
MESSAGE_TYPES = frozenset({"user", "assistant"})
KNOWN_TYPES = MESSAGE_TYPES | {
    *("attachment", "system", "progress", "summary", "tag", "last-prompt", "continued-in"),
    *("custom-title", "ai-title", "agent-name", "relocated", "worktree-state", "cost-state"),
    *("file-history-snapshot", "file-history-delta", "queue-operation", "call-started"),
    *("api-request", "api-request-shape", "api-request-blob", "api-request-route"),
    *("mode", "permission-mode", "tools-used", "atis-latch"),
    *("pr-link", "bridge-session", "declined-call", "agent-color", "agent-setting"),
}
PLACEHOLDERS = {"image": "[image]", "document": "[document]"}


def text_of(content: Content) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block.text or PLACEHOLDERS.get(block.type, "") for block in content).strip()


def title_record(session_id: str, title: str) -> bytes:
    record = {"type": "custom-title", "customTitle": title, "sessionId": session_id}
    return msgspec.json.encode(record)


def relocated_record(session_id: str, directory: str) -> bytes:
    record = {"type": "relocated", "relocatedCwd": directory, "sessionId": session_id}
    return msgspec.json.encode(record)


def bridge_record(session_id: str, uuid: str, parent: str, note: str) -> bytes:
    """Stands in for lost records, the last of which was `uuid`, so that the chain stays whole."""
    record = {"parentUuid": parent, "type": "system", "subtype": "informational", "content": note}
    return msgspec.json.encode(record | {"level": "info", "uuid": uuid, "sessionId": session_id})
