"""Text that looks random is secret, unless something in the session shows it to be harmless."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ccsd.share.secrets.names import (
    has_telling_word,
    is_labelled_ordinary,
    meaning_of,
    names_an_id,
    names_before,
)
from ccsd.share.secrets.patterns import lazy
from ccsd.share.secrets.text import Found, Source, Text, line_after, line_before
from ccsd.share.secrets.values import ID, is_ordinary, looks_random

KIND = "random text"


class Harmless(NamedTuple):
    """Patterns for what stands right before and after the random text. Both must match."""

    before: str = ""
    after: str = ""


_FOLDERS = "tmp|var|private|nix|home|Users|root|usr|opt|mnt|proc|sys|run"
HARMLESS = {
    "an id of Claude Code's or the API's": Harmless(
        r"\b(?:(?:srv)?toolu|msg|req|call|agent)[_-](?:vrtx_|bdrk_)?"
    ),
    "an id of a Stripe or GitHub object": Harmless(
        r"\b(?:cus|pi|ch|sub|evt|price|prod|acct|in|pm|txn|PR[A-Z]*|IC?|[RU])_(?![\w-]*secret)"
    ),
    "a package's checksum": Harmless(r"\b(?:h1:|(?i:sha\d+)[:=-])[\w+/-]*"),
    "a public key": Harmless(
        r"--recv-keys? |\b(?:ssh-(?:rsa|dss|ed25519)|ecdsa-sha2-\w+|(?i:public_?\s?key\W+)) ?"
    ),
    "a picture or a font": Harmless(r"data:(?:image|font)/[\w+.-]+;base64,[\w+/]*"),
    "part of a file's path": Harmless(
        rf"""(?:^|[\s"'`=(:])(?:/(?:{_FOLDERS})|~|\.\.?|\.[a-z]+|node_modules)"""
        r"/(?:[\w.@+-]+/)*[\w.@-]*"
    ),
    "part of a file's name": Harmless(
        after=r"[\w.-]*\.(?:[cm]?js|css|map|png|jpe?g|svg|woff2?|jsonl|txt|log|md|sql|go|py|whl|gz)\b"
    ),
}
_HARMLESS = [(lazy(rf"(?:{h.before})\Z"), lazy(h.after)) for h in HARMLESS.values()]
_PUBLIC_BLOCK = lazy(
    r"-----BEGIN (?:CERTIFICATE|[A-Z ]*PUBLIC KEY|[A-Z]+ SIGNATURE)[A-Z ]*-----[\w\s+/=]*+"
)
_SEGMENT = lazy(r"[A-Za-z\d]+")
_ID = lazy(rf"(?<![A-Za-z\d])(?:{ID.pattern})(?![A-Za-z\d])")
_COMMIT = 40
_SHORTEST_KEY_IN_HEX = 32
_ASSIGNED = lazy(r"""(?:\w ?=|[A-Z_]{3}:|\w["']:) ?["']?\Z""")
_IN_AN_ADDRESS = lazy(r"\w[/@#_.-]\Z")
# A variable, a header, an option or an argument that sets a library up.
_SETTING = lazy(
    r"""(?:[A-Z_]{3}(?: ?=|:)|\b[Xx]-[\w-]+["']?:| -[tk]|(?:init|start|configure)\() ?["']?\Z"""
)
_SPEAKS_OF_COMMITS = lazy(r"(?i)\b(?:commit|bug|broke|fix|regress|introduc|landed|branch)")
_SPEAKS_OF_ACCESS = lazy(r"(?i)login |authenticat|authori[sz]|licen[cs]e|\b(?:keys|tokens|dsn)\b")
_SPEAKS_OF_CHECKSUMS = lazy(r"(?i)(?:hash|sha-?\d|md5|checksum|digest|cache)[^\0]*\Z")
_OTHER_KEY = lazy(
    r"(?i)(?:public|cache|idempotency|host|gpg|primary|using \w+)[ _-]key|commit (?:that|for)"
    r"|\bsigningkey = \Z"
)
_INTRODUCES = lazy(r"""(?:\bis|\bwas|\bto|[:=：是為为]|[Kk]ey|[Tt]oken|[Ss]ecret)[\s"'`*(]*\Z""")


class RandomText:
    """One harmless use clears a string everywhere, since replies quote it without its label."""

    def __init__(self) -> None:
        self.harmless: set[str] = set()
        self._doubtful: dict[str, None] = {}

    def read(self, text: Text) -> Iterator[Found]:
        """Gives those that their context calls secret. `unexplained` gives the rest, at the end."""
        data = text.data
        for block in _PUBLIC_BLOCK.finditer(data):
            self.harmless.update(
                part for line in block[0].split() for _, part in _random_parts(line)
            )
        for run_start, run in text.runs:
            for offset, part in _random_parts(run):
                start = run_start + offset
                before = line_before(data, start, 120)
                after = line_after(data, start + len(part), 60)
                is_id = ID.fullmatch(part) is not None
                if _has_harmless_place(before + part[: part.find("_", 0, 8) + 1], after):
                    self.harmless.add(part)
                elif kind := _called_secret(before):
                    yield Found(kind, part)
                elif _is_labelled(before, after, is_id) or (is_id and _is_a_checksum(text, start)):
                    self.harmless.add(part)
                elif not is_id or _could_be_a_key(text, start, part):
                    self._doubtful[part] = None

    def unexplained(self) -> Iterator[Found]:
        return (Found(KIND, part) for part in self._doubtful if part not in self.harmless)


def _could_be_a_key(text: Text, start: int, part: str) -> bool:
    """For hexadecimal text or a UUID that has no label. Most that have an id's length are one."""
    digits = 0 if "-" in part else len(part.removeprefix("0x"))
    if text.source is Source.SECRETS or _SHORTEST_KEY_IN_HEX <= digits != _COMMIT:
        return True
    before = line_before(text.data, start, 120)
    if is_labelled_ordinary(before) or _IN_AN_ADDRESS.search(before) or _OTHER_KEY.search(before):
        return False
    after = line_after(text.data, start + len(part), 60)
    if not names_before(before + after):  # the line above introduces it
        before = text.data[max(0, start - 120) : start].rpartition("\0")[2]
    is_setting = _SETTING.search(before[-40:]) or (digits >= 20 and before[-1:] in ('"', "'"))
    words = f"{before} {after}"
    if digits == _COMMIT and not is_setting and _SPEAKS_OF_COMMITS.search(words):
        return False
    is_spoken_of = text.source is Source.AFTER_TALK_OF_ONE or has_telling_word(words)
    return bool(is_setting or is_spoken_of or _SPEAKS_OF_ACCESS.search(words))


def _has_harmless_place(before: str, after: str) -> bool:
    return any(ending.match(after) and lead.search(before) for lead, ending in _HARMLESS)


def _is_a_checksum(text: Text, start: int) -> bool:
    """By the command that printed it or the lines above, unless it has a name of its own."""
    if _ASSIGNED.search(line_before(text.data, start, 8)):
        return False
    if text.source in (Source.CHECKSUMS, Source.SECRETS):
        return text.source is Source.CHECKSUMS
    return _SPEAKS_OF_CHECKSUMS.search(text.data, max(0, start - 300), start) is not None


def _called_secret(before: str) -> str | None:
    """As in "my key for staging is". The nearest word that says anything decides."""
    if _INTRODUCES.search(before[-20:]):
        for name in names_before(re.split(r"[.;,] |[{}]", before)[-1])[:8]:
            if names_an_id(name):
                return None
            if meaning := meaning_of(name):
                return None if _OTHER_KEY.search(before) else meaning.kind
    return None


def _is_labelled(before: str, after: str, is_id: bool) -> bool:
    """As an id or a checksum. Hexadecimal text needs less, since most of it is one."""
    names = names_before(before)
    if not is_id:
        return bool(names) and names_an_id(names[0]) and "sess" not in names[0].lower()
    # As `sha256sum` prints it, or as the id of a row.
    is_listed = not names and re.match(r" [ *]\S+$| *[|│]", after)
    return bool(is_listed) or any(map(names_an_id, names[:6] + names_before(after)[-2:]))


@lru_cache(1 << 14)
def _random_parts(run: str) -> tuple[tuple[int, str], ...]:
    """With their offsets. The words around one, such as `KEY=` or `/api/`, are not part of it."""
    if "=" in run.rstrip("="):
        parts = re.finditer(r"[^=]{12,}+(?:=++(?![^.]))?", run)
        return tuple((p.start() + at, part) for p in parts for at, part in _random_parts(p[0]))
    ids = tuple((match.start(), match[0]) for match in _ID.finditer(run) if len(set(match[0])) > 4)
    segments = list(_SEGMENT.finditer(_ID.sub(lambda match: " " * len(match[0]), run)))
    odd = [segment for segment in segments if not _is_word(segment[0])]
    if not odd:
        return ids
    start, end = odd[0].start(), odd[-1].end()
    core = run[start:end]
    # Symbols break up base64 and its kin, which have both cases. Other text counts word by word.
    if not ids and _is_random(core) and any(_has_random_cases(each[0]) for each in odd):
        if re.fullmatch(r"[A-Za-z\d+/]+=*", run) and len(core) > len(run) * 0.7:
            return ((0, run),)
        return ((start, core + "=" * run.count("=", end)),)
    return ids + tuple((each.start(), each[0]) for each in odd if _is_random(each[0]))


def _has_random_cases(segment: str) -> bool:
    return segment not in (segment.lower(), segment.upper()) and looks_random(segment)


def _is_word(segment: str) -> bool:
    is_long = len(segment) > (8 if segment.istitle() or segment.isupper() else 11)
    return len(segment) > 2 and is_ordinary(segment) and (is_long or segment.islower())


def _is_random(value: str) -> bool:
    """Twelve characters are enough only where capitals, small letters and digits all mix."""
    if len(value) < 16:
        is_mixed = value.isalnum() and not (value.isalpha() or value.islower() or value.isupper())
        return len(value) >= 12 and is_mixed and looks_random(value)
    return looks_random(value) and not re.fullmatch(r"\d{8}T\d+Z?", value)
