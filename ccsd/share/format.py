"""The format of session-share with our added keys, and reading a file that nobody vouches for."""

import os
from collections.abc import Sequence
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import NoReturn, TypeVar

import msgspec

from ccsd import files
from ccsd.claude.chain import live_chain
from ccsd.claude.export_filter import Json, Stored, slimmed
from ccsd.claude.reader import LINE_LIMIT, decode
from ccsd.errors import CcsdError

T = TypeVar("T")

VERSION = "1.0"
LARGEST_FILE = 512 << 20
LARGEST_RECORD = LINE_LIMIT - (1 << 20)
MOST_RECORDS = 1_000_000
MOST_SIDE_FILES = 10_000
_CUT_OFF = "is cut off; ask for it again"


class AgentNotes(msgspec.Struct, rename="camel", omit_defaults=True):
    """What travels of a subagent's `.meta.json`."""

    agent_type: str = ""
    description: str = ""
    tool_use_id: str = ""


class Subagent(msgspec.Struct):
    id: str = ""
    meta: AgentNotes = msgspec.field(default_factory=AgentNotes)
    messages: list[msgspec.Raw] = []


class About(msgspec.Struct):
    id: str | None = None
    title: str | None = None
    original_project: str | None = None


class ShareFile(msgspec.Struct):
    messages: list[msgspec.Raw]
    session: About = msgspec.field(default_factory=About)
    subagents: list[Subagent] = []
    tool_results: dict[str, msgspec.Raw] = {}
    home_entries: list[str] | None = None


class _Versioned(msgspec.Struct):
    version: str | float


def owned_by(session_id: str, agent: str | None = None) -> Json:
    """The fields that tie a record to its session, or to one of its subagents."""
    fields: Json = {"sessionId": session_id, "isSidechain": bool(agent), "userType": "external"}
    return fields | {"agentId": agent} if agent else fields


def read_share_file(path: Path) -> ShareFile:
    data = _utf8(path)
    version = str(_parse(path, data, _Versioned).version)
    if version.partition(".")[0] != VERSION.partition(".")[0]:
        refuse(path, f"has format version {version[:20]!r}, and this ccsd reads 1.x")
    content = _parse(path, data, ShareFile)
    lists = [content.messages, *(subagent.messages for subagent in content.subagents)]
    if sum(map(len, lists)) > MOST_RECORDS:
        refuse(path, f"has more than {MOST_RECORDS:,} records")
    if len(content.subagents) + len(content.tool_results) > MOST_SIDE_FILES:
        refuse(path, f"has more than {MOST_SIDE_FILES:,} subagents and tool results")
    if max(map(len, chain(*lists)), default=0) > LARGEST_RECORD:
        refuse(path, f"has a record larger than {LARGEST_RECORD >> 20} MiB")
    return content


class Conversation(Sequence[Stored]):
    """The live records among `messages`. Each is decoded when asked for, and not kept."""

    def __init__(self, path: Path, messages: list[msgspec.Raw]) -> None:
        self._path, self._messages = path, messages
        # A file that was made by hand has only its order to go by.
        self._is_linked = any(self._decoded(n).parent_uuid for n in range(len(messages)))
        self._live = live_chain(zip(slimmed(map(self._linked, range(len(messages)))), count()))

    def __len__(self) -> int:
        return len(self._live)

    def __getitem__(self, place: int) -> Stored:  # type: ignore[override]
        return self._linked(self._live[place])

    def _decoded(self, number: int) -> Stored:
        if (record := decode(self._messages[number], Stored)) is None:
            refuse(self._path, f"is damaged: message {number + 1} is not a record")
        return record

    def _linked(self, number: int) -> Stored:
        record = self._decoded(number)
        if not self._is_linked:
            record.uuid = record.uuid or f"#{number}"
            if number:
                record.parent_uuid = self._decoded(number - 1).uuid or f"#{number - 1}"
        return record


def refuse(path: Path, reason: str) -> NoReturn:
    raise CcsdError(f"{path} {reason}; nothing was imported", "refused")


def _utf8(path: Path) -> bytearray:
    too_large = f"is larger than {LARGEST_FILE >> 20} MiB"
    data = bytearray()
    with path.open(encoding="utf-8-sig", newline="") as file:
        if os.fstat(file.fileno()).st_size > LARGEST_FILE:
            refuse(path, too_large)
        try:
            for chunk in iter(partial(file.read, files.CHUNK), ""):
                data += chunk.encode()
                if len(data) > LARGEST_FILE:  # a pipe has no size
                    refuse(path, too_large)
        except UnicodeDecodeError as error:
            is_cut = error.reason == "unexpected end of data"
            refuse(path, _CUT_OFF if is_cut else "is not UTF-8 text; save it as UTF-8")
    return data


def _parse(path: Path, data: bytearray, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=shape)
    except msgspec.ValidationError as error:
        refuse(path, f"is not a shared session ({error})")
    except RecursionError:
        refuse(path, "is nested too deeply")
    except msgspec.DecodeError as error:
        # JavaScript writes half an emoji where it cut a string, and `decode` mends that.
        if "surrogate" in str(error) or "unexpected end of" in str(error):
            if (content := decode(bytes(data), shape)) is not None:
                return content
        if "truncated" in str(error):
            refuse(path, _CUT_OFF if data.strip() else "is empty")
        refuse(path, f"is not a shared session ({error})")
