"""The request for a full-text search."""

from datetime import datetime
from typing import Literal

import msgspec

from ccsd.protocol.base import Request
from ccsd.protocol.sessions import Count, Scope, SessionRow, State

Kind = Literal["title", "prompt", "reply", "tool"]
Speaker = Literal["title", "user", "assistant", "subagent", "tool", "summary"]


class Hit(msgspec.Struct):
    snippet: str  # one line
    highlights: list[tuple[int, int]]  # start and end in `snippet`, counted in code points
    kind: Kind
    speaker: Speaker
    at: datetime | None
    position: str | None  # for `show --around`; a title has none


class Match(SessionRow):
    hits: list[Hit]
    missing: list[str]  # the words of the query that it lacks, as typed


class Matches(msgspec.Struct):
    sessions: list[Match]  # the best first
    total: int  # before `limit`
    incomplete: bool  # indexing is under way, so there may be more
    problem: str | None = None  # why indexing cannot go on
    corrections: dict[str, str] = {}  # words that match nothing, and what was sought instead
    is_loose: bool = False  # `total` may count sessions that a search for all words leaves out

    @property
    def corrected(self) -> str:
        return ", ".join(f"{meant} instead of {typed}" for typed, meant in self.corrections.items())


class Search(Request[Matches], tag="search"):
    query: str = ""
    scope: Scope | None = None
    since: datetime | None = None
    until: datetime | None = None
    kinds: list[Kind] = msgspec.field(default_factory=list)  # none: all of them
    file: str | None = None  # only sessions that edited it: a file, a folder or a glob
    exclude: str | None = None  # a REF, whose whole conversation is left out
    states: list[State] | None = None  # trashed sessions never match
    as_you_type: bool = False  # the last word is a prefix
    limit: Count | None = 10
    hits: Count = 2  # for each session
    all_words: bool = False  # require every word and correct none; also so without a limit
    branch: str | None = None  # only sessions that worked on this git branch; may be a glob
