"""How much a term counts.

The best passage of talk and that of tool text count 1 each. `share` is what the talk adds.
"""

import math

from ccsd.search.database import KINDS, TALK, TALK_KINDS, TOOLS, TextKind
from ccsd.search.lookup import Lookup
from ccsd.search.matches import Found

Weights = dict[str, list[float]]  # for each table, of each term

_WHOLE_TALK, _PROMPTS, _TITLE = 1.5, 1.0, 0.3
_USUAL_TALK, _USUAL_PROMPTS = 15_000, 3000  # bytes in a real session
_PIECES_IN_A_ROW = 16  # as a rule
_PROMPT = TextKind.prompt  # a member of an enum is slow to get


def weigh(lookup: Lookup, found: list[Found]) -> Weights:
    talk_rows, tool_rows = lookup.row_count(TALK), lookup.row_count(TOOLS)
    weights: Weights = {TALK: [], TOOLS: []}
    for each in found:
        in_talk = anywhere = _rarity(each.count(*TALK_KINDS), talk_rows)
        if each.known_kinds == KINDS:
            anywhere = min(in_talk, _rarity(each.count(*KINDS), talk_rows + tool_rows))
        weights[TALK].append(in_talk)
        weights[TOOLS].append(anywhere)
    return weights


def head_start(weights: Weights) -> float:
    """Of a row that holds the query as typed, when rows are picked by the terms that they hold."""
    return sum(weights[TALK]) / 2


def _rarity(holding: int, rows: int) -> float:
    """The inverse frequency among passages, reckoned from the share of rows that hold a term."""
    return math.log(1 + _PIECES_IN_A_ROW / -math.log(1 - (min(holding, rows) + 0.5) / (rows + 1)))


def share(best: TextKind, rows: int, talk_size: int, prompt_size: int) -> float:
    """Of a term's weight, by BM25, given the best kind and the rows of talk that hold it.

    Sizes go in steps, so that sessions of about one size can tie.
    """
    total = _WHOLE_TALK * rows / (rows + 0.3 + 0.9 * (talk_size | 1023) / _USUAL_TALK)
    if best <= _PROMPT:
        total += _PROMPTS / (1.3 + 0.9 * (prompt_size | 1023) / _USUAL_PROMPTS)
    return total if best else total + _TITLE
