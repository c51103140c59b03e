"""Searching for many fixed strings at once.

Hyperscan is 25 times as fast as `str.find` on a session's text. But it takes 20 ms and 7 MB to
set up for all the rules, so it is used only for much text, and thus never in the daemon.
"""

import threading
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hyperscan import Database

MUCH_TEXT = 100_000  # characters
_MOST_WORDS = 5000  # in one database, since compiling takes 2 kB for each


class Search:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = list(words)
        self._encoded = [word.encode(errors="replace") for word in self._words]
        self._lock = threading.Lock()  # a database has working memory for one search

    def find(self, text: str, among_much: bool = False) -> list[tuple[int, str]]:
        """The offset of each word in `text`, and the word, in order. They may overlap."""
        if not (text and self._words):
            return []
        is_much = among_much or len(text) >= MUCH_TEXT
        return self._at_once(text) if is_much else self._one_by_one(text)

    def _one_by_one(self, text: str) -> list[tuple[int, str]]:
        found = []
        for word in self._words:
            start = -1
            while (start := text.find(word, start + 1)) >= 0:
                found.append((start, word))
        return sorted(found)

    def _at_once(self, text: str) -> list[tuple[int, str]]:
        found: list[tuple[int, str]] = []

        def add(number: int, _start: int, end: int, _flags: int, _context: object) -> None:
            found.append((end - len(self._encoded[number]), self._words[number]))

        data = text.encode(errors="replace")
        with self._lock:
            for database in self._databases:
                database.scan(data, add)
        found.sort()
        if len(data) > len(text):  # count characters, not bytes
            characters = done = 0
            for place, (start, word) in enumerate(found):
                characters += len(data[done:start].decode())
                found[place], done = (characters, word), start
        return found

    @cached_property
    def _databases(self) -> list["Database"]:
        from hyperscan import Database

        # As patterns, because a literal would end at a null byte.
        patterns = [rb"\x%02x" * len(word) % tuple(word) for word in self._encoded]
        numbers, databases = list(range(len(patterns))), []
        for start in numbers[::_MOST_WORDS]:
            part = slice(start, start + _MOST_WORDS)
            databases.append(Database())
            databases[-1].compile(patterns[part], numbers[part])
        return databases
