"""One session's kept copy on disk: `kept/<folder>/<id>/`, with a manifest and a `.zst` a file."""

import itertools
import json
import os
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO
from zlib import crc32

import msgspec

from ccsd import files
from ccsd.catalog.session import Part
from ccsd.claude import layout
from ccsd.compression import compressing
from ccsd.errors import CcsdError
from ccsd.store.kept.loss import Loss

if TYPE_CHECKING:
    from _typeshed import SupportsWrite

FORMAT = 1
_MANIFEST = "manifest.json"


class KeptFile(msgspec.Struct, frozen=True, gc=False):
    stored: str
    size: int
    crc32: int
    stored_size: int
    mtime_ns: int
    mode: int = 0o600


class Manifest(msgspec.Struct, kw_only=True, gc=False):
    format: int = FORMAT
    id: str
    folder: str
    files: dict[str, KeptFile] = {}  # by name under the Claude home
    in_place_since: float = 0  # the transcript's ctime when it was last looked at
    checked_at: float = 0
    loss: Loss | None = None
    replaced_by: str | None = None


class _Format(msgspec.Struct):
    format: int = FORMAT


class Copy:
    """Its folder's path decides its id and project folder, so one rename changes either."""

    __slots__ = ("_root", "folder", "id", "manifest")  # there is one for every session

    def __init__(
        self, root: Path, folder: str, session_id: str, manifest: Manifest | None = None
    ) -> None:
        self._root, self.folder, self.id = root, sys.intern(folder), session_id
        self.manifest = manifest = manifest or Manifest(id=self.id, folder=self.folder)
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
            with open(f"{path}/{_MANIFEST}", "rb", buffering=0) as file:
                content = json.loads(file.read())
            if (found := msgspec.convert(content, _Format).format) != FORMAT:
                raise CcsdError(f"{path} has format {found}, which this ccsd cannot read")
            manifest = msgspec.convert(content, Manifest)
        except (FileNotFoundError, ValueError):
            manifest = _rebuild_manifest(Path(path))
        return cls(root, folder, session_id, manifest)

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

    def parts(self) -> list[Part]:
        """The transcript first."""
        prefix, path = f"projects/{self.folder}/", f"{self._root}/{self.folder}/{self.id}"
        names = [name for name in self.files if layout.is_side_text(name.removeprefix(prefix))]
        return [
            Part(name.removeprefix(prefix), f"{path}/{kept.stored}", kept.size, kept.mtime_ns)
            for name in (self.transcript_name, *(n for n in names if n.startswith(prefix)))
            if (kept := self.files.get(name))
        ]

    def title_file(self) -> str | None:
        kept = self.files.get(f"projects/{self.folder}/{self.id}/{layout.TITLE_FILE}")
        return layout.read_title_file(self.path / kept.stored) if kept else None

    def save(self) -> None:
        files.write_json(self.path / _MANIFEST, self.manifest)

    def moved_to(self, folder: str, session_id: str) -> "Copy":
        moved = Copy(self._root, folder, session_id, msgspec.structs.replace(self.manifest))
        files.make_folder(moved.path.parent)
        self.path.rename(moved.path)
        files.sync_folder(moved.path.parent)
        return moved

    def erase(self) -> None:
        shutil.rmtree(self.path)
        files.remove_empty_folders([self.path.parent])

    def is_current(self, name: str, status: os.stat_result) -> bool:
        kept = self.files.get(name)
        return bool(kept and (kept.size, kept.mtime_ns) == (status.st_size, status.st_mtime_ns))

    def is_held_by(self, name: str, source: Path) -> bool:
        """Whether `source` equals or extends what is kept under `name`."""
        kept = self.files[name]
        with source.open("rb") as file:
            return _checksum(file, kept.size) == (kept.size, kept.crc32)

    def put(self, name: str, source: Path, remake: bool = False) -> None:
        """A shorter or different file never replaces a copy; the older one gets a number."""
        kept = self.files.get(name)
        stored = name.removeprefix(f"projects/{self.folder}/") + files.COMPRESSED
        status = source.stat()
        if kept and not self.is_held_by(name, source):
            self._set_aside(self.path / kept.stored)
        elif kept and kept.size == status.st_size and not remake:
            kept = msgspec.structs.replace(kept, mtime_ns=status.st_mtime_ns)
            self.manifest.files = self.files | {name: kept}
            return
        elif kept:
            stored = kept.stored
        files.remove_partials((self.path / stored).parent)
        with source.open("rb") as file, files.atomic_write(self.path / stored) as target:
            with compressing(target) as packed:
                size, checksum = _checksum(file, status.st_size, packed)
            if size < status.st_size:
                raise CcsdError(f"{source} shrank while it was being copied")
            mode = status.st_mode & 0o777
            kept = KeptFile(stored, size, checksum, target.tell(), status.st_mtime_ns, mode)
        self.manifest.files = self.files | {name: kept}

    def _set_aside(self, stored: Path) -> None:
        """A copy, because the manifest names `stored` until the next one is saved."""
        names = (stored.with_suffix(f".{n}.earlier") for n in itertools.count(1))
        if stored.exists():
            aside = next(name for name in names if not name.exists())
            with stored.open("rb") as file, files.atomic_write(aside) as target:
                shutil.copyfileobj(file, target)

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
        kept = self.files[name]
        stored = self.path / kept.stored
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


def _checksum(
    file: BinaryIO, limit: int | None, sink: "SupportsWrite[bytes] | None" = None
) -> tuple[int, int]:
    size = checksum = 0
    while chunk := file.read(files.CHUNK if limit is None else min(files.CHUNK, limit - size)):
        size, checksum = size + len(chunk), crc32(chunk, checksum)
        if sink:
            sink.write(chunk)
    return size, checksum


def _rebuild_manifest(path: Path) -> Manifest:
    """The compressed files check themselves, so a lost manifest loses no session."""
    manifest = Manifest(id=path.name, folder=path.parent.name)
    for stored in path.rglob(f"*{files.COMPRESSED}"):
        relative = str(stored.relative_to(path))
        name = relative.removesuffix(files.COMPRESSED)
        if name.partition("/")[0] not in layout.SESSION_AREAS:
            if not (path / f"{path.name}.jsonl{files.COMPRESSED}").exists():
                manifest.id = layout.transcript_id(name) or manifest.id
            name = f"projects/{manifest.folder}/{name}"
        status = stored.stat()
        try:
            with files.open_content(stored) as file:
                size, checksum = _checksum(file, None)
        except OSError:
            size, checksum = status.st_size, -1  # listed, so that it is reported as damaged
        manifest.files[name] = KeptFile(
            relative, size, checksum, status.st_size, status.st_mtime_ns
        )
    manifest.in_place_since = manifest.checked_at = path.stat().st_mtime
    return manifest
