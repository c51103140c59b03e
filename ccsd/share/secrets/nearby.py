"""Likely passwords that no name points at, but that stand where a secret is to be expected."""

import re
from collections.abc import Iterator

from ccsd.share.secrets import values
from ccsd.share.secrets.names import (
    PASSWORD_STEMS,
    SPEAKS_OF_A_PASSWORD,
    STEMS,
    has_telling_word,
    meaning_of,
    names_before,
    names_something_ordinary,
)
from ccsd.share.secrets.text import BARE, VALUE, Found, Source, Text, found_at, value_of

_REACH = 120
_NEXT_LINES = re.compile(r"(?<=[:：])\n+(?:[^\n\0]{1,100}\n){1,6}|\n[^\n\0]{1,100}\n")
_WORD = re.compile(rf"(?<![!#-&(-)+-_a-~])(?>{BARE}{{6,200}})")
# What comes before the password in `name=value`, `user:password`, `user/Password` and `row|cell`.
_LABEL = re.compile(r"[A-Za-z_][\w.@-]+[=:](?!//)|[a-z]{3,}/(?=[A-Z])|[\w.@-]*\|")
_LABELLED = re.compile(r"""\w["']?\s*[:=]?\s*["'`]?\Z""")
_WORDS_AND_DIGITS = re.compile(r"(?:[a-z]{4,}[-_.]){2,}\d{2,4}")
_APP_PASSWORD = re.compile(r"\b[a-z]{4}(?: [a-z]{4}){3}\b")

_HEADING = re.compile(r"""(?:[:：=]|\w["']?(?: ?[:=])? ?[\[({]|\(\S+\):)\Z""")
_PLURAL = re.compile(r"(?i)(?:(?:recovery|backup|scratch) codes|keys|tokens)(?![a-z])")
_ITEM = re.compile(
    r"\n+(?:```\w*\n)?[ \t]*(?:[-*•] |\d+[.)] )?"  # a fence, a bullet or a number
    r"""(?:"?(?P<name>[\w-]+)"? *[:=] *)?"""
    r"""["'`]?(?P<value>[^\s"'`,*\0][^\s"'`,\0]{5,200})\W{0,3}$""",
    re.M,
)

# A text that is one word, perhaps with fields below it, or one line of small words.
_FIRST_LINE = re.compile(
    r"\0\n(?:(\S{4,200})\s*?\n(?=\s*\0|\w+: )|([a-z]+(?: [a-z]+){3,23})\s*\n(?=\0))"
)
_PLAIN_VALUE = re.compile(r'(?<![\w-])(?:[Vv]alue|SecretString|plaintext)"?[ ]*[:=][ ]*')


def near_a_telling_word(text: Text) -> Iterator[Found]:
    """On the same line, on a short next line, or in the lines that a colon introduces."""
    data, read = text.data, 0
    for first, last in text.lines(PASSWORD_STEMS):
        for word in SPEAKS_OF_A_PASSWORD.finditer(data, first, last):
            start, end = max(first, read, word.start() - _REACH), min(last, word.end() + _REACH)
            goes_on = text.source is not Source.CODE or data[end - 1] in "(,"
            if goes_on and (following := _NEXT_LINES.match(data, end)):
                end = following.end()
            yield from _likely_passwords(text, start, end, "password")
            read = max(read, end)
            if groups := _APP_PASSWORD.search(data, word.end(), min(last, word.end() + 60)):
                if values.looks_random(groups[0]):
                    yield Found("password", groups[0])


def listed_under_a_heading(text: Text) -> Iterator[Found]:
    """Values that stand alone on the lines after one such as `api_keys:` or "Backup codes:"."""
    data, read = text.data, 0
    for start, end in text.lines(f"{STEMS}| codes"):
        line = data[max(start, end - _REACH) : end]
        if end > read and _HEADING.search(line[-40:]) and "public" not in line.lower():
            meanings = (meaning_of(name) for name in names_before(line)[:8])
            meaning = next(filter(None, meanings), None)
            while (meaning or _PLURAL.search(line)) and (item := _ITEM.match(data, end)):
                value, is_ordinary = item["value"], names_something_ordinary(item["name"] or "")
                is_code = "codes" in line and re.fullmatch(r"[\d-]+|\w{4,5}-\w{4,5}", value)
                if (is_code or values.looks_like_password(value)) and not is_ordinary:
                    yield Found(meaning.kind if meaning else "secret", value)
                read = end = item.end()


def in_a_source_of_secrets(text: Text) -> Iterator[Found]:
    """Likely passwords, a field that is just called "value", and a text that is one word."""
    if text.source in (Source.SECRETS, Source.AFTER_TALK_OF_ONE):
        yield from _likely_passwords(text, 0, len(text.data), "secret")
    if text.source is not Source.SECRETS:
        return
    names = _PLAIN_VALUE.finditer(text.data)
    for match in filter(None, (VALUE.match(text.data, name.end()) for name in names)):
        start, value = value_of(match)
        if values.could_be_password(value) and not value.startswith("{"):
            yield found_at("secret", text.data, start, value)
    for match in _FIRST_LINE.finditer(text.data):
        value = match[1] or match[2]
        is_known = values.is_placeholder(value) or values.is_location(value)
        is_a_name = values.is_ordinary(value) and has_telling_word(value)
        is_prose = match[2] and re.search(r"\b(?:the|is|it|not?|to|and|you|i)\b", value)
        is_syntax = re.search(r"^[A-Z_]{3,}=|^[{\[]|^--|:\Z", value)
        if not (is_known or is_a_name or is_prose or is_syntax):
            yield Found("secret", value)


def _likely_passwords(text: Text, start: int, end: int, kind: str) -> Iterator[Found]:
    data = text.data
    for word in _WORD.finditer(data, start, end + 200):
        if word.start() >= end:
            return
        at = word.start()
        while (label := _LABEL.match(data, at, word.end())) and not values.looks_random(label[0]):
            at = label.end()
        value = (
            data[at : word.end()]
            .lstrip("([{<>")
            .rstrip(",;.:)]}>?")
            .removesuffix("\\r")
            .removeprefix("**")
        )
        is_variable = text.source is Source.CODE and data[at - 1] not in "\"'`"
        # `random_text.py` judges ids and long runs, since it knows their harmless uses.
        is_long = len(value) > 24 and re.fullmatch(r"[\w+/.~=-]+", value)
        is_likely = values.looks_like_password(value) and not (is_long or values.ID.search(value))
        if _WORDS_AND_DIGITS.fullmatch(value):  # prose has these too, as in "retry-after-401"
            is_likely = text.source is Source.SECRETS or len(value) >= 18 or data[at - 1] in ":=/"
        if is_likely and not is_variable and not word[0].startswith("arn:"):
            before = data[max(0, at - 60) : at].rpartition("\n")[2]
            names = names_before(before)
            if not (names and _LABELLED.search(before) and names_something_ordinary(names[0])):
                yield found_at(kind, data, data.index(value, at), value)
