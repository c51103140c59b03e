"""What git's own files tell about a directory. git itself is never run."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ccsd import system

_REMOTE = re.compile(r"^\s*url\s*=\s*(.+?)(?:\.git)?/?\s*$", re.M)


def tree_of(directory: str) -> str | None:
    """The top of the working tree that holds `directory`."""
    while not os.path.lexists(os.path.join(directory, ".git")):
        parent = os.path.dirname(directory)
        if parent == directory:
            return None
        directory = parent
    return directory


def repository_of(directory: str) -> str | None:
    """The main working tree of the git repository that holds `directory`."""
    if (tree := tree_of(directory)) is None:
        return None
    with suppress(OSError, ValueError):  # a folder, or the file of a submodule
        private = Path(tree, Path(tree, ".git").read_text().removeprefix("gitdir:").strip())
        common = (private / (private / "commondir").read_text().strip()).resolve()
        return system.recorded_path(str(common.parent if common.name == ".git" else common))
    return tree


def worktrees(repository: str) -> list[str]:
    found = []
    for folder in (Path(repository, ".git", "worktrees"), Path(repository, "worktrees")):
        for pointer in folder.glob("*/gitdir"):
            with suppress(OSError, ValueError):
                marker = pointer.parent / pointer.read_text().strip()
                found.append(system.recorded_path(str(marker.parent)))
    return found


def remotes(repository: str) -> list[str]:
    """Their addresses, without a final `.git`."""
    with suppress(OSError):
        return _REMOTE.findall(Path(repository, ".git", "config").read_text(errors="replace"))
    return []


def has_branch(repository: str, branch: str) -> bool:
    """Goes by its log, which stays a file when git packs the branch itself."""
    return os.path.isfile(f"{repository}/.git/logs/refs/heads/{branch}")
