"""What a name says about its value. A telling word counts anywhere in the name."""

import re
from functools import lru_cache
from typing import NamedTuple


class Meaning(NamedTuple):
    kind: str
    is_chosen: bool  # people choose these, so any word can be one; a machine issues the others


# Patterns for one word of a name. `\w*` lets a word be glued on, as in DBPASS.
_TELLING = {
    Meaning("password", True): r"\w*pass(?:word|wd|phrase|code|wort)\w*|\w*pwd|\w{0,6}pw|psk|pswd"
    r"|(?!by|com|sur|tres|over|under|low|high|multi|sub)\w*pass|mnemonic|密[碼码]|口令",
    Meaning("secret", True): r"\w*secret(?!ar)\w*",
    Meaning("token", False): r"\w*token|jwt|bearer|pat|t?otp|令牌",
    Meaning("API key", False): r"(?!mon|hot|tur|don)\w*key|(?:api|access)keys|密[鑰钥]|金鑰",
    Meaning("credential", False): r"creds?|credentials?|auth|salt|pepper|hmac|\w*sess(?:ion)?id",
}
# Every telling word holds one of these, so a search for them finds all such names.
STEMS = (
    "pass|pw|psk|pswd|mnemonic|secret|token|jwt|bearer|_pat|otp|key|cred|auth|salt|pepper|hmac"
    "|sessid|sessionid|密|口令|令牌|金鑰"
)
PASSWORD_STEMS = (
    "pass|pw|secret|cred|login|log in|sign in|secure|snmp|net use|setuser|contrase|senha"
    "|connect|mysqli|pdo(|keystore|密|口令|帳號|账号|パスワード|비밀번호|арол"
)
SPEAKS_OF_A_PASSWORD = re.compile(
    r"(?i)(?:pass(?:word|wort|wd|phrase|code)s?|requirepass|securestring|contraseña|mot de passe"
    r"|(?<![a-z])(?:pwd?|secret|creds|credentials?|log ?in|sign in|senha|net use|setuser)"
    r"|(?:mysqli|pdo|connect|connection)(?=\()|keystore|snmp.{1,12}community)(?![a-z])|密[碼码]|口令|帳號|账号|パスワード|비밀번호|парол"
)
# Words of the values that tests and manuals make up.
STAND_IN = re.compile(
    r"(?i)test|fake|dummy|example|sample|mock|wrong|valid|stale|\b(?:foo|bar|bad|old|new)\b"
)
# Before or after a telling word, these make a name that is about a secret but holds none.
_BEFORE = frozenset(
    """
    show hide is has use enable disable allow require min max num skip forgot invalid wrong missing
    err error public pub publishable cache idempotency foreign partition sort routing dedup kms
    page next first second last render existing
    """.split()
)
_AFTER = frozenset(
    """
    file files path dir url uri endpoint name names id ids arn ref type kind length len size count
    limit ttl timeout expiry expires expiration lifetime age days seconds at date time field label
    input placeholder hint prompt message msg text title error policy pattern regex format prefix
    header param method mode algorithm encryption encoder hasher hashers validators authentication
    provider manager store backend command cmd env var required enabled visible visibility strength
    rounds version stdin fingerprint usage scope scopes issuer audience host port region username
    """.split()
)
# The last word of a name for something that looks random but opens nothing.
_HARMLESS = re.compile(
    r"ids?|[ug]?uid|ulid|oid|sha\d*(?:sum)?|md5(?:sum)?|(?:check)?sums?|hash(?:es)?|digest|e?tag"
    r"|commits?|rev(?:ision)?|integrity|fingerprint|thumbprint|trace(?:parent)?|span|request|blobs?"
    r"|tree|parent|object|container|image|version|ref|head|branch|serial|tx|transaction|session"
    r"|h1|zh|gist|cursor|nonce"
)
_ORDINARY_FIELD = re.compile(r"user(?:name)?|host(?:name)?|name|database|db|region|bucket")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|密.|口令|令牌|金鑰")
_PATTERNS = [(meaning, re.compile(pattern)) for meaning, pattern in _TELLING.items()]


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


@lru_cache(1 << 14)
def meaning_of(name: str) -> Meaning | None:
    """None unless the name says that its value is secret."""
    words = _words(name)
    if words[-2:] == ["secret", "id"]:  # Vault's, which is a password
        return Meaning("secret", False)
    if not words or words[-1] in _AFTER:
        return None
    for meaning, pattern in _PATTERNS:
        for place, word in enumerate(words):
            if pattern.fullmatch(word) and _BEFORE.isdisjoint(words[:place]):
                # `passwordResetPage` is likelier code than `PASSWORD_READONLY` is.
                is_plain = place == len(words) - 1 or not re.search("[a-z][A-Z]", name)
                return meaning if is_plain else meaning._replace(is_chosen=False)
    return None


def has_telling_word(text: str) -> bool:
    words = set(_words(text)) - {"salt", "pepper", "pat"}  # which passphrases have too
    return any(pattern.fullmatch(word) for word in words for _, pattern in _PATTERNS)


@lru_cache(1 << 14)
def names_an_id(name: str) -> bool:
    last = re.findall(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])\d*", name)[-1:]
    return bool(last and _HARMLESS.fullmatch(last[0].lower())) and not meaning_of(name)


def names_something_ordinary(name: str) -> bool:
    words = _words(name)
    is_ordinary = bool(words and (_ORDINARY_FIELD.fullmatch(words[-1]) or words[-1] in _AFTER))
    return (is_ordinary or names_an_id(name)) and not meaning_of(name)


def names_before(line: str) -> list[str]:
    """The words and names in `line`, the last one first."""
    return re.findall(r"[^\W\d][\w-]*", line)[::-1]
