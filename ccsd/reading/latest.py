"""The last prompt of a session and the size of its context, read from the end of the file."""

from collections.abc import Iterable
from contextlib import suppress
from typing import BinaryIO, NamedTuple

import msgspec

from ccsd.catalog.session import Session
from ccsd.claude.events import Compaction, Prompt, Usage
from ccsd.claude.interpreter import interpret, prompt_text
from ccsd.claude.reader import Reader, read_at
from ccsd.claude.records import Record
from ccsd.claude.summary import probe
from ccsd.claude.usage import counts_of
from ccsd.errors import CcsdError
from ccsd.reading.clipping import line

_FIRST_LOOK = 1 << 18
_LONGEST_PROMPT = 200


class Latest(NamedTuple):
    prompt: str = ""
    model: str | None = None
    context_tokens: int | None = None  # None before the first reply, and just after a compaction


class _Found(msgspec.Struct):
    """Holds no text, so a deleted session leaves nothing here."""

    offset: int = 0
    probe: int = 0
    prompt_at: tuple[int, int] | None = None  # an offset and a length
    model: str | None = None
    context_tokens: int | None = None


class LatestCache:
    """Remembers the sessions of its last call, so that the next reads only what is new."""

    def __init__(self) -> None:
        self._found: dict[str, _Found] = {}

    def read(self, sessions: Iterable[Session]) -> dict[str, Latest]:
        found, latest = {}, {}
        for session in sessions:
            part = session.transcript
            with suppress(OSError, CcsdError), part.open() as file:
                each = found[part.path] = _follow(file, part.size, self._found.get(part.path))
                record = read_at(file, *each.prompt_at, Record) if each.prompt_at else None
                prompt = line(prompt_text(record), _LONGEST_PROMPT) if record else ""
                latest[session.id] = Latest(prompt, each.model, each.context_tokens)
        self._found = found
        return latest


def _follow(file: BinaryIO, size: int, earlier: _Found | None) -> _Found:
    if earlier and probe(file, earlier.offset) == earlier.probe:
        return _read_on(file, msgspec.structs.replace(earlier))
    length = _FIRST_LOOK
    while length < size:
        file.seek(size - length)
        found = _read_on(file, _Found(size - length + len(file.readline(length))))
        if found.prompt_at and found.model:
            return found
        length *= 4
    return _read_on(file, _Found())


def _read_on(file: BinaryIO, found: _Found) -> _Found:
    reader = Reader(file, Record, found.offset)
    for offset, length, record in reader:
        for event in () if record.is_sidechain else interpret(record):
            if isinstance(event, Prompt) and event.text:
                found.prompt_at = offset, length
            elif isinstance(event, Compaction):
                found.context_tokens = None
            elif isinstance(event, Usage):
                found.model = event.model
                found.context_tokens = counts_of(event)[0].context or None
    found.offset, found.probe = reader.offset, probe(file, reader.offset)
    return found
