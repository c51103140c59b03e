"""Secrets known by where they stand: in a URL, a header or a command line."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress

from ccsd.share.secrets.text import Found, Text, after
from ccsd.share.secrets.values import is_code, is_placeholder, is_words, looks_random

_ARGUMENT = r"""(?:'([^'\n\0]{1,200})'|"([^"\n\0]{1,200})"|([!#-&(-\[\]-_a-~]++))"""
_SAME_COMMAND = r"(?:[^\n\0|;]|(?<=\\)\n){0,300}?[ ]"
_HEADER = r"""(?:\\?["'])?\]?[ ]?[:=,][ ]?(?:\\?["'`])?"""

# Up to the last `@`, because people do not escape the ones in their passwords.
_URL_PASSWORD = after(
    "://", r"""[^\s/:"'`<>\0]{0,100}+:(?!\d+/)([^\s"'`<>\0]{1,200}?)@(?![^\s/"',]{0,99}@)"""
)
_URL_TOKENS = [
    *after("://", r"([\w-]{20,200}+)@"),
    *after(r"\? &", r"(?:key|sig|signature|x-amz-signature|x-goog-signature)=([\w%+/=-]{16,}+)"),
    *after(r"hooks\.slack\.com/", r"\w+/(\w+/\w+/\w{16,})"),
    *after("/api/webhooks/", r"\d+/([\w-]{30,})"),
]
_DSN_HOST = after(r"@tcp\(", "")  # Go's `user:password@tcp(host)/database`
_DSN_PASSWORD = re.compile(rb"([^\s:\"'`\0]{1,60}):\w")
_AUTHORIZATION = after(
    "authorization", _HEADER + r"(?:[a-z-]{3,12}[ ])?([\w.~+/=:-][!#-&*-+\--;=?-Z^-_a-z|~]{5,}+)"
)
_BEARER = after("bearer", r"[ ]([\w.~+/=-]{12,}+)")
_COOKIE_LIST = r"([\w.-]++=(?:;[ ]|[^\s\0'`])+)"
_COOKIES = after("cookie", rf"(?:{_HEADER}|[ ][\"']?){_COOKIE_LIST}")
_COOKIE = re.compile(rb"""(?:^|; ?)([\w.-]+=)(?:\\?")?([^;\s"\\\x80-\xff]+)""")
_COOKIE_SETTINGS = (b"path=", b"domain=", b"expires=", b"max-age=", b"samesite=")
_CURL_COOKIES = after("curl", _SAME_COMMAND + r"""-b[ ]["']?""" + _COOKIE_LIST)
# These are matched in their own case, since `-P` is a port.
_COMMAND_LINES = [
    *after("mysql mariadb", _SAME_COMMAND + "-p" + _ARGUMENT),
    *after("sshpass mongo login(?<=[rmnzy].login)", _SAME_COMMAND + "-p[ ]?" + _ARGUMENT),
    *after("redis-cli", _SAME_COMMAND + "-a[ ]" + _ARGUMENT),
    *after("sqlcmd", _SAME_COMMAND + "-P[ ]?" + _ARGUMENT),
    *after("curl", _SAME_COMMAND + r"""(?:-u|--user)[ =]?["']?[\w.@-]*:([^\s"'\0\x80-\xff]+)"""),
    *after("htpasswd", r"[ ]-\w*b\w*[ ]\S+[ ]\S+[ ]" + _ARGUMENT),
    *after("pass:", r"(?<=[nts][ ]pass:)" + _ARGUMENT),
]
_SQL = after("identified password", r"(?:[ ]with[ ]\w+)?(?:[ ]by)?[ ]'([^'\s\0]{1,200})'")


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
        has_scheme = found.lead.lower().endswith((b"bearer ", b"basic ", b"token "))
        is_long_word = has_scheme and len(found.value) >= 16 and found.value.isalnum()
        is_name = not is_long_word and (is_words(found.value) or is_code(found.value))
        if not is_name and not is_placeholder(found.value):
            yield found
            if found.lead.lower().endswith(b"basic "):
                with suppress(ValueError):
                    password = base64.b64decode(found.value).decode().partition(":")[2]
                    yield Found("password", password.encode(), b":")
    for match in text.matches(_COOKIES + _CURL_COOKIES):
        for name, value in _COOKIE.findall(text.found("cookie", match).value):
            is_telling = len(value) >= (10 if value.isdigit() else 16) or looks_random(value, 6)
            if is_telling and name.lower() not in _COOKIE_SETTINGS and not is_placeholder(value):
                yield Found("cookie", value, name)


def in_commands(text: Text) -> Iterator[Found]:
    commands = (match for pattern in _COMMAND_LINES for match in pattern.finditer(text.data))
    for match in (*commands, *text.matches(_SQL)):
        found = text.found("password in a command", match, match.lastindex or 0)
        is_port = re.fullmatch(rb"[\d.]+:[\d:]+|\d{1,5}", found.value)
        if not is_port and not is_placeholder(found.value):
            yield found
