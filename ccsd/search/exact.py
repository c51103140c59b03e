"""What comes first whatever its score: a pasted text, and a rare identifier."""

from collections import Counter

from ccsd.search.database import KINDS_IN, TALK_KINDS, source_of
from ccsd.search.matches import Conversations, Found
from ccsd.search.query import Query, Term, spellings_of
from ccsd.search.words import GAP

_MOST_ROWS_COMPARED = 3000
_RARE = 3  # conversations
_MOST_ROWS_IF_RARE = 200
_FAR_COMMONER = 50  # times as many conversations


def rows_as_typed(conversations: Conversations, query: Query, found: list[Found]) -> set[int]:
    """Where the whole query stands word for word."""
    if not query.verbatim or not found or max(len(query.wanted), len(found)) < 2:
        return set()
    rows: set[int] = set()
    distance = len(query.verbatim.spellings[0].stems)
    # A phrase with stop words is dear, so first see if its rarest terms are ever that close.
    rarest = sorted(found, key=lambda each: each.count(*TALK_KINDS))[:3]
    for table, kinds in KINDS_IN.items():
        near = f"NEAR({' '.join(each.as_typed(table) for each in rarest)}, {distance})"
        if 0 < len(conversations.lookup.rows(table, near)) <= _MOST_ROWS_COMPARED:
            rows.update(*map(conversations.find(query.verbatim).rows, kinds))
    return rows


def holders(
    conversations: Conversations, query: Query, terms: list[Term], as_typed: set[int]
) -> Counter[str]:
    """How many such things each conversation holds."""
    counts = Counter[str]()
    stems = query.verbatim.spellings[0].stems if query.verbatim else ()
    if len(terms) > 2 or len(stems) - stems.count(GAP) > 3:
        counts.update(conversations.of_sources(map(source_of, as_typed)))
    rare, others = [], []
    for term in terms:
        found = conversations.find(term)
        is_few = found.count(*found.known_kinds) <= _MOST_ROWS_IF_RARE
        heads = set[str]()
        if term.is_identifier or is_few:
            typed = term._replace(spellings=spellings_of(term.text, term.is_prefix))
            heads = conversations.find(typed).heads or (
                found.heads if term.is_identifier else heads
            )
        if not 0 < len(heads) <= _RARE:
            others += [] if found.is_empty else [found]
        elif term.is_identifier:
            counts.update(heads)
        else:
            rare.append(heads)
    # A plain word can be rare by chance. It counts as an identifier if no other word tells much.
    if rare and others:
        least = _FAR_COMMONER * max(map(len, rare))
        others.sort(key=lambda found: found.count(*found.known_kinds))
        spread = ({kind: [f.rows(kind)] for kind in f.known_kinds} for f in others)
        if all(len(conversations.of_rows(rows)) >= least for rows in spread):
            counts.update(head for heads in rare for head in heads)
    return counts
