"""Correcting words that match nothing to words of the index that are one slip away."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, product
from string import ascii_lowercase

from ccsd.protocol.search import Hit
from ccsd.search import words
from ccsd.search.database import TALK, TOOLS
from ccsd.search.matches import Conversations
from ccsd.search.query import Term, spellings_of

_CORRECTABLE = re.compile(r"(?<![^\W_])[A-Za-z]{4,40}(?![^\W_])")
_SHORT = 4  # a word this short is one wrong letter away from too many others
_MOST_WORDS = 12  # each costs a few hundred looks into the index
_MOST_GUESSES = 8


class Corrector:
    def __init__(self, conversations: Conversations) -> None:
        self.corrections: dict[str, str] = {}
        self._conversations = conversations
        self._guesses: dict[str, list[str]] = {}

    def corrected(self, term: Term) -> Term:
        """Of a term that matches nothing. It keeps its `text`, which is what was typed."""
        typed = [] if term.is_quoted or term.text.endswith("*") else _CORRECTABLE.findall(term.text)
        guesses = {word: some for word in typed if (some := self._guess(word))}
        for chosen in islice(product(*guesses.values()), _MOST_GUESSES) if guesses else ():
            meant, text = dict(zip(guesses, chosen, strict=True)), term.text
            for word, instead in meant.items():
                text = text.replace(word, instead)
            guess = term._replace(spellings=spellings_of(text, False))
            found = self._conversations.find(guess)
            if not found.is_empty and self._conversations.showable(found.heads):  # not the trash's
                self.corrections |= meant
                return guess
        return term

    def _guess(self, word: str) -> list[str]:
        if word not in self._guesses and len(self._guesses) < _MOST_WORDS:
            conversations = self._conversations
            is_known = conversations.lookup.is_known(
                words.stem(word.lower()), conversations.excluded
            )
            self._guesses[word] = [] if is_known else self._near(word.lower())
        return self._guesses.get(word, [])

    def _near(self, word: str) -> list[str]:
        """Words of the talk, else of the tools. Likely slips and common words come first."""
        likelihoods = {edit: likelihood for likelihood, edit in sorted(_edits(word))}
        stem_of = dict(zip(likelihoods, words.stems(list(likelihoods)), strict=True))
        stems = set(stem_of.values()) - {words.stem(word)}
        known = partial(self._conversations.lookup.known_stems, stems, word[:3])
        rows = known(TALK) or known(TOOLS)

        def merit(edit: str) -> tuple[int, bool, bool]:
            return likelihoods[edit] * rows[stem_of[edit]], edit == stem_of[edit], edit[-1] == "s"

        return sorted((edit for edit in stem_of if stem_of[edit] in rows), key=merit, reverse=True)


def as_written(corrections: dict[str, str], hits: Iterable[Hit]) -> dict[str, str]:
    """The index holds stems, so a guess can have an ending that no text has: `shallowes`."""
    if not corrections:
        return {}
    marked = [hit.snippet[start:end] for hit in hits for start, end in hit.highlights]
    written = words.split(words.spaced(" ".join(marked)))
    by_stem = {words.stem(word): word for word in reversed(written)}
    return {
        typed: by_stem.get(words.stem(meant), meant)
        if meant.endswith(("e", "es")) and meant not in written
        else meant
        for typed, meant in corrections.items()
    }


def _edits(word: str) -> Iterator[tuple[int, str]]:
    """Each word that one slip turns into this, with how likely that slip is."""
    for cut in range(len(word) + 1):
        left, right = word[:cut], word[cut:]
        yield from ((10, left + letter + right) for letter in ascii_lowercase)
        if len(right) > 1:
            yield 30, left + right[1] + right[0] + right[2:]
        if right and len(word) > _SHORT:
            yield (10 if left.endswith(right[0]) else 1), left + right[1:]
            yield from ((1, left + letter + right[1:]) for letter in ascii_lowercase)
