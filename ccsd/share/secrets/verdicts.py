"""Whether the value of a telling name is a secret. The first row that applies decides.

A row's key is an example, which a test holds to that very row.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from ccsd.share.secrets import values
from ccsd.share.secrets.names import STAND_IN, Meaning, has_telling_word
from ccsd.share.secrets.patterns import lazy
from ccsd.share.secrets.text import Source

ERASE, KEEP = True, False

PROSE = lazy(
    r"(?i)\b(?:an?|the|of|to|for|is|if|or|be|in|as|not?|with|must|your|user|str|string|optional)\b"
)
_NOUN = r"[\w-]{7,}(?<!ed|ly|al|ry)(?<!ing|ent|ble|ive|ect|lid|ank|ure|ext|ate)"
IS = "is|was|ist|lautet|est|es|é|è|är|это"
_STATES = lazy(rf" (?:{IS})(?: now| still)?:? \W?\Z|[是為为は은는：「“]")
_VARIABLE_FOR_A_KEY = lazy(r"(?:API|ACCESS|AUTH|MASTER|ENCRYPTION|SIGNING)_?KEY|_TOKEN")


class Field(NamedTuple):
    before: str  # on the line, before the name
    name: str
    sign: str  # all that stands between the name and the value
    value: str
    after: str  # on the line, after the value
    meaning: Meaning
    form: str
    is_certain: bool  # that it gives the name a value, unlike prose
    is_quoted: bool
    source: Source

    def is_(self, pattern: str) -> bool:
        return re.fullmatch(pattern, self.value) is not None

    @property
    def is_word(self) -> bool:
        return values.is_ordinary(self.value.rstrip(":.!?") if self.is_quoted else self.value)

    @property
    def is_telling(self) -> bool:
        """The value has a telling word itself, as the names of variables do."""
        return has_telling_word(self.value)

    @property
    def is_stand_in(self) -> bool:
        return self.is_telling or STAND_IN.search(self.value) is not None

    @property
    def is_own_word(self) -> bool:
        return values.is_made_up(self.value) and not self.is_stand_in and not self.is_(r".*-\d")

    @property
    def is_stated(self) -> bool:
        return _STATES.search(self.sign) is not None

    @property
    def is_shell(self) -> bool:
        return (self.sign == "=" and self.name.isupper()) or self.sign == ":-"

    @property
    def ends_line(self) -> bool:
        return re.match(r"\s*(?:#|$)|[\"'`]|[^\x00-\x7f]|</", self.after) is not None

    @property
    def is_yaml(self) -> bool:
        return ":" in self.sign and self.ends_line

    @property
    def is_test_result(self) -> bool:
        is_verb = self.name == "pass" and re.search(r"(?:[a-z]s|[Aa]ll|to) \Z", self.before)
        return bool(is_verb or self.name == "PASS") and self.sign.startswith((":", " ", "*"))

    @property
    def may_be_chosen(self) -> bool:
        """A machine issues most keys, but people do make one up for their own `API_KEY=`."""
        if self.meaning.is_chosen or (self.name.lower() == "x-api-key" and not self.is_quoted):
            return True
        is_long = self.source is not Source.CODE and len(self.value) >= 16
        is_likely = self.source is Source.SECRETS or is_long
        return is_likely and bool(_VARIABLE_FOR_A_KEY.search(self.name)) and not self.is_telling


Table = dict[str, tuple[bool, Callable[[Field], object]]]

ANYWHERE: Table = {
    "password: ${DB_PASSWORD}": (KEEP, lambda f: values.is_placeholder(f.value)),
    "password: /run/secrets/db": (KEEP, lambda f: values.is_location(f.value)),
    "https://token:me@host": (KEEP, lambda f: re.search(r"://[\w.-]*\Z", f.before)),
    "arn:aws:sm:eu:123456789012:secret:db-1": (
        KEEP,
        lambda f: re.search(r"(?:arn:[\w-]+|:\d{12}):\Z", f.before),
    ),
    "gpg: using RSA key 0A1B2C3D4E5F6A7B": (
        KEEP,
        lambda f: (
            (f.name == "signingkey" or "gpg: " in f.before) and f.is_(r"[\dA-F]{16}|[\dA-F]{40}")
        ),
    ),
    "--- PASS: TestLogin": (KEEP, lambda f: f.is_test_result),
    "SALT = 'x7$K p!9zQ#m(L2v@w`3Jq8&kZ5'": (
        ERASE,
        lambda f: f.is_quoted and values.is_generated(f.value),
    ),
    "a secret with this default: lantern": (
        KEEP,
        lambda f: (
            f.form == "name and value" and not re.search(r"""(?:["'/.]|[:=] ?)\Z""", f.before)
        ),
    ),
}
# Without quotes in a file of source code: in a comment, or else a variable.
IN_CODE: Table = {
    "// password: Summer2024!": (
        ERASE,
        lambda f: values.looks_like_password(f.value) and not f.value.isidentifier(),
    ),
    "password = lantern2": (KEEP, lambda f: True),
}
IN_PROSE: Table = {
    "no secret chain_len=128": (KEEP, lambda f: f.is_(r"[A-Za-z_]{4,}=.+")),
    "the token is k3Jd82hsLq": (
        ERASE,
        lambda f: values.looks_like_password(f.value) and values.looks_random(f.value),
    ),
    "the token is amber-otter-41": (ERASE, lambda f: values.is_passphrase(f.value)),
    'key = bytes("amberotter")': (
        ERASE,
        lambda f: f.form == "wrapped" and f.is_own_word,
    ),
    'password = read("line-2")': (
        KEEP,
        lambda f: f.form == "wrapped" and not values.is_likely(f.value),
    ),
    "the token is version2": (KEEP, lambda f: not f.meaning.is_chosen or f.name.lower() == "pass"),
    "the password is hunter2": (ERASE, lambda f: values.could_be_password(f.value)),
    "the password is 48151623": (ERASE, lambda f: f.is_(r"\d{6,}")),
    "the password is amberotter, sadly": (
        ERASE,
        lambda f: f.is_own_word and (f.is_stated or f.is_quoted or f.is_yaml or f.sign == " to "),
    ),
    "connect Office password amberotter": (
        ERASE,
        lambda f: f.is_own_word and f.ends_line and not PROSE.search(f.before + f.sign),
    ),
    "the password manager": (KEEP, lambda f: not f.is_stated or f.is_telling),
    "the password is `lantern`": (ERASE, lambda f: f.is_quoted or not f.sign.isascii()),
    "the password is lantern.": (ERASE, lambda f: f.after in ("", ".") and f.is_(_NOUN)),
    "the password is stored": (KEEP, lambda f: True),
}
# Tokens and keys, which are no words, and whose names code also uses for other things.
ISSUED: Table = {
    "key: deps-0a1b2c3d4e5f6a7b8c9d": (
        KEEP,
        lambda f: (
            f.name.lower() == "key" and f.is_(rf"[\w/.-]+[:/-](?:{values.ID.pattern})(?:\.\w+)*")
        ),
    ),
    "token: color.brand.500": (KEEP, lambda f: f.is_(r"(?:[a-z]+\.){2,}\d{1,3}")),
    "token: amber-otter-den": (ERASE, lambda f: values.is_passphrase(f.value)),
    "SIGNING_KEY=amberotter": (
        ERASE,
        lambda f: (f.is_quoted or f.is_shell) and len(f.name) > 4 and f.is_own_word,
    ),
    "token: access-2": (KEEP, lambda f: f.is_(r"[a-z_-]+\d")),
    "key: customer42": (
        KEEP,
        lambda f: (
            (f.is_stand_in or f.name.lower() in ("key", "auth"))
            and (f.is_(r"[a-z_-]{,14}\d*") or not values.looks_like_password(f.value))
        ),
    ),
    "token: build-41-x": (
        ERASE,
        lambda f: len(f.value) >= 8 and values.could_be_password(f.value),
    ),
    "token: 481516234299": (ERASE, lambda f: f.is_(r"\d{9,}") and f.meaning.kind != "API key"),
    "token: newline": (KEEP, lambda f: True),
}
QUOTED: Table = {
    "'password' => 'required|min:8'": (KEEP, lambda f: f.is_(r"[a-z_]+(?:\|[a-z_]+(?::\w+)?)+")),
    '"password: " + name + " ."': (KEEP, lambda f: f.is_(r"[,)+.;]?\s.*")),
    'password: "Must be 8 or more"': (KEEP, lambda f: " " in f.value and PROSE.search(f.value)),
    'password: "Password (8+)"': (KEEP, lambda f: f.is_(r"[A-Z][a-z]+ .*") and f.is_telling),
    'password: "hunter2"': (ERASE, lambda f: not f.is_word),
    'password: "請輸入密碼"': (KEEP, lambda f: not f.value.isascii() and f.is_telling),
    'password: "DB_PASSWORD"': (KEEP, lambda f: f.value.isupper() and f.is_telling),
    'password: "my very own secret"': (
        ERASE,
        lambda f: f.source is Source.SECRETS or len(f.value) >= 16 or " " in f.value,
    ),
    'password: "wrong"': (KEEP, lambda f: f.is_stand_in or len(f.value) < 4),
    'password: "lantern"': (ERASE, lambda f: True),
}
BARE: Table = {
    "password: $uperman": (ERASE, lambda f: f.is_(r"\$[A-Za-z]+") and f.is_yaml),
    "$password = $input": (KEEP, lambda f: f.is_(r"\$[A-Za-z]+(?:->.*)?")),
    "password=1234": (ERASE, lambda f: f.is_(r"\d{4,}")),
    "password: 123": (ERASE, lambda f: f.value.isdigit() and f.is_yaml and "word" in f.name),
    "pass=123": (KEEP, lambda f: f.value.isdigit()),
    "password = args.password": (KEEP, lambda f: values.is_code(f.value) and f.is_telling),
    "password: amber.otter": (ERASE, lambda f: f.is_(r"[a-z]{4,}(?:\.[a-z]{4,})+") and f.is_yaml),
    "PASSWORD=os.getenv(name)": (
        KEEP,
        lambda f: values.is_code(f.value) and (not f.is_shell or f.is_(r"(?i).*env.*|.*\(\)?")),
    ),
    "password: abc": (KEEP, lambda f: f.is_(r"[\W_]+") or (len(f.value) < 4 and not f.is_shell)),
    "password: hunter2": (ERASE, lambda f: not f.is_word),
    "PASSWORD=DB_PASSWORD": (KEEP, lambda f: f.value.isupper() and f.is_telling),
    "PASSWORD=postgres": (ERASE, lambda f: f.is_shell or (f.name.isupper() and f.is_yaml)),
    "password: TEXT_FIELD": (KEEP, lambda f: f.value.isupper() or STAND_IN.fullmatch(f.value)),
    "secret: tls-secret": (
        KEEP,
        lambda f: f.meaning.kind in f.value.lower() or f.value.lower() in f.name.lower(),
    ),
    "login(password=given)": (KEEP, lambda f: f.after.startswith((",", ")"))),
    "password: SecretStr": (KEEP, lambda f: f.is_(r".*[a-z][A-Z].*") and f.is_telling),
    "password: my_secret_pass": (ERASE, lambda f: f.is_yaml and " =" not in f.sign),
    "password = entered_text": (
        KEEP,
        lambda f: "_" in f.value or (f.is_telling and f.is_(".{,15}")),
    ),
    "--password lantern now": (ERASE, lambda f: f.form != "assignment" or f.sign == "="),
    "password = lantern": (ERASE, lambda f: f.ends_line),
    "Password: whatever you chose": (KEEP, lambda f: True),
}


@lru_cache(1 << 12)  # the same code is read, edited and read again
def verdict(field: Field) -> tuple[str, bool]:
    """The example of the row that decides, and whether the value is a secret."""
    if not field.is_quoted and field.source is Source.CODE and field.sign != "=":
        table = IN_CODE
    elif not field.is_certain:
        table = IN_PROSE
    elif not field.may_be_chosen:
        table = ISSUED
    else:
        table = QUOTED if field.is_quoted else BARE
    rows = (row for each in (ANYWHERE, table) for row in each.items())
    return next((example, is_secret) for example, (is_secret, applies) in rows if applies(field))
