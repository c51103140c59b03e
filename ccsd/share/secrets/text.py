"""Text as the rules see it, and what they report."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from functools import cache, cached_property
from typing import NamedTuple

from ccsd.share.secrets.patterns import lazy
from ccsd.share.secrets.search import Search
from ccsd.share.secrets.values import is_made_of_words, looks_random

# Joins the texts of one batch. No rule matches across it.
SEPARATOR = "\n\0\n"

# A value in quotes, or a bare one. A quote inside a value does not end it, nor does an accented
# or Cyrillic letter; Chinese prose and the end of bold type do. `value_of` reads the match.
BARE = r"""(?:(?!\*\*\W)[!#-&(-_a-~À-ӿ]|(?<=[\w!#$%&@^~])["'`](?=[A-Za-z\d!#$%&@^~]))"""
# `plain` takes a password's own backslash before an `n` for a line break.
_BROKEN_WORD = r"""[^\s\0"'`]{1,100}+(?:\n[^\s\0"'`]{1,100}+){1,3}"""
VALUE = lazy(
    r"""(?:[bfru@N]?(?:"(?="\w))?(?P<quote>["'`])"""
    rf"""(?P<quoted>(?!(?P=quote))[^\n\0]{{1,500}}?|{_BROKEN_WORD})(?P=quote)"""
    rf"""(?![A-Za-z\d!#$%*@^~])|(?P<bare>(?>{BARE}{{1,200}})))"""
)
_NEXT_FIELD = lazy(r"[;&,][A-Za-z_][A-Za-z_-]+=|;(?:User|Initial|Data|Integrated)$|</[\w:.-]+>")
_CLOSING = ",;.:)]}\\"

# What Read, `cat -n` and grep put before a line.
_READ_NUMBER = lazy(r"\n *+\d++(?:→|\t|[:-](?!\d))")
# Not the `host:port:` of a line in `.pgpass`.
_GREP_PLACE = lazy(
    r"\n(?=[\w@-]*+[./])(?:[\w./@-]++:\d++:(?![\w*-]++:[\w*]++:)|[\w./@-]{3,200}?-\d++-(?!\d))"
)
COLOUR = lazy(r"\x1b\[[\d;]*[mK]")
_ESCAPES = {"\\r\\n": "\n", "\\n": "\n", "\\t": "\t", '\\"': '"'}
_ESCAPE = lazy("|".join(map(re.escape, _ESCAPES)))
LONGEST_LEAD = 24
_SPACED = bytes.maketrans(b"?\0\1", b"  ?")
_AS_RUNS = bytes(97 if re.match(r"[\w+/.~=-]", chr(byte), re.A) else 32 for byte in range(256))


class Source(IntEnum):
    """What the transcript says about where a text came from."""

    UNKNOWN = auto()
    CODE = auto()  # a bare word is a variable here
    CHECKSUMS = auto()  # hexadecimal text is expected here
    SEARCH = auto()  # each line may come from another file
    AFTER_TALK_OF_ONE = auto()  # a prompt, after a reply that speaks of a password or a key
    SECRETS = auto()  # whatever could be a secret is one


class Found(NamedTuple):
    kind: str
    value: str
    lead: str = ""  # what stands before it on its line; an ordinary word is erased only there


def plain(text: str) -> str:
    """Without line numbers, colours and JSON's escapes, which would hide a value's surroundings."""
    text = _GREP_PLACE.sub(_without_place, _READ_NUMBER.sub("\n", COLOUR.sub("", text)))
    text = _ESCAPE.sub(lambda escape: _ESCAPES[escape[0]], text)
    return text.replace("\r\n", "\n") if "\r" in text else text


def _without_place(match: re.Match[str]) -> str:
    """A token with a dot and `-4-` in it begins like a line of grep's context."""
    name = match[0].rpartition("/")[2].rsplit("-", 2)[0]
    return match[0] if match[0].endswith("-") and looks_random(name) else "\n"


def value_of(match: re.Match[str]) -> tuple[int, str]:
    """The start and the text of the value in a match of `VALUE`."""
    if match["quoted"] is not None:
        return match.start("quoted"), match["quoted"]
    value = match["bare"]
    following = _NEXT_FIELD.search(value, 4)
    return match.start("bare"), value[: following.start() if following else None].rstrip(_CLOSING)


def line_before(text: str, offset: int, most: int) -> str:
    return text[max(0, offset - most) : offset].rpartition("\n")[2]


def line_after(text: str, offset: int, most: int) -> str:
    return text[offset : offset + most].partition("\n")[0]


def shared_length(first: str, second: str) -> int:
    """How many characters the two begin with alike."""
    if first.startswith(second) or second.startswith(first):
        return min(len(first), len(second))
    return next(n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)


def found_at(kind: str, text: str, start: int, value: str) -> Found:
    return Found(kind, value, line_before(text, start, LONGEST_LEAD).lstrip())


@cache
def _searches(words: str) -> tuple[Search, Search]:
    """For those of `words` that are ASCII, and for the others."""
    listed = words.split("|")
    return Search(filter(str.isascii, listed)), Search(w for w in listed if not w.isascii())


def mentions(text: str, words: str) -> bool:
    """Whether any of `words` stands in `text`, in any case. `|` separates them."""
    lower = _lower(text)
    return any(search.find(lower) for search in _searches(words))


def _lower(text: str) -> str:
    """İ is the one letter that would become two."""
    return text.replace("İ", "I").lower()


class Text:
    """A batch of texts from one kind of source. An offset means the same in each spelling."""

    def __init__(self, texts: list[str], source: Source) -> None:
        self.source = source
        self.data = plain(SEPARATOR.join(["", *texts, ""]))
        # Other characters become spaces, or they would hide the start of a token.
        self.ascii = self.data.replace("?", "\1").encode("ascii", "replace").translate(_SPACED)
        self._lower = self.ascii.lower().decode()
        self._offsets: dict[str, list[int]] = {}

    def offsets(self, words: str) -> list[int]:
        """Where any of `words` stands, in any case and in order. `|` separates them."""
        if words not in self._offsets:
            english, others = _searches(words)
            found = english.find(self._lower) + others.find(self._lower_letters)
            self._offsets[words] = sorted(offset for offset, _ in found)
        return self._offsets[words]

    @cached_property
    def _lower_letters(self) -> str:
        """Empty if all of them are English, as they are in most texts with an arrow or a dash."""
        others = self.data.encode(errors="replace").translate(None, bytes(range(128))).decode()
        return _lower(self.data) if any(map(str.isalpha, others)) else ""

    def lines(self, words: str) -> Iterator[tuple[int, int]]:
        """The start and end of each line that holds one of `words`."""
        return self.lines_at(self.offsets(words))

    def lines_at(self, offsets: Iterable[int]) -> Iterator[tuple[int, int]]:
        end = 0
        for offset in offsets:
            if offset >= end:
                start, end = self.line_at(offset)
                yield start, end

    def line_at(self, offset: int) -> tuple[int, int]:
        return self.data.rfind("\n", 0, offset) + 1, self.data.find("\n", offset)

    @cached_property
    def runs(self) -> list[tuple[int, str]]:
        """Each stretch of 12 or more characters that could be a token, with its start."""
        matches = re.finditer(b"aaaaaaaaaaaa+", self.ascii.translate(_AS_RUNS))
        data, spans = self.data, map(re.Match.span, matches)
        return [(at, run) for at, end in spans if not is_made_of_words(run := data[at:end])]
