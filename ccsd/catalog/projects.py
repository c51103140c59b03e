"""Which directories a project covers."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from ccsd import system
from ccsd.catalog.session import Session
from ccsd.claude import layout
from ccsd.errors import CcsdError
from ccsd.protocol.sessions import Scope


def within(sessions: list[Session], scope: Scope | None, exact: bool = False) -> list[Session]:
    if scope is None:
        return sessions
    directories = directories_of(scope, {session.project for session in sessions}, exact)
    return [session for session in sessions if session.project in directories]


def directories_of(scope: Scope, known: set[str], exact: bool = False) -> set[str]:
    """Those of the `known` directories that the scope covers.

    With `exact`, for bulk changes, a name must be the whole name of just one project.
    """
    known = known - {""}
    path = system.recorded_path(os.path.join(scope.cwd, scope.project))
    roots = [path]
    if _is_name(scope) and path not in known:
        name = scope.project.casefold()
        roots = _named(known, lambda other: other == name)
        if not roots and os.path.isdir(path):
            roots = [path]
        elif not roots and not exact:
            roots = _named(known, lambda other: name in other)
        if exact:
            _require_one(scope, {repository_of(root) or root for root in roots})
    return {directory for root in roots for directory in _covered(root, known)}


def below(sessions: list[Session], scope: Scope) -> list[Session]:
    """For erasing: a subfolder stands for itself, never for the repository around it."""
    known = {session.project for session in sessions} - {""}
    path = system.recorded_path(os.path.join(scope.cwd, scope.project))
    roots = {path}
    if _is_name(scope) and path not in known:
        roots = set(_named(known, scope.project.casefold().__eq__))
        roots |= {path} if os.path.isdir(path) or not roots else set()
        _require_one(scope, roots)
    (root,) = roots
    covered = set(_covered(root, known))
    if repository_of(root) != root:
        covered = {each for each in covered if f"{each}/".startswith(os.path.join(root, ""))}
    folder = layout.folder_name(root)  # files without messages name no directory
    return [s for s in sessions if s.project in covered or (not s.project and s.folder == folder)]


def _is_name(scope: Scope) -> bool:
    return "/" not in scope.project and scope.project not in (".", "..")


def _require_one(scope: Scope, roots: set[str]) -> None:
    if len(roots) > 1:
        listing = "".join(f"\n  {root}" for root in sorted(roots))
        raise CcsdError(f"{scope.project} could be any of these:{listing}", "ambiguous")


def _named(known: set[str], matches: Callable[[str], bool]) -> list[str]:
    return sorted(path for path in known if matches(os.path.basename(path).casefold()))


def _covered(directory: str, known: set[str]) -> Iterable[str]:
    """A git repository with its subfolders and worktrees, else the folder alone."""
    # A folder that is gone must not stand for the repository that happens to be above it.
    repository = repository_of(directory) if os.path.isdir(directory) else None
    if repository is None:
        worktrees = f"{directory}/.claude/worktrees/"
        return (path for path in known if path == directory or path.startswith(worktrees))
    trees = tuple(os.path.join(tree, "") for tree in (repository, *_worktrees(repository)))
    return (
        path
        for path in known
        if f"{path}/".startswith(trees) and repository_of(path) in (repository, None)
    )


def repository_of(directory: str) -> str | None:
    """The main working tree of the git repository that holds `directory`."""
    while not os.path.lexists(marker := os.path.join(directory, ".git")):
        parent = os.path.dirname(directory)
        if parent == directory:
            return None
        directory = parent
    with suppress(OSError, ValueError):  # a folder, or the file of a submodule
        private = Path(directory, Path(marker).read_text().removeprefix("gitdir:").strip())
        common = (private / (private / "commondir").read_text().strip()).resolve()
        return system.recorded_path(str(common.parent if common.name == ".git" else common))
    return directory


def _worktrees(repository: str) -> list[str]:
    found = []
    for folder in (Path(repository, ".git", "worktrees"), Path(repository, "worktrees")):
        for pointer in folder.glob("*/gitdir"):
            with suppress(OSError, ValueError):
                marker = pointer.parent / pointer.read_text().strip()
                found.append(system.recorded_path(str(marker.parent)))
    return found
