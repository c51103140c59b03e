"""Putting conversations in order.

A conversation's score adds up its best passage of talk, its best passage of tool text, and BM25
over all its talk, its prompts and its title. Passages are dear to score, so a rough pass over the
rows of the rarest terms picks the conversations and rows to look at. The bounds here change the
order at most, never what matches.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import nlargest

from ccsd.search.database import (
    KINDS,
    KINDS_IN,
    TALK,
    TALK_KINDS,
    TOOLS,
    TextKind,
    first_row,
    kind_of,
    source_of,
)
from ccsd.search.forks import below_their_parents
from ccsd.search.matches import Conversations
from ccsd.search.passages import Passage, Passages
from ccsd.search.query import Query, spellings_of
from ccsd.search.selecting import Selection
from ccsd.search.words import GAP

# The best passage of talk and that of tool text count 1 each. Talk counts again in these.
_WHOLE_TALK, _PROMPTS, _TITLE = 1.5, 1.0, 0.3
_HEADLESS = 0.8  # of the score, where words may be missing
_USUAL_TALK, _USUAL_PROMPTS = 15_000, 3000  # bytes in a real session
_PIECES_IN_A_ROW = 16  # as a rule

_RARE = 3  # conversations that hold an identifier
_MOST_SCORED = 20
_ROWS_SCORED = {TALK: 4, TOOLS: 3}  # of each conversation
_ROUGH_ROWS, _ROUGH_ROWS_FOR_A_FILE = 3000, 1
_MOST_ROWS_COMPARED = 3000  # with the query as typed
_PROMPT, _FIRST_TOOL = TextKind.prompt, first_row(TextKind.tool)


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
        self._weights = self._weigh()
        self._evidence: dict[str, Evidence] = {}
        self._as_typed = self._rows_as_typed(query)
        self._exact = self._exact_matches(query)

    def _weigh(self) -> dict[str, list[float]]:
        talk_rows, tool_rows = map(self._conversations.lookup.row_count, (TALK, TOOLS))
        weights: dict[str, list[float]] = {TALK: [], TOOLS: []}
        for found in self._found:
            in_talk = anywhere = _rarity(found.count(*TALK_KINDS), talk_rows)
            if found.known_kinds == KINDS:
                anywhere = min(in_talk, _rarity(found.count(*KINDS), talk_rows + tool_rows))
            weights[TALK].append(in_talk)
            weights[TOOLS].append(anywhere)
        return weights

    def _rows_as_typed(self, query: Query) -> set[int]:
        """Where the whole query stands word for word."""
        if not query.verbatim or len(self._selection.heads) < 2:
            return set()
        if len(query.wanted) < 2 and len(self._found) < 2:
            return set()
        rows: set[int] = set()
        for kinds in KINDS_IN.values():
            known = [found for found in self._found if kinds[0] in found.known_kinds]
            known.sort(key=lambda found: found.count(*kinds))
            possible = set().union(*map(known[0].rows, kinds)) if known else set()
            for found in known[1:3]:
                possible = set().union(*(possible.intersection(found.rows(k)) for k in kinds))
            # Gathering the words of a prefix in the tools' text costs more than it tells.
            is_dear = query.verbatim.is_prefix and kinds != TALK_KINDS and len(query.wanted) < 3
            if 0 < len(possible) <= _MOST_ROWS_COMPARED and not is_dear:
                rows.update(*map(self._conversations.find(query.verbatim).rows, kinds))
        return rows

    def _exact_matches(self, query: Query) -> dict[str, int]:
        """Who holds a pasted text or a rare identifier, and how many of them. They come first."""
        conversations, exact = self._conversations, defaultdict[str, int](int)
        stems = query.verbatim.spellings[0].stems if query.verbatim else ()
        if len(self._found) > 2 or len(stems) - stems.count(GAP) > 3:
            for head in conversations.of_sources(map(source_of, self._as_typed)):
                exact[head] += 1
        for term, found in zip(self._selection.terms, self._found, strict=True):
            if term.is_identifier:
                as_typed = term._replace(spellings=spellings_of(term.text, term.is_prefix))
                heads = conversations.find(as_typed).heads or found.heads
                for head in heads if len(heads) <= _RARE else ():
                    exact[head] += 1
        return dict(exact)

    def order(self) -> list[str]:
        """Recent work breaks ties."""
        flags, matches = self._conversations.source_table.flags, self._selection.heads
        heads = sorted(matches, key=flags.recency.__getitem__, reverse=True)
        # Among sessions that hold every word, `claude -p` and SDK runs come last.
        last = set() if self._selection.some_words else matches & flags.headless
        if len(heads) > _MOST_SCORED and self._found:
            heads.sort(key=self._rough_scores().__getitem__, reverse=True)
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

    def _rough_scores(self) -> dict[str, float]:
        """As the real scores, but by file, with the best row for the best passage."""
        conversations = self._conversations
        tasks = conversations.source_table.tasks
        room = _ROUGH_ROWS + _ROUGH_ROWS_FOR_A_FILE * len(tasks)
        lists = [(n, kind) for n, found in enumerate(self._found) for kind in found.known_kinds]
        lists.sort(key=lambda pair: len(self._found[pair[0]].rows(pair[1])))
        strengths = self._strengths(self._as_typed)
        by_source = defaultdict[int, float](float)
        for number, kind in lists:
            rows = self._found[number].rows(kind)
            if (room := room - len(rows)) < 0:
                break
            weight = self._weights[kind.table][number]
            for row in rows:
                strengths[row] += weight
            counts = self._found[number].counts(kind) if kind in TALK_KINDS else {}
            for source, count in counts.items():
                if task := tasks.get(source):
                    sizes = task.source.talk_size, task.source.prompt_size
                    by_source[source] += weight * _share(kind, count, *sizes)
        rising = sorted(strengths, key=strengths.__getitem__)
        for is_tool in (False, True):
            best = {source_of(row): row for row in rising if (row >= _FIRST_TOOL) == is_tool}
            for source, row in best.items():
                by_source[source] += strengths[row]
        scores = defaultdict[str, float](float)
        for source in nlargest(50 * _MOST_SCORED, by_source, key=by_source.__getitem__)[::-1]:
            scores[conversations.head_of(source)] = by_source[source]
        return scores

    def _strengths(self, as_typed: Iterable[int]) -> defaultdict[int, float]:
        """For adding up the weights in each row. Those that hold the query as typed start ahead."""
        return defaultdict(float, dict.fromkeys(as_typed, sum(self._weights[TALK]) / 2))

    def evidence(self, heads: list[str]) -> dict[str, Evidence]:
        head_of: dict[int, str] = {}  # by row
        for head in heads:
            if head not in self._evidence:
                self._evidence[head], rows = self._survey(head)
                head_of.update(dict.fromkeys(rows, head))
        for table, kinds in KINDS_IN.items():
            rows = [row for row in head_of if (row >= _FIRST_TOOL) == (table == TOOLS)]
            known = (
                f.count(*kinds if kinds[0] in f.known_kinds else TALK_KINDS) for f in self._found
            )
            terms, weights = self._selection.terms, self._weights[table]
            passages = Passages(self._conversations.lookup, table, terms, weights)
            best = defaultdict[str, float](float)
            for passage in passages.in_rows(rows, sum(known), max(self._hits, 2)):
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
        evidence, strengths, firsts = Evidence(), defaultdict[int, float](float), []
        for number, found in enumerate(self._found):
            rows = [row for kind in found.known_kinds for row in found.rows_of(kind, sources)]
            if not rows:
                continue
            in_talk, in_tools, count = self._weights[TALK][number], self._weights[TOOLS][number], 0
            for row in rows:
                strengths[row] += in_talk if row < _FIRST_TOOL else in_tools
                count += row < _FIRST_TOOL
            evidence.score += in_talk * _share(kind_of(rows[0]), count, talk_size, prompt_size)
            evidence.held |= 1 << number
            firsts.append(rows)
        for row, ahead in self._strengths(self._as_typed.intersection(strengths)).items():
            strengths[row] += ahead
        falling = sorted(sorted(strengths), key=strengths.__getitem__, reverse=True)
        chosen = [row for row in falling if row < _FIRST_TOOL][: _ROWS_SCORED[TALK]]
        chosen += [row for row in falling if row >= _FIRST_TOOL][: _ROWS_SCORED[TOOLS]]
        return evidence, chosen + [rows[0] for rows in firsts if set(chosen).isdisjoint(rows)]

    def holds(self, head: str) -> list[bool]:
        """For each term. `evidence` has been asked for this conversation."""
        held, sources = self._evidence[head].held, self._conversations.sources(head)
        return [bool(held >> n & 1) or each.is_in(sources) for n, each in enumerate(self._found)]


def _rarity(holding: int, rows: int) -> float:
    """The inverse frequency among passages, reckoned from the share of rows that hold a term."""
    return math.log(1 + _PIECES_IN_A_ROW / -math.log(1 - (min(holding, rows) + 0.5) / (rows + 1)))


def _share(best: TextKind, rows: int, talk_size: int, prompt_size: int) -> float:
    """Of a term's weight, by BM25, given the best kind and the rows of talk that hold it.

    Sizes go in steps, so that sessions of about one size can tie.
    """
    share = _WHOLE_TALK * rows / (rows + 0.3 + 0.9 * (talk_size | 1023) / _USUAL_TALK)
    if best <= _PROMPT:
        share += _PROMPTS / (1.3 + 0.9 * (prompt_size | 1023) / _USUAL_PROMPTS)
    return share if best else share + _TITLE
