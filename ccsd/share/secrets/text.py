"""Text as the rules see it, and what they report."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from ccsd.share.secrets.patterns import lazy
from ccsd.share.secrets.values import is_made_of_words

# Joins the texts of one batch. No rule matches across it.
SEPARATOR = "\n\0\n"

# A value in quotes, or a bare one. A quote inside a value does not end it, nor does an accented
# or Cyrillic letter; Chinese prose and the end of bold type do. `value_of` reads the match.
BARE = r"""(?:(?!\*\*\W)[!#-&(-_a-~À-ӿ]|(?<=[\w!#$%&@^~])["'`](?=[A-Za-z\d!#$%&@^~]))"""
VALUE = lazy(
    r"""(?:[bfru@N]?(?:"(?="\w))?(?P<quote>["'`])(?P<quoted>(?!(?P=quote))[^\n\0]{1,500}?)(?P=quote)"""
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
_COLOUR = lazy(r"\x1b\[[\d;]*[mK]")
_ESCAPES = {"\\r\\n": "\n", "\\n": "\n", "\\t": "\t", '\\"': '"'}
LONGEST_LEAD = 24
_SPACED = bytes.maketrans(b"?\0\1", b"  ?")
_AS_RUNS = bytes(97 if re.match(r"[\w+/.~=-]", chr(byte), re.A) else 32 for byte in range(256))


class Source(Enum):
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
    text = _GREP_PLACE.sub("\n", _READ_NUMBER.sub("\n", _COLOUR.sub("", text)))
    if "\\" in text:
        for escape, character in _ESCAPES.items():
            text = text.replace(escape, character)
    return text.replace("\r\n", "\n")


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
            # One literal at a time is ten times as fast as a pattern with a choice of several.
            found = map(self.offsets, words.split("|")) if "|" in words else [self._find(words)]
            self._offsets[words] = sorted(chain.from_iterable(found))
        return self._offsets[words]

    def _find(self, word: str) -> list[int]:
        if word.startswith(" -") and len(word) > 2:  # options are many, and share one search
            return [at for at in self.offsets(" -") if self._lower.startswith(word, at)]
        if not word.isascii() and max(word) not in self._lower_letters:
            return []
        spelling, found, at = self._lower if word.isascii() else self._lower_letters, [], -1
        while (at := spelling.find(word, at + 1)) >= 0:
            found.append(at)
        return found

    @cached_property
    def _lower_letters(self) -> str:
        """Empty if all of them are English. İ is the one letter that would become two."""
        return "" if self.data.isascii() else self.data.replace("İ", "I").lower()

    def lines(self, words: str) -> Iterator[tuple[int, int]]:
        """The start and end of each line that holds one of `words`."""
        return self.lines_at(self.offsets(words))

    def lines_at(self, offsets: Iterable[int]) -> Iterator[tuple[int, int]]:
        end = 0
        for offset in offsets:
            if offset >= end:
                end = self.data.find("\n", offset)
                yield self.data.rfind("\n", 0, offset) + 1, end

    @cached_property
    def runs(self) -> list[tuple[int, str]]:
        """Each stretch of 12 or more characters that could be a token, with its start."""
        matches = re.finditer(b"aaaaaaaaaaaa+", self.ascii.translate(_AS_RUNS))
        runs = ((match.start(), self.data[match.start() : match.end()]) for match in matches)
        return [(start, run) for start, run in runs if not is_made_of_words(run)]
