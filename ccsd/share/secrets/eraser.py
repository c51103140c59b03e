"""Taking the secrets that were found out of any text, in time that their number barely affects.

A secret that could be an ordinary word or identifier goes only where it stands as a secret.
Erasing it everywhere would wreck the text, and the gaps would give it away.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from urllib.parse import quote, unquote

from ccsd.share.secrets.names import has_telling_word
from ccsd.share.secrets.patterns import lazy
from ccsd.share.secrets.search import MUCH_TEXT, Search
from ccsd.share.secrets.text import (
    COLOUR,
    LONGEST_LEAD,
    Found,
    line_after,
    plain,
    shared_length,
)
from ccsd.share.secrets.values import is_ordinary, looks_random

REDACTED = "[REDACTED]"

_HEAD = 6  # secrets are searched for by this much of their beginning
_SHORTEST = 3
_COST_OF_A_SEARCH = 1000  # in characters, however short its text is
# Previews and titles cut secrets short. This much of a beginning goes too, or a head before a cut.
_TELLING_START = 16
_CUT = lazy(r"\n{0,2}\.\.\.|…")
_CALLED_A_PASSWORD = lazy(
    r"(?i)(?:pass(?:word|phrase)|secret|密[碼码])(?:[\w ,]{0,40}[`(「]| (?:is |was |to )?[\"'*]*)\Z"
)


@dataclass
class _Secret:
    kind: str
    goes_everywhere: bool
    is_word: bool  # it does not count inside a longer word
    leads: set[str] = field(default_factory=set)


class Eraser:
    def __init__(self, secrets: Iterable[Found], project_words: Collection[str] = ()) -> None:
        """`project_words` are ordinary whatever they look like, as the name of the project is."""
        self._secrets: dict[str, _Secret] = {}
        for found in secrets:
            self._learn(found, project_words)
        ordered = sorted(self._secrets)
        self._by_head = {head: list(same) for head, same in groupby(ordered, lambda s: s[:_HEAD])}
        self._longest = {head: max(map(len, same)) for head, same in self._by_head.items()}
        self._heads = Search(self._by_head)
        self._searched = 0

    def _learn(self, found: Found, project_words: Collection[str]) -> None:
        value = found.value
        spellings = {value}
        if not value.isalnum():
            value = value.replace("\n", "\\n").replace("\t", "\\t")  # as before `plain`
            quoted = value.replace('"', '\\"')
            escaped = value.replace("\\", "\\\\").replace('"', '\\"')
            spellings |= {value, quoted, escaped, quote(value, safe=""), unquote(value)}
            spellings |= {value.replace("\\\\", "\\"), value.replace("/", "\\/")}
        is_word = value.isalnum() and len(value) < _TELLING_START and not looks_random(value)
        goes_everywhere = value not in project_words and _is_distinctive(value)
        for spelling in spellings:
            if len(spelling) >= _SHORTEST:
                new = _Secret(found.kind, goes_everywhere, is_word or not goes_everywhere)
                self._secrets.setdefault(spelling, new).leads.add(found.lead)

    def erase(self, text: str, lead: str, kinds: list[str]) -> str:
        """Adds the kind of each secret that it takes out to `kinds`.

        `lead` is what the finder saw before `text`, such as the name of a tool's field.
        """
        found: list[str] = []
        erased = self._erase(text, lead, found)
        if "\x1b" in text:  # `grep --color` can put a colour inside a secret
            found_in_bare: list[str] = []
            bare = self._erase(COLOUR.sub("", text), lead, found_in_bare)
            if bare != COLOUR.sub("", erased):
                erased, found = bare, found_in_bare
        kinds += found
        return erased

    def _erase(self, text: str, lead: str, kinds: list[str]) -> str:
        self._searched += len(text) + _COST_OF_A_SEARCH
        if not (heads := self._heads.find(text, self._searched >= MUCH_TEXT)):
            return text
        pieces: list[str] = []
        done = 0
        for start, end, kind in sorted(self._spans(text, heads, lead)):
            # The lines of one key become one mark.
            if not pieces or (start >= done and text[done:start] not in ("\n", "\\n")):
                pieces += [text[done:start], REDACTED]
                kinds.append(kind)
            done = max(done, end)
        return "".join([*pieces, text[done:]])

    def _spans(
        self, text: str, heads: list[tuple[int, str]], lead: str
    ) -> Iterator[tuple[int, int, str]]:
        covered: dict[str, int] = {}  # or a secret that repeats its head would take quadratic time
        for start, head in heads:
            if start >= covered.get(head, 0):
                for end, secret in self._matches(text, start, head):
                    if _stands_as_secret(secret, text, start, end, lead):
                        covered[head] = end - _TELLING_START
                        yield start, end, secret.kind
                        break

    def _matches(self, text: str, start: int, head: str) -> Iterator[tuple[int, _Secret]]:
        """The secrets that begin at `start`, whole or cut short, the longest first."""
        window, candidates = text[start : start + self._longest[head]], self._by_head[head]
        place = bisect_right(candidates, window)
        neighbours = candidates[max(0, place - 1) : place + 1]
        shared, nearest = max((shared_length(s, window), s) for s in neighbours)
        if shared < len(nearest) and self._secrets[nearest].goes_everywhere:
            is_cut = shared >= _TELLING_START or _CUT.match(text, start + shared)
            if is_cut and not is_ordinary(window[:shared]):
                yield start + shared, self._secrets[nearest]
        for length in (shared, *range(min(shared - 1, _TELLING_START), len(head) - 1, -1)):
            if secret := self._secrets.get(window[:length]):
                yield start + length, secret


def _is_distinctive(value: str) -> bool:
    if len(value) < (9 if value.isdigit() else _HEAD):
        return False
    is_passphrase = len(value) >= 16 and len(re.split("[ -]", value)) >= 3
    return not is_ordinary(value) or (is_passphrase and not has_telling_word(value))


def _stands_as_secret(secret: _Secret, text: str, start: int, end: int, lead: str) -> bool:
    if not secret.is_word:
        return True
    if re.match(r"[A-Za-z\d]", text[end : end + 1]):
        return False
    earlier = text[max(0, start - 200) : start] if start else lead
    before = plain(f"\n{earlier}").rpartition("\n")[2]
    if secret.goes_everywhere and not re.search(r"[A-Za-z\d]\Z", before):
        return True
    if not before.strip() or before.endswith('"="'):  # alone, or as the answer to a question
        return "" in secret.leads and not re.match(r"[\w./-]| \w", line_after(text, end, 2))
    has_lead = any(before[-length:] in secret.leads for length in range(1, LONGEST_LEAD + 1))
    return has_lead or _CALLED_A_PASSWORD.search(before[-80:]) is not None
