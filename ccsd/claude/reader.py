"""Reading records from a transcript, however damaged it is."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO, Generic, TypeVar

import msgspec

from ccsd.claude.records import KNOWN_TYPES

T = TypeVar("T")

LINE_LIMIT = 64 << 20
UNDECODABLE = (msgspec.DecodeError, UnicodeError, RecursionError)

# Escaped backslashes and whole pairs match first, so that group 1 is a lone surrogate.
_SURROGATES = re.compile(r"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f]\w\w))", re.I)
_ERROR_PATH = re.compile(r" - at `\$(.+)`$")
_OBJECT_START = re.compile(r'\{\s*"')
_FILLER = re.compile(r"(?:[\x00 \t\r\n]|\xef\xbb\xbf)*")
_MOST_ODD_FIELDS = 32
_MOST_FALSE_STARTS = 64


class Reader(Generic[T]):
    """Yields `(offset, length, record)` for every whole record from `offset` on.

    Afterwards `offset` is where to go on once the file has grown: a torn last line is left
    unread. `damaged` counts the lines that needed repair, `oversized` those past LINE_LIMIT.
    """

    def __init__(self, file: BinaryIO, shape: type[T], offset: int = 0) -> None:
        self._file = file
        self._shape = shape
        self.offset = offset
        self.lines = 0
        self.damaged = 0
        self.oversized = 0

    def __iter__(self) -> Iterator[tuple[int, int, T]]:
        self._file.seek(self.offset)
        read_line, decode_line = self._file.readline, _decoder(self._shape).decode
        while line := read_line(LINE_LIMIT):
            start, length = self.offset, len(line)
            self.lines += line[-1] == 10
            if length == LINE_LIMIT and not line.endswith(b"\n"):
                del line
                self._skip_long_line()
                continue
            try:
                record = decode_line(line)
            except UNDECODABLE:
                yield from self._salvage(line)
            else:
                self.offset += length
                yield start, length, record
            if self.offset != start + length:
                return

    def _skip_long_line(self) -> None:
        while rest := self._file.readline(1 << 20):
            if rest.endswith(b"\n"):
                self.offset = self._file.tell()
                self.lines += 1
                self.oversized += 1
                return
        self._file.seek(0, 2)

    def _salvage(self, line: bytes) -> Iterator[tuple[int, int, T]]:
        start, is_complete = self.offset, line.endswith(b"\n")
        text = line.decode("latin-1")  # one character a byte, so positions are offsets
        spans = list(_record_spans(text, may_skip=is_complete))
        end = len(line) if is_complete else spans[-1][1] if spans else 0
        self.offset += end
        # A BOM or a blank line is how a file was saved, not damage.
        if end and text.removeprefix("\xef\xbb\xbf").strip() and not self._is_sound(line[:end]):
            self.damaged += 1
        for left, right in spans:
            record = decode(line[left:right], self._shape)
            if record is not None:
                yield start + left, right - left, record

    def _is_sound(self, line: bytes) -> bool:
        """True if only a BOM was in the way, or the fields of a record type that we do not know."""
        line = line.removeprefix(b"\xef\xbb\xbf")
        with suppress(*UNDECODABLE):
            _decoder(self._shape).decode(line)
            return True
        with suppress(*UNDECODABLE):
            return _decoder(_Typed).decode(line).type not in KNOWN_TYPES
        return False


class _Typed(msgspec.Struct):
    type: str


_decoders: dict[Any, msgspec.json.Decoder[Any]] = {}


def _decoder(shape: type[T]) -> msgspec.json.Decoder[T]:
    return _decoders.get(shape) or _decoders.setdefault(shape, msgspec.json.Decoder(shape))


def decode(data: bytes | msgspec.Raw, shape: type[T]) -> T | None:
    """One JSON value, less any field of an unexpected type; None if there is no such value."""
    decoder = _decoder(shape)
    try:  # `suppress` would cost more than most values take to decode
        return decoder.decode(data)
    except UNDECODABLE:
        pass
    text = bytes(data).decode("utf-8-sig", "replace")
    text = _SURROGATES.sub(lambda match: "\\ufffd" if match[1] else match[0], text)
    with suppress(ValueError, LookupError, *UNDECODABLE):
        value = json.loads(text, strict=False)
        for _ in range(_MOST_ODD_FIELDS):
            try:
                return decoder.decode(msgspec.json.encode(value))
            except msgspec.ValidationError as error:
                if not _drop_field(value, str(error)):
                    break
    return None


def _drop_field(value: Any, complaint: str) -> bool:
    path = _ERROR_PATH.search(complaint)
    if not path:
        return False
    *parents, last = (key or int(n) for key, n in re.findall(r"\.(\w+)|\[(\d+)\]", path[1]))
    for step in parents:
        value = value[step]
    del value[last]
    return True


def _record_spans(text: str, may_skip: bool) -> Iterator[tuple[int, int]]:
    """Where the whole records are in a line that is not exactly one."""
    parse = json.JSONDecoder(strict=False).raw_decode
    position, has_skipped, false_starts = 0, False, 0
    while (start := _OBJECT_START.search(text, position)) and false_starts < _MOST_FALSE_STARTS:
        has_skipped = has_skipped or _skip_filler(text, position) != start.start()
        if has_skipped and not may_skip:
            return
        try:
            value, end = parse(text, start.start())
        except (ValueError, RecursionError):
            position, has_skipped = start.start() + 1, True
            false_starts += 1
            continue
        if not has_skipped or _is_whole_record(value, text, end):
            yield start.start(), end
            has_skipped = False
        position = end


def _is_whole_record(value: dict[str, Any], text: str, end: int) -> bool:
    """Tells a record from an object nested in a cut one, which may look much like it."""
    after = _skip_filler(text, end)
    if text[after : after + 1] in (",", "}", "]"):
        return False
    return "type" in value and not value.keys().isdisjoint(
        ("sessionId", "parentUuid", "messageId", "leafUuid")
    )


def _skip_filler(text: str, position: int) -> int:
    filler = _FILLER.match(text, position)
    return filler.end() if filler else position


def read_at(file: BinaryIO, offset: int, length: int, shape: type[T]) -> T | None:
    """The record that a Reader once found at this place."""
    file.seek(offset)
    return decode(file.read(length), shape)
