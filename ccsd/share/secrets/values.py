"""Telling a secret value from the code, prose and placeholders that stand in the same places."""

import re

KEYWORD = re.compile("(?i:pass|pw|secret|token|key|cred|auth|密碼|密码|金鑰|密钥)".encode())
_SMALL_WORD = rb"(?<=[a-z]{3})(?:Or|Of|To|In|By|Id|Is|On|At|As)(?![a-z])"
_WORDS = re.compile(
    rb"(?:[a-z](?=_|[A-Z][a-z]{3}))?(?>(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}(?![a-z])|%b|[_. -])+)"
    % _SMALL_WORD
)
_UNSPEAKABLE = re.compile(rb"[b-df-hj-np-tv-xz]{6}|[jqz][^aeiouy_. A-Z-]{3}")
_NAME = rb"(?>(?:[a-z_]|[A-Z][a-z]{2}|[A-Z]{2,}_?|%b)+)(?:\d\d?[a-z_]*+)?" % _SMALL_WORD
_MEMBER = rb"(?:\??\.|::|->)" + _NAME
_CODE = re.compile(
    rb"[&*!$(\[{]*%b(?:(?:%b)+!?|(?:%b)*[(\[<](?>(?:%b|\b[A-Z]\b|[\d$.,:=*(){\[\]<>-])*))"
    rb"|\$%b(?:->|::).*|[a-z]{3,}+(?:%b)+\(.*" % (_NAME, _MEMBER, _MEMBER, _NAME, _NAME, _MEMBER)
)
# A sign such as `$` or `{` makes a placeholder only of a name that a person would write.
_PLACEHOLDER = re.compile(
    rb"""
    (?:\$\{|\$\(|\{\{)[ .$-]*+(?:NAME(?:[ .:|_}\[(-].*|[/)].{0,2})?)?
    | \$\{?\d\}? | %NAME% | %[sdrv] | %\(\w+\)s
    | \$(?:\w{1,4}|(?=\w*(?:_|KEYWORD))NAME|env:\w+)
    | [#$]?\{(?>NAME(?:[.\[\]()'"]|\d\]|NAME)*|\d)?(?:![rsa]|:[\w.<>]{1,4})?\}?
    | <NAME(?:[ -]\w+)*>? | \[?REDACTED.* | [\W_]{0,5} | [*.#?_=-]* | %s\W%s
    | (?i: [a-z_-]{0,12} (?:x{4,}+|\*{3,}+|\.{3}) | your[_ -][a-z_ -]+ )
    """.replace(b"NAME", b"(?:%b)" % _NAME).replace(b"KEYWORD", KEYWORD.pattern),
    re.X | re.S,
)
_LOCATION = re.compile(
    rb"(?:~|\.\.?|/(?:[a-z._-]{3,}+\d?|Users|Volumes|Library))(?:/[\w.@ -]*+)*"
    rb"|[A-Z]:\\.*|https?://.*|\d+(?:\.\d+){3,}"
)
_TOKEN = re.compile(rb"(?=.*[A-Za-z])[\w.+/=:~|%!@#$*^&-]+")
_TYPES = frozenset(
    b"""
    none null nil undefined true false yes no str string bytes int number bool boolean any object
    text varchar optional required unknown empty hidden value self this await new function
    option options flag flags argument parameter switch field prompt hashed encrypted lambda
    buffer
    """.split()
)
_STOCK = frozenset(
    b"""
    password passwd secret postgres postgresql mariadb mongodb rabbitmq elastic docker ubuntu
    vagrant example changeme default testing develop development database invalid incorrect
    missing expired username administrator localhost 123456 12345678
    """.split()
)
_SHORTEST_TELLING = 6


def is_placeholder(value: bytes) -> bool:
    if not value.isascii():
        return not any(character.isalnum() for character in value.decode(errors="ignore"))
    return value.lower().strip(b"(?") in _TYPES or _PLACEHOLDER.fullmatch(value) is not None


def is_words(value: bytes) -> bool:
    """`retryCount` and `hunter` are; `hunter2` and `xKqTbW` are not."""
    return _WORDS.fullmatch(value) is not None and not _UNSPEAKABLE.search(value)


def is_location(value: bytes) -> bool:
    return _LOCATION.fullmatch(value) is not None


def is_code(value: bytes) -> bool:
    """A call, an index or an attribute, made of names that a person would write."""
    return _CODE.fullmatch(value) is not None or is_location(value)


def looks_random(value: bytes, shortest: int = 12) -> bool:
    return len(value) >= shortest and not is_words(value) and not value.isdigit()


def is_token(value: bytes) -> bool:
    """What a machine would issue, unlike the patterns and versions that code calls a token."""
    return _TOKEN.fullmatch(value) is not None and looks_random(value, 8)


def is_common(value: bytes) -> bool:
    """Taking such a password out everywhere would wreck the text, and reveal it by the gaps."""
    return len(value) < _SHORTEST_TELLING or value.lower() in _STOCK
