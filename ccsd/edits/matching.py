"""Which edit wrote each line of a text.

An edit is placed by one of its lines, and the match then grows in both directions. It grows over
the text without its line breaks, so it carries on where a formatter split or joined lines.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple
from zlib import crc32

from ccsd.edits.fingerprints import DISTINCTIVE, Fingerprint

# A line that the text repeats is placed by its neighbours, if they amount to this many characters.
_ENOUGH_FOR_A_REPEAT = 40
_MOST_REPEATS = 16


class _Run(NamedTuple):
    """Consecutive lines of an edit, found in the text."""

    size: int  # in characters
    start: int  # in the text
    first: int  # among the edit's lines
    stop: int


class Text:
    def __init__(self, lines: list[bytes]) -> None:
        """`lines` are squeezed."""
        self._lines, self._joined = lines, b"".join(lines)
        self._starts = [0, *accumulate(map(len, lines))]
        self._places: dict[int, list[int]] = {}
        self.distinctive: dict[int, int] = {}  # the size of each such line, by its key
        for line, start in zip(lines, self._starts, strict=False):
            if line:
                self._places.setdefault(key := crc32(line), []).append(start)
                if len(line) >= DISTINCTIVE:
                    self.distinctive[key] = len(line)

    def authors(self, edits: Sequence[Fingerprint]) -> list[int | None]:
        """For each line, the number of the first of `edits` that wrote it."""
        authors: list[int | None] = [None] * len(self._lines)
        runs = [(number, run) for number, edit in enumerate(edits) for run in self._runs(edit)]
        # A line with none of its neighbours may be a second, later use of the same words.
        runs.sort(key=lambda each: each[1].stop - each[1].first == 1)
        for number, run in runs:
            for line in self._added_lines(edits[number], run):
                if authors[line] is None:
                    authors[line] = number
        above = None
        for line, content in enumerate(self._lines):  # blank lines, inside what one edit wrote
            if content:
                if above is not None and line > above + 1 and authors[above] == authors[line]:
                    authors[above:line] = [authors[line]] * (line - above)
                above = line
        return authors

    def _runs(self, edit: Fingerprint) -> Iterator[_Run]:
        keys, sizes, _ = edit
        done = 0
        # A file's first line needs no match of its own, which it lacks if it was split.
        if keys and keys[0] not in self._places:
            if (run := self._grow(edit, 0, 0, 0)).size >= _ENOUGH_FOR_A_REPEAT:
                done = run.stop
                yield run
        for index, key in enumerate(keys):
            if index < done or not (starts := self._places.get(key)) or not sizes[index]:
                continue
            if len(starts) > _MOST_REPEATS:
                continue
            best, *others = sorted((self._grow(edit, index, s, done) for s in starts), reverse=True)
            if best.size < (_ENOUGH_FOR_A_REPEAT if others else DISTINCTIVE):
                continue
            done = best.stop
            if not others or best.size > others[0].size:
                yield best

    def _grow(self, edit: Fingerprint, index: int, start: int, floor: int) -> _Run:
        keys, sizes, _ = edit
        text, end, stop = self._joined, start, index
        while stop < len(keys) and (size := abs(sizes[stop])):
            if crc32(text[end : end + size]) != keys[stop]:
                break
            end, stop = end + size, stop + 1
        while index > floor and 0 < (size := abs(sizes[index - 1])) <= start:
            if crc32(text[start - size : start]) != keys[index - 1]:
                break
            start, index = start - size, index - 1
        return _Run(end - start, start, index, stop)

    def _added_lines(self, edit: Fingerprint, run: _Run) -> Iterator[int]:
        """The lines that lie wholly in the run, and hold something that the edit added."""
        starts, start, limit = self._starts, run.start, run.start + run.size
        for size in edit.sizes[run.first : run.stop]:
            if size > 0:
                line = bisect_right(starts, start) - 1
                while starts[line] < start + size:
                    if run.start <= starts[line] < starts[line + 1] <= limit:
                        yield line
                    line += 1
            start += abs(size)
