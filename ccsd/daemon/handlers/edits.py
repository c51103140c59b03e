import re
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from ccsd.daemon.core import Daemon
from ccsd.protocol.edits import (
    Blame,
    BlameCommit,
    Blamed,
    CommitSession,
    GetChanges,
    GetVersion,
    ListKnownFiles,
    ListVersions,
    Rebuild,
    Rebuilt,
    SessionChanges,
    Version,
    Versions,
)
from ccsd.protocol.search import Matches, Search

if TYPE_CHECKING:
    import apsw

    from ccsd.edits.steps import Steps

Q = TypeVar("Q")
R = TypeVar("R")

_HASH = re.compile(r"[0-9a-f]{4,64}")
_MORE_LIKE_A_WORD = re.compile(r"\d{,6}|[a-f]{,6}")  # such as `8080` or `face`
_MOST_MENTIONS = 100


def _ask(daemon: Daemon, answer: "Callable[[Steps, Q], R]", request: Q) -> R:
    from ccsd.edits.steps import Steps
    from ccsd.search.searching import sessions_naming

    def ask(database: "apsw.Connection") -> R:
        naming = partial(sessions_naming, daemon.index)
        steps = Steps(daemon.edits, database, daemon.view, daemon.store.copies, naming)
        with closing(steps):
            return answer(steps, request)

    try:
        return daemon.edits.read(ask)
    finally:
        daemon.edit_scanner.wake()


def blame(daemon: Daemon, request: Blame) -> Blamed:
    from ccsd.edits import blaming

    return _ask(daemon, blaming.blame, request)


def blame_commit(daemon: Daemon, request: BlameCommit) -> list[CommitSession]:
    from ccsd.edits import blaming

    return _ask(daemon, blaming.blame_commit, request)


def changes(daemon: Daemon, request: GetChanges) -> SessionChanges:
    from ccsd.edits.changes import changes

    return _ask(daemon, changes, request)


def list_versions(daemon: Daemon, request: ListVersions) -> Versions:
    from ccsd.edits import versions

    return _ask(daemon, versions.list_versions, request)


def get_version(daemon: Daemon, request: GetVersion) -> Version:
    from ccsd.edits import versions

    return _ask(daemon, versions.get_version, request)


def known_files(daemon: Daemon, request: ListKnownFiles) -> list[str]:
    from ccsd.edits import versions

    return _ask(daemon, versions.known_files, request)


def rebuild(daemon: Daemon, request: Rebuild) -> Rebuilt:
    from ccsd.edits import versions

    return _ask(daemon, versions.rebuild, request)


def with_committers_first(
    daemon: Daemon, request: Search, matches: Matches, search: Callable[[Daemon, Search], Matches]
) -> Matches:
    """For a query that is a commit's hash, of another length than git printed in the session."""
    typed = request.query.strip().lower()
    is_found = any(not row.missing for row in matches.sessions)
    if not _HASH.fullmatch(typed) or (is_found and _MORE_LIKE_A_WORD.fullmatch(typed)):
        return matches
    mentions = search(daemon, replace(request, query=f"{typed[:7]}*", limit=_MOST_MENTIONS))
    if not mentions.sessions:
        return matches
    from ccsd.edits import blaming

    mentioning = [row.id for row in mentions.sessions]
    ids = _ask(daemon, lambda steps, word: blaming.committers(steps, word, mentioning), typed)
    if not (first := [row for row in mentions.sessions if row.id in ids]):
        return matches
    rows = first + [row for row in mentions.sessions if row.id not in ids]
    return replace(mentions, sessions=rows[: request.limit])
