"""Passwords known by their look alone, wherever they stand."""

import re
import string
from collections.abc import Iterator
from functools import lru_cache

from ccsd.share.secrets import values
from ccsd.share.secrets.names import is_labelled_ordinary
from ccsd.share.secrets.patterns import lazy
from ccsd.share.secrets.text import Found, Source, Text, line_before

# Letters become `a`, digits `0`, symbols `!`, signs that join words `-`, and what a word stands
# between a space. `re` then skips quickly to the one character that a pattern begins with.
_CLASSES = {
    **dict.fromkeys(string.ascii_letters, "a"),
    **dict.fromkeys(string.digits, "0"),
    **dict.fromkeys("!#$%&*@^", "!"),
    **dict.fromkeys("-_.", "-"),
    **dict.fromkeys(" \t\n\"'`=:,()\\", " "),
}
_AS_CLASSES = "".join(_CLASSES.get(chr(byte), "/") for byte in range(256)).encode()
# The end of a word of nine or more characters that ends in a number, or of four joined words.
_ENDINGS = (
    lazy(rb"0(?<=[a-]0)0{0,5}+(?=-? )(?<=[^ ]{9})"),
    lazy(rb"-(?<=aaa-)a{3,}+(?:-a{3,}+){2,}+(?=-? )"),
)
# A model, a ticket or one of a series: `resnet152`, `Pentium4`, `heron-1234`, `heron-den-2`.
_NUMBERED_THING = lazy(r"[A-Za-z]{,7}(?!123)\d{1,3}|[A-Za-z]{,10}\d|[a-z]+-\d+|[a-z-]{,8}-\d")
_SYMBOL_IN_A_WORD = lazy(rb"!(?<=[a0]!)")
_LITERAL = lazy(r"""(?<![\w"'])(["'])([^\n"']{16,128}+)\1""")
_WITH_SYMBOLS = lazy(r"""(?<![^\s"'`=:>])[\w!#$%&*@^+?=()~-]{8,64}+(?![^\s"'`,.\\])""")
# Bold type, a URL's query, a call, a version, an issue, a variable or a decorator.
_IS_SYNTAX = lazy(
    r"\*\*\Z|%(?:2[0F]|3[AD])|(?:^|&)[a-z_]{3,}=|@sha\d|\w\(\)|^[^A-Z]*@\d+\Z|@v\d+\Z|[a-z]#\d+\Z|^[$%#@&*(]"
)
_CHOSEN = lazy(r"(?=.*[A-Z])(?=.*[a-z]{2})(?=.*\d)[\w-]+(?:[!#$@][\w-]*)+[%&*?]?")


def with_symbols(text: Text) -> Iterator[Found]:
    """`x7$Kp!9zQ#mL` or `Summer2024!`, which neither code nor prose has."""
    symbols = _SYMBOL_IN_A_WORD.finditer(text.ascii.translate(_AS_CLASSES))
    lines = text.lines_at(map(re.Match.start, symbols))
    for line in dict.fromkeys(text.data[start:end] for start, end in lines):
        for word in _WITH_SYMBOLS.findall(line):
            name, _, rest = word.partition("=")
            value = rest if len(name) > 2 and rest and values.is_ordinary(name) else word
            has_symbol = _SYMBOL_IN_A_WORD.search(value.encode().translate(_AS_CLASSES))
            if has_symbol and values.could_be_password(value):
                is_generated = len(value) >= 10 and values.looks_random(value)
                if is_generated and not _IS_SYNTAX.search(f"-{value}"):
                    yield Found("random text", value)
                elif _CHOSEN.fullmatch(value) and not _IS_SYNTAX.search(value):
                    yield Found("password", value)
        # In quotes, a generated password can hold any character.
        for _, value in _LITERAL.findall(line):
            if values.is_generated(value):
                yield Found("random text", value)


def made_up_words(text: Text) -> Iterator[Found]:
    """`amberotter41` or `amber-otter-den-fig`, unless it is called a user, a host or the like."""
    data, classes = text.data, text.ascii.translate(_AS_CLASSES)
    for ending in (match for pattern in _ENDINGS for match in pattern.finditer(classes)):
        end = ending.end()
        start = classes.rfind(b" ", max(0, end - 80), end) + 1
        if start and _is_password_by_itself(value := data[start:end]):
            is_variable = text.source is Source.CODE and data[start - 1] not in "\"'`"
            is_named = data[end] in "(=" or data.startswith(('":', ": "), end)
            if not (is_variable or is_named or is_labelled_ordinary(line_before(data, start, 40))):
                yield Found("password", value)


@lru_cache(1 << 14)
def _is_password_by_itself(value: str) -> bool:
    return values.is_made_up(value) and not _NUMBERED_THING.fullmatch(value)
