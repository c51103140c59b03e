"""What a name says about its value. A telling word counts anywhere in the name."""

import re
from functools import lru_cache
from typing import NamedTuple

from ccsd.share.secrets.patterns import lazy


class Meaning(NamedTuple):
    kind: str
    is_chosen: bool  # people choose these, so any word can be one; a machine issues the others


# In other languages. The rules take each of these for one word, wherever it stands.
_PASSWORD_ABROAD = (
    "kennwort|mot de passe|contraseña|senha|wachtwoord|hasło|lösenord|salasana|şifre|parola"
    "|пароль|mật khẩu|密碼|密码|口令|パスワード|비밀번호"
)
_KEY_ABROAD = (
    "schlüssel|clé|clave|chave|chiave|ключ|токен|密鑰|密钥|秘钥|金鑰|令牌|キー|トークン|토큰"
)
ABROAD = f"{_PASSWORD_ABROAD}|{_KEY_ABROAD}"

# Patterns for one word of a name. `\w*` lets a word be glued on, as in DBPASS.
_TELLING = {
    Meaning("password", True): r"\w*pass(?:word|wd|phrase|code|wort)\w*|\w*pwd|\w{0,6}pw|psk|pswd"
    r"|(?!by|com|sur|tres|over|under|low|high|multi|sub)\w*pass|mnemonic|" + _PASSWORD_ABROAD,
    Meaning("secret", True): r"\w*secret(?!ar)\w*",
    Meaning("token", False): r"\w*token|jwt|bearer|pat|t?otp",
    Meaning("API key", False): r"(?!mon|hot|tur|don)\w*key|(?:api|access)keys|" + _KEY_ABROAD,
    Meaning("credential", False): r"creds?|credentials?|auth|salt|pepper|hmac|\w*sess(?:ion)?id",
}
# Every telling word holds one of these, so a search for them finds all such names.
STEMS = (
    "pass|pw|psk|pswd|mnemonic|secret|token|jwt|bearer|_pat|otp|key|cred|auth|salt|pepper|hmac"
    f"|sessid|sessionid|{ABROAD}"
)
# Every match of the next pattern begins with one of these.
PASSWORD_STEMS = (
    "pass|requirepass|pw|secret|cred|login|log in|sign in|securestring|net use|setuser|wifi|btoa"
    f"|encrypt|decrypt|keystore|rocommunity|rwcommunity|snmp|帳號|账号|{_PASSWORD_ABROAD}"
)
SPEAKS_OF_A_PASSWORD = lazy(
    r"(?i)(?:pass(?:word|wort|wd|phrase|code)s?|requirepass|securestring"
    r"|(?<![a-z])(?:pwd?|secret|creds|credentials?|log ?in|sign in|net user?|setuser|wifi|btoa"
    rf"|(?:en|de)crypt)|keystore|(?:\br[ow]|snmp.{{1,12}})community)(?![a-z])|帳號|账号|{_PASSWORD_ABROAD}"
)
# Calls that log in, connect, sign or encrypt. Each holds one of `STEMS` or `CALL_STEMS`.
_TAKES_A_SECRET = lazy(
    r"(?i)login|logon|sign_?in|authenticate|authori[sz]e|connect|mysqli|pdo\Z|bind(?:_s)?\Z|wifi"
    r"|(?<![a-z])sign|crypt|cipher|jwt|hmac|fernet|unlock|client\Z|user\Z"
)
CALL_STEMS = (
    "login|logon|sign|connect|mysqli|pdo(|bind|wifi|crypt|cipher|unlock|client(|user(|codes"
)
_CODES = lazy(r"(?i)(?:recovery|backup|scratch|mfa|2fa)[ _-]?codes")
# Words of the values that tests and manuals make up.
STAND_IN = lazy(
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
_HARMLESS = lazy(
    r"(?:trace|span|request)?ids?|[ug]?uid|ulid|oid|sha\d*(?:sum)?|md5(?:sum)?|(?:check)?sums?|hash(?:es)?"
    r"|digest|e?tag|commits?|rev(?:ision)?|integrity|fingerprint|thumbprint|trace(?:parent)?"
    r"|span|request|blobs?|tree|parent|object|container|image|version|ref|head|branch|serial|tx"
    r"|transaction|session|h1|zh|gist|cursor|nonce|revert|rebase|bisect|merged?|checkout|pick"
    r"|git|gpg|deployed"
)
_ORDINARY_FIELD = lazy(
    r"user(?:name)?|host(?:name)?|name|database|db|region|bucket|tenant|subscription|account|org"
    r"|project|workspace|namespace|cluster|group|owner|author|client|app|job|run|order|model|slug"
    r"|ssid|zone|domain|server"
)
_LABEL = lazy(r"""([^\W\d][\w-]*)(?:["']?\s*[:=])?\s*["'`]?\Z""")
_WORD = lazy(rf"(?i:{ABROAD})(?![a-z])|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PATTERNS = [(meaning, lazy(pattern)) for meaning, pattern in _TELLING.items()]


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


def is_labelled_ordinary(before: str) -> bool:
    """Whether a value after this text is a host, a user, an id or the like."""
    label = _LABEL.search(before[-40:])
    return label is not None and names_something_ordinary(label[1])


@lru_cache(1 << 12)
def takes_a_secret(call: str) -> bool:
    return bool(_TAKES_A_SECRET.search(call) or meaning_of(call.rpartition(".")[2]))


@lru_cache(1 << 12)
def lists_secrets(name: str) -> bool:
    """Also in the plural, which by itself often counts things, as `max_tokens` does."""
    return bool(meaning_of(name) or meaning_of(name.rstrip("sS")) or _CODES.search(name))


def names_before(line: str) -> list[str]:
    """The words and names in `line`, the last one first."""
    return re.findall(r"[^\W\d][\w-]*", line)[::-1]
