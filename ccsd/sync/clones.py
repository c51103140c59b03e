"""Finding the directory on this machine that stands for a project of another."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path

from ccsd import project_files, system
from ccsd.catalog import git
from ccsd.catalog.session import Session
from ccsd.sync.index import Project

_DEEPEST, _MOST_FOLDERS = 4, 3000
# macOS asks the user before a program may look into most of these.
_SKIPPED = {"node_modules", "Library"}
_SKIPPED |= {"Desktop", "Documents", "Downloads", "Pictures"} if system.IS_MACOS else set()


class Describer:
    """Reads each repository once."""

    def __init__(self) -> None:
        self._remotes_of = cache(git.remotes)

    def describe(self, session: Session, earlier: list[Project]) -> Project:
        path = session.project.replace("\0", "")[:4096]
        if not (os.path.isabs(path) and project_files.is_dir(path)):
            gone = Project(path, self._remotes_of(r) if (r := session.summary.repository) else ())
            return next((project for project in earlier if project.path == path), gone)
        if (tree := git.tree_of(path)) is None:
            return Project(path)
        remotes = self._remotes_of(git.repository_of(path) or tree)
        return Project(path, remotes, path[len(tree) :].lstrip("/") if remotes else "")


class Clones:
    """This machine's repositories at one moment. `directories` are its sessions', newest first."""

    def __init__(self, home: str, directories: Iterable[str]) -> None:
        self._home, self._directories = project_files.recorded_path(home), list(directories)
        self._remotes_of = cache(git.remotes)
        self.find = cache(self._find)

    def _find(self, project: Project, their_home: str) -> str | None:
        """By git remote, else by the path below the home folder."""
        namesake = self._namesake(project.path, their_home)
        if namesake and set(project.remotes) & set(self._remotes_around(namesake)):
            return namesake
        for remote in project.remotes:
            if clone := self._used.get(remote) or self._in_home.get(remote):
                inner = project_files.recorded_path(os.path.join(clone, project.subfolder))
                return (
                    inner
                    if Path(inner).is_relative_to(clone) and project_files.is_dir(inner)
                    else clone
                )
        return namesake

    def _namesake(self, path: str, their_home: str) -> str | None:
        if Path(path).is_relative_to(their_home):
            path = os.path.join(self._home, Path(path).relative_to(their_home))
        return (
            project_files.recorded_path(path)
            if os.path.isabs(path) and project_files.is_dir(path)
            else None
        )

    def _remotes_around(self, directory: str) -> tuple[str, ...]:
        repository = git.repository_of(directory)
        return self._remotes_of(repository) if repository else ()

    @cached_property
    def _used(self) -> dict[str, str]:
        existing = (
            path for path in self._directories if os.path.isabs(path) and project_files.is_dir(path)
        )
        return self._by_remote(filter(None, map(git.repository_of, existing)))

    @cached_property
    def _in_home(self) -> dict[str, str]:
        return self._by_remote(_repositories_under(self._home))

    def _by_remote(self, repositories: Iterable[str]) -> dict[str, str]:
        """The first clone of each. One that has it as its first remote comes before a fork."""
        pairs = [
            (n, r, path) for path in repositories for n, r in enumerate(self._remotes_of(path))
        ]
        pairs.sort(key=lambda pair: pair[0])
        return {remote: path for _, remote, path in reversed(pairs)}


def _repositories_under(home: str) -> Iterator[str]:
    waiting = deque([(home, 0)])
    for _ in range(_MOST_FOLDERS):
        if not waiting:
            return
        folder, depth = waiting.popleft()
        if depth and project_files.is_dir(f"{folder}/.git"):
            yield folder
        elif depth < _DEEPEST:
            names = (n for n in project_files.folders_in(folder) if n[0] != "." and n.isprintable())
            waiting += ((os.path.join(folder, n), depth + 1) for n in names if n not in _SKIPPED)
