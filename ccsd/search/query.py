"""Reading a query. Whatever is not an operator is text, so there are no syntax errors."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from ccsd.errors import CcsdError
from ccsd.search import stop_words, words

LONGEST_QUERY = 4000
# Shorter prefixes cover so much of the tools' output that typing would have to wait for them.
_SHORTEST_TYPED_PREFIX = 3

# A minus before a digit or another minus belongs to the text: `exit -1`, `--force`.
_TERM = re.compile(r"""(-(?=["“]|[^\W\d]))?(?:["“]([^"”]*)["”](\*?)(?!\w)|(\S+))""")
_UNSPACED_RUN = re.compile(f"([{words.UNSPACED}]+)")
_WITHOUT_PUNCTUATION = re.compile(r"\w(?:.*\w)?")
_POSSESSIVE = re.compile(r"['’]s$")
_COMPOUND = re.compile(r"\W*[A-Za-z0-9_-]+\W*")
_IDENTIFIER = re.compile(r"[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z]|\d{4}|\w\w[_./:]+\w|\d\.\d+\.\d")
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
    text: str = ""
    start: int = 0  # of `text` in the query
    place: int = 0  # how many words of the query come before it
    is_quoted: bool = False
    is_barely_begun: bool = False

    def expression(self, in_tools: bool) -> str:
        if in_tools and self.is_barely_begun:
            return str(Phrase(self.spellings[0].stems))
        return " OR ".join(map(str, self.spellings))

    @property
    def is_prefix(self) -> bool:
        return self.spellings[0].is_prefix

    @property
    def is_identifier(self) -> bool:
        """Such as a name from code, a path, a version or a hash."""
        return not self.is_quoted and bool(_IDENTIFIER.search(self.text))

    @property
    def is_stop_word(self) -> bool:
        is_meant = self.is_quoted or self.text.endswith("*")
        return not is_meant and stop_words.ENGLISH.issuperset(_words_of(self.text))


class Query(NamedTuple):
    text: str
    wanted: list[Term]
    unwanted: list[Term]
    verbatim: Term | None  # all of its words as one phrase


def parse(text: str, as_you_type: bool = False) -> Query:
    if len(text) > LONGEST_QUERY:
        raise CcsdError(f"a query can have at most {LONGEST_QUERY:,} characters", "bad_request")
    if as_you_type and text.count('"') % 2:
        text += '"*' if text[-1].isalnum() else '"'
    wanted, unwanted, place = list[Term](), list[Term](), 0
    is_prefix = is_short = False
    for match in _TERM.finditer(text):
        minus, phrase, star, word = match.groups()
        is_being_typed = as_you_type and match.end() == len(text) and not minus
        is_prefix = bool(star) if word is None else word.endswith("*") or is_being_typed
        body = phrase if word is None else word
        if typed := _words_of(body):
            is_short = is_being_typed and is_prefix and len(typed[-1]) < _SHORTEST_TYPED_PREFIX
            start = match.start(2 if word is None else 4)
            term = Term(spellings_of(body, is_prefix), body, start, place, word is None, is_short)
            (unwanted if minus else wanted).append(term)
            place += len(typed)
    whole = _words_of(text)
    verbatim = Term((_phrase(whole, is_prefix),), is_barely_begun=is_short) if whole else None
    return Query(text, _distinct(wanted), _distinct(unwanted), verbatim)


def telling(terms: list[Term]) -> list[Term]:
    """Without the stop words, unless there is nothing else."""
    return [term for term in terms if not term.is_stop_word] or terms


def in_any_style(term: Term) -> Term:
    """`account_id`, `accountId` and `account-id` find each other."""
    if term.is_quoted or not _COMPOUND.fullmatch(term.text):
        return term
    parts = words.split(words.HUMP.sub(" ", term.text))
    styles = (parts, f" {words.GAP} ".join(parts).split(), ["".join(parts)])
    more = (_phrase(style, term.is_prefix) for style in styles)
    return term._replace(spellings=tuple(dict.fromkeys((*term.spellings, *more))))


def taken_apart(terms: list[Term]) -> list[Term]:
    """Text without spaces becomes each pair of characters in it, since most words are pairs."""
    found = []
    for term in terms:
        if term.is_quoted or term.text.endswith("*"):
            found.append(term)
            continue
        for start, text in _parts(term.text):
            if _words_of(text):
                is_open = term.is_prefix and start + len(text) == len(term.text) and text.isascii()
                part = term._replace(
                    spellings=spellings_of(text, is_open),
                    text=text,
                    start=term.start + start,
                    place=term.place + len(_words_of(term.text[:start])),
                    is_barely_begun=is_open and term.is_barely_begun,
                )
                found.append(part)
    return _distinct(found) or terms


def _parts(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    blanked = stop_words.CHINESE.sub(lambda word: " " * len(word[0]), text)
    for number, run in enumerate(_UNSPACED_RUN.split(blanked)):
        if number % 2:
            yield from ((start + n, run[n : n + 2]) for n in range(max(len(run) - 1, 1)))
        else:
            for part in re.finditer(r"[^ ，。？！、；：]+", run):
                yield start + part.start(), _POSSESSIVE.sub("", part[0])
        start += len(run)


def lacking(query: Query, terms: list[Term], is_held: list[bool]) -> list[str]:
    """The parts of the query, as typed, that only terms that are not held cover."""
    covered: dict[bool, set[int]] = {False: set(), True: set()}
    for term, held in zip(terms, is_held, strict=True):
        covered[held].update(range(term.start, term.start + len(term.text)))
    parts = []
    for _, run in groupby(enumerate(sorted(covered[False] - covered[True])), lambda p: p[1] - p[0]):
        text = "".join(query.text[index] for _, index in run)
        parts += _WITHOUT_PUNCTUATION.findall(text)
    return parts


def _distinct(terms: list[Term]) -> list[Term]:
    first: dict[tuple[tuple[Phrase, ...], bool], Term] = {}
    for term in terms:
        first.setdefault((term.spellings, term.is_quoted), term)
    return list(first.values())


def _words_of(text: str) -> list[str]:
    return words.split(words.spaced(text))


def spellings_of(text: str, is_prefix: bool) -> tuple[Phrase, ...]:
    spaced, spellings = words.spaced(text), []
    for each in (words.split(spaced), words.split(words.with_humps_apart(spaced))):
        spellings.append(phrase := _phrase(each, is_prefix))
        if is_prefix:
            spellings += (Phrase((*phrase.stems[:-1], s)) for s in _shorter_stems(each[-1]))
    return tuple(dict.fromkeys(spellings))


def _phrase(typed: list[str], is_prefix: bool) -> Phrase:
    last = typed[-1] if is_prefix else words.stem(typed[-1])
    return Phrase((*map(words.stem, typed[:-1]), last), is_prefix)


@lru_cache(64)
def _shorter_stems(prefix: str) -> list[str]:
    """The index holds `run` for `running`, which `runni*` would miss."""
    completions = {
        prefix + ending[typed:]
        for ending in _ENDINGS
        for typed in range(len(ending) + 1)
        if prefix.endswith(ending[:typed])
    }
    return sorted({s for s in map(words.stem, completions) if not s.startswith(prefix)})
