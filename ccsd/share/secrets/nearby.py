"""Likely passwords that no name points at, but that stand where a secret is to be expected."""

import re
from collections.abc import Iterator
from functools import partial

from ccsd.share.secrets import values
from ccsd.share.secrets.names import (
    PASSWORD_STEMS,
    SPEAKS_OF_A_PASSWORD,
    STEMS,
    has_telling_word,
    is_labelled_ordinary,
    lists_secrets,
    names_before,
    names_something_ordinary,
)
from ccsd.share.secrets.patterns import lazy
from ccsd.share.secrets.text import (
    BARE,
    VALUE,
    Found,
    Source,
    Text,
    found_at,
    line_before,
    value_of,
)

_REACH = 120
_NEXT_LINES = lazy(r"(?<=[:：])\n+(?:[^\n\0]{1,100}\n){1,6}|\n[^\n\0]{1,100}\n")
_WORD = lazy(rf"(?<![!#-&(-)+-_a-~])(?>{BARE}{{6,200}})")
# What comes before the password in `name=value`, `user:password`, `user/Password` and `row|cell`.
_LABEL = lazy(r"[A-Za-z_][\w.@-]+[=:](?!//)|[a-z]{3,}/(?=[A-Z])|[\w.@-]*\|")
# In quotes, or after a user's name.
_SET_APART = lazy(
    r"""(["'`])([a-z]+(?: [a-z]+){0,23})\1(?!:)|\w(?::| / )([a-z]{9,}+)(?![\w.(:-])"""
)
_SEED_WORDS = lazy(r"(?<![a-z])[a-z]{3,8}(?: [a-z]{3,8}){11,23}(?![a-z])")
_EVERYDAY = lazy(r"\b(?:the|is|it|not?|to|and|you|i|for|with|are)\b")
_SUBSCRIPT = lazy(r"""\w\[["']""")
_APP_PASSWORD = lazy(r"\b[a-z]{4}(?: [a-z]{4}){3}\b")

_HEADING = lazy(r"""(?:[:：=]|\w["']?(?: ?[:=])? ?[\[({]|\(\S+\):)\Z""")
_ITEM = lazy(
    r"\n+(?:```\w*\n)?[ \t]*(?:[-*•] |\d+[.)] )?"  # a fence, a bullet or a number
    r"""(?:"?(?P<name>[\w-]+)"? *[:=] +)?(?P<values>[^\n\0]{6,200}+)$""",
    re.M,
)
_ITEM_VALUE = lazy(r"""\d{3,5} \d{3,5}\b|[^\s"'`,*]+""")

# A text that is one word, perhaps with fields below it, or one line of small words.
_FIRST_LINE = lazy(r"\0\n(?:(\S{4,200})\s*?\n(?=\s*\0|\w+: )|([a-z]+(?: [a-z]+){3,23})\s*\n(?=\0))")
_GIVEN = lazy(r"""(?<=[\w"'])[ ]{0,40}+[:=][ ]*+(?!//)|(?<=\S)(?:[ ]{2,}+|\t)|" (?=")""")
_PLAIN_NAME = lazy(r"(?<![\w-])(?:[Vv]alue|SecretString|plaintext)\W*\Z")


def near_a_telling_word(text: Text) -> Iterator[Found]:
    """On the same line, on a short next line, or in the lines that a colon introduces."""
    data, read, first, last = text.data, 0, 0, 0
    for offset in text.offsets(PASSWORD_STEMS):
        if not (word := SPEAKS_OF_A_PASSWORD.match(data, offset)):
            continue
        if offset > last:
            first, last = text.line_at(offset)
        start, end = max(first, read, offset - _REACH), min(last, word.end() + _REACH)
        goes_on = text.source is not Source.CODE or data[end - 1] in "(,"
        if goes_on and (following := _NEXT_LINES.match(data, end)):
            end = following.end()
        yield from _likely_passwords(text, start, end, "password")
        read = max(read, end)
        for match in _SET_APART.finditer(data, start, end):
            at, value = match.start(2 if match[2] else 3), match[2] or match[3]
            is_user = match[2] and word[0].lower() == "login"
            if values.is_passphrase(value) or (values.is_made_up(value) and not is_user):
                if not is_labelled_ordinary(line_before(data, at, 40)):
                    yield found_at("password", data, at, value)
        if groups := _APP_PASSWORD.search(data, word.end(), min(last, word.end() + 60)):
            if values.looks_random(groups[0]):
                yield Found("password", groups[0])


def seed_phrases(text: Text) -> Iterator[Found]:
    """Twelve or more short words in a row that are no sentence."""
    for start, end in text.lines("phrase|seed|mnemonic"):
        for match in _SEED_WORDS.finditer(text.data, start, end + 300):
            if not _EVERYDAY.search(match[0]):
                yield Found("password", match[0])


def listed_under_a_heading(text: Text) -> Iterator[Found]:
    """Values that stand alone on the lines after one such as `api_keys:` or "Backup codes:"."""
    data, read = text.data, 0
    for start, end in text.lines_at(sorted(text.offsets(STEMS) + text.offsets("codes"))):
        line = data[max(start, end - _REACH) : end]
        is_heading = data[end - 1] in ":：=[({" and _HEADING.search(line[-40:])
        if end > read and is_heading and "public" not in line.lower():
            are_codes = "codes" in line.lower() and lists_secrets(line)
            is_telling = are_codes or any(map(lists_secrets, names_before(line)[:8]))
            while is_telling and (item := _ITEM.match(data, end)):
                listed = _ITEM_VALUE.findall(item["values"])
                if are_codes and all(map(values.is_recovery_code, listed)):
                    kind, places = "licence key or recovery code", map(item[0].index, listed)
                    yield from map(partial(found_at, kind, item[0]), places, listed)
                elif len(listed) != 1:
                    break
                elif values.is_likely(listed[0]) or (
                    "passwords" in line.lower() and values.is_made_up(listed[0])
                ):
                    if not names_something_ordinary(item["name"] or ""):
                        yield found_at("secret", data, data.index(listed[0], end), listed[0])
                read = end = item.end()


def in_a_source_of_secrets(text: Text) -> Iterator[Found]:
    """Likely passwords, any value that is no setting, and a text that is one word."""
    if text.source in (Source.SECRETS, Source.AFTER_TALK_OF_ONE):
        yield from _likely_passwords(text, 0, len(text.data), "secret")
    if text.source is not Source.SECRETS:
        return
    for sign in _GIVEN.finditer(text.data):
        if match := VALUE.match(text.data, sign.end()):
            start, value = value_of(match)
            if _is_no_setting(line_before(text.data, start, 60), value):
                yield found_at("secret", text.data, start, value)
    for match in _FIRST_LINE.finditer(text.data):
        value = match[1] or match[2]
        is_known = values.is_placeholder(value) or values.is_location(value)
        is_a_name = values.is_ordinary(value) and has_telling_word(value)
        is_prose = match[2] and _EVERYDAY.search(value)
        is_syntax = re.search(r"^[A-Z_]{3,}=|^[{\[]|^--|:\Z", value)
        if not (is_known or is_a_name or is_prose or is_syntax):
            yield Found("secret", value)


def _is_no_setting(before: str, value: str) -> bool:
    """For a value in a source of secrets."""
    if _PLAIN_NAME.search(before):
        return values.could_be_password(value) and not value.startswith("{")
    is_short_hex = re.fullmatch(r"[\da-f]{8,15}", value) and not value.isdigit()
    is_odd = is_short_hex or values.is_made_up(value) or values.is_passphrase(value)
    return bool(is_odd) and not is_labelled_ordinary(before)


def _likely_passwords(text: Text, start: int, end: int, kind: str) -> Iterator[Found]:
    data = text.data
    for word in _WORD.finditer(data, start, end + 200):
        if word.start() >= end:
            return
        if len(word[0]) < 10 and word[0].isalpha():  # as most are
            continue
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
        if not values.is_likely(value) or word[0].startswith("arn:"):
            continue
        is_variable = text.source is Source.CODE and data[at - 1] not in "\"'`"
        is_variable = is_variable or bool(_SUBSCRIPT.fullmatch(data, at - 3, at))
        # `random_text.py` judges ids and long runs, since it knows their harmless uses.
        is_long = len(value) > 24 and re.fullmatch(r"[\w+/.~=-]+", value)
        is_left = (is_long or values.ID.search(value)) and not values.is_passphrase(value)
        if not (is_left or is_variable or is_labelled_ordinary(line_before(data, at, 60))):
            yield found_at(kind, data, data.index(value, at), value)
