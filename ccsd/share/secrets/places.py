"""Secrets known by where they stand: in a URL or a header."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress

from ccsd.share.secrets.text import BARE, CLOSING, Found, Text, after
from ccsd.share.secrets.values import KEYWORD, is_code, is_placeholder, is_words, looks_random

_HEADER = r"""(?:(?:\\?["'])?\]?[ ]?[:=]|["'],)[ ]?(?:[fb]?\\?["'`])?"""

# People escape nothing in their passwords, so one runs to the `@` before a likely host, or else
# to the last `@`.
_IN_URL = r"""(?:(?!://)[^\s"'`\0]|["'`](?![\s,:;)\]}]))"""
_HOST = r"""(?:[a-z\d-]++(?:(?:\.[a-z\d-]++)+(?::\d++)?|:\d++)|localhost)(?![^\s/?"'`,)<\\])"""
_URL_PASSWORD = after(
    "://",
    r"""[^\s/:"'`<>\0\[]{0,100}+:(?!\d{2,5}(?:/|["'`>]))"""
    rf"(?=(?>(?:(?!@){_IN_URL})*)@)({_IN_URL}+?(?=@{_HOST})|{_IN_URL}+(?<!/)(?=@))",
)
_URL_TOKENS = [
    *after("://", r"([\w-]{20,200}+)@"),
    *after(r"\? &", r"(?:key|sig|signature|x-amz-signature|x-goog-signature)=([\w%+/=-]{16,}+)"),
    *after(r"hooks\.slack\.com/", r"\w+/(\w+/\w+/\w{16,})"),
    *after("/api/webhooks/", r"\d+/([\w-]{30,})"),
]
_DSN_HOST = after(r"@tcp\(", "")  # Go's `user:password@tcp(host)/database`
_DSN_PASSWORD = re.compile(rb"([^\s:\"'`\0]{1,60}):\w")
_AUTHORIZATION = after("authorization", _HEADER + rf"(?:[a-z-]{{3,12}}[ ])?((?>{BARE}{{4,}}))")
_BEARER = after("bearer", r"[ ]([\w.~+/=-]{12,}+)")
_VALUE_END = re.compile(rb"""[\r\n"'`\\]|$""")
_COOKIES = after("cookie", rf"(?:{_HEADER}|[ ][\"']?)([\w.-]++=(?:;[ ]|[^\s\0'`])+)")
_COOKIE = re.compile(rf"""(?:^|; ?)([\w.-]+=)(?:\\?")?((?:(?!;){BARE})+)""".encode())
_COOKIE_SETTINGS = (b"path=", b"domain=", b"expires=", b"max-age=", b"samesite=", b"priority=")
_NAMES_A_LOGIN = re.compile(rb"(?i)sess|sid|jwt|login|remember")


def in_urls(text: Text) -> Iterator[Found]:
    passwords = [text.found("password in a URL", match) for match in text.matches(_URL_PASSWORD)]
    for host in text.matches(_DSN_HOST):
        if match := _DSN_PASSWORD.match(text.before(host.start())):
            passwords.append(Found("password in a URL", match[1][::-1], b":"))
    yield from (found for found in passwords if not is_placeholder(found.value))
    for match in text.matches(_URL_TOKENS):
        if looks_random((found := text.found("token in a URL", match)).value):
            yield found


def in_headers(text: Text) -> Iterator[Found]:
    for match in text.matches(_AUTHORIZATION + _BEARER):
        found = text.found("authorization header", match)
        found = found._replace(value=found.value.rstrip(CLOSING))
        value = found.value
        if is_words(value.rstrip(b"=")) or is_code(value):
            has_scheme = found.lead.lower().endswith((b"bearer ", b"basic ", b"token "))
            is_whole = len(value) >= 16 or _VALUE_END.match(text.data, match.end())
            if not (has_scheme and is_whole) or KEYWORD.search(value) or b"_" in value:
                continue
        if not is_placeholder(value):
            yield found
            if found.lead.lower().endswith(b"basic "):
                with suppress(ValueError):
                    password = base64.b64decode(found.value).decode().partition(":")[2]
                    yield Found("password", password.encode(), b":")
    for match in text.matches(_COOKIES):
        yield from cookies(text.found("cookie", match).value)


def cookies(header: bytes) -> Iterator[Found]:
    """Any of them may be the login. One like `theme=light` goes only where its name stands."""
    for name, value in _COOKIE.findall(header):
        if name.lower() not in _COOKIE_SETTINGS and not is_placeholder(value):
            is_login = KEYWORD.search(name) or _NAMES_A_LOGIN.search(name)
            is_telling = len(value) >= (10 if value.isdigit() else 16) or looks_random(value, 6)
            yield Found("cookie", value, name, is_local=not (is_login or is_telling))
