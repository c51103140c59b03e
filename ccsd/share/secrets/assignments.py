"""Secrets known by the name that they are given: `password=`, `api_key:`, `--token`, `密碼：`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ccsd.share.secrets.text import Found, Text, after
from ccsd.share.secrets.values import is_code, is_location, is_placeholder, is_words, looks_random

_QUOTED = r"""[bru]?(?P<quote>\\?["'`])(?P<quoted>(?:\\.|[^\n\0]){1,2000}?)(?P=quote)"""
_BARE = r"""(?P<bare>(?>(?:(?!\\[nr"])[!#-&(-_a-~]){1,8000}))"""
_SIGN = "|".join(
    [
        r"""["']?,?\s{1,40}["']?value["']?[ ]?[:=]""",  # a name and a value, as Kubernetes has it
        r"""(?:\\?["'])?\]?[ \t]{0,40}(?::[ ]?\w{1,12}[ ]=|:=|=>|=(?!=)|:(?!:)|：)""",
        r"""["'],""",
        r""">(?=[^<\s]{1,200}</)""",
        r"[ ](?:is|was|to)(?=[ ]):?",
        r"[ ]?(?:是|為|为)(?:：|:)?",
        r"[ ]",
    ]
)
_VALUE = rf"(?P<sign>(?:{_SIGN})[ \t]{{0,40}}+)(?:{_QUOTED}|{_BARE})"
# It looks ahead, so that `token: password=x` is tried from both keywords.
_ASSIGNED = after("pass pwd secret token key credential auth", rf"[\w-]{{0,30}}+(?={_VALUE})")
_IN_CHINESE = after(
    "密(?:碼|码|鑰|钥) 金鑰 口令 令牌",
    r"(?>(?:是|為|为|改成|改為|改为|設為|设为|：|「|“|[ :=\"'`]){0,4})([!#-&(-_a-~]{4,}+)",
)
_NAME_START = re.compile(rb"(?:(?!n\\)[\w-]){0,60}")
_WORD = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NEXT_FIELD = re.compile(rb"[;&,][\w-]+=|;(?:User|Initial|Data|Integrated)$|</")
_KEYWORD = re.compile(rb"pass|pwd|secret|token|key|credential", re.I)
_LINE_END = re.compile(rb"""[ \t]*(?:[\r\n#"'\x80-\xff]|\\[nr]|$)""")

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


def assignments(text: Text) -> Iterator[Found]:
    for match in text.matches(_ASSIGNED):
        head = _NAME_START.match(text.before(match.start()))
        name = text.data[match.start() - (head.end() if head else 0) : match.end()]
        if rule := _rule_for(name):
            kind, is_sure = rule
            found = text.found(kind, match, "quoted" if match["quoted"] else "bare")
            if match["bare"]:
                found = found._replace(value=_trimmed(found.value))
            end = match.start() + len(found.lead) + len(found.value)
            is_last = _LINE_END.match(text.data, end) is not None
            if _is_secret(name, is_sure, match, found.value, is_last):
                yield found
    for match in text.matches(_IN_CHINESE):
        found = text.found("password", match)
        value = _trimmed(found.value)
        if not is_placeholder(value) and not is_code(value):
            if not is_words(value) or (len(value) >= 8 and not _KEYWORD.search(value)):
                yield found._replace(value=value)


@lru_cache(4096)
def _rule_for(name: bytes) -> tuple[str, bool] | None:
    words = b" ".join(_WORD.findall(name)).decode().lower()
    for kind, pattern, is_sure in _NAME_RULES:
        if pattern.fullmatch(words):
            return kind, is_sure or (name.isupper() and b"_" in name)
    return ("API key", False) if name.endswith(b"_KEY") else None


def _trimmed(value: bytes) -> bytes:
    return _NEXT_FIELD.split(value, 1)[0].rstrip(b",;.:)]}\\")


def _is_secret(
    name: bytes, is_sure: bool, match: re.Match[bytes], value: bytes, ends_line: bool
) -> bool:
    sign, is_flag = match["sign"], name.startswith(b"--")
    if is_placeholder(value) or value.startswith((b"--", b" ", b", ", b") ", b"',", b'",')):
        return False
    if sign.strip() in (b"", b"is", b"is:", b"was", b"to", b'",', b"',"):
        # Prose and lists put anything after the word, so here the value has to speak for itself.
        if is_flag and is_sure and not value.isupper() and not value.startswith(b"-"):
            return not is_code(value) and not (is_words(value) and _KEYWORD.search(value))
        is_mixed = re.search(rb"\d", value) and re.search(rb"[A-Za-z]", value)
        is_one_word = b" " not in value and not is_code(value)
        return bool(is_mixed) and is_one_word and len(value) >= (7 if is_sure else 20)
    if not is_sure and (not looks_random(value, 8) or b" " in value):
        return False
    if match["quoted"]:
        names_one = is_words(value) and _KEYWORD.search(value) and not value.isalpha()
        is_label = names_one and (b" " in value or value.isupper())
        return not is_label and not is_location(value)
    if sign == b"=" and (name.isupper() or is_flag):
        return not is_location(value) and not (is_code(value) and b"env" in value)
    if is_code(value) or len(value) < 4:
        return False
    if not is_words(value):
        return True
    # A bare word is a variable in code, and a password in a settings file.
    if match["bare"][len(value) :] in (b",", b")", b"),", b"):", b"))", b";"):
        return False
    is_variable = b"_" in value or not value.islower() or b" =" in sign
    if b"_" in value and (b" =" in sign or sign.startswith(b'"')):
        return False
    if _KEYWORD.search(value) and (is_variable or value.lower() in name.lower()):
        return False
    return sign == b"=" or (ends_line and (len(value) >= 8 or not is_variable))
