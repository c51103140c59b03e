"""Secrets known by where they stand: in a URL, a header, a command line or a statement."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from ccsd.share.secrets import values
from ccsd.share.secrets.names import has_telling_word
from ccsd.share.secrets.patterns import lazy
from ccsd.share.secrets.text import BARE, VALUE, Found, Text, found_at, value_of


def _anything(value: str) -> bool:
    return not (values.is_placeholder(value) or values.is_location(value) or value[0] == "-")


def _no_name(value: str) -> bool:
    """Here code may have a variable, and a manual the word "token"."""
    is_one_word = values.is_ordinary(value) and " " not in value
    is_a_name = is_one_word and (has_telling_word(value) or "_" in value)
    return _anything(value) and not (is_a_name or values.is_code(value))


def _no_example(value: str) -> bool:
    return _anything(value) and value.lower() not in ("pass", "password", "secret", "token", "pwd")


def _no_port(value: str) -> bool:
    return _anything(value) and not re.fullmatch(r"[\d.]+:[\d:]+", value)


def _chosen(value: str) -> bool:
    return values.is_made_up(value) or values.is_likely(value)


def _issued(value: str) -> bool:
    return len(value) >= 12 and values.could_be_password(value)


class Place(NamedTuple):
    kind: str
    example: str
    words: str  # only lines with one of these are searched; see `Text.offsets`
    pattern: str  # the secret is its group, or without one the value that follows it
    accepts: Callable[[str], bool] = _anything


def _option(example: str, programs: str, letters: str, gap: str = " ?") -> Place:
    """A password after one of a program's short options. Case matters: `-P` is often a port."""
    pattern = rf"(?<![\w-])(?:{programs})(?:(?!&&|[|;] ).){{0,1000}}? -[{letters}]{gap}"
    words = "|".join({f" -{letter.lower()}" for letter in letters})
    return Place("password in a command", example, words, pattern, _no_port)


_URL, _HEADER, _COMMAND = "password in a URL", "authorization header", "password in a command"
_IN_URL = r"""(?:(?!://)[^\s"'`]|["'`](?=[^\s,:;)\]}]))"""
_HOST = r"(?:[\w-]+(?:\.[\w-]+)+|[\w-]+:\d+|localhost)(?![^\s/?:\"'`,)<])"
_HEADER_SIGN = r"""["']?\]?[ ]?[:=,][ ]?[fb]?["'`]?"""
_STRING = r"""["'][^"'\n]{1,200}["']"""
_PINS = (
    "pin|otp|totp|pin code|verification code|access code|security code|door code|mfa code|2fa code"
    "|unlock code"
)

PLACES = [
    # People escape nothing in a password, so it runs to the `@` before a likely host or the last.
    Place(
        _URL,
        "postgres://app:<secret>@db/app",
        "://",
        rf"""://[^\s/:"'`<>\[]{{0,100}}:(?!\d{{2,5}}[/"'`>])"""
        rf"({_IN_URL}{{1,2000}}?(?=@{_HOST})|{_IN_URL}{{1,2000}}(?<!/)(?=@))",
        _no_example,
    ),
    Place(_URL, "app:<secret>@tcp(db)/app", "@tcp(", r"""\w:([^\s:"'`]{1,100})@tcp\("""),
    Place(
        _URL,
        "sqlplus app/<secret>@db",
        "sqlplus|impdp|expdp|:thin:",
        r"(?:(?:sqlplus|impdp|expdp)(?: -\w+)* |:thin:)\w+/(\S{1,100})@",
    ),
    Place("token in a URL", "https://<secret>@host", "://", r"://([\w-]{12,200})[@:]", _issued),
    Place(
        "token in a URL",
        "https://host/f?sig=<secret>",
        "://",
        r"(?i)[?&](?:sig|[\w-]*signature|code|appid|ticket)=([\w%+/=.~-]{12,})",
        _issued,
    ),
    Place(
        "token in a URL",
        "https://host/webhooks/<secret>",
        "://",
        r"(?i)(?:hook|hc-ping|/ping|/reset|/invite|/magic)[\w./@-]{0,200}/([\w-]{16,})",
        _issued,
    ),
    Place(
        _HEADER,
        "Authorization: Bearer <secret>",
        "authorization",
        rf"(?i)authorization{_HEADER_SIGN}(?:bearer|basic|token|bot|[a-z]*key|splunk|ssws) "
        r"(?![a-z]{1,12}[,.]? [a-z]+ |[a-z]{1,7}(?:[\s.,`]|$))",
        _no_name,
    ),
    Place(
        _HEADER,
        "Authorization: <secret>",
        "authorization",
        rf"(?i)authorization{_HEADER_SIGN}(?:[a-z-]+ )?",
        values.could_be_password,
    ),
    _option("mysql -u root -p<secret> app", r"mysql\w*|mariadb[\w-]*|7za?|rar|unrar", "p", ""),
    _option("sshpass -p <secret> ssh host", "sshpass(?= -[vp])", "p"),
    _option(
        "docker login -u me -p <secret>",
        r"mongo\w*|\w+ login|cqlsh|cypher-shell|security|useradd|usermod|rabbitmqadmin",
        "p",
    ),
    _option("redis-cli -a <secret>", "redis-cli|valkey-cli", "a", " "),
    _option(
        "sqlcmd -P <secret>", r"sqlcmd|bcp|isql|mosquitto_\w+|ipmitool|zip|unzip|security", "P"
    ),
    _option("ldapsearch -w <secret>", r"ldap[a-z]+|security add-[\w-]+", "w"),
    _option("ssh-keygen -N <secret>", "ssh-keygen", "NP", " "),
    _option("openssl enc -k <secret>", "openssl", "kK", " "),
    Place(_COMMAND, "openssl rsa -passin pass:<secret>", " pass:", r" -pass(?:in|out|word)? pass:"),
    _option("snmpwalk -c <secret>", r"snmp[a-z]+", "cAX", " "),
    Place(
        _COMMAND,
        "htpasswd -b file me <secret>",
        "htpasswd",
        r"htpasswd (?:-\w+ )*?-(?:(?=\w*n)\w*b\w*|\w*b\w* (?:-\w+ )*\S+) \S+ ",
    ),
    Place(
        _COMMAND,
        "gh secret set NAME --body <secret>",
        "secret|secure",
        r"(?:secrets? (?:set|create|put)|put-parameter).{0,300}? (?:--body|--value|-b)[ =]",
    ),
    Place(
        _COMMAND,
        "curl -u me:<secret> host",
        "curl|http|lftp|smbclient",
        r"\b(?:curl|https?|lftp|smbclient)\b.{0,1000}? "
        r"(?:-[a-zA-Z]{0,4}[uUa]|--(?:proxy-)?user|--auth)"
        rf"""[ =]?(?:'[\w.@+\\/-]*[:%,]([^'\n]+)'|"[\w.@+\\/-]*[:%,]([^"\n]+)"|"""
        rf"[\w.@+\\/-]*[:%,]({BARE}+))",
    ),
    Place(
        _COMMAND,
        "curl -u <secret>: host",
        " -u| --user",
        r"""(?:-u|--user) ["']?([\w-]+):""",
        _issued,
    ),
    Place(
        _COMMAND,
        "echo <secret> | sudo -S ls",
        " -s|pass|secret",
        r"""(?:echo(?: -n)?|printf(?: ['"]?%s['"]?)?) (?=[^|]{1,200}\|[^|]{0,120}?"""
        r"(?:sudo -S|-stdin|--stdin|secrets? (?:create|set|put|versions)))",
    ),
    Place(
        _COMMAND,
        "echo me:<secret> | chpasswd",
        "chpasswd",
        r"""\w:([^\s'"]+)['"]? ?\| ?.*chpasswd""",
    ),
    Place(
        _COMMAND,
        "rabbitmqctl add_user me <secret>",
        "rabbitmq",
        r"rabbitmqctl (?:add_user|change_password) \S+ ",
    ),
    Place(
        _COMMAND,
        "requirepass <secret>",
        "requirepass|masterauth",
        r"\b(?:requirepass|masterauth) (?=\S+(?: -|$))",
    ),
    Place(_COMMAND, "> AUTH <secret>", "auth ", r"(?:^|> )AUTH (?:\w+ )?(?=\S+$)", _no_name),
    Place(
        "password",
        "CREATE USER me IDENTIFIED BY '<secret>'",
        "identified",
        r"""\bIDENTIFIED BY (?=\w+(?:;|$))|(?i:identified(?: with \w+)? (?:by|as) )(?=['"])""",
    ),
    Place(
        "password",
        "ALTER USER me WITH PASSWORD '<secret>'",
        "password '|password('",
        r"(?i)\b(?:(?:with|encrypted|login|user \S+|role \S+) password |password\()(?=')",
    ),
    Place(
        "password",
        "smtp.example.com:587 me@example.com:<secret>",
        "@",
        r"(?<![\w/:.])[\w.+-]+@[\w.-]+\.[a-z]+:(?!/|\d+\b)",
        values.looks_like_password,
    ),
    Place(
        "password",
        "machine host login me password <secret>",
        "login ",
        r"\blogin \S+ password (?=\S+$)",
    ),
    Place(
        "password",
        "db:5432:app:me:<secret>",
        ":543|:643|:*:",
        r"^[\w.*-]+:(?:\d+|\*):[\w*-]+:[\w.@*-]+:(\S+)$",
    ),
    Place(
        "password",
        "tool https://host admin <secret>",
        "admin|root",
        r"""(?:admin|\broot)["'`]?(?: ?/ ?|:| )(?=\S+(?:$| -))""",
        _chosen,
    ),
    Place(
        _COMMAND,
        "tool -u me -p <secret>",
        " -p",
        r" (?:-[uUl]|--user(?:name)?)[ =]?\S+ (?:\S+ ){0,4}?-[pP] ",
        _chosen,
    ),
    Place(
        "password",
        "use <secret> as the password",
        " password| passphrase",
        r"(?<![\w-])([\w-]{9,60}+) (?:as|is) (?:the|my|its) (?:\w+ )?pass(?:word|phrase)\b",
        _chosen,
    ),
    Place(
        "password",
        "BASIC_AUTH=me:<secret>",
        "auth|base64",
        r"""(?:AUTH\w*[=:] ?|echo -n )["']?[\w.@-]+[:/]([^\s"']+)""",
        _chosen,
    ),
    Place(
        "password",
        "login('me', '<secret>')",
        "auth(|auth=|auth =|login(",
        rf"(?i)(?:auth ?= ?|auth|\blogin)\((?:{_STRING}|[\w.]+), ?(?=[\"'])",
        _no_name,
    ),
    Place(
        "password",
        "PIN: <secret>",
        _PINS,
        rf"(?i)(?:\b|_)(?:{_PINS})"
        r"\W{0,2}(?:[:=]| is)\W{0,2}(\d{4,12})\b",
    ),
    Place(
        "password hash",
        "me:$6$<secret>",
        "$",
        r"\$(?:2[abxy]|[156y]|apr1|argon2i?d?|scrypt|pbkdf2[\w-]*)\$([\w./$=,+-]{16,})",
    ),
]

_COOKIES = lazy(rf"""(?i)(?:cookie(?:{_HEADER_SIGN}| ["']?)| -b ["']?)([\w.-]+=(?:; |[^\s'`])+)""")
_COOKIE = lazy(rf"""([\w.-]+)="?((?:(?!;){BARE})+)""")
_COOKIE_SETTINGS = ("path", "domain", "expires", "max-age", "samesite", "priority")


def placed_values(text: Text) -> Iterator[Found]:
    @cache
    def lines_with(words: str) -> str:
        return "\n".join(dict.fromkeys(text.data[start:end] for start, end in text.lines(words)))

    for place in PLACES:
        if lines := lines_with(place.words):
            for match in re.finditer(place.pattern, lines, re.M):
                if match.lastindex:
                    start, value = match.start(match.lastindex), match[match.lastindex]
                elif following := VALUE.match(lines, match.end()):
                    start, value = value_of(following)
                else:
                    continue
                if value and place.accepts(value):
                    yield found_at(place.kind, lines, start, value)


def cookies(text: Text) -> Iterator[Found]:
    """Any of them may be the login, whatever its name."""
    for start, end in text.lines("cookie| -b "):
        for header in _COOKIES.finditer(text.data, start, end):
            for name, value in _COOKIE.findall(header[1]):
                is_login = has_telling_word(name) or re.search("(?i)sess|sid|login", name)
                if name.lower() not in _COOKIE_SETTINGS and not values.is_placeholder(value):
                    if is_login or not values.is_ordinary(value):
                        yield Found("cookie", value, f"{name}=")
