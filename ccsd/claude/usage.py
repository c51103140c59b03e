"""The tokens that each reply took."""

from collections.abc import Iterable
from typing import Annotated, NamedTuple

import msgspec

from ccsd.claude.events import Usage
from ccsd.claude.interpreter import interpret
from ccsd.claude.reader import decode
from ccsd.claude.records import Record
from ccsd.claude.summary import digest, parse_time

# `decode` leaves out a field that is no such number. The limit keeps every sum within 64 bits.
_Count = Annotated[int, msgspec.Meta(ge=0, le=10**9)]
_YEARS = range(2000, 3000)


class _CacheWrites(msgspec.Struct, gc=False):
    ephemeral_1h_input_tokens: _Count | None = None


class _ServerTools(msgspec.Struct, gc=False):
    web_search_requests: _Count | None = None


class _Reported(msgspec.Struct, gc=False):
    input_tokens: _Count | None = None
    output_tokens: _Count | None = None
    cache_read_input_tokens: _Count | None = None
    cache_creation_input_tokens: _Count | None = None
    cache_creation: _CacheWrites | None = None
    server_tool_use: _ServerTools | None = None
    speed: str | None = None


class Counts(NamedTuple):
    """No token is in two of these."""

    input: int = 0
    output: int = 0  # with thinking
    cache_read: int = 0
    cache_write_5m: int = 0
    cache_write_1h: int = 0
    web_searches: int = 0

    @property
    def context(self) -> int:
        """All that the model was given."""
        return self.input + self.cache_read + self.cache_write_5m + self.cache_write_1h


class UsageRecord(Record, rename="camel", gc=False):
    forked_from: msgspec.Raw = msgspec.Raw()  # written by `/branch`
    request_session_id: str | None = None  # by `--fork-session`
    made_in: str | None = msgspec.field(default=None, name="session_id")  # on a terminal

    def is_copy_in(self, session_id: str) -> bool:
        maker = self.request_session_id or self.made_in or session_id
        return bool(self.forked_from) or maker != session_id


class CountedReply(NamedTuple):
    at: int  # seconds since the epoch
    model: str
    speed: str
    counts: Counts
    is_copy: bool  # it is known to come from another session


def counts_of(usage: Usage) -> tuple[Counts, str]:
    """Also the speed, which the price depends on."""
    given = decode(usage.raw, _Reported) or _Reported()
    written = given.cache_creation_input_tokens or 0
    for_an_hour = given.cache_creation and given.cache_creation.ephemeral_1h_input_tokens
    for_an_hour = min(for_an_hour or 0, written)
    counts = Counts(
        given.input_tokens or 0,
        given.output_tokens or 0,
        given.cache_read_input_tokens or 0,
        written - for_an_hour,
        for_an_hour,
        (given.server_tool_use and given.server_tool_use.web_search_requests) or 0,
    )
    return counts, given.speed or "standard"


def replies_in(
    records: Iterable[UsageRecord], session_id: str, undated_at: int
) -> dict[int, CountedReply]:
    """By a digest of the reply's id. Its early records can hold only part of the output."""
    found: dict[int, CountedReply] = {}
    for record in records:
        for event in interpret(record) if record.type == "assistant" else ():
            if isinstance(event, Usage) and (name := event.reply or record.uuid):
                (counts, speed), key = counts_of(event), digest(name)
                if sum(counts) > (sum(found[key].counts) if key in found else 0):
                    moment = parse_time(record.timestamp)
                    found[key] = CountedReply(
                        int(moment.timestamp()) if moment and moment.year in _YEARS else undated_at,
                        event.model or "unknown",
                        speed,
                        counts,
                        record.is_copy_in(session_id),
                    )
    return found
