"""What git's own files tell about a directory. git itself is never run."""

import os
import re

from ccsd import project_files

_REMOTE = re.compile(r'^\s*\[remote "(.*)"\][^[]*?^\s*url\s*=\s*"?(.*?)"?\s*$', re.M)
_HOST = re.compile(r"^(?:[\w+]+://(?:[^/]*@)?([^/:]*)(?::\d*)?/|(?:[^/]*@)?([^/:]+):/?)")


def tree_of(directory: str) -> str | None:
    """The top of the working tree that holds `directory`."""
    while not project_files.exists(os.path.join(directory, ".git")):
        parent = os.path.dirname(directory)
        if parent == directory:
            return None
        directory = parent
    return directory


def repository_of(directory: str) -> str | None:
    """The main working tree of the git repository that holds `directory`."""
    if (tree := tree_of(directory)) is None:
        return None
    # Unless `.git` is a folder, or the file of a submodule.
    if (private := _named_in(tree, ".git")) and (common := _named_in(private, "commondir")):
        return os.path.dirname(common) if os.path.basename(common) == ".git" else common
    return tree


def worktrees(repository: str) -> list[str]:
    markers = (
        _named_in(f"{folder}/{name}", "gitdir")
        for folder in (f"{repository}/.git/worktrees", f"{repository}/worktrees")
        for name in project_files.folders_in(folder)
    )
    return [os.path.dirname(marker) for marker in markers if marker]


def _named_in(folder: str, file: str) -> str | None:
    """The path that one of git's one-line files holds."""
    named = project_files.read_text(os.path.join(folder, file)).removeprefix("gitdir:").strip()
    return project_files.recorded_path(os.path.join(folder, named[:4096])) if named else None


def config(repository: str) -> str:
    return project_files.read_text(f"{repository}/.git/config")


def remotes(repository: str) -> tuple[str, ...]:
    """As `host/path` or a folder, `origin` first. Without a user, a password or a final `.git`."""
    found = sorted(_REMOTE.findall(config(repository)), key=lambda remote: remote[0] != "origin")
    places = (_HOST.sub(r"\1\2/", url).partition("?")[0].rstrip("/") for _, url in found)
    return tuple(
        (place if place.startswith("/") else place.lower()).removesuffix(".git")
        for place in places
        if place.isprintable() and not place.startswith(".")
    )


def has_branch(repository: str, branch: str) -> bool:
    """Goes by its log, which stays a file when git packs the branch itself."""
    return project_files.is_file(f"{repository}/.git/logs/refs/heads/{branch}")
