"""Finding a query's words in a piece of text, and cutting a line around them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice

from ccsd.search import words
from ccsd.search.query import Phrase, Term
from ccsd.search.words import SEPARATORS, UNSPACED

LENGTH = 200
_LEAD = 40
_REACH = 110  # words this close to the first are still on the screen
_MOST_OCCURRENCES = 24

_WORD = re.compile(f"[{UNSPACED}]|[^{SEPARATORS}{UNSPACED}]+")
_PIECE = re.compile(r"[A-Z]+(?=[A-Z][a-z]{2})|[A-Z]*[a-z0-9]+|[A-Z]+")
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")

Range = tuple[int, int]


def cut(text: str, terms: list[Term]) -> tuple[str, list[Range], Range]:
    """One line from where the most terms meet, their ranges in it, and the first one's place."""
    folded = _Folded(text)
    found = sorted(
        (*folded.in_original(place), number)
        for number, term in enumerate(terms)
        for spelling in term.spellings
        for place in islice(folded.occurrences(spelling), _MOST_OCCURRENCES)
    )

    numbers = [number for _, _, number in found]
    best = most = 0
    for index, (begin, _, _) in enumerate(found):
        near = len(set(numbers[index : bisect_left(found, (begin + _REACH,), index)]))
        if near > most:
            best, most = index, near
    first = found[best][:2] if found else (0, 0)
    start = max(first[0] - _LEAD, 0)
    if start and (blank := _BLANKS.search(text, start, first[0])):
        start = blank.end()
    end = min(start + LENGTH, len(text))
    longest_first = sorted((place[:2] for place in found), key=lambda p: (p[0], -p[1]))
    return *_line(text, start, end, longest_first), first


def _line(text: str, start: int, end: int, places: list[Range]) -> tuple[str, list[Range]]:
    line, highlights = "…" if start else "", []
    for left, right in places:
        if start <= left < end:
            line = (line + _BLANKS.sub(" ", text[start:left])).lstrip()
            start = min(right, end)
            word = _BLANKS.sub(" ", text[left:start])
            highlights.append((len(line), len(line) + len(word)))
            line += word
    line = (line + _BLANKS.sub(" ", text[start:end])).strip()
    return line + ("…" if end < len(text) else ""), highlights


class _Folded:
    """Text as the index saw it, and the way back to places in the original."""

    def __init__(self, text: str) -> None:
        self._places, self._shifts = [0], [0]
        self._text = text if text.isascii() else words.NOT_ASCII.sub(self._fold, text)
        self._lower = self._text.lower()

    def _fold(self, run: re.Match[str]) -> str:
        folded = words.fold_run(run[0])
        if shift := len(run[0]) - len(folded):
            self._shifts.append(self._shifts[-1] + shift)
            self._places.append(run.end() - self._shifts[-1])
        return folded

    def in_original(self, place: Range) -> Range:
        if len(self._shifts) == 1:
            return place
        start, end = (n + self._shifts[bisect_right(self._places, n) - 1] for n in place)
        return start, max(start, end)

    def occurrences(self, phrase: Phrase) -> Iterator[Range]:
        stems = [stem for stem in phrase.stems if stem != words.GAP]
        # The stemmer can change a stem's last letters: `happy` becomes `happi`.
        root = stems[0][: max(len(stems[0].rstrip("eil")), len(stems[0]) - 2, 1)]
        start = self._lower.find(root)
        while start >= 0:
            is_word = not start or self._begins_word(start)
            end = is_word and self._end_of(stems, phrase.is_prefix, _WORD, start)
            if not end and (is_word or words.HUMP.match(self._text, start)):
                end = self._end_of(stems, phrase.is_prefix, _PIECE, start)
            if end:
                yield start, end
            start = self._lower.find(root, end or start + 1)

    def _begins_word(self, start: int) -> bool:
        if self._text[start - 1] == " ":
            return True
        before = _WORD.match(self._text, start - 1, start + 1)
        return before is None or before.end() == start

    def _end_of(self, stems: list[str], is_prefix: bool, unit: re.Pattern[str], at: int) -> int:
        """Where the phrase ends if it starts at `at`, else 0."""
        for number, stem in enumerate(stems, 1):
            if not (found := unit.search(self._text, at)):
                return 0
            word, at = found[0].lower(), found.end()
            if word != stem and (stemmed := words.stem(word)) != stem:
                is_open = is_prefix and number == len(stems)
                if not (is_open and (word.startswith(stem) or stemmed.startswith(stem))):
                    return 0
        return at
