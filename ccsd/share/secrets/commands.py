"""Secrets known by their place in a command line, an SQL statement or a `.netrc`."""

import re
from collections.abc import Iterator

from ccsd.share.secrets.places import cookies
from ccsd.share.secrets.text import BARE, Found, Text, after
from ccsd.share.secrets.values import is_location, is_placeholder

_KIND = "password in a command"
_QUOTED = r"""'([^'\n\0]{1,2000}+)'|"([^"\n\0]{1,2000}+)"|\\"([^"\\\n\0]{1,2000}+)\\["]"""
_ARGUMENT = re.compile(rf"{_QUOTED}|((?>{BARE}+))".encode())
# A command is read once, to its end, so a line that repeats its name costs no more than another.
_TO_THE_END = r"""(?>(?:[^\n\0|;&'"\\]++|'[^'\n\0]*+'|"[^"\n\0]*+"|\\[^n\0]|['"]|&(?!&))*)"""
# These are matched in their own case, since `-P` is a port.
_OPTIONS = {
    "mysql(?<!-lmysql) mariadb": r"[ ]-p",
    "mongo login(?<=[rmnzy].login)": r"[ ]-p[ ]?",
    "redis-cli": r"[ ]-a[ ]",
    "sqlcmd": r"[ ]-P[ ]?",
    "ldapsearch ldapadd ldapmodify": r"[ ]-w[ ]?",
    "curl": r"""[ ](?:(?:-[a-zA-Z]{0,4}u|--user|--proxy-user)[ =]?(["'])?[\w.@+-]*+:|-b[ ])""",
}
_COMMANDS = [
    (command, re.compile(option.encode()))
    for names, option in _OPTIONS.items()
    for command in after(names, _TO_THE_END)
]
_LEADS = [
    *after("sshpass", r"(?:[ ]-v)?[ ]+-p[ ]?"),
    *after("htpasswd", r"[ ]-\w*b\w*[ ]\S+[ ]\S+[ ]"),
    *after("pass:", r"(?<=[nts][ ]pass:)"),
    *after("identified password", r"(?:[ ]with[ ]\w+)?(?:[ ]by)?[ ](?='(?![,)]?\s))"),
    *after("machine", r"[ ]\S{1,200}+\s++login[ ]\S{1,200}+\s++password[ ]"),
    *after("echo", r"[ ](?=[^|\n\0]{1,80}+\|[^|\n\0]{0,80}?(?:sudo[ ]-s[ ]|--password-stdin))"),
    *after("auth", r"""=?\(["'][\w.@-]{1,60}+["'],[ ]?(?=["'])"""),
    *after("requirepass", r"""[ ](?=\S{1,200}+(?:[\r\n]|[ ]-|$))"""),
]
_PORT_MAPPING = re.compile(rb"[\d.]+:[\d:]+")  # `docker run --name mongo -p 80:80`


def in_commands(text: Text) -> Iterator[Found]:
    for lead in text.matches(_LEADS):
        yield from _argument(text, lead)
    for command, option in _COMMANDS:
        for line in command.finditer(text.data):
            for lead in option.finditer(text.data, line.start(), line.end()):
                for found in _argument(text, lead):
                    yield from cookies(found.value) if lead[0] == b" -b " else [found]


def _argument(text: Text, lead: re.Match[bytes]) -> Iterator[Found]:
    # In `-u 'name:password'` the quote opens before the password does.
    if match := _ARGUMENT.match(text.data, lead.start(1) if lead.lastindex else lead.end()):
        start, end = match.span(match.lastindex or 0)
        start = max(start, lead.end())
        value = text.data[start:end].rstrip(b";")
        if not (is_placeholder(value) or is_location(value) or _PORT_MAPPING.fullmatch(value)):
            yield Found(_KIND, value, text.data[lead.start() : start])
