"""A place in a conversation, as `search` prints it and `show --around` takes it."""

import re
from typing import NamedTuple

from ccsd.catalog.session import Part, Session
from ccsd.errors import CcsdError

_SPELLING = re.compile(r"(?:([0-9a-fA-F-]{8,36})(?:/([^:]+))?:)?(\d{1,18})")


class Position(NamedTuple):
    """`1a2b3c4d:5120` in a transcript, `1a2b3c4d/agent-a1.jsonl:0` in one of its side files."""

    member: str  # the start of the id of a member of the conversation; "" for the named session
    file: str  # the base name of a side file; "" for the transcript
    offset: int  # in bytes, of the record or of the text in a tool result

    @classmethod
    def of(cls, session: Session, part: Part, offset: int) -> "Position":
        file = "" if part.name == session.transcript.name else part.name.rpartition("/")[2]
        return cls(session.id[:8], file, offset)

    @classmethod
    def parse(cls, text: str) -> "Position":
        match = _SPELLING.fullmatch(text.strip())
        if not match:
            raise CcsdError(f"{text!r} is not a position that `search` printed", "bad_request")
        return cls(match[1] or "", match[2] or "", int(match[3]))

    def __str__(self) -> str:
        return f"{self.member}{'/' if self.file else ''}{self.file}:{self.offset}"
