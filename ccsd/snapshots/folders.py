"""Where a project's snapshots lie."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ccsd import files, project_files
from ccsd.catalog import git, projects
from ccsd.errors import CcsdError, OutOfReach
from ccsd.protocol.sessions import Scope
from ccsd.protocol.snapshots import StoreKind
from ccsd.snapshots.markdown_store import MarkdownStore
from ccsd.snapshots.sqlite_store import SqliteStore
from ccsd.snapshots.store import SnapshotStore

_FOLDER = ".ctx-save"
_PLACES: dict[StoreKind, str] = {"markdown": "sessions", "sqlite": "context.db"}


@dataclass(frozen=True)
class Folder:
    """The `.ctx-save` of one directory, whether or not it exists yet."""

    project: str

    @property
    def path(self) -> str:
        return os.path.join(self.project, _FOLDER)

    @property
    def exists(self) -> bool:
        return project_files.exists(self.path)

    @property
    def default_store(self) -> StoreKind:
        return "sqlite" if project_files.exists(f"{self.path}/{_PLACES['sqlite']}") else "markdown"

    def store(self, kind: StoreKind) -> SnapshotStore:
        """A cloned repository decides where its links lead, so none is followed."""
        project_files.require_reach(self.project, self.path)
        place = f"{self.path}/{_PLACES[kind]}"
        for path in (self.path, place):
            if os.path.islink(path):
                raise CcsdError(
                    f"{path} is a symbolic link, which ccsd does not follow; "
                    "put the real one in its place",
                    "refused",
                )
        return (SqliteStore if kind == "sqlite" else MarkdownStore)(place, self.project)

    def stores(self, problems: list[str]) -> list[SnapshotStore]:
        found = []
        for kind in _PLACES:
            try:
                found.append(self.store(kind))
            except OutOfReach:
                raise
            except CcsdError as error:
                problems.append(str(error))
        return found

    def create(self) -> None:
        """The folder ignores itself, so the user's own .gitignore need not change."""
        if self.exists and not project_files.is_dir(self.path):
            raise CcsdError(f"{self.path} is no folder; move it away", "refused")
        if not os.path.lexists(ignore := Path(self.path, ".gitignore")):
            with suppress(FileExistsError):
                files.write_file(ignore, b"*\n", replace=False)


def folder_for_saving(scope: Scope, known: set[str]) -> Folder:
    """The nearest one in the repository, else its main working tree's: worktrees get removed."""
    directory = _typed_directory(scope, known)
    if directory is None:
        roots = {_root(each) for each in projects.directories_of(scope, known, exact=True)}
        directory = roots.pop() if len(roots) == 1 else ""
        if not project_files.is_dir(directory):
            raise _no_such_project(scope)
    return _nearest(directory)


def folders_of(scope: Scope | None, known: set[str], exact: bool = False) -> list[Folder]:
    """The existing ones of a project, or without `scope` of all the `known` directories."""
    directories = known - {""}
    if scope:
        directories = projects.directories_of(scope, known, exact)
        if typed := _typed_directory(scope, known):
            directories.add(typed)
        if not directories:
            raise _no_such_project(scope)
    places = {place for directory in directories for place in _up_to_root(directory)}
    return [folder for folder in map(Folder, sorted(places)) if folder.exists]


def folders_for_cleaning(scope: Scope, known: set[str]) -> list[Folder]:
    """The one that a save would use, and those below. A subfolder never stands for its siblings."""
    folders = folders_of(scope, known, exact=True)
    directory = _typed_directory(scope, known)
    if directory is None:
        name = scope.project.casefold()
        named = [each for each in known if os.path.basename(each).casefold() == name]
        directory = min(named, key=len, default=os.path.join(scope.cwd, scope.project))
    own = _nearest(directory)
    return [f for f in folders if f == own or Path(f.path).is_relative_to(directory)]


def _nearest(directory: str) -> Folder:
    existing = (folder for folder in map(Folder, _up_to_root(directory)) if folder.exists)
    return next(existing, Folder(_root(directory)))


def _no_such_project(scope: Scope) -> CcsdError:
    return CcsdError(f"{scope.project} is no folder, nor a project's name", "not_found")


def _typed_directory(scope: Scope, known: set[str]) -> str | None:
    """As for sessions, a project's name goes before a subfolder that happens to share it."""
    path = project_files.recorded_path(os.path.join(scope.cwd, scope.project))
    names = (os.path.basename(directory).casefold() for directory in known - {""})
    is_name = path not in known and scope.project.casefold() in names
    return path if project_files.is_dir(path) and not is_name else None


def _root(directory: str) -> str:
    return git.repository_of(directory) or directory


def _up_to_root(directory: str) -> list[str]:
    """It, its parents within its working tree, and the repository's main working tree."""
    repository = git.repository_of(directory) if project_files.is_dir(directory) else None
    chain = [directory]
    while repository and chain[-1] != "/" and not project_files.exists(f"{chain[-1]}/.git"):
        chain.append(os.path.dirname(chain[-1]))
    return [*chain, repository] if repository else chain
