"""What a value is, judged by itself: random, a likely password, a word, code or a placeholder."""

import re
import string
from functools import lru_cache
from itertools import pairwise, product

from ccsd.share.secrets.patterns import lazy
from ccsd.share.secrets.vocabulary import is_working_word

# Each letter, and those that follow it in 98% of the words of Python's standard library and two Go
# projects, plus a few abbreviations such as `db` and `pw`. Half of all random pairs are missing.
_FOLLOWERS = """
    a:bcdfgiklmnprstuvwxyz b:aeijloprsuy c:acehiklmorstuy d:abdefilnoprstuvy
    e:abcdefgiklmnopqrstuvwxy f:aefiloprstuy g:aeghilnorstu h:aeiortu i:abcdefglmnoprstvxz j:aeosu
    k:aeilnsuw l:abdefilopstuvy m:abdeilmopstu n:acdefgiklmnpstuvy o:abcdefgiklmnorstuvwx
    p:acdefhiloprstuwy q:lu r:abcdefgiklmnoprtuvwy s:acdefghiklmnopqrsuwy t:acefhilmnoprstwxy
    u:abcdefgilmnoprst v:aeio w:adehinors x:aceipt y:eimnopst z:aeio
"""
_PAIRS = {(entry[0], second) for entry in _FOLLOWERS.split() for second in entry[2:]}
_PAIRS |= set(pairwise(string.ascii_lowercase))  # as in a constant that lists the alphabet
_IN_WORDS = {(a, b) for x, y in _PAIRS for a, b in ((x, y), (x.upper(), y), (x.upper(), y.upper()))}
_ALNUM = string.ascii_letters + string.digits
_COUNTED = set(product(_ALNUM, repeat=2)) - set(product(string.digits, repeat=2))
# Where `camelCase` starts a new word, which is no sign of randomness.
_HUMP = lazy(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})|(?<=[a-z]{3})(?=[A-Z]{3}|[A-Z][a-z][A-Z][a-z]{2})")
_JUDGED = 200  # characters of a longer value

# Digits that are part of a word.
_TECHNICAL = lazy(
    r"(?i:sha|base|utf|u?int|float|aes|rfc|iso|argon|pbkdf|oauth|http|ipv|tls|pkcs|python|chacha"
    r"|latin|linux|imap)-?\d{1,5}(?:id|url)?(?![a-z\d])"
    r"|(?:(?<![A-Za-z\d])|(?<=[a-z]{3})(?=[A-Z]))"  # short ones only at the start of a word
    r"(?i:(?:md|[rhep]s|ed|arm|amd|win|ec|go|[psvx])\d{1,5}|k8s|b64(?:enc|dec)?|e2e|i18n|2fa)(?![a-z\d])"
)
_UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_ULID = r"0[0-7][\dA-HJKMNP-TV-Z]{24}"
ID = lazy(rf"(?i:{_UUID}|(?:0x)?(?=\d*[a-f])[\da-f]{{16,}})|{_ULID}")

_NAME = r"[A-Za-z_][\w.:-]*"
_CHAIN = r"[&*!$(\[\]{]*[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)"

# In these tables, each key is an example of its pattern.
PLACEHOLDERS = {
    "${{ secrets.DB }}": r"(?:[$#]?\{\{|[$#]\{|\$\(|<%|\{%).*",
    "$DB_PASSWORD": r"\$(?:\w{1,4}|env:\w+|[A-Z\d_]+|(?i:\w*(?:_|pass|pw|secret|token|key)\w*))",
    "%PASSWORD%": rf"%{_NAME}%",
    "{args.token}": rf"\{{(?:{_NAME}[\w\[\]()'\"!]*)?\}}?",
    "%s": r"(?:%[-+#.\d]*[a-z]\W*)+|%\(\w+\)s",
    "<your key>": r"<[\w .:/'()-]+>?|\[[A-Za-z _-]+\]?|\([a-z ]+\)?",
    "your-key-here": r"(?i:your[\w -]*|[\w-]*[_-]here)",
    "sk-xxxxxxxx": r"(?i:[\w-]{0,16}(?:x{4,}|\*{3,}|\.{3}|…|•+)[\w.*-]{0,6})|\W?\*+",
    "[REDACTED]": r"\W?(?i:redacted).*",
}
LOCATIONS = {
    "/run/secrets/db": r"(?:~|\.\.?|\$\w+(?=/)|/(?:[a-z._-]{2,}+\d?|Users|Volumes|Library))"
    r"(?:/[\w.@ *+-]*+)*(?::\d*)*",
    r"C:\keys": r"[A-Z]:\\.*",
    "auth/login.go:12": r"[\w./@-]+\.(?:json|ya?ml|pem|key|txt|env|go|py|[jt]sx?|md)(?::\d+)*",
    "https://example.com": r".*[a-z]://.*",
    "arn:aws:iam::1:role/a": r"arn:.*",
}
CODE = {
    "os.getenv(name)": rf"{_CHAIN}*[(\[<{{](?:[^#^~@%]*|r?[\"'].*)",
    "args.password": rf"{_CHAIN}+[!?]?",
    "calls++": r"[A-Za-z_][\w.]*\+\+",
    "[]byte": r"(?:[&*!]|\[\])+[A-Za-z_]+",
}
OTHER_THINGS = {
    "250ms": r"[\W\d]*\d(?:[a-zµ]{1,3}|[KMG]i?B?)?\W*|(?:\d+[dhms])+",
    "2027-01-02T10:00:00Z": r"\d{4}-\d\d-\d\d.*|\d{8}T\d+Z",
    "bcrypt@5.1.0": r"(?:[\w/@-]+[@:=~^<>-]+)?v?\d+\.[\dx]+[\w.+-]*",
    "me2@example.com": r"[\w.+-]+@(?:[a-z\d-]+\.)+[a-z]{2,}(?::.*)?|[a-z]+@[a-z\d.-]*[a-z]\.?",
    "db1.example.com:5432": r"[a-z\d.-]+\.[a-z]{2,}(?:[:/].*)?|[a-z_.-]+:\d+",
    "TestLogin401": r"(?:Test|Benchmark|test_)[\w/#=.-]*",
    "maybeResetAuthOn401": r"[a-z]+(?:[A-Z][a-z]+){3,}\d+",
    "Ctrl+F5": r"(?:Control|Ctrl|Shift|Alt|Meta)\+.*",
    "SHA256:a1b2": r"(?i:sha\d+|md5)[:-].*",
    "--http2-only": r"--?[a-z][\w-]*",
    "APP_*_TOKEN": r"[A-Z_]+\*[A-Z_]*",
    "1Password": r"1Password",
    "^[a-z0-9]+$": r".*(?:\\[dswb.(|]|\[\^|a-z|0-9|\.[*+]).*",
}
_PLACEHOLDER, _LOCATION, _CODE, _OTHER_THING = (
    lazy("|".join(table.values())) for table in (PLACEHOLDERS, LOCATIONS, CODE, OTHER_THINGS)
)
_KEYWORDS = frozenset(
    """
    none null nil undefined true false yes no on off str string bytes int number bool boolean any
    object text varchar optional required unknown empty hidden value self this await new function
    option options flag flags argument parameter switch field prompt hashed encrypted lambda buffer
    set unset missing invalid incorrect expired sensitive masked filtered enabled disabled include
    omit inherit error failed done ok success todo not n/a files compat
    """.split()
)
_SEPARATORS = lazy(r"[_+/.~=-]")
_JOINS, _DIGIT = lazy(r"[_./ -]"), lazy(r"\d")
_ONE_WORD = lazy(r"[A-Z]?[a-z]+|[A-Z]+")
_PLAIN_PIECE = r"(?:[A-Z][a-z]{1,14}+|[a-z]{1,15}+|[A-Z]{1,15}+|\d{0,11}+)"
_PLAIN_PIECES = lazy(rf"(?:{_PLAIN_PIECE}[_+/.~=-])*{_PLAIN_PIECE}")
_COMMITS = lazy(r"[\da-f]{6,15}(?:[~^]\d*)?(?:\.{2,3}\w+)?")
# Words, with digits for some letters or a sign between them, and then perhaps a number and a sign.
_WORDS_AND_NUMBER = lazy(
    r"([A-Za-z](?:[A-Za-z]|[013457]{1,2}(?=[a-z]|_\d)"
    r"|(?:[-_.+ ]|\d{1,4}-|-\d{1,4}-)(?=[A-Za-z]))++)"
    r"[-_.!@#$%&*+]?(\d{0,6})[!@#$%&*?]{0,2}"
)
# Hexadecimal text, and names in code: `amber_otter`, `amber.Otter32`, `amberOtter`, `TestOtter2`.
_NO_PHRASE = lazy(
    r"^[\da-f]+\Z|^\D*[_.]\D*\Z|^[a-z]+\.[A-Z]|^\D*[a-z][A-Z][A-Za-z-]*\Z|^(?:Test|Benchmark)[A-Z]"
)
_AS_LETTERS = str.maketrans("013457", "oieast")
_RECOVERY_CODE = lazy(r"(?=.*\d)(?:[^\W_]{3,6}(?:[ -][^\W_]{3,6}){1,3}|[^\W_]{6,16})")
_SYMBOL = lazy(r"[!#$%&*@^~+?]")


def _breaks(value: str) -> tuple[int, int]:
    """How many neighbouring characters would not stand together in a word, and of how many."""
    pairs = list(filter(_COUNTED.__contains__, pairwise(_HUMP.sub(" ", value[:_JUDGED]))))
    return len(pairs) - sum(map(_IN_WORDS.__contains__, pairs)), len(pairs)


@lru_cache(1 << 14)
def looks_random(value: str) -> bool:
    """Whether its word-like pieces are short: `xKq7TbW2` is random, `getUserById` is not."""
    breaks, pairs = _breaks(value)
    if breaks < 3 or len(set(value[:_JUDGED])) < 5:
        return False
    if len(value) < 40:
        breaks, pairs = _breaks(_TECHNICAL.sub(" ", value))
    # Without digits and capitals there are fewer ways to break a word.
    is_one_case = value.islower() or value.isupper()
    is_plain = is_one_case and value.isalpha()
    fewest = max(4 if is_plain else 3, min(len(value), _JUDGED) // 8)
    share = 0.2 if is_plain and len(value) >= 16 else 0.27 if is_one_case else 0.32
    return breaks >= fewest and breaks > pairs * share


def is_ordinary(value: str) -> bool:
    """Whether it could be a word or an identifier that also stands elsewhere, harmlessly."""
    letters = _JOINS.sub("", _TECHNICAL.sub("", value) if _DIGIT.search(value) else value)
    return (not letters or letters.isalpha()) and not looks_random(value)


@lru_cache(1 << 14)
def is_made_of_words(run: str) -> bool:
    """A quick test that spares paths and identifiers a closer look."""
    if _PLAIN_PIECES.fullmatch(run):  # as most do
        return True
    return all(map(_is_word_or_number, _SEPARATORS.split(run)))


@lru_cache(1 << 16)
def _is_word_or_number(piece: str) -> bool:
    if piece.isdigit():
        return len(piece) < 12
    if len(piece) >= 16:
        return False
    return len(piece) < 4 or _ONE_WORD.fullmatch(piece) is not None or is_ordinary(piece)


def is_generated(value: str) -> bool:
    """Letters of both cases, digits and several symbols, in no order."""
    kinds = ("[a-z]", "[A-Z]", r"[A-Za-z]\d|\d[A-Za-z]", r"[!#$%&*@^]")
    if not all(re.search(kind, value) for kind in kinds) or value.count(" ") > len(value) // 10:
        return False
    breaks, pairs = _breaks(value)
    is_syntax = re.search(r"://|a-z|A-Z|0-9|%[\dA-F]{2}.*%[\dA-F]{2}|\\[xu]|@sha|^#", value)
    return breaks >= max(6, pairs // 2, len(value[:_JUDGED]) // 6) and not is_syntax


def is_placeholder(value: str) -> bool:
    """It stands for a secret, as `$TOKEN` and `<your key>` do, or says that there is none."""
    if len(value) < 3 or value.lower() in _KEYWORDS:
        return True
    if len(set(value)) == 1 and not value.isdigit():
        return True
    return _PLACEHOLDER.fullmatch(value) is not None and not _is_scrambled(value)


def is_location(value: str) -> bool:
    return _LOCATION.fullmatch(value) is not None


def is_code(value: str) -> bool:
    return _CODE.fullmatch(value) is not None and not _is_scrambled(value)


def _is_scrambled(value: str) -> bool:
    """A generated password can begin with `$` or hold `(`, but its letters give it away."""
    is_mixed = re.search(r"[A-Za-z]\d+[A-Za-z]", _TECHNICAL.sub(" ", value)) is not None
    is_mixed = is_mixed or (_breaks(value)[0] >= 4 and looks_random(value) and " " not in value)
    return is_mixed and "xxxx" not in value.lower() and "..." not in value


@lru_cache(1 << 14)
def could_be_password(value: str) -> bool:
    """Neither a word nor anything else that we know: `hunter2`, `blue-otter-41`, any id."""
    if ID.fullmatch(value):
        return len(set(value)) > 4
    if 10 <= len(value) <= 24 and value.isalpha() and _breaks(value)[0] >= 3:
        return True
    if len(value) < 6 or " " in value or not re.search("[A-Za-z]", value) or is_ordinary(value):
        return False
    if is_placeholder(value) or is_location(value) or is_code(value):
        return False
    if _OTHER_THING.fullmatch(value) and not is_generated(value):
        return False
    return bool(re.search(r"\d", value) or _SYMBOL.search(value[1:-1])) or looks_random(value)


@lru_cache(1 << 14)
def looks_like_password(value: str) -> bool:
    """Enough to pick it out from other words: `Summer2024!` or `k3Jd82hs`, but not `db-prod-1`."""
    if not could_be_password(value) or _COMMITS.fullmatch(value):
        return False
    if ID.fullmatch(value):
        return True
    longest_part = max(re.split("[_./-]", value), key=len)
    is_long_enough = len(value) >= (10 if value.isalpha() else 8)
    if is_long_enough and looks_random(value) and looks_random(longest_part):
        return True
    if re.search(r"[/=:(){}<>\[\]|,;\\]", value):
        has_all = all(re.search(each, value) for each in ("[a-z]", "[A-Z]", r"\d"))
        return (has_all or looks_random(value)) and _SYMBOL.search(value) is not None
    has_digit = re.search(r"\d", _TECHNICAL.sub("", value)) is not None
    if _SYMBOL.search(value.lstrip("#@")):
        return has_digit or not value.islower()
    is_capitalised = value[0].isupper() and not value.isupper()
    return len(value) >= 7 and has_digit and (value.isalnum() or is_capitalised)


@lru_cache(1 << 14)
def _own_words(value: str) -> tuple[int, int, bool]:
    """How many words it has, how many of them name nothing at work, and whether it has digits."""
    match = _WORDS_AND_NUMBER.fullmatch(value)
    if not match or _NO_PHRASE.search(value) or _TECHNICAL.search(value) or is_location(value):
        return 0, 0, False
    letters = re.sub(r"\d+-", "-", match[1]).translate(_AS_LETTERS)
    words = [word.lower() for word in _ONE_WORD.findall(letters)]
    own = [word for word in words if not is_working_word(word) and re.search("[aeiouy]", word)]
    return len(words), len(own), re.search(r"[\d!]", value) is not None


def is_made_up(value: str) -> bool:
    """It has only words that name nothing at work: `amberotter`, `amber-otter`, `Otter99`."""
    words, own, has_digits = _own_words(value)
    is_long = len(value) >= (7 if has_digits else 9) and not value.isupper()
    is_participle = value.isalpha() and value.endswith(("ed", "ing", "ly"))
    is_english = is_participle or (words == 2 and " " in value)
    return is_long and words == own > 0 and not (is_english or is_placeholder(value))


def is_passphrase(value: str) -> bool:
    """Several words, most of which name nothing at work: `amber-otter-41`, `red-fox-den`."""
    words, own, has_digits = _own_words(value)
    is_sentence = " " in value and own < words
    return own >= (2 if has_digits else 3) and own * 3 >= words * 2 and not is_sentence


@lru_cache(1 << 14)
def is_likely(value: str) -> bool:
    """Enough where a secret is to be expected, though no name points at it."""
    is_word_and_number = is_made_up(value) and re.search(r"\d\d|!", value) is not None
    return looks_like_password(value) or is_passphrase(value) or is_word_and_number


def is_recovery_code(value: str) -> bool:
    return _RECOVERY_CODE.fullmatch(value) is not None
