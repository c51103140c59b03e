"""What counts as a word, the same for the index, for queries and for snippets.

SQLite splits at ASCII punctuation, lowers ASCII letters and stems. The rest is done here.
"""

import re
import string
import threading
import unicodedata
from functools import cache, lru_cache
from typing import cast

import apsw

TOKENIZER = ("porter", "ascii")
# A word of its own that `fold` lets into no text. It keeps phrases from matching across a gap.
GAP = "§"

# Scripts that put no spaces between words. Each character is a word, and a word is a phrase.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
)
SEPARATORS = r"\x00-/:-@\[-`{-\x7f"  # in folded text
NOT_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")  # `re` skips ahead faster than with `+`
_UNSPACED_RUN = re.compile(f"([{UNSPACED}]+)([{SEPARATORS}]+(?=[{UNSPACED}]))?")
_SILENT = re.compile("[\xad\u0300-\u036f\u0591-\u05c7\u064b-\u065f\ufe00-\ufe0f]")
_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}

HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SHAPES = bytes(
    ord("A" if c in string.ascii_uppercase else "a" if c.isalnum() and c.isascii() else " ")
    for c in map(chr, range(256))
)
_HUMP_IN_SHAPES = re.compile(rb"A(?:(?<=aA)|(?<=AA)aa)[aA]*")
_LONGEST_IDENTIFIER = 80
_stemming = threading.Lock()  # the stemmer has one buffer


def fold(text: str) -> str:
    """Without accents, and with nothing outside ASCII but letters and digits in lower case."""
    return text if text.isascii() else NOT_ASCII.sub(lambda run: fold_run(run[0]), text)


def fold_run(run: str) -> str:
    return _fold_sign(run) if len(run) == 1 else _fold_run(run)


def _fold_run(run: str) -> str:
    # As "TM" the sign would become part of the word before it.
    return "".join(map(_fold_character, unicodedata.normalize("NFKC", run.replace("™", " "))))


_fold_sign = lru_cache(256)(_fold_run)  # English is full of single dashes, arrows and quotes


@lru_cache(8192)
def _fold_character(character: str) -> str:
    if unicodedata.category(character)[0] not in "LNM":
        return _SILENT.sub("", character) and " "
    bare = _SILENT.sub("", unicodedata.normalize("NFD", character))
    if bare.isascii():
        return bare
    lower = unicodedata.normalize("NFC", _SILENT.sub("", bare.casefold().lower()))
    return _PLAIN_LETTERS.get(lower, lower)


def spaced(text: str) -> str:
    """Folded, and with a space between any two words."""
    text = fold(text)
    if text.isascii():
        return text
    return _UNSPACED_RUN.sub(lambda run: f" {' '.join(run[1])} {GAP if run[2] else ''} ", text)


def with_humps_apart(text: str) -> str:
    return HUMP.sub(f" {GAP} ", text)


def indexable(text: str) -> bytes:
    """The words of `text`, then the pieces of each camelCase word in it."""
    data = spaced(text).encode()
    # Searching the text itself for a hump takes five times as long as searching its shapes.
    shapes = data.translate(_SHAPES)
    humped = {
        data[shapes.rfind(b" ", 0, hump.start()) + 1 : hump.end()]: None
        for hump in _HUMP_IN_SHAPES.finditer(shapes)
    }
    return b"".join((data, *map(_pieces, humped)))


def _pieces(word: bytes) -> bytes:
    return _short_pieces(word) if len(word) <= _LONGEST_IDENTIFIER else b""


@lru_cache(8192)
def _short_pieces(word: bytes) -> bytes:
    return f" {GAP} {GAP} {with_humps_apart(word.decode())}".encode()


def split(spaced_text: str) -> list[str]:
    return re.findall(f"[^{SEPARATORS}]+", spaced_text.lower())


@lru_cache(4096)
def stem(word: str) -> str:
    """Of one word that `split` gave."""
    try:
        return stems([word])[0]
    except UnicodeDecodeError:  # it took two equal bytes of a character for a doubled letter
        return word


def stems(many: list[str]) -> list[str]:
    with _stemming:
        tokens = _stemmer()(
            " ".join(many).encode(),
            apsw.FTS5_TOKENIZE_QUERY,
            None,
            include_offsets=False,
            include_colocated=False,
        )
    return cast(list[str], tokens)


@cache
def _stemmer() -> apsw.FTS5Tokenizer:
    return apsw.Connection(":memory:").fts5_tokenizer(TOKENIZER[0], list(TOKENIZER[1:]))
