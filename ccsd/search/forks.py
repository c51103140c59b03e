"""A branch or fork holds its parent's messages, and must not come before it because of those."""

import re
from collections import defaultdict
from itertools import combinations

from ccsd.catalog.session import Session
from ccsd.search.database import TextKind, kind_of
from ccsd.search.matches import Conversations
from ccsd.search.passages import Passage

_MARK_IN_TITLE = re.compile(r" (?:\(Branch(?: \d+)?\)|⑂)$")


def below_their_parents(
    conversations: Conversations, passages: dict[str, list[Passage]]
) -> list[str]:
    """`passages` has the conversations in order. A parent moves up to just before its fork."""
    sessions = {h: s for h in passages if (s := conversations.view.catalog.newest(h))}

    def seniority(head: str) -> tuple[bool, float, int]:
        # If the marks do not tell, the one that stopped first counts as the parent.
        session, files = sessions[head], conversations.files(conversations.sources(head))
        is_marked = any(file.is_fork for file in files) or _has_mark(session)
        return is_marked, session.updated_at.timestamp(), session.transcript.mtime_ns

    def repeats(fork: str, parent: str) -> bool:
        own = passages[fork]
        if _has_mark(sessions[fork]):  # Claude Code made that title from the parent's text
            own = [passage for passage in own if kind_of(passage.row) is not TextKind.title]
        return seniority(parent) < seniority(fork) and not _adds_to(own, passages[parent])

    parents = defaultdict[str, list[str]](list)
    for (one, a), (other, b) in combinations(sessions.items(), 2):
        # Copied records keep their times, and comparing those is quicker.
        overlap = a.created_at <= b.updated_at and b.created_at <= a.updated_at
        if overlap and a.summary.shares_messages(b.summary):
            if repeats(one, other):
                parents[one].append(other)
            elif repeats(other, one):
                parents[other].append(one)
    order: dict[str, None] = {}
    for head in passages:
        _place(head, parents, order)
    return list(order)


def _place(head: str, parents: defaultdict[str, list[str]], order: dict[str, None]) -> None:
    if head not in order:
        for parent in parents[head]:
            _place(parent, parents, order)
        order[head] = None


def _has_mark(session: Session) -> bool:
    return bool(_MARK_IN_TITLE.search(session.title))


def _adds_to(own: list[Passage], inherited: list[Passage]) -> bool:
    """Whether any passage is better than all that the parent has for the same terms."""
    return any(
        not any(p.score >= new.score and not new.terms & ~p.terms for p in inherited) for new in own
    )
