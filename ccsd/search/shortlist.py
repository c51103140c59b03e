"""Rough scores, which pick the conversations that are worth scoring by their passages."""

from collections import defaultdict
from itertools import repeat
from operator import rshift

from ccsd.search.database import FIRST_TOOL_ROW, KINDS, ROW_BITS, SOURCE_BITS, TALK_KINDS
from ccsd.search.matches import Conversations, Found
from ccsd.search.weights import Weights, head_start, share

_ROWS, _ROWS_FOR_A_FILE = 3000, 1  # that are looked at, those of the rarest terms first
_MOST_SCORED = 1000
_SOURCE_MASK = (1 << SOURCE_BITS) - 1


def rough_scores(
    conversations: Conversations, found: list[Found], weights: Weights, as_typed: set[int]
) -> defaultdict[str, float]:
    """As the real scores, but by file, with the best row for the best passage."""
    tasks = conversations.source_table.tasks
    room = _ROWS + _ROWS_FOR_A_FILE * len(tasks)
    lists = [
        (each.rows(kind), kind, weights[kind.table][number])
        for number, each in enumerate(found)
        for kind in each.known_kinds
    ]
    by_row = defaultdict(float, dict.fromkeys(as_typed, head_start(weights)))
    by_kind_and_source = defaultdict[int, float](float)
    for rows, kind, weight in sorted(lists, key=lambda each: len(each[0])):
        if (room := room - len(rows)) < 0:
            break
        for row in rows:
            by_row[row] += weight
        for key in set(map(rshift, rows, repeat(ROW_BITS))) if kind in TALK_KINDS else ():
            by_kind_and_source[key] += weight

    by_source = defaultdict[int, float](float)
    for key, weight in by_kind_and_source.items():
        if task := tasks.get(source := key & _SOURCE_MASK):
            kind, file = KINDS[key >> SOURCE_BITS], task.source
            by_source[source] += weight * share(kind, 1, file.talk_size, file.prompt_size)
    rising = sorted(by_row, key=by_row.__getitem__)
    for is_tool in (False, True):
        rows = [row for row in rising if (row >= FIRST_TOOL_ROW) == is_tool]
        for source, row in {row >> ROW_BITS & _SOURCE_MASK: row for row in rows}.items():
            by_source[source] += by_row[row]
    best = sorted(by_source, key=by_source.__getitem__)[-_MOST_SCORED:]
    return defaultdict(
        float, zip(conversations.heads_of(best), map(by_source.__getitem__, best), strict=True)
    )
