"""Sorting a data folder into what `uninstall` may erase and what someone would miss."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ccsd import files
from ccsd.claude import layout
from ccsd.errors import CcsdError
from ccsd.kept.copy import Copy
from ccsd.locations import Data, Locations

_HEX = "[0-9a-f]"
_ID = "-".join("[0-9a-fA-F]" * length for length in (8, 4, 4, 4, 12))
# Nothing that matches these is anyone's work once the archive is empty. They are this exact
# because the folder may have been someone's before it was ours, with a `cache` of its own.
_DISPOSABLE = (
    *(Data.HISTORY, Data.OLDER_HISTORY, Data.WELCOMED, f"**/.*{files.PARTIAL}"),
    *(Data.LOG, f"{Data.LOG}.1", Data.START_LOG, Data.SOCKET, Data.EVENTS_SOCKET),
    *(Data.CACHE_TAG, Data.CATALOG, Data.SCANNER_RULES, Data.VIEWER),
    *(Data.INDEX + suffix for suffix in ("", "-wal", "-shm", "-journal")),
    *(Data.EDITS + suffix for suffix in ("", "-wal", "-shm", "-journal")),
    *(f"{Data.MARKS}/{kind}/{_ID}" for kind in ("pending", "restored", "deduped", "erasing")),
    *(Data.USAGE + suffix for suffix in ("", "-wal", "-shm", "-journal")),
    f"{Data.MARKS}/pinned/{_ID}",
    *(f"{Data.STAGING}/tmp????????", f"{Data.STAGING}/inbox-????????"),
    *(Data.RCLONE_LOCK, Data.SYNC_WORK, f"{Data.SYNC_MACHINES}/{_HEX * 16}"),  # the target has them
    # Receipts: the imported sessions and the snapshots themselves lie elsewhere.
    f"{Data.IMPORTS}/{_HEX * 64}",
    *(f"{Data.SNAPSHOTS}/sessions/{_HEX * 32}.jsonl", f"{Data.SNAPSHOTS}/projects/{_HEX * 32}"),
)
_COPIES = f"{Data.KEPT}/*/{_ID}/"
_FOLDERS = {Data.ARCHIVE, Data.JOURNAL, Data.KEPT, Data.MARKETPLACE}
_FOLDERS |= {name.partition("/")[0] for name in _DISPOSABLE if "/" in name and name[0] != "*"}
_IDENTITY = (Data.FORMAT, Data.HOME, Data.GITIGNORE)
_BOOKKEEPING = (*_IDENTITY, Data.LOCK, Data.START_LOCK)


@dataclass
class SortedCopies:
    spare: list[Path] = field(default_factory=list)  # the Claude home has every byte of these
    expired: list[Path] = field(default_factory=list)
    trashed: list[Path] = field(default_factory=list)
    fuller: list[Path] = field(default_factory=list)  # hold files or versions that it has lost
    unreadable: list[Path] = field(default_factory=list)

    @property
    def only(self) -> list[Path]:
        return [*self.expired, *self.trashed, *self.fuller, *self.unreadable]


def archived(data: Path) -> list[Path]:
    return layout.transcript_paths(data / Data.ARCHIVE)


def pending(data: Path) -> list[Path]:
    return [p for p in data.glob(f"{Data.MARKS}/pending/*") if layout.SESSION_ID.fullmatch(p.name)]


def unsettled_moves(data: Path) -> list[Path]:
    return list(data.glob(f"{Data.JOURNAL}/*.json"))


def sort_copies(data: Path, roots: list[Path]) -> SortedCopies:
    """By the bytes under `roots` now, not by what the daemon last saw."""
    copies = SortedCopies()
    present = {
        path.stem: path.parent.name for root in roots for path in layout.transcript_paths(root)
    }
    for path in sorted(data.glob(_COPIES)):
        try:
            copy = Copy.read(path.parents[1], path.parent.name, path.name)
            if _is_spare(copy, roots, present.get(copy.id, copy.folder)):
                copies.spare.append(path)
            elif copy.id in present:
                copies.fuller.append(path)
            else:
                (copies.trashed if copy.is_trashed else copies.expired).append(path)
        except (CcsdError, OSError):
            copies.unreadable.append(path)
    return copies


def _is_spare(copy: Copy, roots: list[Path], folder_now: str) -> bool:
    def is_held(name: str) -> bool:
        if layout.holds_state(name) and any((root / name).exists() for root in roots):
            return True
        names = {name, layout.renamed(name, copy.id, folder_now, copy.id)}
        sources = (root / each for root in roots for each in names)
        return any(source.is_file() and copy.is_held_by(name, source) for source in sources)

    # The manifest omits `.earlier` versions, and after a crash a file can be newer than it says.
    listed = {(copy.path / kept.stored, kept.stored_size) for kept in copy.files.values()}
    stored = (path for path in files.files_under(copy.path) if path != copy.path / "manifest.json")
    on_disk = {(path, path.stat().st_size) for path in stored if path.is_file()}
    return on_disk <= listed and all(map(is_held, copy.files))


def strangers(data: Path, plugin: list[Path]) -> list[Path]:
    """The entries of `data` that hold something that is not ours to erase."""
    if not data.is_dir():
        return []
    ours = {path for name in (*_DISPOSABLE, *_BOOKKEEPING, _COPIES) for path in data.glob(name)}
    ours.update(plugin)
    if (data / Data.SYNC_KEY).exists():  # `uninstall` says what that is
        ours.add(data / Data.SYNC)
    if archived(data):  # a dry run, before they have gone back
        ours.add(data / Data.ARCHIVE)

    def holds_more(path: Path) -> bool:
        return path not in ours and (not _is_folder(path) or any(map(holds_more, path.iterdir())))

    entries = [path for path in data.iterdir() if path != data / Data.KEPT]
    return sorted(filter(holds_more, (*entries, *data.glob(f"{Data.KEPT}/*"))))


def remove(paths: Iterable[Path]) -> None:
    for path in paths:
        if _is_folder(path):
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def erase(locations: Locations, spare: list[Path]) -> None:
    """Only inside this Claude home's own folder: others' data lies beside it."""
    data = Path(locations.data)
    disposable = [path for name in _DISPOSABLE for path in data.glob(name)]
    remove((*spare, *disposable, Path(locations.socket), Path(locations.events_socket)))
    tops = filter(_is_folder, (data / name for name in _FOLDERS))
    folders = (path for top in tops for path in top.glob("**/"))
    files.remove_empty_folders(sorted(folders, reverse=True))
    # What stays is still a store, which a later install must be able to recognise.
    is_empty = all(path.name in _BOOKKEEPING for path in data.iterdir())
    for name in _BOOKKEEPING:
        if is_empty or name not in _IDENTITY:
            (data / name).unlink(missing_ok=True)
    files.remove_empty_folders([data])
    for root in map(Path, dict.fromkeys((*locations.roots, locations.usual_root))):
        if not (link := Path(locations.link_in(str(root)))).exists():
            link.unlink(missing_ok=True)
        files.remove_empty_folders([link.parent, root])


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()
