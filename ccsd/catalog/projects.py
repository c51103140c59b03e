"""Which directories a project covers."""

import os
import re
from collections.abc import Callable, Iterable

from ccsd import project_files
from ccsd.catalog import git
from ccsd.catalog.git import repository_of
from ccsd.catalog.session import Session
from ccsd.claude import layout
from ccsd.errors import CcsdError
from ccsd.protocol.sessions import Scope


def within(sessions: list[Session], scope: Scope | None, exact: bool = False) -> list[Session]:
    if scope is None:
        return sessions
    known = {session.project for session in sessions} - {""}
    roots = _roots(scope, known, exact)
    directories = {directory for root in roots for directory in _covered(root, known)}
    repositories = set(filter(None, map(repository_of, filter(project_files.is_dir, roots))))
    for repository in repositories:
        # Most directories are ruled out by their name, without a look at each session.
        near = set(filter(_worktree_pattern(repository).match, known - directories))
        directories.update(
            session.project
            for session in sessions
            if (session.project in near or session.summary.repository == repository)
            and session.project not in directories
            and is_of_removed_worktree(session, repository)
        )
    return [session for session in sessions if session.project in directories]


def is_of_removed_worktree(session: Session, repository: str) -> bool:
    """git forgets a removed worktree. If the catalog never saw it, its name has to tell."""
    if session.summary.repository:
        belongs = session.summary.repository == repository
    elif name := _worktree_pattern(repository).match(session.project):
        branch = session.summary.branch
        is_named_for_branch = os.path.basename(branch) in (name["other"] or "")
        belongs = not name["other"] or (
            branch not in ("", "main", "master")
            and (is_named_for_branch or name["other"].startswith(os.path.basename(repository)))
            and git.has_branch(repository, branch)
        )
    else:
        return False
    return belongs and not project_files.exists(session.project)


def roots_by_directory(sessions: list[Session]) -> dict[str, str]:
    """The project of each directory: the repository whose scope covers it, or else itself."""
    known = {session.project for session in sessions}
    present = {path: repository_of(path) for path in known if project_files.is_dir(path)}
    roots = {path: present.get(path) or path.partition("/.claude/worktrees/")[0] for path in known}
    # Only a scope knows which removed folders were a repository's. Like sessions are tried once.
    removed = (session for session in sessions if session.project not in present)
    unlike = list(
        {(s.project, s.summary.repository or s.summary.branch): s for s in removed}.values()
    )
    repositories = {*present.values(), *(s.summary.repository for s in unlike)} if unlike else ()
    for repository in sorted(filter(project_files.is_dir, filter(None, repositories))):
        roots |= {session.project: repository for session in within(unlike, Scope(repository))}
    return roots


def _worktree_pattern(repository: str) -> re.Pattern[str]:
    """`app.worktrees/x`, `worktrees/app/x`, or any `other` folder beside the repository."""
    parent, name = map(re.escape, os.path.split(repository))
    return re.compile(rf"{parent}/(?:{name}[._-]worktrees/|\.?worktrees/{name}/|(?P<other>[^/]+))")


def directories_of(scope: Scope, known: set[str], exact: bool = False) -> set[str]:
    """Those of the `known` directories that the scope covers."""
    known = known - {""}
    return {each for root in _roots(scope, known, exact) for each in _covered(root, known)}


def _roots(scope: Scope, known: set[str], exact: bool) -> list[str]:
    """With `exact`, for bulk changes, a name must be the whole name of just one project."""
    path = project_files.recorded_path(os.path.join(scope.cwd, scope.project))
    roots = [path]
    if _is_name(scope) and path not in known:
        name = scope.project.casefold()
        roots = _named(known, lambda other: other == name)
        if not roots and project_files.is_dir(path):
            roots = [path]
        elif not roots and not exact:
            roots = _named(known, lambda other: name in other)
        if exact:
            _require_one(scope, {repository_of(root) or root for root in roots})
    return roots


def below(sessions: list[Session], scope: Scope) -> list[Session]:
    """For erasing: a subfolder stands for itself, never for the repository around it."""
    known = {session.project for session in sessions} - {""}
    path = project_files.recorded_path(os.path.join(scope.cwd, scope.project))
    roots = {path}
    if _is_name(scope) and path not in known:
        roots = set(_named(known, scope.project.casefold().__eq__))
        roots |= {path} if project_files.is_dir(path) or not roots else set()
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
    repository = repository_of(directory) if project_files.is_dir(directory) else None
    if repository is None:
        worktrees = f"{directory}/.claude/worktrees/"
        return (path for path in known if path == directory or path.startswith(worktrees))
    trees = tuple(os.path.join(tree, "") for tree in (repository, *git.worktrees(repository)))
    return (
        path
        for path in known
        if f"{path}/".startswith(trees) and repository_of(path) in (repository, None)
    )
