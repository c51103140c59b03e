"""Secrets known by the name that they are given: `password=`, `api_key:`, `--token`, `密碼：`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ccsd.share.secrets.text import Found, Text, after
from ccsd.share.secrets.values import is_code, is_location, is_placeholder, is_words, looks_random

_SIGNS = [
    r"""["']?,?\s{1,40}["']?value["']?[ ]?[:=]""",  # a name and a value, as Kubernetes has it
    r"""(?:\\?["']|\*\*)?\]?[ \t]{0,40}"""
    r"""(?::[ ]?\w{1,12}[ ]=|:=|=>|=(?!=)|:(?!:|[ ][|>]-?\s|[ ]?\r?\n)|：)""",
    r":[ ][|>]-?\r?\n",
    r">(?=[^<\s]{1,200}</)",
]
# Prose, tables and lists put anything after these, so there the value has to speak for itself.
_LOOSE_SIGNS = [
    r"""["'],""",
    r":[ ]?\r?\n",
    r"[`*]{0,2}[ ]{1,40}\|",
    r"[ ](?:is|was|to)(?=[ ]):?",
    r"[ ]?(?:是|為|为)(?:：|:)?",
    r"[ ]",
]
_QUOTED = r"""[bru]?(?P<quote>\\?["'`])(?P<quoted>(?:\\.|[^\n\0]){1,2000}?)(?P=quote)"""
_BARE_CHARACTER = r"""(?:(?!\\[nr"])[!#-&(-_a-~])"""
# A bare value is judged by its first hundred characters, which keeps the time linear.
_VALUE = (
    rf"(?P<sign>(?:{'|'.join(_SIGNS)}|(?P<loose>{'|'.join(_LOOSE_SIGNS)}))"
    rf"(?:\*\*(?=[ `]))?[ \t]{{0,40}}+)(?:{_QUOTED}|(?P<bare>{_BARE_CHARACTER}{{1,100}}))"
)
_REST_OF_VALUE = re.compile(f"{_BARE_CHARACTER}{{0,16000}}".encode())
# It looks ahead, so that `token: password=x` is tried from both keywords.
_ASSIGNED = after("pass pwd secret token key credential auth", rf"[\w-]{{0,30}}+(?={_VALUE})")
_IN_CHINESE = after(
    "密(?:碼|码|鑰|钥) 金鑰 口令 令牌",
    r"(?>(?:是|為|为|改成|改為|改为|設為|设为|：|「|“|[ :=\"'`]){0,4})([!#-&(-_a-~]{4,}+)",
)
_NAME_START = re.compile(rb"(?i) (?:ipa|ssecca|terces)\b|(?:(?!n\\)[\w-]){0,60}")  # backwards
_WORD = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NEXT_FIELD = re.compile(rb"[;&,][A-Za-z_][\w-]+=|;(?:User|Initial|Data|Integrated)$|</\w+>")
_KEYWORD = re.compile(rb"pass|pwd|secret|token|key|credential", re.I)
_LINE_END = re.compile(rb"""[ \t]*(?:[\r\n#"'\0\x80-\xff]|\\[nr]|$)""")
_CLOSING = b",;.:)]}\\"

_SUFFIXES = r"(?: (?:prod|production|dev|staging|test|live|old|new|value|base|b|str|string))*"
_NAMES = [  # the kind, the name's words, and whether the name is sure enough for any value
    ("password", r"(?:.*(?:password|passwd|passphrase)|.+ (?:pass|pwd))", True),
    ("secret", r".*secret(?: access)?(?: ?key)?", True),
    ("API key", r".*(?:api|access|auth|private|account|master|encryption|signing) ?key", True),
    ("token", r".*(?:api|access|auth|bearer|bot|refresh|session|private) ?token", True),
    ("password", r"pass|pwd", False),
    ("token", r".*token|(?:.* )?(?:auth|credentials?)", False),
    ("API key", r".*(?:app|client|license|subscription|service|role|admin|secret) ?key", False),
]
_NAME_RULES = [(kind, re.compile(words + _SUFFIXES), is_sure) for kind, words, is_sure in _NAMES]


class _Assignment(NamedTuple):
    name: bytes
    is_sure: bool
    sign: bytes
    value: bytes
    following: bytes

    @property
    def is_flag(self) -> bool:
        return self.name.startswith(b"--")


def assignments(text: Text) -> Iterator[Found]:
    taken = range(0)
    for match in text.matches(_ASSIGNED):
        if match.start() not in taken:
            for found in _assigned(text, match):
                # Past the point where the next field may begin, other secrets can follow.
                if match.start() not in taken:
                    taken = range(match.start(), match.start() + len(found.lead + found.value))
                yield found
    for match in text.matches(_IN_CHINESE):
        found = text.found("password", match)
        value = found.value.rstrip(_CLOSING)
        if not is_placeholder(value) and not is_code(value):
            if not is_words(value) or (len(value) >= 8 and not _KEYWORD.search(value)):
                yield found._replace(value=value)


def _assigned(text: Text, match: re.Match[bytes]) -> Iterator[Found]:
    head = _NAME_START.match(text.before(match.start()))
    name = text.data[match.start() - (head.end() if head else 0) : match.end()]
    if not (rule := _rule_for(name)):
        return
    kind, is_sure = rule
    is_quoted = match["quoted"] is not None
    found = text.found(kind, match, "quoted" if is_quoted else "bare")
    start, sign = match.start() + len(found.lead), match["sign"]
    value = found.value if is_quoted else _first_field(found.value)
    following = text.data[start + len(value) : start + len(value) + 40]
    judge = _is_loose_secret if match["loose"] else _is_quoted_secret if is_quoted else _is_secret
    if is_placeholder(value) or not judge(_Assignment(name, is_sure, sign, value, following)):
        return
    if is_quoted:
        yield found
        return
    rest = _REST_OF_VALUE.match(text.data, start)
    whole = rest[0] if rest else value
    yield found._replace(value=_first_field(whole))
    # Outside a query or a connection string, `&b=` may well be part of the password.
    if sign != b"=" or name.isupper():
        yield found._replace(value=whole.partition(b"</")[0].rstrip(_CLOSING))


@lru_cache(4096)
def _rule_for(name: bytes) -> tuple[str, bool] | None:
    words = b" ".join(_WORD.findall(name)).decode().lower()
    for kind, pattern, is_sure in _NAME_RULES:
        if pattern.fullmatch(words):
            return kind, is_sure or (name.isupper() and b"_" in name)
    return ("API key", False) if name.endswith(b"_KEY") else None


def _first_field(value: bytes) -> bytes:
    following = _NEXT_FIELD.search(value, 1)
    return (value[: following.start()] if following else value).rstrip(_CLOSING)


def _is_loose_secret(it: _Assignment) -> bool:
    value = it.value
    if b" " in value or value.startswith(b"-") or is_code(value):
        return False
    if it.following.startswith((b":", b" =")):
        return False
    is_default = it.name.isupper() and it.following[1:2] == b")"  # getenv("PASSWORD", "x")
    if it.is_sure and (it.is_flag or is_default):
        names_one = value.isupper() or (_KEYWORD.search(value) and b"-" not in value)
        return not (is_words(value) and names_one)
    has_digit = re.search(rb"\d", value) and re.search(rb"[A-Za-z]", value)
    is_noise = value.isalpha() and looks_random(value)
    return bool(has_digit or is_noise) and len(value) >= (7 if it.is_sure else 20)


def _is_quoted_secret(it: _Assignment) -> bool:
    value = it.value
    # The quote may close a string rather than open one, as in `"password: " + x + "`.
    if value.startswith((b" ", b", ", b") ", b"',", b'",')) or is_location(value):
        return False
    if not it.is_sure:
        return looks_random(value, 8) and b" " not in value
    is_label = b" " in value or (value.isupper() and b"_" in value)
    return not (is_label and is_words(value) and _KEYWORD.search(value))


def _is_secret(it: _Assignment) -> bool:
    value = it.value
    if value.startswith((b"--", b"</")) or not (it.is_sure or looks_random(value, 8)):
        return False
    if it.sign == b"=" and (it.name.isupper() or it.is_flag):
        return not is_location(value) and not (is_code(value) and b"env" in value)
    if is_code(value) or len(value) < 4:
        return False
    if not is_words(value) or (b"-" in value and len(value) >= 12):
        return True
    # A bare word is a variable in code, and a password in a settings file.
    if it.following.startswith((b",", b")")) or re.match(rb";\s", it.following):
        return False
    if b"_" in value and (b" =" in it.sign or it.sign.startswith(b'"')):
        return False
    is_variable = b"_" in value or not value.islower() or b" =" in it.sign
    if _KEYWORD.search(value) and (is_variable or value.lower() in it.name.lower()):
        return False
    ends_line = _LINE_END.match(it.following) is not None
    return it.sign == b"=" or (ends_line and (len(value) >= 8 or not is_variable))
