"""Secrets known by the name that they are given: `password=`, `api_key:`, `--token`, `密碼：`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ccsd.share.secrets.text import BARE, CLOSING, Found, Text, after
from ccsd.share.secrets.values import (
    KEYWORD,
    is_code,
    is_location,
    is_placeholder,
    is_token,
    is_words,
    looks_random,
)

_SIGNS = [
    r"""["']?,?\s{1,40}["']?value["']?[ ]?[:=]""",  # a name and a value, as Kubernetes has it
    r"""(?:\\?["']|\*\*)?\]?[ \t]{0,40}"""
    r"""(?::[ ]?\w{1,12}[ ]=|:=|:-(?=\w)|=>|=(?!=(?![^\s=]{0,30}\d))|"""
    r""":(?!:|[ ][|>]-?\s|[ ]?\r?\n)|：)""",
    r":[ ][|>]-?\r?\n",
    r">(?=[^<\s][^<\n\0]{0,200}</)",
]
# Prose, tables and lists put anything after these, so there the value has to speak for itself.
_LOOSE_SIGNS = [
    r"""["'],(?=[ ]?[bfru]?\\?["'])""",
    r":[ ]?\r?\n",
    r"[`*]{0,2}[ ]{1,40}\|",
    r"[ ](?:is|was|to)(?=[ ]):?",
    r"[ ]?(?:是|為|为)(?:：|:)?",
    r"[ ]",
]
_QUOTED = (
    r"""(?:[bfru]?(?P<quote>\\?["'`])|(?<=\w>))"""
    r"(?P<quoted>(?:\\.|[^\n\0]){1,2000}?)(?(quote)(?P=quote)|</)"
)
# A bare value is judged by its first hundred characters, which keeps the time linear.
_VALUE = (
    rf"(?P<sign>(?:{'|'.join(_SIGNS)}|(?P<loose>{'|'.join(_LOOSE_SIGNS)}))"
    rf"(?:\*\*(?=[ `]))?[ \t]{{0,40}}+)(?:{_QUOTED}|(?P<bare>(?>{BARE}{{1,100}})))"
)
_REST_OF_VALUE = re.compile(f"{BARE}{{0,16000}}".encode())
# It looks ahead, so that `token: password=x` is tried from both keywords.
_ASSIGNED = after("pass pw secret token key credential auth", rf"[\w-]{{0,30}}+(?={_VALUE})")
_IN_CHINESE = after(
    "密(?:碼|码|鑰|钥) 金鑰 口令 令牌",
    r"(?>(?:是|為|为|改成|改為|改为|設為|设为|：|「|“|[ :=\"'`]){0,4})"
    rf"((?>{BARE}{{4,}}))",
)
_NAME_START = re.compile(rb"(?i) (?:ipa|ssecca|terces)\b|(?:(?!n\\)[\w-]){0,60}")  # backwards
_WORD = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NEXT_FIELD = re.compile(rb"[;&,][A-Za-z_][\w-]+=|;(?:User|Initial|Data|Integrated)$|</\w+>")
_LINE_END = re.compile(rb"""[ \t]*(?:[\r\n#"'\0\x80-\xff]|\\[nr]|$)""")
_LINE_START = re.compile(rb"[ -]*(?:[\n\t]|n\\|\x92\x86\xe2|$)")  # backwards; `→` ends a number
_PHRASE = re.compile(rb"[\w-]++(?: [\w-]++){1,9}(?=[ ]*(?:[\r\n#]|\\[nr]|$))")
_PROSE = re.compile(
    rb"(?i)\b(?:an?|the|of|to|for|is|if|or|be|in|as|not?|with|must|your|user|str|string|optional)\b"
)
_OWNER = re.compile(rb"(?:self|this|args|opt|req|conf|cfg|settings|env|var|data|user)\w*\.")

_SUFFIXES = r"(?: (?:prod|production|dev|staging|test|live|old|new|value|base|b|str|string))*"
_NAMES = [  # the kind, the name's words, and whether the name is sure enough for any value
    ("password", r"(?:.*(?:password|passwd|passphrase)|.+ pass|(?:.+ )?pwd|storepass)", True),
    ("secret", r".*secret(?: access)?(?: ?key)?", True),
    ("API key", r".*(?:api|access|auth|private|account|master|encryption|signing) ?key", True),
    ("token", r".*(?:api|access|auth|bearer|bot|refresh|session|private) ?token", True),
    ("password", r"pass|(?:.+ )?pw", False),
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
    is_quoted: bool
    before: bytes  # backwards

    @property
    def is_flag(self) -> bool:
        return self.name.startswith(b"--") or self.before.startswith(b" VNE")  # a Dockerfile's ENV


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
        value = found.value.rstrip(CLOSING)
        if not is_placeholder(value) and not is_code(value):
            if not is_words(value) or (len(value) >= 8 and not KEYWORD.search(value)):
                yield found._replace(value=value)


def _assigned(text: Text, match: re.Match[bytes]) -> Iterator[Found]:
    head = _NAME_START.match(text.before(match.start()))
    name_start = match.start() - (head.end() if head else 0)
    name = text.data[name_start : match.end()]
    if not (rule := _rule_for(name)):
        return
    kind, is_sure = rule
    is_quoted = match["quoted"] is not None
    found = text.found(kind, match, "quoted" if is_quoted else "bare")
    start, sign = match.start() + len(found.lead), match["sign"]
    value = found.value if is_quoted else _first_field(found.value)
    if len(value) < 4 and sign != b"=":
        value = found.value.rstrip(CLOSING)
    following = text.data[start + len(value) : start + len(value) + 40]
    it = _Assignment(name, is_sure, sign, value, following, is_quoted, text.before(name_start))
    is_in_list = it.before.startswith(b";")
    if name.lower() == b"pwd" and value.startswith(b"/") and not is_in_list:
        return
    if is_sure and not is_quoted and not match["loose"] and following.startswith(b" "):
        phrase = _PHRASE.match(text.data, start)  # a setting's value runs to the end of its line
        if phrase and _LINE_START.match(it.before) and _is_passphrase(it, phrase[0]):
            yield found._replace(value=phrase[0])
    judge = _is_loose_secret if match["loose"] else _is_quoted_secret if is_quoted else _is_secret
    if is_placeholder(value) or not judge(it):
        return
    if is_quoted:
        yield found
        return
    rest = _REST_OF_VALUE.match(text.data, start)
    whole = rest[0] if rest else value
    yield found._replace(value=_first_field(whole))
    # Outside a query, `&b=` may well be part of the password.
    if is_in_list and sign == b"=":
        yield found._replace(value=whole.partition(b";")[0])
    elif sign != b"=" or name.isupper():
        yield found._replace(value=whole.partition(b"</")[0].rstrip(CLOSING))


@lru_cache(4096)
def _rule_for(name: bytes) -> tuple[str, bool] | None:
    words = b" ".join(_WORD.findall(name)).decode().lower()
    for kind, pattern, is_sure in _NAME_RULES:
        if pattern.fullmatch(words):
            return kind, is_sure or (name.isupper() and b"_" in name)
    return ("API key", False) if name.endswith(b"_KEY") else None


def _first_field(value: bytes) -> bytes:
    following = _NEXT_FIELD.search(value, 1)
    return (value[: following.start()] if following else value).rstrip(CLOSING)


def _is_passphrase(it: _Assignment, phrase: bytes) -> bool:
    is_prose = it.name.istitle() or _PROSE.search(phrase) or it.name.lower() in phrase.lower()
    return not is_prose and b" =" not in it.sign and not is_placeholder(it.value)


def _is_loose_secret(it: _Assignment) -> bool:
    value = it.value
    is_option = value.startswith(b"-") and (len(value) == 2 or not looks_random(value, 8))
    if is_option or value.startswith((b"--", b" ")) or it.following.startswith((b":", b" =")):
        return False
    if is_location(value) if it.is_quoted else is_code(value):
        return False
    is_default = it.name.isupper() and it.following[1:2] == b")"  # getenv("PASSWORD", "x")
    if it.is_sure and (it.is_flag or is_default):
        names_one = value.isupper() or (KEYWORD.search(value) and b"-" not in value)
        return _is_quoted_secret(it) if b" " in value else not (is_words(value) and names_one)
    if b" " in value or is_code(value) or not (it.is_sure or is_token(value)):
        return False
    is_pin = it.is_sure and value.isdigit()
    has_digit = re.search(rb"\d", value) and (re.search(rb"[A-Za-z]", value) or is_pin)
    is_noise = value.isalpha() and looks_random(value)
    return bool(has_digit or is_noise) and len(value) >= (7 if it.is_sure else 20)


def _is_quoted_secret(it: _Assignment) -> bool:
    value = it.value
    # The quote may close a string rather than open one, as in `"password: " + x + "`.
    if value.startswith((b" ", b", ", b") ", b"',", b'",')) or is_location(value):
        return False
    if not it.is_sure:
        is_login = it.name == b"pass" and b"resu" in it.before.lower()  # `user` stands before it
        return is_login or is_token(value)
    if not value.isascii():  # a translated label
        return not KEYWORD.search(value) or re.search(rb"\d", value) is not None
    is_sentence = b" " in value and (value[:1].isupper() or _PROSE.search(value))
    is_label = is_sentence or (value.isupper() and b"_" in value)
    return not (is_label and is_words(value.rstrip(b":.!?")) and KEYWORD.search(value))


def _is_secret(it: _Assignment) -> bool:
    value = it.value
    if value.startswith((b"--", b"</")) or not (it.is_sure or is_token(value)):
        return False
    if it.sign == b"=" and (it.name.isupper() or it.is_flag):
        return not is_location(value) and not (is_code(value) and b"env" in value)
    ends_line = _LINE_END.match(it.following) is not None
    is_setting = ends_line and it.sign.startswith(b":") and b"=" not in it.sign
    if is_code(value):
        is_dotted = re.fullmatch(rb"\w+(?:\.\w+)+", value) and not _OWNER.match(value)
        return bool(is_setting and is_dotted and not KEYWORD.search(value))
    is_too_short = len(value) < (3 if value.isdigit() and is_setting else 4)
    if is_too_short or re.fullmatch(rb"0x\w{1,4}", value):
        return False
    if value.startswith(b"$") and is_words(value[1:]):
        return is_setting
    if not is_words(value) or (b"-" in value and len(value) >= 12):
        return True
    if it.sign == b":-":  # ${PASSWORD:-default}
        return True
    # A bare word is a variable in code, and a password in a settings file.
    is_namesake = it.name.lower().rpartition(b"_")[2] in value.lower()
    if is_setting and not value.isupper():
        if it.name.isupper() or (value.islower() and not is_namesake and value not in it.name):
            return True
    if it.following.startswith((b",", b")")) or re.match(rb";\s", it.following):
        return False
    if b"_" in value and (b" =" in it.sign or it.sign.startswith((b'"', b"'"))):
        return False
    is_variable = b"_" in value or not value.islower() or b" =" in it.sign
    if KEYWORD.search(value) and (is_variable or value.lower() in it.name.lower()):
        return False
    return it.sign == b"=" or is_setting or (ends_line and (len(value) >= 8 or not is_variable))
