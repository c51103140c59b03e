"""Taking every secret that was found out of any text, in time that their number barely affects."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote, unquote

import msgspec

from ccsd.share.secrets.text import Found
from ccsd.share.secrets.values import is_common, is_words

REDACTED = "[REDACTED]"
# Previews and titles cut secrets short. This much of one's beginning is taken out too.
_HEAD = 16
_SHORTEST_STUMP = 6  # and this much, where a mark shows that the text was cut
_CUT = re.compile(r"\n\n?\.\.\.|…")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_LONGEST_LEAD = 60
_LONGEST_OVERLAP = 200  # of two secrets


class _Spelling(NamedTuple):
    kind: str
    lead: int = 0  # how many of its characters are context, and stay
    is_word: bool = False  # it does not count inside a longer word


class Eraser:
    def __init__(self, secrets: Iterable[Found]) -> None:
        self._spellings: dict[str, _Spelling] = {}
        self._fields: dict[str, list[tuple[str, str]]] = {}
        for found in secrets:
            self._learn(found)
        ordered = sorted(self._spellings)
        self._by_head = {head: list(same) for head, same in groupby(ordered, lambda s: s[:_HEAD])}
        self._longest = {head: max(map(len, same)) for head, same in self._by_head.items()}
        self._stumps = {
            secret[:length]: spelling.kind
            for secret, spelling in self._spellings.items()
            if not spelling.lead and "://" not in secret
            for length in range(_SHORTEST_STUMP, min(len(secret), _HEAD))
        }
        self._heads = re.compile(_trie(list(self._by_head)) if ordered else "(?!)")

    def _learn(self, found: Found) -> None:
        value, lead = found.value.decode(errors="ignore"), found.lead.decode(errors="ignore")
        lead = lead[-_LONGEST_LEAD:]
        if not value:
            return
        is_word = len(value) < _HEAD and (is_words(found.value) or value.isdigit())
        is_local = found.is_local or is_common(found.value)
        if is_local or (is_word and lead):  # as in `mysql -pword`
            self._spellings.setdefault(lead + value, _Spelling(found.kind, len(lead), True))
        if is_local:
            self._fields.setdefault(value, []).append((lead, found.kind))
            return
        escaped = msgspec.json.encode(value).decode()[1:-1]
        unescaped = re.sub(r"\\(.)", lambda match: _ESCAPED.get(match[1], match[1]), value)
        for spelling in (value, escaped, unescaped, quote(value, safe=""), unquote(value)):
            if not is_common(spelling.encode()):
                self._spellings.setdefault(spelling, _Spelling(found.kind, 0, is_word))

    def erase(self, text: str, key: str, kinds: list[str]) -> str:
        """`key` is the name under which a tool's input has `text`, if it does.

        Adds the kind of each secret that it takes out to `kinds`.
        """
        if not self._spellings:
            return text
        for lead, kind in self._fields.get(text, ()) if key else ():
            if key.endswith(lead.partition(":")[0]):
                kinds.append(kind)
                return REDACTED
        pieces, done = [], 0
        for start, end, kind in sorted([*self._spans(text), *self._cut_spans(text)]):
            if start >= done:
                pieces += [text[done:start], REDACTED]
                kinds.append(kind)
            done = max(done, end)
        return "".join([*pieces, text[done:]])

    def _spans(self, text: str) -> Iterator[tuple[int, int, str]]:
        position = 0
        while match := self._heads.search(text, position):
            start, position = match.start(), match.start() + 1
            # The longest head has matched, but a shorter secret may be the one that fits.
            for head in (match[0][:length] for length in range(len(match[0]), 0, -1)):
                if head in self._by_head and (span := self._span(text, start, head)):
                    yield span
                    position = max(position, span[1] - _LONGEST_OVERLAP)
                    break

    def _cut_spans(self, text: str) -> Iterator[tuple[int, int, str]]:
        if "\n..." in text or "…" in text:
            for cut in _CUT.finditer(text):
                end = cut.start()
                for start in range(max(0, end - _HEAD), end):
                    if kind := self._stumps.get(text[start:end]):
                        yield start, end, kind

    def _span(self, text: str, start: int, head: str) -> tuple[int, int, str] | None:
        window, candidates = text[start : start + self._longest[head]], self._by_head[head]
        place = bisect_right(candidates, window)
        neighbours = candidates[max(0, place - 1) : place + 1]
        for length, secret in sorted((_shared_length(s, window), s) for s in neighbours)[::-1]:
            kind, lead, is_word = self._spellings[secret]
            end = start + length
            edges = text[end : end + 1] + ("" if lead else text[max(0, start - 1) : start])
            if length < len(secret) and "://" in secret:  # harmless addresses begin alike
                continue
            if not is_word or (length == len(secret) and not re.search("[A-Za-z0-9]", edges)):
                return start + lead, end, kind
        return None


def _shared_length(secret: str, window: str) -> int:
    if window.startswith(secret):
        return len(secret)
    return next(n for n, character in enumerate(secret) if window[n : n + 1] != character)


def _trie(words: list[str]) -> str:
    """A pattern for the longest of some sorted words, which tries each shared start once."""
    if len(words) == 1:
        return re.escape(words[0])
    branches = [
        re.escape(first) + _trie([word[1:] for word in same])
        for first, same in groupby(words, lambda word: word[:1])
        if first
    ]
    return f"(?:{'|'.join(branches)}){'?' if words[0] == '' else ''}"
