"""The allow-list: the parts of a record that make sense on another machine.

A `Stored` record can hold nothing else, and `ExportFilter` builds each result field by field.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any, cast

import msgspec

from ccsd.claude import records
from ccsd.claude.interpreter import sent_to_model
from ccsd.claude.reader import decode
from ccsd.claude.summary import parse_time
from ccsd.claude.user_text import without_reminders

Json = dict[str, Any]
# Takes a string, and the key under which a tool's input has it, if it does.
Rewrite = Callable[[str, str], str]

DEEPEST_INPUT = 100
TOO_DEEP = "value nested too deeply"
_MEDIA_TYPES = {
    "image": ("image/png", "image/jpeg", "image/gif", "image/webp"),
    "document": ("application/pdf",),
}
_USUAL_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", re.A)
# Of a `toolUseResult`, an export reads only what names a subagent and what the user answered.
_NEEDED_DETAILS = re.compile(rb'"(?:agentId|agent_id|runId|answers)"')
_NOT_IN_A_NAME = re.compile(r"[^\w.-]", re.A)


class Media(msgspec.Struct, gc=False):
    type: str = ""
    media_type: str = ""
    data: msgspec.Raw = msgspec.Raw()


class Block(records.Block, gc=False):
    signature: str = ""
    source: Media | None = None
    tool_name: str = ""


Content = str | list[Block]


class Message(records.Message, gc=False):
    content: Content = ""  # type: ignore[assignment]


class Attachment(records.Attachment, rename="camel", gc=False):
    prompt: Content = ""  # type: ignore[assignment]
    snippet: str = ""


class Segment(msgspec.Struct, rename="camel", gc=False):
    head_uuid: str = ""
    anchor_uuid: str = ""
    tail_uuid: str = ""


class Preserved(msgspec.Struct, rename="camel", gc=False):
    anchor_uuid: str = ""
    uuids: list[str] = []


class Compaction(msgspec.Struct, rename="camel", gc=False):
    trigger: str = ""
    pre_tokens: int = 0
    post_tokens: int | None = None
    preserved_segment: Segment | None = None
    preserved_messages: Preserved | None = None


class Stored(records.Record, rename="camel", gc=False):
    message: Message | None = None
    attachment: Attachment | None = None
    compact_metadata: Compaction | None = None
    version: str | None = None
    is_api_error_message: bool | None = None


def slimmed(records: Iterable[Stored]) -> Iterator[Stored]:
    """The same records, without what no export reads, and sharing the strings that they repeat."""
    same, previous = lru_cache(256)(lambda text: text), ""
    for record in records:
        record.session_id = record.entrypoint = None
        record.type, record.cwd = same(record.type), same(record.cwd)
        record.git_branch, record.version = same(record.git_branch), same(record.version)
        if record.message:
            record.message.model, record.message.usage = same(record.message.model), msgspec.Raw()
            if record.tool_use_result and not _NEEDED_DETAILS.search(record.tool_use_result):
                _drop_details(record, record.message.content)
        if record.parent_uuid == previous:
            record.parent_uuid = previous
        previous = record.uuid
        yield record


def _drop_details(record: Stored, content: Content) -> None:
    """They repeat the result, and so are half of a transcript."""
    record.tool_use_result = msgspec.Raw(b"{}")
    for block in content if isinstance(content, list) else ():
        block.content = block.content.copy()  # or it would keep its whole line in memory


def timestamp(moment: datetime) -> str:
    """A time in UTC as Claude Code spells it, since readers compare them as text."""
    return moment.isoformat(timespec="milliseconds")[:23] + "Z"


def text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def _label(pair: Json, key: str) -> str:
    """What the value in `{"name": ..., "value": ...}` is called."""
    labels = (pair.get(each) for each in ("name", "Name", "key", "Key", "selector"))
    return next((label for label in labels if isinstance(label, str)), key)


@dataclass
class ExportFilter:
    rewrite: Rewrite
    thinking: bool = False
    images: bool = False
    reminders: bool = False  # what Claude Code adds to a prompt for the model alone
    left_out: Counter[str] = field(default_factory=Counter)

    def record(self, stored: Stored) -> Json | None:
        """Without its place in the chain. None if nothing of it travels."""
        # Claude Code shows these to its user and never sends them, so they can hold anything.
        record = None if stored.is_display_only else self._body(stored)
        if record is None:
            return None
        if moment := parse_time(stored.timestamp):
            is_usual = _USUAL_TIME.fullmatch(stored.timestamp)
            record["timestamp"] = stored.timestamp if is_usual else timestamp(moment)
        labels = ("cwd", stored.cwd), ("gitBranch", stored.git_branch), ("version", stored.version)
        for key, text in labels:
            if text:
                record[key] = self.rewrite(text, "")
        return record

    def _body(self, stored: Stored) -> Json | None:
        if stored.type == "assistant" and stored.message:
            return self._reply(stored, stored.message)
        if sent := sent_to_model(stored):
            return self._prompt(stored, cast(Content, sent[0]), sent[1])
        if stored.type == "system" and stored.subtype in ("compact_boundary", "local_command"):
            content = self.rewrite(decode(stored.content, str) or "", "").strip()
            if stored.subtype == "compact_boundary":
                content = "Conversation compacted"
            record = {"type": "system", "subtype": stored.subtype, "level": "info"}
            return record | {"content": content} if content else None
        return None

    def _prompt(self, stored: Stored, content: Content, origin: str) -> Json | None:
        is_summary = stored.is_compact_summary and isinstance(content, str)  # which is shown whole
        if not (ported := self._content(content, "summary" if is_summary else "user")):
            return None
        record: Json = {"type": "user", "message": {"role": "user", "content": ported}}
        if origin:
            record["origin"] = {"kind": self.rewrite(origin, "")}
        if stored.is_meta:
            record["isMeta"] = True
        if stored.is_compact_summary:
            record |= {"isCompactSummary": True, "isVisibleInTranscriptOnly": True}
        return record

    def _reply(self, stored: Stored, message: Message) -> Json | None:
        content = message.content
        blocks = [Block("text", content)] if isinstance(content, str) else content
        if not (ported := self._content(blocks, "assistant")):
            return None
        fields = {"id": message.id, "type": "message", "role": "assistant", "content": ported}
        if message.model:
            fields["model"] = self.rewrite(message.model, "")
        flags = {"isApiErrorMessage": True} if stored.is_api_error_message else {}
        return {"type": "assistant", "message": fields, **flags}

    def _content(self, content: Content, place: str) -> str | list[Json]:
        if isinstance(content, str):
            content = self._without_reminders(content, place)
            return "" if content.isspace() else self.rewrite(content, "")
        return [ported for block in content if (ported := self._block(block, place))]

    def _without_reminders(self, text: str, place: str) -> str:
        return text if self.reminders or place != "user" else without_reminders(text)

    def _block(self, block: Block, place: str) -> Json | None:
        match block.type, place:
            case "text", _:
                text = self._without_reminders(block.text, place)
                return text_block(self.rewrite(text, "")) if text.strip() else None
            case "tool_use", "assistant":
                name = _NOT_IN_A_NAME.sub("_", self.rewrite(block.name, ""))[:200] or "unknown"
                given = decode(block.input, Json) if block.input else None
                call = {"type": "tool_use", "id": block.id, "name": name}
                return call | {"input": self.value(given or {})}
            case "tool_result", "user":
                return self._result(block)
            case "thinking" | "redacted_thinking", _:
                return self._thought(block, place)
            case "image" | "document", "user" | "result":
                return self._media(block)
            case "tool_reference", "result":  # the receiver may not have that tool
                return text_block(f"[tool: {self.rewrite(block.tool_name, '')}]")
        self.left_out["unknown block"] += 1
        return None

    def _result(self, block: Block) -> Json:
        content: Content | None = decode(block.content, Content)  # type: ignore[arg-type]
        result: Json = {"type": "tool_result", "tool_use_id": block.tool_use_id}
        result["content"] = self._content(content or "", "result") or "(no output)"
        return result if block.is_error is None else result | {"is_error": block.is_error}

    def _thought(self, block: Block, place: str) -> Json | None:
        if self.thinking and place == "assistant" and (thought := decode(block.thinking, str)):
            words = self.rewrite(thought, "")
            if words == thought or not block.signature:
                return {"type": "thinking", "thinking": words, "signature": block.signature}
        self.left_out["thinking block"] += 1
        return None

    def _media(self, block: Block) -> Json:
        source = block.source
        # Any other kind of source would make the API fetch something.
        if self.images and source and source.type == "base64":
            data = decode(source.data, bytes)  # which is base64 in JSON, both ways
            if data and source.media_type in _MEDIA_TYPES[block.type]:
                fields = {"type": "base64", "media_type": source.media_type, "data": data}
                return {"type": block.type, "source": fields}
        self.left_out[block.type] += 1
        return text_block(f"[{block.type} left out]")

    def value(self, value: Any, key: str = "", depth: int = 0) -> Any:
        """Any JSON value with its strings and keys rewritten."""
        if isinstance(value, str):
            return self.rewrite(value, key)
        if type(value) is int and key:
            digits = self.rewrite(str(value), key)
            return value if digits == str(value) else digits
        if not isinstance(value, dict | list):
            return value
        if depth == DEEPEST_INPUT:
            self.left_out[TOO_DEEP] += 1
            return f"[{TOO_DEEP}]"
        if isinstance(value, list):
            names = (x if isinstance(x, str) and x.startswith("--") else key for x in (key, *value))
            return [self.value(x, name, depth + 1) for x, name in zip(value, names, strict=False)]
        ported: Json = {}
        for old, item in value.items():
            name = _label(value, key) if old in ("value", "Value") else old
            new = self.rewrite(old, "")
            ported[f"{new} {len(ported)}" if new in ported else new] = self.value(
                item, name, depth + 1
            )
        return ported
