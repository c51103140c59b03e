"""Requests that read a conversation."""

from datetime import datetime
from typing import Annotated, Any

import msgspec

from ccsd.claude.events import EntryKind
from ccsd.protocol.base import Request
from ccsd.protocol.sessions import Count, Scope, SessionRow

LONGEST_TEXT = 1_000_000
LARGEST_PAGE = 4_000_000

Positive = Annotated[int, msgspec.Meta(ge=1)]


class ToolCall(msgspec.Struct, omit_defaults=True):
    name: str
    failed: bool = False  # also if it was refused
    input: dict[str, Any] | None = None  # None while it is folded
    result: str | None = None  # None while it is folded, or if it has none yet
    subagent: str | None = None  # the position where the subagent's conversation starts
    whole_result: str | None = None  # the position of the file that `result` is a preview of
    refused: bool = False  # by a person or by a permission rule
    unanswered: bool = False  # it still runs, or its session ended first
    subagent_missing: bool = False  # it ran a subagent, whose transcript is not there


class Entry(msgspec.Struct, omit_defaults=True):
    kind: EntryKind
    text: str  # of a tool call, one line about it
    position: str
    at: datetime | None
    tool: ToolCall | None = None
    hit: bool = False  # it holds the position that was asked for
    rewound: bool = False
    sender: str | None = None  # of another agent's message


class Page(msgspec.Struct):
    """Steps `start` to `stop` of `total`. A step is a record, so it is nearly always one entry."""

    session: SessionRow
    entries: list[Entry]
    start: int
    stop: int
    total: int
    subagent: str | None  # its name, if these are a subagent's steps
    damaged_lines: int = 0  # in the transcripts, with those that are too long to read
    rewound_prompts: int = 0
    last_rewound: str | None = None  # the position of the last of them
    counts: dict[str, int] = {}  # of each kind of step, and under `tool` of calls


class ReadConversation(Request[Page], tag="read"):
    """`around` also chooses the subagent or the rewound branch, so repeat it for further pages."""

    ref: str
    scope: Scope | None = None
    around: str | None = None
    start: Count | None = None  # read on from this step,
    stop: Count | None = None  # or back from this one,
    last: Positive | None = None  # or the last so many prompts with all that followed them
    limit: Positive = 50
    tools: bool = False  # the tool call at `around` is unfolded in any case
    thinking: bool = False
    longest_text: Annotated[int, msgspec.Meta(ge=100, le=LONGEST_TEXT)] = 100_000
    focus: list[str] = msgspec.field(default_factory=list)  # words that a cut text should keep
    max_chars: Annotated[int, msgspec.Meta(ge=1, le=LARGEST_PAGE)] | None = None  # of the entries


class Brief(msgspec.Struct):
    session: SessionRow
    goal: str
    prompts: list[str]  # the last ones, oldest first
    earlier_prompts: int  # between the goal and those
    summary: str | None  # of the last compaction
    files: list[str]  # the last one changed comes first
    more_files: int
    open_tasks: list[str]
    last_reply: str
    stopped: str  # in words; "" after a finished reply


class GetBrief(Request[Brief], tag="brief"):
    ref: str
    scope: Scope | None = None
    max_chars: Annotated[int, msgspec.Meta(ge=1000, le=LONGEST_TEXT)] = 8000


class Dropped(msgspec.Struct):
    """What the last compaction took out of the context, as far as it fits."""

    session: SessionRow
    compacted_at: datetime | None
    entries: list[Entry]  # prompts and replies, oldest first
    left_out: int
    files: list[str]
    more_files: int
    position: str  # of the compaction


class GetDropped(Request[Dropped], tag="dropped"):
    """Fails with `not_found` if the conversation was never compacted."""

    ref: str
    scope: Scope | None = None
    max_chars: Annotated[int, msgspec.Meta(ge=1000, le=LONGEST_TEXT)] = 8000
