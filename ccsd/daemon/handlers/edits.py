from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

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

if TYPE_CHECKING:
    from ccsd.edits.steps import Steps

Q = TypeVar("Q")
R = TypeVar("R")


def _ask(daemon: Daemon, answer: "Callable[[Steps, Q], R]", request: Q) -> R:
    from ccsd.edits.steps import Steps

    copies = daemon.store.copies
    try:
        return Steps.ask(daemon.edits, daemon.view, copies, lambda steps: answer(steps, request))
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
