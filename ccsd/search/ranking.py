"""Putting matches in order. The bounds here change the order at most, never what matches."""

import math
from functools import partial

from ccsd.search.database import TextKind
from ccsd.search.matches import Conversations, Found
from ccsd.search.query import Phrase, Query

# Where a word stands decides, and how much of the session is about it adds up to _DENSITY.
_PLACE = {TextKind.title: 3.2, TextKind.prompt: 1.3, TextKind.reply: 1.0, TextKind.tool: 0.2}
_DENSITY = {TextKind.title: 0.0, TextKind.prompt: 0.9, TextKind.reply: 0.9, TextKind.tool: 0.4}
# For all the words in one record, close together, and just as typed.
_CLOSENESS = (0.15, 0.45, 0.75)
_CLOSE = 8  # other words between them
_SAME_RECORD = 1 << 20

_MOST_SCORED = 100
_MOST_ROWS_COUNTED = 400
_MOST_ROWS_COMPARED = 3000
_TALK = (TextKind.title, TextKind.prompt, TextKind.reply)


class Ranking:
    def __init__(self, conversations: Conversations, query: Query, terms: list[Found]) -> None:
        self._conversations, self._query, self._terms = conversations, query, terms
        self.together = self._find_together()  # each level is closer than the one before

    def _find_together(self) -> list[Found]:
        query, levels = self._query, []
        if len(self._terms) < 2:
            return []
        phrases = [term.spellings[0] for term in query.wanted]
        close = _CLOSE + sum(len(phrase.stems) for phrase in phrases)
        expressions = [_near(phrases, _SAME_RECORD), _near(phrases, close)]
        if query.verbatim and not query.unwanted:
            expressions.append(query.verbatim.expression(False))
        allowed = [
            min(term.count(*kinds) for term in self._terms) in range(1, _MOST_ROWS_COMPARED)
            for kinds in (_TALK, [TextKind.tool])
        ]
        # Gathering the words of a prefix in the tools' text costs more than it tells.
        allowed[True] &= not any(term.is_prefix for term in query.wanted)
        for expression in expressions:
            found = self._conversations.find(partial(_if_allowed, expression, allowed))
            if not found.rows:
                break
            levels.append(found)
        return levels

    def order(self, matches: set[str]) -> list[str]:
        """`claude -p` and SDK runs come last, and recent work breaks ties."""
        flags = self._conversations.source_table.flags
        heads = sorted(matches, key=flags.recency.__getitem__, reverse=True)
        if len(heads) < 2:
            return heads
        if len(heads) > _MOST_SCORED:
            for promising in filter(None, self._signs_of_promise()):
                heads.sort(key=promising.__contains__, reverse=True)
        if headless := matches & flags.headless:
            heads.sort(key=headless.__contains__)
        scores = self._scores(heads[:_MOST_SCORED])
        heads[:_MOST_SCORED] = sorted(scores, key=lambda head: (head in headless, -scores[head]))
        return heads

    def _signs_of_promise(self) -> list[set[str]]:
        """From the weakest to the strongest."""
        if not self._terms:
            return []
        rarest = min(self._terms, key=lambda term: len(term.rows))
        signs = [rarest.heads_by_kind[TextKind.reply], rarest.heads_by_kind[TextKind.prompt]]
        for level in self.together:
            signs += (
                level.heads,
                level.heads_by_kind[TextKind.prompt] | level.heads_by_kind[TextKind.reply],
            )
        return [*signs, rarest.heads_by_kind[TextKind.title]]

    def _scores(self, heads: list[str]) -> dict[str, float]:
        everything = len(self._conversations.source_table.sources_of)
        rarities = [math.log(1.5 + everything / max(len(term.heads), 1)) for term in self._terms]
        counts = [self._counts(number) for number in range(len(self._terms))]
        scores = {}
        for head in heads:
            sources = self._conversations.sources(head)
            # In steps, so that sessions of about one length can tie.
            length = 1 << (self._conversations.messages(head) // 8).bit_length()
            score = sum(
                rarity * _strength(term, count, head, sources, length)
                for term, rarity, count in zip(self._terms, rarities, counts, strict=True)
            )
            scores[head] = score + sum(rarities) * self._closeness(head)
        return scores

    def _counts(self, number: int) -> dict[int, int]:
        """How often a term is in each row of talk. For a common one it tells little."""
        if self._terms[number].count(*_TALK) not in range(1, _MOST_ROWS_COUNTED):
            return {}
        expression = self._query.wanted[number].expression(False)
        return self._conversations.lookup.occurrences_in_talk(expression)

    def _closeness(self, head: str) -> float:
        bonus = 0.0
        for level, weight in zip(self.together, _CLOSENESS, strict=False):
            if (kind := level.best_kind(head)) is not None:
                bonus = max(bonus, weight * _PLACE[kind])
        return bonus


def _strength(
    term: Found, counts: dict[int, int], head: str, sources: list[int], length: int
) -> float:
    best = term.best_kind(head)
    if best is None or best is TextKind.title:
        return 0 if best is None else _PLACE[best]
    kinds = (TextKind.tool,) if best is TextKind.tool else (TextKind.prompt, TextKind.reply)
    often = sum(counts.get(row, 1) for kind in kinds for row in term.rows_of(kind, sources))
    return _PLACE[best] + _DENSITY[best] * often / (often + length)


def _near(phrases: list[Phrase], distance: int) -> str:
    return f"NEAR({' '.join(map(str, phrases))}, {distance})"


def _if_allowed(expression: str, allowed: list[bool], in_tools: bool) -> str | None:
    return expression if allowed[in_tools] else None
