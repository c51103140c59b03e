"""Passwords known by their look alone, wherever they stand."""

import re
from collections.abc import Iterator

from ccsd.share.secrets import values
from ccsd.share.secrets.names import STAND_IN
from ccsd.share.secrets.text import Found, Text

_ENDS_IN_DIGITS = re.compile(r"""["'](?<=\d.)(?!:)""")
_LETTERS_THEN_DIGITS = re.compile(r"[a-z]{3}\d{1,4}\Z")
_ARGUMENT = re.compile(
    r"""(?:[(,"']\s*| [-/]\w+ )(["'])([A-Za-z]{8,30}\d{2,4}|[a-z]{11,30}\d)\1\Z"""
)
_SYMBOL_IN_A_WORD = re.compile(r"[!#$%&*@^](?<=[A-Za-z\d].)")
_LITERAL = re.compile(r"""(?<![\w"'])(["'])([^\n"']{16,128}+)\1""")
_WITH_SYMBOLS = re.compile(r"""(?<![^\s"'`=:>])[\w!#$%&*@^+?=()~-]{8,64}+(?![^\s"'`,.])""")
# Bold type, a URL's query, a call, a version, an issue, a variable or a decorator.
_IS_SYNTAX = re.compile(
    r"\*\*\Z|%(?:2[0F]|3[AD])|(?:^|&)[a-z_]{3,}=|@sha\d|\w\(\)|@v?\d+\Z|[a-z]#\d+\Z|^[$%#@&*(]"
)
_CHOSEN = re.compile(r"(?=.*[A-Z])(?=.*[a-z]{2})(?=.*\d)[\w-]+(?:[!#$@][\w-]*)+[%&*?]?")


def with_symbols(text: Text) -> Iterator[Found]:
    """`x7$Kp!9zQ#mL` or `Summer2024!`, which neither code nor prose has."""
    symbols = (match.start() for match in _SYMBOL_IN_A_WORD.finditer(text.data))
    for start, end in text.lines_at(symbols):
        for match in _WITH_SYMBOLS.finditer(text.data, start, end):
            name, _, rest = match[0].partition("=")
            value = rest if len(name) > 2 and values.is_ordinary(name) and rest else match[0]
            if _SYMBOL_IN_A_WORD.search(value) and values.could_be_password(value):
                is_generated = len(value) >= 12 and values.looks_random(value)
                if is_generated and not _IS_SYNTAX.search(f"-{value}"):
                    yield Found("random text", value)
                elif _CHOSEN.fullmatch(value) and not _IS_SYNTAX.search(value):
                    yield Found("password", value)
        # In quotes, a generated password can hold any character.
        for match in _LITERAL.finditer(text.data, start, end):
            if values.is_generated(match[2]):
                yield Found("random text", match[2])


def nameless_literals(text: Text) -> Iterator[Found]:
    """An argument such as `"amberorchid14"`, which has no name to say that it is harmless."""
    for ending in _ENDS_IN_DIGITS.finditer(text.data):
        if _LETTERS_THEN_DIGITS.search(text.data, ending.start() - 8, ending.start()) is None:
            continue
        if match := _ARGUMENT.search(text.data, max(0, ending.start() - 52), ending.end()):
            if values.looks_like_password(match[2]) and not STAND_IN.search(match[2]):
                yield Found("password", match[2])
