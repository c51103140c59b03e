"""Taking a second store of the same Claude home into the first. No daemon may run on either.

Nothing goes from the source before the target has it, so a merge that was cut short is repeated.
"""

import shutil
import uuid
from pathlib import Path

from ccsd import files
from ccsd.claude import layout
from ccsd.kept.copy import Copy
from ccsd.locations import Data
from ccsd.store.moves import carry
from ccsd.store.steps import FileMove
from ccsd.store.store import check_format


def merge(source: Path, target: Path) -> None:
    check_format(source)
    check_format(target)
    for transcript in layout.transcript_paths(source / Data.ARCHIVE):
        _keep_apart(transcript, target / transcript.relative_to(source))
    for area in (Data.ARCHIVE, Data.MARKS, Data.JOURNAL, Data.IMPORTS):
        _move_files(source / area, target / area)
    for path in sorted((source / Data.KEPT).glob("*/*/")):
        _move_copy(Copy.read(source / Data.KEPT, path.parent.name, path.name), target)
    for path in [*(source / Data.SNAPSHOTS).glob("*/*.jsonl"), source / Data.HISTORY]:
        _append_lines(path, target / path.relative_to(source))
    _move_files(source / Data.SNAPSHOTS, target / Data.SNAPSHOTS)
    _move_sync(source, target)


def _move_sync(source: Path, target: Path) -> None:
    """The key of a second backup stays where it is."""
    ours, theirs = source / Data.SYNC_KEY, target / Data.SYNC_KEY
    if not ours.exists() or (theirs.exists() and theirs.read_bytes() != ours.read_bytes()):
        return
    for name in (Data.SYNC_KEY, Data.SYNC_STATE, Data.SYNC_SETTINGS):
        if (source / name).exists() and not (target / name).exists():
            files.write_file(target / name, (source / name).read_bytes())
    for area in (Data.SYNC_ERASURES, Data.SYNC_MACHINES):
        _move_files(source / area, target / area)
    shutil.rmtree(source / Data.SYNC)


def _keep_apart(ours: Path, theirs: Path) -> None:
    """Two different archived transcripts with one id: the file name decides the id."""
    if theirs.exists() and not files.holds(theirs, ours):
        ours.rename(ours.with_stem(str(uuid.uuid4())))


def _move_files(source: Path, target: Path) -> None:
    """A file that meets a different one stays where it is."""
    paths = files.files_under(source)
    carry([FileMove.plan(path, target / path.relative_to(source), False) for path in paths])


def _move_copy(copy: Copy, target: Path) -> None:
    """The fuller of two copies stays. If they differ, the second becomes a session of its own."""
    root, session_id = target / Data.KEPT, copy.id
    if (root / copy.folder / copy.id).exists():
        other = Copy.read(root, copy.folder, copy.id)
        if _holds(other, copy):
            copy.erase()
            return
        if _holds(copy, other):
            other.erase()
        else:
            session_id = str(uuid.uuid5(uuid.NAMESPACE_URL, str(copy.path)))
    staged = target / Data.STAGING / "tmp-merging"
    shutil.rmtree(staged, ignore_errors=True)
    carry([FileMove.plan(p, staged / p.relative_to(copy.path), False, True) for p in _all(copy)])
    if not (destination := root / copy.folder / session_id).exists():
        files.make_folder(destination.parent)
        staged.rename(destination)
        files.sync(destination.parent)
    copy.erase()


def _all(copy: Copy) -> list[Path]:
    return list(files.files_under(copy.path))


def _holds(fuller: Copy, other: Copy) -> bool:
    has_unlisted = any(path.suffix == ".earlier" for path in _all(other))
    return not has_unlisted and all(
        name in fuller.files
        and fuller.is_sound(name)
        and other.is_held_by(name, fuller.stored(name), is_copy=True)
        for name in other.files
    )


def _append_lines(source: Path, target: Path) -> None:
    if source.exists():
        present = target.read_bytes().splitlines(keepends=True) if target.exists() else []
        lines = dict.fromkeys(source.read_bytes().splitlines(keepends=True) + present)
        files.write_file(target, b"".join(line for line in lines if line.endswith(b"\n")))
        source.unlink()
