"""Secrets known by the name that they are given, in any of the ways to give a value a name."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from ccsd.share.secrets import values
from ccsd.share.secrets.names import ABROAD, STEMS, Meaning, meaning_of
from ccsd.share.secrets.patterns import lazy
from ccsd.share.secrets.text import (
    VALUE,
    Found,
    Source,
    Text,
    found_at,
    line_after,
    line_before,
    value_of,
)
from ccsd.share.secrets.verdicts import IS, PROSE, Field, verdict


class Form(NamedTuple):
    example: str
    between: str  # a pattern for what stands between the name and the value
    is_certain: bool = True  # if not, prose has the same form, so a plain word there is no secret


_END = r"""["'`*\]]{0,3}"""  # of a name in quotes, brackets or bold type
FORMS = {
    "name and value": Form(
        "- name: DB_PASSWORD\n  value: <secret>",
        r"""(?=[^\0}]{0,171}(?:alue|default))"""  # a quick look first
        r"""["']?(?:(?!(?i:name|key)"?\s?[:=])[^\0}]){1,160}?(?<![a-z.])"""
        r"""(?:(?:Parameter)?[Vv]alue|default)["']?[ ]*[:=][ ]*""",
    ),
    "property list": Form("<key>Password</key><string><secret></string>", r"</key>\s*<string>"),
    "element": Form("<password><secret></password>", r"""(?:[^<>\n]{0,60}["'])?>(?=[^<\n]+</)"""),
    "block": Form("password: |\n  <secret>", r":[ ][|>][+-]?\n[ ]*(?=\S+\n)"),
    "change": Form('password = "old" -> "<secret>"', r"""["']?[ ]+=[ ]\S{1,200}[ ]->[ ]"""),
    "typed assignment": Form(
        'password: str = "<secret>"',
        r"(?:(?::[ ]?|[ ])[\w&\[\]()|?' ]{2,24}?[ ]|\[\w*\][ \w]{0,10}):?=[ ]?(?=[\"'`])",
    ),
    "wrapped": Form(
        'password = Some("<secret>")',
        r"""["']?[ ]?(?::?=|:)[ ]?(?:new[ ])?[\w.:&\[\]]{1,30}\((?=b?["'])""",
        False,
    ),
    "fallback": Form(
        'env.PASSWORD || "<secret>"', r"""["'\])]{0,2}[ ](?:\|\||\?\?|\?:|or)[ ](?=["'])"""
    ),
    "assignment": Form(
        "password = <secret>",
        rf"{_END}[ \t]{{0,40}}(?::=|:-|=>|<-|\?=|={{2,3}}(?=[ ]?[\"'])|=(?!=[ =])|:(?!:)|：)"
        r"(?:\*\*(?=[ `]))?[ \t]{0,40}",
    ),
    "default": Form(
        'getenv("DB_PASSWORD", "<secret>")', r"""["'],[ ]{0,40}(?=\w?["'][^\n]{1,500}["'] ?\))"""
    ),
    "argument": Form('setPassword("<secret>")', r"""["']?[(,][ ]?(?=\w?["'])""", False),
    "cell": Form("| password | <secret> |", rf"{_END}[ ]*[|│][ ]*", False),
    "next line": Form(
        "Password:\n  <secret>", rf"{_END}[:：]?\n+(?:```\w*\n)?[ ]*(?=\S+\n)", False
    ),
    "prose": Form(
        "the password for staging is <secret>",
        rf"{_END}(?:(?:[ ][\w'.@()-]+){{0,6}}?(?:[ ](?:{IS}|to|be)(?:[ ]now|[ ]still)?:?|[ ]?:)"
        r"[ ]\**|[ ]?(?:是|為|为|改成|改為|改为|設為|设为|は|[은는])[：:]?[ 「“]?)",
        False,
    ),
    "space": Form("--password <secret>", rf"{_END}(?:[ \t]{{1,40}}|[「“])", False),
}
_FORMS = [(name, lazy(form.between)) for name, form in FORMS.items()]
_NAME_END = lazy(rf"(?i:{ABROAD})(?![a-z])|[A-Za-z\d_-]{{0,60}}")
_NAME_START = lazy(r"[A-Za-z\d_-]{0,60}")  # matched backwards
_SETS_A_VARIABLE = lazy(
    r"(?:\bENV|\bARG|\bsetenv|\bset[xq]?(?: -\w+)*|\bconfig(?: set)?|#define|\(def\w*) \S*\Z"
)
_SETTER = lazy(r"(?i)(?:(?:set|with)_?)?password")
_HEADINGS = ("Password", "Secret", "Secrets", "Pass")
_SMALL_WORDS = lazy(r"[a-z]{3,}+(?: [a-z]{3,}+){2,23}")
_PHRASE = lazy(r"[\w'-]++(?: [\w'!-]++){1,23}(?= *(?:\n| #|</))")


def named_values(text: Text) -> Iterator[Found]:
    for field, at in fields_in(text):
        if (phrase := _PHRASE.match(text.data, at)) and _is_passphrase(field, phrase[0]):
            yield found_at(field.meaning.kind, text.data, at, phrase[0])
        elif words := _stated_words(field, text.data, at):
            yield found_at(field.meaning.kind, text.data, at, words)
        elif verdict(field)[1]:
            yield found_at(field.meaning.kind, text.data, at, field.value)


def fields_in(text: Text) -> Iterator[tuple[Field, int]]:
    """Each reading of what follows a telling name, with the offset of its value."""
    data = text.data
    for start, end, meaning in _telling_names(text):
        for form, pattern in _FORMS:
            if (sign := pattern.match(data, end)) and (match := VALUE.match(data, sign.end())):
                at, value = value_of(match)
                field = Field(
                    line_before(data, start, 40),
                    data[start:end],
                    data[end:at],
                    value,
                    line_after(data, at + len(value), 40),
                    meaning,
                    form,
                    FORMS[form].is_certain,
                    match["quoted"] is not None,
                    text.source,
                )
                if not field.is_certain and _is_certain_here(field):
                    field = field._replace(is_certain=True)
                yield field, at
                if form == "assignment":  # the forms after it would misread one
                    break


def _telling_names(text: Text) -> Iterator[tuple[int, int, Meaning]]:
    data, end = text.data, 0
    for offset in text.offsets(STEMS):
        if offset >= end:
            head = _NAME_START.match(data[max(0, offset - 60) : offset][::-1])
            tail = _NAME_END.match(data, offset)
            assert head and tail  # both can match nothing
            start, end = offset - head.end(), tail.end()
            name = data[start:end]
            if name.lower() == "key":  # as in "cache key" and "public key"
                name = f"{''.join(line_before(data, start, 16).split(' ')[-2:])} key"
            elif data[start : end + 3].lower() == "secret id":  # as Vault and Nomad print it
                name, end = "secret id", end + 3
            if meaning := meaning_of(name):
                yield start, end, meaning


def _is_certain_here(field: Field) -> bool:
    """Where a form that prose also has is no prose."""
    if field.form == "space":
        is_option = field.name.startswith("-") and not field.value.startswith("-")
        is_alone = not field.before.strip() and not field.after and field.name.islower()
        is_variable = _SETS_A_VARIABLE.search(field.before) is not None
        # As in Groovy, Elixir, Lisp and many settings files.
        is_setting = field.sign[-1] in "\"'" and re.search(r"^\s*[@:]?\Z|[ {]:\Z", field.before)
        is_password = bool(is_alone or is_setting) and field.meaning.kind == "password"
        return is_option or is_variable or is_password
    return field.form == "argument" and _SETTER.fullmatch(field.name) is not None


def _is_passphrase(field: Field, phrase: str) -> bool:
    """In a settings file, a value runs to the end of its line."""
    if not field.meaning.is_chosen or PROSE.search(phrase) or field.name.lower() in phrase.lower():
        return False
    if field.form != "assignment":
        return field.form == "element"
    is_heading = field.name in _HEADINGS and field.source is not Source.SECRETS
    is_other = field.is_test_result or is_heading or values.is_placeholder(field.value)
    is_setting = re.fullmatch(r"[\s+-]*(?:export )?[\w.]*", field.before)
    return bool(is_setting) and not (field.is_quoted or field.source is Source.CODE or is_other)


def _stated_words(field: Field, data: str, start: int) -> str:
    """A passphrase in a sentence, which ends before the first everyday word."""
    if field.meaning.is_chosen and field.is_stated and not field.is_quoted:
        if match := _SMALL_WORDS.match(data, start):
            words = list(takewhile(lambda word: not PROSE.match(word), match[0].split()))
            for count in range(len(words), 2, -1):
                if values.is_passphrase(phrase := " ".join(words[:count])):
                    return phrase
    return ""
