"""Reading a query. Whatever is not an operator is text, so there are no syntax errors."""

import re
from typing import NamedTuple

from ccsd.errors import CcsdError
from ccsd.search import words

LONGEST_QUERY = 4000
# Shorter prefixes cover so much of the tools' output that typing would have to wait for them.
_SHORTEST_TYPED_PREFIX = 3

# A minus before a digit or another minus belongs to the text: `exit -1`, `--force`.
_TERM = re.compile(r"""(-(?=["“]|[^\W\d]))?(?:["“]([^"”]*)["”](\*?)(?!\w)|(\S+))""")
# What the stemmer takes off or changes.
_ENDINGS = """
    s es ies ed eed ied ing y e ly al ance ence ancy ency er ic able ible ably ant ement ment ent
    ion ism ate ity ous ive ize izer ization ation ator ational tional ally ently ely ously alism
    iveness fulness ousness ality ivity bility icate ative alize icity ical ful ness
""".split()


class Phrase(NamedTuple):
    stems: tuple[str, ...]
    is_prefix: bool = False  # then the last stem is the start of a word, as typed

    def __str__(self) -> str:
        """In FTS5's syntax. No stem holds a quote."""
        return f'"{" ".join(self.stems)}"{"*" if self.is_prefix else ""}'


class Term(NamedTuple):
    """A word or a phrase of the query. Any of its spellings will do; the first is as typed."""

    spellings: tuple[Phrase, ...]
    is_barely_begun: bool = False

    def expression(self, in_tools: bool) -> str:
        if in_tools and self.is_barely_begun:
            return str(Phrase(self.spellings[0].stems))
        return " OR ".join(map(str, self.spellings))

    @property
    def is_prefix(self) -> bool:
        return self.spellings[0].is_prefix


class Query(NamedTuple):
    wanted: list[Term]
    unwanted: list[Term]
    verbatim: Term | None  # all of its words as one phrase


def parse(text: str, as_you_type: bool = False) -> Query:
    if len(text) > LONGEST_QUERY:
        raise CcsdError(f"a query can have at most {LONGEST_QUERY:,} characters", "bad_request")
    if as_you_type and text.count('"') % 2:
        text += '"*' if text[-1].isalnum() else '"'
    wanted: dict[Term, None] = {}
    unwanted: dict[Term, None] = {}
    is_prefix = False
    for match in _TERM.finditer(text):
        minus, phrase, star, word = match.groups()
        is_being_typed = as_you_type and match.end() == len(text) and not minus
        is_prefix = bool(star) if word is None else word.endswith("*") or is_being_typed
        if term := _term(phrase if word is None else word, is_prefix, is_being_typed):
            (unwanted if minus else wanted)[term] = None
    whole = words.split(words.spaced(text))
    verbatim = Term((_phrase(whole, is_prefix),)) if whole else None
    return Query(list(wanted), list(unwanted), verbatim)


def _term(text: str, is_prefix: bool, is_being_typed: bool) -> Term | None:
    spaced = words.spaced(text)
    typed = words.split(spaced)
    if not typed:
        return None
    spellings = []
    for each in (typed, words.split(words.with_humps_apart(spaced))):
        spellings.append(phrase := _phrase(each, is_prefix))
        if is_prefix:
            spellings += (Phrase((*phrase.stems[:-1], s)) for s in _shorter_stems(each[-1]))
    is_short = is_being_typed and is_prefix and len(typed[-1]) < _SHORTEST_TYPED_PREFIX
    return Term(tuple(dict.fromkeys(spellings)), is_short)


def _phrase(typed: list[str], is_prefix: bool) -> Phrase:
    last = typed[-1] if is_prefix else words.stem(typed[-1])
    return Phrase((*map(words.stem, typed[:-1]), last), is_prefix)


def _shorter_stems(prefix: str) -> list[str]:
    """The index holds `run` for `running`, which `runni*` would miss."""
    completions = {
        prefix + ending[typed:]
        for ending in _ENDINGS
        for typed in range(len(ending) + 1)
        if prefix.endswith(ending[:typed])
    }
    return sorted({s for s in map(words.stem, completions) if not s.startswith(prefix)})
