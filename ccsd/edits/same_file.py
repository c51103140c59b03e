"""The edits of a file, under its own path and under those that it had elsewhere or earlier."""

import os

import msgspec

from ccsd import project_files
from ccsd.catalog import git
from ccsd.edits.matching import Text
from ccsd.edits.scanning import StepKind
from ccsd.edits.steps import Found, Steps

# In characters of distinctive lines: what a file must share with one that is gone, to be that one.
_SHARED_WITH_THE_SAME_NAME, _SHARED_WITH_ANOTHER_NAME = 30, 100
_MOST_CANDIDATES = 12
_EDITS = f"kind = {StepKind.edit:d}"


def edits_of(steps: Steps, paths: list[str], text: Text) -> list[Found]:
    """`paths` are spellings of one file, the real path first."""
    known = {*paths, *_in_other_worktrees(steps, paths[0])}
    edits = _edits_at(steps, known)
    candidates = [path for path in _holding_lines_of(steps, text) if path not in known]
    likely = (
        path for path in candidates if not project_files.exists(path) or _is_clone(path, paths[0])
    )
    for _, path in zip(range(_MOST_CANDIDATES), likely, strict=False):
        others = _edits_at(steps, {path})
        if _is_alike(others, text, os.path.basename(path) == os.path.basename(paths[0])):
            edits += others
    return edits


def _edits_at(steps: Steps, paths: set[str]) -> list[Found]:
    condition = f"path IN (SELECT value FROM json_each(?)) AND {_EDITS}"
    return steps.where(condition, msgspec.json.encode(paths).decode())


def _in_other_worktrees(steps: Steps, path: str) -> list[str]:
    """With those of Claude Code's own worktrees that have been removed."""
    tree = git.tree_of(os.path.dirname(path))
    if tree is None:
        return []
    repository, inside = git.repository_of(tree) or tree, os.path.relpath(path, tree)
    own = f"{repository}/.claude/worktrees/"
    query = """SELECT DISTINCT path FROM steps WHERE path > ?1 AND path < ?1 || x'ff'
        AND substr(path, length(?1) + instr(substr(path, length(?1) + 1), '/') + 1) = ?2"""
    removed = [str(other) for (other,) in steps.database.execute(query, (own, inside))]
    trees = (repository, *git.worktrees(repository))
    return [*removed, *(os.path.join(other, inside) for other in trees)]


def _holding_lines_of(steps: Steps, text: Text) -> list[str]:
    """The paths with the most first."""
    query = """SELECT steps.path FROM json_each(?) AS line
        CROSS JOIN anchors ON anchors.key = line.value CROSS JOIN steps ON steps.id = step
        GROUP BY steps.path ORDER BY count(DISTINCT anchors.key) DESC"""
    keys = msgspec.json.encode(list(text.distinctive)).decode()
    return [str(path) for (path,) in steps.database.execute(query, (keys,))]


def _is_alike(edits: list[Found], text: Text, has_same_name: bool) -> bool:
    """As git tells a rename: half of the lines are the same, here of the shorter of the two."""
    known: set[int] = set()
    surviving: set[int] = set()
    for lines in (edit.lines for edit in edits):
        known |= (distinctive := lines.distinctive())
        surviving = surviving.difference(lines.removed) | distinctive
    shared = known & text.distinctive.keys()
    enough = _SHARED_WITH_THE_SAME_NAME if has_same_name else _SHARED_WITH_ANOTHER_NAME
    is_whole = len(shared) == len(text.distinctive) == len(surviving) > 1
    has_half = 2 * len(shared) >= min(len(surviving), len(text.distinctive))
    return is_whole or (has_half and sum(text.distinctive[key] for key in shared) >= enough)


def _is_clone(path: str, other: str) -> bool:
    """Whether they are the same file in two clones of one repository."""
    if os.path.basename(path) != os.path.basename(other):
        return False
    (inside, names), (other_inside, other_names) = _place(path), _place(other)
    return inside == other_inside and not names.isdisjoint(other_names)


def _place(path: str) -> tuple[str, set[str]]:
    """The path within its repository, and that repository's folder and remotes."""
    tree = git.tree_of(os.path.dirname(path))
    if tree is None:
        return path, set()
    repository = git.repository_of(tree) or tree
    return os.path.relpath(path, tree), {repository, *git.remotes(repository)}
