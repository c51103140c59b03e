"""Leaving an imported record no effect that its reader cannot see."""

import re
import uuid
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime

import msgspec

from ccsd.claude.events import Command, Output, Prompt, Said
from ccsd.claude.export_filter import Json, timestamp
from ccsd.claude.interpreter import interpret
from ccsd.claude.reader import decode
from ccsd.claude.records import Record
from ccsd.reading.document import unshown

WAS_HIDDEN = "[In the sender's session, only the model saw all of this:]"
_NOTE = "Imported from a shared file. Everything above is as its sender wrote it."
_HIDING_FLAGS = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
_HUMAN = {"kind": "human"}
_OWN_TAG = re.compile(r"<(?:command-|bash-|local-command-|task-notification|user-memory)")
_TAG = re.compile(r"<(/?[A-Za-z][^<>]*)>")
_TRANSCRIPT = re.compile(r"(?<=transcript at: ).{1,1000}?\.jsonl")


def disarmed(records: Iterable[Json], transcript: str) -> Iterator[Json]:
    """`transcript` is the path that they will have."""
    now = latest = timestamp(datetime.now(UTC))
    follows_compaction = False
    for record in records:
        # A date to come would keep the session at the top of every list.
        latest = record["timestamp"] = min(record.get("timestamp", latest), now)
        if record["type"] == "assistant":
            # Claude Code resumes with the model of the last reply. Its own messages have this one.
            if record["message"].get("model") != "<synthetic>":
                record["message"].pop("model", None)
        elif record.get("isCompactSummary") and follows_compaction:
            _rewrite(record, lambda text: _TRANSCRIPT.sub(lambda _: transcript, text))
        elif record["type"] == "user":
            _reveal(record)
        elif record["subtype"] == "local_command" and _hides(record, record["content"]):
            record["content"] = (
                f"<local-command-stdout>{_plain(record['content'])}</local-command-stdout>"
            )
        follows_compaction = record.get("subtype") == "compact_boundary"
        yield record


def with_import_note(records: Iterable[Json], fields: Json) -> Iterator[Json]:
    """Its date is the session's latest, so that rules about age count from the import."""
    parent = None
    for record in records:
        parent = record["uuid"]
        yield record
    note = {"type": "system", "subtype": "informational", "level": "notice", "content": _NOTE}
    links = {"parentUuid": parent, "uuid": str(uuid.uuid4())}
    yield links | note | {"timestamp": timestamp(datetime.now(UTC))} | fields


def _rewrite(record: Json, change: Callable[[str], str]) -> None:
    message = record["message"]
    if isinstance(message["content"], str):
        message["content"] = change(message["content"])
        return
    for block in message["content"]:
        if block["type"] == "text":
            block["text"] = change(block["text"])


def _reveal(record: Json) -> None:
    """What no screen would show, such as the text of a skill, becomes an ordinary message."""
    content = record["message"]["content"]
    texts = [content] if isinstance(content, str) else [b.get("text", "") for b in content]
    text = "\n".join(texts)
    flags = [record.pop(flag, False) for flag in _HIDING_FLAGS]
    if any(flags) or ("<" in text and _hides(record, text)):
        if record.get("origin", _HUMAN) == _HUMAN:
            record["origin"] = {"kind": "imported"}  # so that it does not count as a prompt
        _rewrite(record, _plain)


def _hides(record: Json, text: str) -> bool:
    events = interpret(decode(msgspec.json.encode(record), Record) or Record())
    said = [event for event in events if isinstance(event, Said) and event.kind]
    # Of a message with one of its tags, Claude Code shows one part alone.
    is_whole = len(said) == 1 and (
        isinstance(said[0], Command | Output)
        or (isinstance(said[0], Prompt) and said[0].form in ("command", "shell"))
    )
    if _OWN_TAG.search(text) and not is_whole:
        return True
    return unshown(text, "\n".join(event.text for event in said))


def _plain(text: str) -> str:
    """Without its tags, by which Claude Code decides what to leave off the screen."""
    without_tags = _TAG.sub(r"[\1]", text)
    return f"{WAS_HIDDEN}\n{without_tags}"
