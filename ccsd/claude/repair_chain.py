"""Making one unbroken, valid conversation of the records that travel.

Claude Code follows `parentUuid` and silently loses everything before a gap, and the API refuses
a tool call that the next message does not answer.
"""

import re
import uuid
from collections.abc import Iterator, Sequence
from functools import cached_property

from ccsd.claude.export_filter import Compaction, ExportFilter, Json, Stored, text_block

_ID = re.compile(r"[\w-]{1,128}", re.A)
_NO_RESULT = "[This call had no result when the session was shared.]"
_NO_CALL = "[The result of a tool call that is not in this session:]"
_NO_BEGINNING = "[The beginning of this conversation is missing.]"
_CONTEXT = ("timestamp", "cwd", "gitBranch", "version")


def repaired(chain: Sequence[Stored], export_filter: ExportFilter, fields: Json) -> Iterator[Json]:
    """`chain` is in the conversation's order. Every record gets `fields`."""
    linker = _Linker(chain, fields)
    for stored, record in _paired(chain, export_filter):
        if not linker.has_begun and record["type"] == "assistant":
            yield linker.link(None, _user(_NO_BEGINNING, record) | {"isMeta": True})
        yield linker.link(stored, record)


def _paired(
    chain: Sequence[Stored], export_filter: ExportFilter
) -> Iterator[tuple[Stored | None, Json]]:
    """Whatever comes between a call and its result is held back until the result is in."""
    calls = _Calls()
    held: list[tuple[Stored, Json]] = []
    last: Json = {}
    for stored in chain:
        if (record := export_filter.record(stored)) is None:
            continue
        if record["type"] == "assistant":
            ends_wait = calls.begins_reply(record["message"], last)
        else:
            ends_wait = record.get("subtype") == "compact_boundary"
        if ends_wait:
            yield from calls.unanswered(last)
            yield from held
            held.clear()
        last = record
        if record["type"] == "assistant":
            calls.note(record["message"])
        elif not calls.answer(record) and calls.waiting:
            held.append((stored, record))
            continue
        yield stored, record
        if not calls.waiting:
            yield from held
            held.clear()
    yield from calls.unanswered(last)
    yield from held


class _Calls:
    def __init__(self) -> None:
        self.waiting: dict[str, list[str]] = {}  # ids as written, and the ids that they have now
        self._used: set[str] = set()
        self._reply: tuple[str | None, str] = ("", "")  # likewise

    def _unique(self, wanted: str | None, prefix: str) -> str:
        if not wanted or wanted in self._used or not _ID.fullmatch(wanted):
            wanted = f"{prefix}_{uuid.uuid4().hex}"
        self._used.add(wanted)
        return wanted

    def begins_reply(self, message: Json, last: Json) -> bool:
        """Claude Code joins the records of one reply by their message id."""
        follows_reply = last.get("type") == "assistant"
        is_under_way = follows_reply or (message["id"] and (self.waiting or _has_result(last)))
        is_new = message["id"] != self._reply[0] or not is_under_way
        if is_new:
            self._reply = message["id"], self._unique(message["id"], "msg")
        message["id"] = self._reply[1]
        return is_new

    def note(self, message: Json) -> None:
        for block in message["content"]:
            if block["type"] == "tool_use":
                written, block["id"] = block["id"], self._unique(block["id"], "toolu")
                self.waiting.setdefault(written, []).append(block["id"])

    def answer(self, record: Json) -> bool:
        """Whether it answers a waiting call. Any other result in it becomes text."""
        if not _has_result(record):
            return False
        results, others = [], []
        for block in record["message"]["content"]:
            if block["type"] != "tool_result":
                others.append(block)
            elif ids := self.waiting.get(written := block["tool_use_id"]):
                results.append(block | {"tool_use_id": ids.pop()})
                if not ids:
                    del self.waiting[written]
            else:
                content = block["content"]
                others.append(text_block(_NO_CALL))
                others += [text_block(content)] if isinstance(content, str) else content
        record["message"]["content"] = results + others
        if not results:
            record["isMeta"] = True
        return bool(results)

    def unanswered(self, last: Json) -> Iterator[tuple[None, Json]]:
        result = {"type": "tool_result", "content": _NO_RESULT, "is_error": True}
        if ids := [each for ids in self.waiting.values() for each in ids]:
            self.waiting.clear()
            yield None, _user([result | {"tool_use_id": each} for each in ids], last)


def _has_result(record: Json) -> bool:
    content = record["message"]["content"] if record.get("type") == "user" else ""
    return isinstance(content, list) and any(b["type"] == "tool_result" for b in content)


def _user(content: str | list[Json], beside: Json) -> Json:
    context = {key: beside[key] for key in _CONTEXT if key in beside}
    return {"type": "user", "message": {"role": "user", "content": content}, **context}


class _Linker:
    def __init__(self, chain: Sequence[Stored], fields: Json) -> None:
        self.has_begun = False
        self._chain, self._fields = chain, fields
        self._linked: set[str] = set()
        self._parent: str | None = None

    @cached_property
    def _places(self) -> dict[str, int]:
        return {stored.uuid: place for place, stored in enumerate(self._chain)}

    def link(self, stored: Stored | None, record: Json) -> Json:
        own = stored.uuid if stored and _ID.fullmatch(stored.uuid) else str(uuid.uuid4())
        links: Json = {"parentUuid": self._parent, "uuid": own}
        if stored and record.get("subtype") == "compact_boundary":
            links |= {"parentUuid": None, "logicalParentUuid": self._parent}
            record["compactMetadata"] = self._compaction(stored.compact_metadata or Compaction())
            self.has_begun = False
        self.has_begun |= record["type"] == "user"
        self._linked.add(own)
        self._parent = own
        return links | record | self._fields

    def _compaction(self, old: Compaction) -> Json:
        """One dropped uuid in these lists, and Claude Code loses all that they preserve."""
        trigger = "manual" if old.trigger == "manual" else "auto"
        new: Json = {"trigger": trigger, "preTokens": old.pre_tokens}
        if old.post_tokens is not None:
            new["postTokens"] = old.post_tokens
        listed, segment = old.preserved_messages, old.preserved_segment
        if listed:
            anchor, uuids = listed.anchor_uuid, listed.uuids
        elif segment and {segment.head_uuid, segment.tail_uuid} <= self._places.keys():
            span = range(self._places[segment.head_uuid], self._places[segment.tail_uuid] + 1)
            anchor, uuids = segment.anchor_uuid, [self._chain[place].uuid for place in span]
        else:
            return new
        kept = [each for each in dict.fromkeys(uuids) if each in self._linked]
        if kept and anchor in self._places and anchor not in self._linked:
            ends = {"headUuid": kept[0], "tailUuid": kept[-1]}
            new["preservedSegment"] = ends | {"anchorUuid": anchor}
            if listed:
                new["preservedMessages"] = {"anchorUuid": anchor, "uuids": kept, "allUuids": kept}
        return new
