"""One session's kept copy on disk: `kept/<folder>/<id>/`, with a manifest and a `.zst` a file."""

import itertools
import os
import shutil
import sys
import threading
from collections.abc import Container, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO
from zlib import crc32

import msgspec

from ccsd import compression, files
from ccsd.catalog.session import Part
from ccsd.claude import layout
from ccsd.claude.summary import probe
from ccsd.errors import CcsdError
from ccsd.kept.loss import Loss
from ccsd.kept.manifest import KeptFile, Manifest, pack, read_manifest, unpack

if TYPE_CHECKING:
    from _typeshed import SupportsWrite

_MANIFEST = "manifest.json"
_DAMAGED = -1  # in place of a checksum
_unpacking = threading.Lock()  # or a slow reader could put back a manifest that has changed since


class Copy:
    """Its folder's path decides its id and project folder, so one rename changes either."""

    # There is one for every session. The last two are for while the manifest is packed.
    __slots__ = ("_loss", "_manifest", "_root", "_stored_size", "folder", "id")

    def __init__(
        self, root: Path, folder: str, session_id: str, manifest: Manifest | None = None
    ) -> None:
        self._root, self.folder, self.id = root, sys.intern(folder), session_id
        manifest = manifest or Manifest(id=self.id, folder=self.folder)
        self._manifest: Manifest | bytes = manifest
        if (manifest.id, manifest.folder) != (self.id, self.folder):
            manifest.files = {
                layout.renamed(name, manifest.id, self.folder, self.id): kept
                for name, kept in manifest.files.items()
            }
        manifest.id, manifest.folder = self.id, self.folder

    @classmethod
    def read(cls, root: Path, folder: str, session_id: str) -> "Copy":
        path = f"{root}/{folder}/{session_id}"
        try:
            manifest = read_manifest(f"{path}/{_MANIFEST}")
        except (FileNotFoundError, ValueError):
            manifest = _rebuild_manifest(Path(path))
        return cls(root, folder, session_id, manifest)

    def pack(self) -> None:
        """Takes less memory until `manifest` is next used. Nobody may be changing that now."""
        if isinstance(manifest := self._manifest, Manifest) and self.transcript:
            self._loss, self._stored_size = manifest.loss, self.stored_size
            self._manifest = pack(manifest, os.fsencode(self.transcript_name))

    def _unpacked(self) -> Manifest:
        if isinstance(manifest := self._manifest, Manifest):
            return manifest
        return unpack(manifest, os.fsencode(self.transcript_name), self._loss)

    def for_reading(self) -> "Copy":
        """An equal one, so that looking at many leaves them packed."""
        if not self.is_packed:
            return self
        return Copy(self._root, self.folder, self.id, self._unpacked())

    @property
    def is_packed(self) -> bool:
        return isinstance(self._manifest, bytes)

    @property
    def manifest(self) -> Manifest:
        if isinstance(manifest := self._manifest, bytes):
            with _unpacking:
                self._manifest = manifest = self._unpacked()
        return manifest

    @property
    def loss(self) -> Loss | None:
        return self._loss if self.is_packed else self.manifest.loss

    @property
    def path(self) -> Path:
        return self._root / self.folder / self.id

    @property
    def transcript_name(self) -> str:
        return layout.transcript_name(self.folder, self.id)

    @property
    def files(self) -> dict[str, KeptFile]:
        return self.manifest.files

    @property
    def transcript(self) -> KeptFile | None:
        return self.files.get(self.transcript_name)

    @property
    def has_transcript(self) -> bool:
        return self.is_packed or self.transcript is not None

    @property
    def is_trashed(self) -> bool:
        return bool(self.loss and self.loss.is_deliberate)

    @property
    def is_edited(self) -> bool:
        """Whether it is the version from before an edit."""
        return bool(self.loss and self.loss.cause == "edited")

    @property
    def stored_size(self) -> int:
        if self.is_packed:
            return self._stored_size
        return sum(kept.stored_size for kept in list(self.files.values()))

    def stored(self, name: str) -> Path:
        return self.path / self.files[name].stored

    def open(self, name: str) -> BinaryIO:
        return files.open_content(self.stored(name))

    def parts(self, with_left: bool = True) -> list[Part]:
        """The transcript first. `with_left` includes files that went before it did."""
        prefix, folder = layout.in_project(self.folder, ""), f"{self._root}/{self.folder}"
        names = [n for n in list(self.files) if layout.is_side_text(n.removeprefix(prefix))]
        return [
            Part(
                name.removeprefix(prefix),
                folder,
                kept.size,
                kept.mtime_ns,
                stored=f"{self.id}/{kept.stored}",
            )
            for name in (self.transcript_name, *(n for n in names if n.startswith(prefix)))
            if (kept := self.files.get(name)) and (with_left or not kept.has_left)
        ]

    def title_file(self) -> str | None:
        name = layout.in_project(self.folder, f"{self.id}/{layout.TITLE_FILE}")
        return layout.read_title_file(self.stored(name)) if name in self.files else None

    def save(self) -> None:
        files.write_json(self.path / _MANIFEST, self.manifest)

    def moved_to(self, folder: str, session_id: str) -> "Copy":
        moved = Copy(self._root, folder, session_id, msgspec.structs.replace(self.manifest))
        files.make_folder(moved.path.parent)
        self.path.rename(moved.path)
        files.sync(moved.path.parent)
        return moved

    def as_session(self, new_id: str, loss: Loss, replaced_by: str | None, stays: bool) -> "Copy":
        """The same files as a lost session with a new id. With `stays`, they are duplicated."""
        manifest = msgspec.structs.replace(self.manifest, loss=loss, replaced_by=replaced_by)
        aside = Copy(self._root, self.folder, new_id, manifest)
        if not stays:
            self.manifest.replaced_by = replaced_by  # in case of a crash after the move
            self.save()
            self.moved_to(self.folder, new_id)
        aside.save()  # first, so that a crash leaves no duplicate outside the trash
        for kept in self.files.values() if stays else ():
            files.copy_file(self.path / kept.stored, aside.path / kept.stored)
        return aside

    def erase(self) -> None:
        shutil.rmtree(self.path)
        files.remove_empty_folders([self.path.parent])

    def remove_partials(self) -> None:
        for folder, _, _ in os.walk(self.path):
            files.remove_partials(Path(folder))

    def forget(self, names: Iterable[str]) -> None:
        for name in list(names):
            stored = self.stored(name)
            del self.files[name]
            self.save()
            stored.unlink(missing_ok=True)

    def note_present(self, names: Container[str]) -> bool:
        """Mark every other file as having left. Returns whether a mark changed."""
        changed = [name for name, kept in self.files.items() if kept.has_left == (name in names)]
        for name in changed:
            self.files[name] = msgspec.structs.replace(self.files[name], has_left=name not in names)
        return bool(changed)

    def _is_current(self, name: str, status: os.stat_result) -> bool:
        kept = self.files.get(name)
        return bool(kept and (kept.size, kept.mtime_ns) == (status.st_size, status.st_mtime_ns))

    def is_held_by(self, name: str, source: Path, is_copy: bool = False) -> bool:
        """Whether `source` equals or extends what is kept under `name`."""
        kept = self.files[name]
        with files.open_content(source) if is_copy else source.open("rb") as file:
            return _checksum(file, kept.size) == (kept.size, kept.crc32)

    def seems_held_by(self, name: str, source: Path, status: os.stat_result, is_open: bool) -> bool:
        """The same without reading all of it. What grew is read once its session has closed."""
        kept = self.files[name]
        if self._is_current(name, status):
            return is_open or kept.is_checked
        if not is_open or kept.inode != status.st_ino or status.st_size <= kept.size:
            return False
        with source.open("rb") as file:
            return probe(file, kept.size) == kept.probe

    def bytes_to_copy(self, name: str, status: os.stat_result) -> int:
        if self._is_current(name, status):
            return 0
        is_appended = name in self.files and layout.is_records(name)
        return status.st_size - (self.files[name].size if is_appended else 0)

    def follow(self, name: str, source: Path, status: os.stat_result, is_open: bool) -> None:
        """Bring one file up to date. Unless it only holds state, it begins with its copy."""
        kept, is_current = self.files.get(name), self._is_current(name, status)
        if kept and is_current and (is_open or kept.is_checked):
            return
        is_checked = True
        if kept is None:
            self.put(name, source, status)
        elif layout.holds_state(name):
            if status.st_size:
                self.put(name, source, status)
        elif status.st_size > kept.size:
            if layout.is_records(name) and compression.content_size(self.stored(name)) == kept.size:
                self._append(name, source, status)
                is_checked = not is_open
            else:
                self.put(name, source, status)
        kept = self.files[name]
        with source.open("rb") as file:
            ends = probe(file, kept.size)
        self.files[name] = msgspec.structs.replace(
            kept,
            mtime_ns=status.st_mtime_ns,
            inode=status.st_ino,
            probe=ends,
            is_checked=is_checked,
        )

    def put(self, name: str, source: Path, status: os.stat_result) -> None:
        """Copy the whole file, in place of any earlier version."""
        kept = self.files.get(name)
        stored = kept.stored if kept else self._stored_name(name)
        with source.open("rb") as file, files.atomic_write(self.path / stored) as target:
            _require_same_file(file, status)
            with compression.compressing(target) as packed:
                size, checksum = _checksum(file, status.st_size, packed)
            if size < status.st_size:
                raise CcsdError(f"{source} shrank while it was being copied")
            mode = status.st_mode & 0o777
            kept = KeptFile(stored, size, checksum, target.tell(), status.st_mtime_ns, mode)
        self.files[name] = kept

    def _stored_name(self, name: str) -> str:
        return name.removeprefix(layout.in_project(self.folder, "")) + files.COMPRESSED

    def _append(self, name: str, source: Path, status: os.stat_result) -> None:
        kept, stored = self.files[name], self.stored(name)
        with source.open("rb") as file:
            _require_same_file(file, status)
            file.seek(kept.size)
            with compression.appending(stored) as packed:
                size, checksum = _checksum(file, status.st_size - kept.size, packed, kept.crc32)
        self.files[name] = msgspec.structs.replace(
            kept, size=kept.size + size, crc32=checksum, stored_size=stored.stat().st_size
        )

    def recover(self) -> None:
        """After a crash, a file can lack its seek table or be newer than the manifest says."""
        for name, kept in list(self.files.items()):
            stored = self.stored(name)
            if (size := compression.content_size(stored)) == kept.size or not stored.exists():
                continue
            if kept.crc32 != _DAMAGED and (size is None or size > kept.size):
                compression.rebuild_table(stored, at_least=kept.size)
            if (found := _describe(self.path, stored)).crc32 != _DAMAGED and found.size:
                self.files[name] = msgspec.structs.replace(found, mode=kept.mode)

    def keep_earlier_version(self, name: str) -> None:
        """Before a different file replaces it. Earlier turns of a subagent stay searchable."""
        stored = self.stored(name)
        if not stored.exists():
            return
        if layout.is_records(name):
            names = (f"{name.removesuffix('.jsonl')}.earlier-{n}.jsonl" for n in itertools.count(1))
            new = next(each for each in names if each not in self.files)
            files.copy_file(stored, self.path / self._stored_name(new))
            self.files[new] = msgspec.structs.replace(
                self.files[name], stored=self._stored_name(new)
            )
            self.save()
        else:
            paths = (stored.with_suffix(f".{n}.earlier") for n in itertools.count(1))
            files.copy_file(stored, next(path for path in paths if not path.exists()))

    def is_sound(self, name: str) -> bool:
        try:
            self._read_checked(name, None)
        except CcsdError:
            return False
        return True

    def unpack(self, name: str, target: Path) -> None:
        with files.atomic_write(target) as file:
            self._read_checked(name, file)
            os.chmod(file.fileno(), self.files[name].mode)

    def _read_checked(self, name: str, sink: BinaryIO | None) -> None:
        kept, stored = self.files[name], self.stored(name)
        try:
            with files.open_content(stored) as file:
                # After a crash the file can be newer than the manifest. Its frames have checksums.
                is_sound = _checksum(file, kept.size, sink) == (kept.size, kept.crc32)
                _checksum(file, None, sink)
        except OSError as error:
            if error.filename != str(stored):
                raise
            is_sound = False
        if not is_sound:
            raise CcsdError(f"the kept copy {stored} is damaged, so it was not restored", "damaged")


def _require_same_file(file: BinaryIO, status: os.stat_result) -> None:
    if os.fstat(file.fileno()).st_ino != status.st_ino:
        raise FileNotFoundError(file.name)  # its successor comes as a change of its own


def content_checksum(stored: Path, limit: int, sink: BinaryIO | None = None) -> tuple[int, int]:
    """The size and CRC-32 of what a compressed file holds, up to `limit` bytes."""
    with files.open_content(stored) as file:
        return _checksum(file, limit, sink)


def _checksum(
    file: BinaryIO, limit: int | None, sink: "SupportsWrite[bytes] | None" = None, checksum: int = 0
) -> tuple[int, int]:
    size = 0
    while chunk := file.read(files.CHUNK if limit is None else min(files.CHUNK, limit - size)):
        size, checksum = size + len(chunk), crc32(chunk, checksum)
        if sink:
            sink.write(chunk)
    return size, checksum


def _rebuild_manifest(path: Path) -> Manifest:
    """The compressed files check themselves, so a lost manifest loses no session."""
    manifest = Manifest(id=path.name, folder=path.parent.name)
    for stored in path.rglob(f"*{files.COMPRESSED}"):
        name = str(stored.relative_to(path)).removesuffix(files.COMPRESSED)
        if name.partition("/")[0] not in layout.SESSION_AREAS:
            if not (path / f"{path.name}.jsonl{files.COMPRESSED}").exists():
                manifest.id = layout.transcript_id(name) or manifest.id
            name = layout.in_project(manifest.folder, name)
        manifest.files[name] = _describe(path, stored)
    manifest.in_place_since = manifest.checked_at = path.stat().st_mtime
    return manifest


def _describe(folder: Path, stored: Path) -> KeptFile:
    status = stored.stat()
    try:
        with files.open_content(stored) as file:
            size, checksum = _checksum(file, None)
    except OSError:
        size, checksum = status.st_size, _DAMAGED
    relative = str(stored.relative_to(folder))
    return KeptFile(relative, size, checksum, status.st_size, status.st_mtime_ns)
