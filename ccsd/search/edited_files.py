"""Which edits were of the files asked for, although those had other paths at the time."""

import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import PurePath

from ccsd import project_files
from ccsd.catalog import git, projects
from ccsd.catalog.session import Session
from ccsd.search.lookup import Edit
from ccsd.search.matches import Conversations

_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
# Brackets are letters: many web projects have files such as `[id].tsx`.
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_WILDCARD = re.compile(r"\*\*/?|.", re.DOTALL)
_OWN_WORKTREE = re.compile(r"/\.claude/worktrees/[^/]+(?=/)")


def edits_of(conversations: Conversations, wanted: str) -> list[Edit]:
    """Of a file, else of the files in a folder or of a glob. The newest first.

    `wanted` is a whole path or the end of one. A backslash counts as a slash.
    """
    path, lookup = wanted.replace("\\", "/").rstrip("/") or "/", conversations.lookup
    if not path.startswith("/") or _WINDOWS_PATH.match(wanted):
        fits = cache(_covering(path, "(?:.*/)?"))
        return lookup.edits(path) or [edit for edit in lookup.edits() if fits(edit.path)]
    tree_of, repository_of = cache(git.tree_of), cache(git.repository_of)

    def in_main_tree(path: str) -> str:
        path = _OWN_WORKTREE.sub("", path)
        tree = tree_of(os.path.dirname(path))
        return f"{repository_of(tree)}{path.removeprefix(tree)}" if tree else path

    repository = repository_of(path if project_files.is_dir(path) else os.path.dirname(path))
    target = (
        in_main_tree(f"{path}/").rstrip("/") if project_files.is_dir(path) else in_main_tree(path)
    )
    covers, covers_as_typed = _covering(target), _covering(path)

    @cache
    def is_wanted(edited: str, session_id: str | None) -> bool:
        if covers_as_typed(edited) or (edited.startswith("/") and covers(in_main_tree(edited))):
            return True
        session = conversations.view.catalog.newest(session_id or "")
        if session is None or project_files.exists(edited):  # then it is another file
            return False
        if repository and any(map(covers, _outside_worktree(edited, session, repository))):
            return True
        moved = _after_moves(edited.replace("\\", "/"), session)
        return any(covers(in_main_tree(each)) for each in moved)

    def among(edits: list[Edit]) -> list[Edit]:
        session_of = conversations.source_table.session_of
        return [edit for edit in edits if is_wanted(edit.path, session_of.get(edit.source))]

    found = among(lookup.edits(os.path.basename(path)))
    return found if found or project_files.is_file(path) else among(lookup.edits())


def _covering(wanted: str, before: str = "") -> Callable[[str], bool]:
    """Tells if a path is `wanted`, fits it as a glob, or lies in such a folder."""
    glob = _WILDCARD.sub(lambda found: _WILDCARDS.get(found[0]) or re.escape(found[0]), wanted)
    pattern = re.compile(f"{before}{glob}(?:/|$)", re.DOTALL)
    return lambda path: bool(pattern.match(path.replace("\\", "/")))


def _outside_worktree(edited: str, session: Session, repository: str) -> list[str]:
    """Where it may be in the repository, if the session ran in a worktree that is removed."""
    trees = [str(tree) for tree in (PurePath(session.project), *PurePath(session.project).parents)]
    holding = [tree for tree in trees if edited.startswith(f"{tree}/")]
    if not holding or not projects.is_of_removed_worktree(session, repository):
        return []
    return [repository + edited.removeprefix(tree) for tree in holding]


def _after_moves(edited: str, session: Session) -> list[str]:
    """A session that ran in a subfolder moved with the folders above it."""
    moved = []
    for directory in session.summary.earlier_directories:
        old, new = directory.replace("\\", "/").split("/"), session.project.split("/")
        while old and new:
            if edited.startswith(prefix := "/".join(old) + "/"):
                moved.append("/".join([*new, edited.removeprefix(prefix)]))
            if old.pop() != new.pop():
                break
    return moved
