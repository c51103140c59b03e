"""Sorting a data folder into what `uninstall` may erase and what someone would miss."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from ccsd import files
from ccsd.claude import layout
from ccsd.errors import CcsdError
from ccsd.locations import Locations
from ccsd.store.kept.copy import Copy

# Nothing that matches these is anyone's work once the archive is empty.
_DISPOSABLE = (
    *("cache", "marks", "staging", "history.jsonl", "history.1.jsonl", "welcomed"),
    *("imports", "snapshots"),  # receipts: the snapshots themselves lie in the projects
    *("daemon.log", "daemon.log.1", "start.log", "daemon.sock", f".*{files.PARTIAL}"),
)
_BOOKKEEPING = ("format", "daemon.lock", "start.lock")
_SORTED_ELSEWHERE = ("kept", "marketplace")


@dataclass
class Copies:
    spare: list[Path] = field(default_factory=list)  # the Claude home has every byte of these
    expired: list[Path] = field(default_factory=list)
    trashed: list[Path] = field(default_factory=list)
    fuller: list[Path] = field(default_factory=list)  # hold files or versions that it has lost
    unreadable: list[Path] = field(default_factory=list)

    @property
    def only(self) -> list[Path]:
        return [*self.expired, *self.trashed, *self.fuller, *self.unreadable]


def archived(data: Path) -> list[Path]:
    return [p for p in data.glob("archive/projects/*/*.jsonl") if layout.transcript_id(p.name)]


def pending(data: Path) -> list[Path]:
    return [p for p in data.glob("marks/pending/*") if layout.SESSION_ID.fullmatch(p.name)]


def unsettled_moves(data: Path) -> list[Path]:
    return list(data.glob("journal/*.json"))


def sort_copies(data: Path, roots: list[Path]) -> Copies:
    """By the bytes under `roots` now, not by what the daemon last saw."""
    copies = Copies()
    present = {
        path.stem: path.parent.name for root in roots for path in root.glob("projects/*/*.jsonl")
    }
    for path in sorted(data.glob("kept/*/*/")):
        try:
            copy = Copy.read(path.parents[1], path.parent.name, path.name)
            if _is_spare(copy, roots, present.get(copy.id, copy.folder)):
                copies.spare.append(path)
            elif copy.id in present:
                copies.fuller.append(path)
            else:
                loss = copy.manifest.loss
                (copies.trashed if loss and loss.is_deliberate else copies.expired).append(path)
        except (CcsdError, OSError):
            copies.unreadable.append(path)
    return copies


def _is_spare(copy: Copy, roots: list[Path], folder_now: str) -> bool:
    def is_held(name: str) -> bool:
        names = {name, layout.renamed(name, copy.id, folder_now, copy.id)}
        sources = (root / each for root in roots for each in names)
        return any(source.is_file() and copy.is_held_by(name, source) for source in sources)

    # The manifest omits `.earlier` versions, and after a crash a file can be newer than it says.
    listed = {(copy.path / kept.stored, kept.stored_size) for kept in copy.files.values()}
    stored = (path for path in files.files_under(copy.path) if path != copy.path / "manifest.json")
    on_disk = {(path, path.stat().st_size) for path in stored if path.is_file()}
    return on_disk <= listed and all(map(is_held, copy.files))


def strangers(data: Path) -> list[Path]:
    """Whatever is not ours to erase."""
    if not data.is_dir():
        return []
    ours = {path for name in _DISPOSABLE for path in data.glob(name)}
    ours |= {data / name for name in (*_BOOKKEEPING, *_SORTED_ELSEWHERE)}
    if archived(data):  # a dry run, before they have gone back
        ours.add(data / "archive")
    found = [path for path in data.iterdir() if path not in ours]
    found += [p for p in (*data.glob("kept/*"), *data.glob("kept/*/*")) if not p.is_dir()]
    return sorted(p for p in found if any(not _is_folder(f) for f in files.files_under(p)))


def erase(locations: Locations, doomed: list[Path]) -> None:
    """Only inside this Claude home's own folder: others' data lies beside it."""
    data = Path(locations.data)
    disposable = [path for name in _DISPOSABLE for path in data.glob(name)]
    for path in (*doomed, *disposable, Path(locations.socket)):
        if _is_folder(path):
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    files.remove_empty_folders(sorted(filter(_is_folder, data.rglob("*")), reverse=True))
    # What stays is still a store, which a later install must be able to recognise.
    is_empty = all(path.name in _BOOKKEEPING for path in data.iterdir())
    for name in _BOOKKEEPING:
        if is_empty or name != "format":
            (data / name).unlink(missing_ok=True)
    files.remove_empty_folders([data, Path(locations.root)])


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()
