"""Taking the secrets that were found out of any text, in time that their number barely affects.

A secret that could be an ordinary word or identifier goes only where it stands as a secret.
Erasing it everywhere would wreck the text, and the gaps would give it away.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from urllib.parse import quote, unquote

from ccsd.share.secrets.names import has_telling_word
from ccsd.share.secrets.patterns import lazy
from ccsd.share.secrets.text import (
    LONGEST_LEAD,
    Found,
    line_after,
    plain,
    shared_length,
)
from ccsd.share.secrets.values import is_ordinary, looks_random

REDACTED = "[REDACTED]"

_HEAD = 6  # secrets are looked up by this much of their beginning
_ANCHOR = 3  # and searched for by this much, from a rare character near their beginning
_COMMONEST_FIRST = " etrsnaoicldpumf._1hg2b30y4,5-v6789/wkxET:"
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
        # `re` skips quickly to a rare character, which makes the search several times as fast.
        self._heads_at: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
        for secret in ordered:
            offsets = range(min(len(secret), _TELLING_START) - _ANCHOR + 1)
            offset = max(offsets, key=lambda at: _rarity(secret[at]))
            self._heads_at[secret[offset : offset + _ANCHOR]].add((offset, len(secret[:_HEAD])))
        self._anchors = re.compile(_trie(sorted(self._heads_at)) if ordered else "(?!)")

    def _learn(self, found: Found, project_words: Collection[str]) -> None:
        value = found.value
        spellings = {value}
        if not value.isalnum():
            quoted = value.replace('"', '\\"')
            escaped = value.replace("\\", "\\\\").replace('"', '\\"').replace("\t", "\\t")
            spellings |= {quoted, escaped, quote(value, safe=""), unquote(value)}
            spellings |= {value.replace("\\\\", "\\"), value.replace("/", "\\/")}
        is_word = value.isalnum() and len(value) < _TELLING_START and not looks_random(value)
        goes_everywhere = value not in project_words and _is_distinctive(value)
        for spelling in spellings:
            if len(spelling) >= _ANCHOR:
                new = _Secret(found.kind, goes_everywhere, is_word or not goes_everywhere)
                self._secrets.setdefault(spelling, new).leads.add(found.lead)

    def erase(self, text: str, lead: str, kinds: list[str]) -> str:
        """Adds the kind of each secret that it takes out to `kinds`.

        `lead` is what the finder saw before `text`, such as the name of a tool's field.
        """
        pieces: list[str] = []
        done = 0
        for start, end, kind in sorted(self._spans(text, lead)):
            # The lines of one key become one mark.
            if not pieces or (start >= done and text[done:start] not in ("\n", "\\n")):
                pieces += [text[done:start], REDACTED]
                kinds.append(kind)
            done = max(done, end)
        return "".join([*pieces, text[done:]])

    def _spans(self, text: str, lead: str) -> Iterator[tuple[int, int, str]]:
        position = 0
        while anchor := self._anchors.search(text, position):
            position = anchor.start() + 1
            for offset, length in self._heads_at[anchor[0]]:
                if span := self._span(text, anchor.start() - offset, length, lead):
                    yield span
                    position = max(position, span[1] - _TELLING_START)
        for cut in _CUT.finditer(text) if self._secrets and ("..." in text or "…" in text) else ():
            starts = range(cut.start() - _TELLING_START, cut.start() - _HEAD + 1)
            yield from filter(None, (self._span(text, start, _HEAD, lead) for start in starts))

    def _span(self, text: str, start: int, length: int, lead: str) -> tuple[int, int, str] | None:
        if start >= 0 and (head := text[start : start + length]) in self._by_head:
            for end, secret in self._matches(text, start, head):
                if _stands_as_secret(secret, text, start, end, lead):
                    return start, end, secret.kind
        return None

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


def _rarity(character: str) -> int:
    place = _COMMONEST_FIRST.find(character)
    return len(_COMMONEST_FIRST) if place < 0 else place


def _trie(words: list[str]) -> str:
    """A pattern for some sorted words of one length, which tries each shared start once."""
    if len(words[0]) == 1:
        return f"[{re.escape(''.join(words))}]"
    branches = (
        re.escape(first) + _trie([word[1:] for word in same])
        for first, same in groupby(words, lambda word: word[0])
    )
    return f"(?:{'|'.join(branches)})"
