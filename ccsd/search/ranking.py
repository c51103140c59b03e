"""Putting conversations in order.

A conversation's score adds up its best passage of talk, its best passage of tool text, and BM25
over all its talk, its prompts and its title. Passages are dear to score, so only the most
promising conversations and rows are. These bounds change the order at most, never what matches.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from ccsd.search import exact
from ccsd.search.database import FIRST_TOOL_ROW, KINDS_IN, TALK, TALK_KINDS, TOOLS, kind_of
from ccsd.search.forks import below_their_parents
from ccsd.search.matches import Conversations, ranges_of
from ccsd.search.passages import Passage, Passages
from ccsd.search.query import Query
from ccsd.search.selecting import Selection
from ccsd.search.shortlist import rough_scores
from ccsd.search.weights import head_start, share, weigh

_HEADLESS = 0.8  # of the score, where words may be missing
_MOST_SCORED = 20
_MOST_TALK_ROWS, _MOST_TOOL_ROWS = 4, 3  # whose passages are scored, in each conversation


@dataclass
class Evidence:
    """What one conversation holds of the query."""

    score: float = 0
    passages: list[Passage] = field(default_factory=list)
    held: int = 0  # a bit for each term


class Ranking:
    def __init__(
        self, conversations: Conversations, query: Query, selection: Selection, hits: int
    ) -> None:
        self._conversations, self._selection, self._hits = conversations, selection, hits
        self._found = list(map(conversations.find, selection.terms))
        self._weights = weigh(conversations.lookup, self._found)
        self._evidence: dict[str, Evidence] = {}
        self._as_typed = exact.rows_as_typed(conversations, query, self._found)
        self._exact = exact.holders(conversations, query, selection.terms, self._as_typed)

    def order(self) -> list[str]:
        """Recent work breaks ties."""
        flags, matches = self._conversations.source_table.flags, self._selection.heads
        heads = sorted(matches, key=flags.recency.__getitem__, reverse=True)
        # Among sessions that hold every word, `claude -p` and SDK runs come last.
        last = set() if self._selection.some_words else matches & flags.headless
        if len(heads) > _MOST_SCORED and self._found:
            rough = rough_scores(self._conversations, self._found, self._weights, self._as_typed)
            heads.sort(key=rough.__getitem__, reverse=True)
        if self._exact or last:
            heads.sort(key=lambda head: (-self._exact.get(head, 0), head in last))
        if len(heads) < 2 or not self._found:
            return heads
        evidence = self.evidence(heads[:_MOST_SCORED])

        def merit(head: str) -> tuple[int, bool, float]:
            score = evidence[head].score * (_HEADLESS if head in flags.headless else 1)
            return self._exact.get(head, 0), head not in last, round(score, 6)

        best = sorted(evidence, key=flags.recency.__getitem__, reverse=True)
        best.sort(key=merit, reverse=True)
        passages = {head: evidence[head].passages for head in best}
        return below_their_parents(self._conversations, passages) + heads[_MOST_SCORED:]

    def evidence(self, heads: list[str]) -> dict[str, Evidence]:
        head_of: dict[int, str] = {}  # by row
        for head in heads:
            if head not in self._evidence:
                self._evidence[head], rows = self._survey(head)
                head_of.update(dict.fromkeys(rows, head))
        for table, kinds in KINDS_IN.items():
            rows = [row for row in head_of if (row >= FIRST_TOOL_ROW) == (table == TOOLS)]
            matching = sum(
                each.count(*kinds if kinds[0] in each.known_kinds else TALK_KINDS)
                for each in self._found
            )
            terms, weights = self._selection.terms, self._weights[table]
            passages = Passages(self._conversations.lookup, table, terms, weights)
            best = defaultdict[str, float](float)
            for passage in passages.in_rows(rows, matching, max(self._hits, 2)):
                evidence = self._evidence[head := head_of[passage.row]]
                evidence.passages.append(passage)
                evidence.held |= passage.terms
                best[head] = max(best[head], passage.score)
            for head, score in best.items():
                self._evidence[head].score += score
        return {head: self._evidence[head] for head in heads}

    def _survey(self, head: str) -> tuple[Evidence, list[int]]:
        """The score without the passages, and the rows where the best of those should be."""
        sources = self._conversations.sources(head)
        files = self._conversations.files(sources)
        talk_size = sum(file.talk_size for file in files)
        prompt_size = sum(file.prompt_size for file in files)
        evidence, strengths, of_terms = Evidence(), defaultdict[int, float](float), []
        ranges, weights = ranges_of(sources), self._weights
        for number, found in enumerate(self._found):
            if not (rows := found.within(ranges)):
                continue
            in_talk, in_tools, count = weights[TALK][number], weights[TOOLS][number], 0
            for row in rows:
                if row < FIRST_TOOL_ROW:
                    strengths[row] += in_talk
                    count += 1
                else:
                    strengths[row] += in_tools
            evidence.score += in_talk * share(kind_of(rows[0]), count, talk_size, prompt_size)
            evidence.held |= 1 << number
            of_terms.append(rows)
        for row in self._as_typed.intersection(strengths):
            strengths[row] += head_start(weights)
        falling = sorted(sorted(strengths), key=strengths.__getitem__, reverse=True)
        # The fewer the terms, the surer it is that a row with all of them has a good passage.
        talk_rows = max(min(len(self._found) + 1, _MOST_TALK_ROWS), self._hits)
        chosen = [row for row in falling if row < FIRST_TOOL_ROW][:talk_rows]
        tool_rows = max(min(len(self._found), _MOST_TOOL_ROWS), self._hits - len(chosen))
        chosen += [row for row in falling if row >= FIRST_TOOL_ROW][:tool_rows]
        return evidence, chosen + [rows[0] for rows in filter(set(chosen).isdisjoint, of_terms)]

    def holds(self, head: str) -> list[bool]:
        """For each term. `evidence` has been asked for this conversation."""
        held, sources = self._evidence[head].held, self._conversations.sources(head)
        return [bool(held >> n & 1) or each.is_in(sources) for n, each in enumerate(self._found)]
