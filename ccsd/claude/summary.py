"""What one pass over a transcript learns, in a form that the next pass can extend."""

import re
import sys
from array import array
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, BinaryIO
from zlib import crc32

import msgspec

from ccsd.claude.events import AgentMessage, Command, Output, Prompt, Said
from ccsd.claude.interpreter import interpret, is_turn
from ccsd.claude.reader import Reader, decode
from ccsd.claude.records import KNOWN_TYPES, MESSAGE_TYPES, NEWEST_KNOWN_VERSION, Record
from ccsd.claude.topics import points_back, topic

LONGEST_TITLE = 200
_PROBE = 512
_MOST_LOOSE_SUMMARIES = 20
_RENAMED = "Session renamed to: "  # the only trace of `/rename` that old versions leave
_NOTHING: dict[str, Any] = {}  # a summary's dictionaries are replaced, never changed


class Summary(msgspec.Struct, array_like=True, gc=False):
    offset: int = 0  # how far the file has been read
    probe: int = 0  # tells an appended file from a replaced one
    custom_title: str | None = None
    name_from_rename_output: str | None = None
    ai_title: str | None = None
    own_summary: str = ""  # the title that old versions make
    loose_summaries: dict[str, str] = {}  # by the uuid that they end at, which has not come so far
    topic: str = ""  # from the first prompt that has one
    first_prompt: str = ""
    first_command: str = ""
    directory: str = ""
    earlier_directories: tuple[str, ...] = ()
    repository: str | None = None  # the catalog notes it while `directory` exists
    version: str = ""  # of Claude Code, in the newest message
    last_record: int = 0  # a digest
    branch: str = ""
    entrypoint: str = ""
    is_desktop: bool = False  # the desktop app has written to it
    plans: tuple[str, ...] = ()
    created: datetime | None = None
    updated: datetime | None = None
    messages: int = 0
    digests: bytes = b""  # eight bytes for the uuid of each message and queued prompt
    newest_turn: int = 0  # a digest
    continued_in: dict[str, int] = {}  # each copy, and the newest turn when it was made
    lines: int = 0
    damaged: int = 0
    oversized: int = 0
    unknown_types: dict[str, int] = {}

    @property
    def keys(self) -> Sequence[int]:
        return memoryview(self.digests).cast("Q")

    @property
    def written_title(self) -> str | None:
        """The title that the model gave it."""
        return self.ai_title or self.own_summary or None

    @property
    def is_from_newer_version(self) -> bool:
        """Whether a Claude Code wrote it that came out after this ccsd."""
        return tuple(map(int, re.findall(r"\d{1,9}", self.version)[:3])) > NEWEST_KNOWN_VERSION

    def share_values(self) -> None:
        """Keep one object for values that thousands of sessions have, or that it has twice."""
        self.directory, self.branch = sys.intern(self.directory), sys.intern(self.branch)
        self.version, self.entrypoint = sys.intern(self.version), sys.intern(self.entrypoint)
        self.repository = self.repository and sys.intern(self.repository)
        if self.last_record == self.newest_turn:
            self.last_record = self.newest_turn
        if self.first_prompt == self.topic:
            self.first_prompt = self.topic
        self.loose_summaries = self.loose_summaries or _NOTHING
        self.continued_in = self.continued_in or _NOTHING
        self.unknown_types = self.unknown_types or _NOTHING

    def shares_messages(self, other: "Summary") -> bool:
        """Whether one is a copy, branch or fork of the other, or both are of a third."""
        if not self.digests or not other.digests:
            return False
        return self.digests[:8] in other.digests or other.digests[:8] in self.digests


def digest(uuid: str) -> int:
    """64 bits that are the same in every process, at a third of the cost of hashlib.

    A backup stores these, so they must stay the same in every release.
    """
    data = uuid.encode()
    return crc32(data) << 32 | crc32(data[::-1])


def probe(file: BinaryIO, offset: int) -> int:
    """A checksum of both ends of the first `offset` bytes."""
    length = min(offset, _PROBE)
    file.seek(0)
    head = file.read(length)
    file.seek(offset - length)
    return crc32(file.read(length), crc32(head))


def parse_time(timestamp: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(timestamp)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def summarise(file: BinaryIO, earlier: Summary | None = None) -> Summary:
    """Reads only the new bytes if the file still begins with what `earlier` covered."""
    if earlier and probe(file, earlier.offset) == earlier.probe:
        summary = msgspec.structs.replace(earlier)
    else:
        summary = Summary()
    digests = array("Q", summary.digests)
    known = set(digests)
    reader, last_uuid, newest = Reader(file, Record, summary.offset), "", ""
    for _, _, record in reader:
        if not record.uuid:
            if record.type == "summary":
                summary.last_record = digest(last_uuid) or summary.last_record
                _note_summary(summary, record, known)
            else:
                _note_metadata(summary, record)
            continue
        last_uuid = record.uuid
        if record.uuid in summary.loose_summaries:
            summary.own_summary = summary.loose_summaries[record.uuid]
        if newest < record.timestamp < "3":
            newest = record.timestamp
        if record.slug and record.slug not in summary.plans:
            summary.plans = (*summary.plans[-9:], record.slug)
        if record.entrypoint != "cli" and (record.entrypoint or "").startswith("claude-desktop"):
            summary.is_desktop = True
        if not summary.directory or not summary.created:
            _note_beginning(summary, record)
        is_message = record.type in MESSAGE_TYPES
        if is_message or (record.attachment and is_turn(record)):
            # A second /compact can append old messages again, under their old uuids.
            if (key := digest(record.uuid)) in known:
                continue
            known.add(key)
            digests.append(key)
            summary.messages += is_message
            summary.branch = record.git_branch or summary.branch
            summary.version = record.version or summary.version
            if is_turn(record):
                summary.newest_turn = key
                if not summary.topic and not record.is_sidechain and record.type != "assistant":
                    _note_prompt(summary, record)
                continue
        _note_metadata(summary, record)
    summary.digests = digests.tobytes()
    summary.last_record = digest(last_uuid) or summary.last_record
    summary.updated = max(filter(None, (summary.updated, parse_time(newest))), default=None)
    summary.offset = reader.offset
    summary.probe = probe(file, reader.offset)
    summary.lines += reader.lines
    summary.damaged += reader.damaged
    summary.oversized += reader.oversized
    return summary


def _note_beginning(summary: Summary, record: Record) -> None:
    summary.directory = summary.directory or record.cwd or ""
    summary.created = summary.created or parse_time(record.timestamp)
    summary.entrypoint = summary.entrypoint or record.entrypoint or ""


def _note_prompt(summary: Summary, record: Record) -> None:
    for event in interpret(record):
        is_task = isinstance(event, AgentMessage) and not summary.first_prompt  # of a teammate
        if isinstance(event, Said) and (is_task or isinstance(event, Prompt)):
            summary.topic, before = summary.topic or _shorten(topic(event)), summary.first_prompt
            if before.startswith(("!", "/")) and points_back(summary.topic):
                summary.topic = _shorten(f"{summary.topic} ({before})")
            summary.first_prompt = summary.first_prompt or _shorten(event.text)


def _note_summary(summary: Summary, record: Record, known: set[int]) -> None:
    """Most are of other sessions. Its own ends at one of its records, before or after this one."""
    text, leaf = _shorten(decode(record.summary, str) or ""), record.leaf_uuid
    if not text or not leaf or text.startswith(("API Error", "Invalid API key")):
        return
    if digest(leaf) == summary.last_record or digest(leaf) in known:
        summary.own_summary = text
    else:
        latest = list(summary.loose_summaries.items())[1 - _MOST_LOOSE_SUMMARIES :]
        summary.loose_summaries = dict([*latest, (leaf, text)])


def _note_metadata(summary: Summary, record: Record) -> None:
    match record.type:
        case "custom-title" if record.custom_title is not None:
            summary.custom_title = record.custom_title
        case "ai-title" if record.ai_title:
            summary.ai_title = record.ai_title
        case "relocated" if record.relocated_cwd:
            earlier = dict.fromkeys((*summary.earlier_directories, summary.directory))
            summary.earlier_directories = tuple(filter(None, earlier))
            summary.directory, summary.repository = record.relocated_cwd, None
        case "continued-in" if copy := record.continued_in_session_id:
            summary.continued_in = {**summary.continued_in, copy: summary.newest_turn}
        case "system" | "user" if not record.origin and not record.is_sidechain:
            _note_local_command(summary, record)
        case kind if kind not in KNOWN_TYPES:
            unknown = summary.unknown_types
            kind = kind[:40] if len(unknown) < 20 or kind in unknown else "other"
            summary.unknown_types = {**unknown, kind: unknown.get(kind, 0) + 1}


def _note_local_command(summary: Summary, record: Record) -> None:
    for event in interpret(record):
        if isinstance(event, Command):
            summary.first_command = summary.first_command or _shorten(event.text)
        elif isinstance(event, Output) and event.text.startswith(_RENAMED):
            summary.name_from_rename_output = event.text.removeprefix(_RENAMED).partition("\n")[0]


def _shorten(text: str) -> str:
    return " ".join(text[: LONGEST_TITLE * 4].split())[:LONGEST_TITLE]
