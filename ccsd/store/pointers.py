"""Files of one session that another links to or names by path, and so must stay where they are."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ccsd.catalog.session import Session
from ccsd.claude import layout
from ccsd.claude.summary import Summary
from ccsd.files import CHUNK

_LONGEST_NAME = 512


def pointed_to(paths: Iterable[Path], kin: Summary, others: Iterable[Session]) -> set[Path]:
    """Only a session that shares messages with `kin` can have a tool result's path in it."""
    by_target = {os.path.join(os.path.realpath(path.parent), path.name): path for path in paths}
    results = {path for path in by_target.values() if layout.is_tool_result(str(path))}
    found: set[Path] = set()
    for other in others if by_target else ():
        links = (part.link_target for part in other.side_parts)
        found |= {by_target[target] for target in links if target in by_target}
        if results - found and other.summary.shares_messages(kin):
            found |= _mentioned(other, results - found)
    return found


def may_point(sessions: list[Session]) -> list[Session]:
    """The few that have a link or share messages, found in one pass for a bulk change."""
    firsts = {session.summary.keys[0] for session in sessions if session.summary.digests}
    held = [firsts.intersection(session.summary.keys) for session in sessions]
    holders = Counter(first for each in held for first in each)
    return [
        session
        for session, each in zip(sessions, held, strict=True)
        if any(holders[first] > 1 for first in each)
        or any(part.link_target for part in session.side_parts)
    ]


def _mentioned(session: Session, paths: set[Path]) -> set[Path]:
    unseen = {os.fsencode("/".join(path.parts[-3:])): path for path in paths}
    try:
        with session.transcript.open() as file:
            text = b""
            while unseen and (chunk := file.read(CHUNK)):
                text = text[-_LONGEST_NAME:] + chunk
                unseen = {name: path for name, path in unseen.items() if name not in text}
    except OSError:
        return paths
    return paths - set(unseen.values())
