"""Text as the rules see it, and what they report."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Joins the strings of one batch. No rule of ours matches across it.
SEPARATOR = "\n\0\n"

# One character of an unquoted value. Accented and Cyrillic letters count, Chinese prose does
# not, and a quote only counts inside a word. Repeat it with `(?>...)`: in Python 3.11, `*+`
# after a group can match wrongly or raise SystemError.
BARE = r"""(?:(?!\\[nr"])[!#-&(-_a-~]|[\xc3-\xd3][\x80-\xbf]|(?<=\w)['`](?=\w))"""
CLOSING = b",;.:)]}\\"

_ASCII_ONLY = bytes(byte if 0 < byte < 128 else 32 for byte in range(256))
# These end in a letter or a digit, and so hide the start of a token that follows them.
_ESCAPES = [re.compile(p) for p in (rb"\\[nrt]", rb"\x1b\[[\d;]*m", rb"%(?:2[027]|3[ADad])")]


class Found(NamedTuple):
    kind: str
    value: bytes
    lead: bytes = b""  # what stood just before it, for a value too common to go everywhere
    is_local: bool = False  # it is a secret only after its lead


class Text:
    """Three spellings of one batch. An offset means the same place in each."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.lower = data.lower()
        self.masked = data.translate(_ASCII_ONLY)
        for escape in _ESCAPES:
            self.masked = escape.sub(lambda match: b" " * len(match[0]), self.masked)

    def found(self, kind: str, match: re.Match[bytes], group: int | str = 1) -> Found:
        start, end = match.span(group)
        return Found(kind, self.data[start:end], self.data[match.start() : start])

    def before(self, offset: int) -> bytes:
        """The bytes that lead up to `offset`, backwards."""
        return self.data[max(0, offset - 64) : offset][::-1]

    def matches(self, patterns: list[re.Pattern[bytes]]) -> Iterator[re.Match[bytes]]:
        return (match for pattern in patterns for match in pattern.finditer(self.lower))


def after(keywords: str, rest: str) -> list[re.Pattern[bytes]]:
    """A pattern for each keyword: `re` finds a literal start ten times as fast as a choice."""
    return [re.compile((keyword + rest).encode()) for keyword in keywords.split()]
