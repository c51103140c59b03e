"""Which edits were of one file, although it had another path at the time."""

import os
import re
from functools import cache

from ccsd.catalog import git, projects
from ccsd.catalog.session import Session
from ccsd.search.lookup import Edit
from ccsd.search.matches import Conversations

_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_OWN_WORKTREE = re.compile(r"/\.claude/worktrees/[^/]+(?=/)")


def edits_of(conversations: Conversations, wanted: str) -> list[Edit]:
    """Of the file at a whole path, or of any file whose path ends so. The newest first."""
    path = wanted.replace("\\", "/")
    if not path.startswith("/") or _WINDOWS_PATH.match(wanted):
        return conversations.lookup.edits(path)
    tree_of, repository_of = cache(git.tree_of), cache(git.repository_of)

    def in_main_tree(path: str) -> str:
        path = _OWN_WORKTREE.sub("", path)
        tree = tree_of(os.path.dirname(path))
        return f"{repository_of(tree)}{path.removeprefix(tree)}" if tree else path

    target = in_main_tree(path)
    repository = repository_of(os.path.dirname(path))

    @cache
    def is_same(edited: str, session_id: str | None) -> bool:
        if edited == wanted or (edited.startswith("/") and in_main_tree(edited) == target):
            return True
        session = conversations.view.catalog.newest(session_id or "")
        if session is None or os.path.lexists(edited):  # then it is another file
            return False
        if repository and _was_in_worktree(edited, session, repository, target):
            return True
        moved = _after_moves(edited.replace("\\", "/"), session)
        return target in map(in_main_tree, moved)

    session_of = conversations.source_table.session_of
    namesakes = conversations.lookup.edits(os.path.basename(path))
    return [edit for edit in namesakes if is_same(edit.path, session_of.get(edit.source))]


def _was_in_worktree(edited: str, session: Session, repository: str, target: str) -> bool:
    tree = edited.removesuffix(target.removeprefix(repository))
    is_its_tree = tree != edited and f"{session.project}/".startswith(f"{tree}/")
    return is_its_tree and projects.is_of_removed_worktree(session, repository)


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
