"""The careful ways to read and write a file, shared by every feature."""

import errno
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

import msgspec

from ccsd import system

CHUNK = 1 << 20
_BUFFER = 1 << 16  # a larger one slows down the reading of a single record
COMPRESSED = ".zst"
PARTIAL = ".ccsd-partial"
NO_HARD_LINK = {errno.EXDEV, errno.EPERM, errno.EMLINK, errno.ENOTSUP, errno.ENOSYS}


def open_content(path: str | Path) -> BinaryIO:
    """A seekable reader of a session's file, whether it is plain or a kept copy."""
    if str(path).endswith(COMPRESSED):
        from ccsd.compression import open_compressed

        return open_compressed(path)
    return open(path, "rb", buffering=_BUFFER)


def holds(fuller: Path, other: Path) -> bool:
    """Whether `fuller` equals or extends `other`, so that losing `other` loses nothing."""
    if fuller.samefile(other):
        return True
    with fuller.open("rb") as long, other.open("rb") as short:
        while chunk := short.read(CHUNK):
            if long.read(len(chunk)) != chunk:
                return False
    return True


def make_folder(folder: Path) -> None:
    """Create a private folder and its parents, durably."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(0o700, exist_ok=True)
        sync(folder.parent)


def sync(path: Path) -> None:
    """Make a file's content, or a folder's entries, survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        system.sync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def atomic_write(path: Path, *, replace: bool = True) -> Iterator[BinaryIO]:
    """Write a private file that appears whole and durable, or not at all.

    Without `replace`, an existing file raises FileExistsError and stays as it is.
    """
    make_folder(path.parent)
    descriptor, partial = tempfile.mkstemp(PARTIAL, ".", path.parent)
    try:
        with open(descriptor, "wb") as file:
            yield cast(BinaryIO, file)
            file.flush()
            system.sync(descriptor)
        if replace:
            os.replace(partial, path)
        else:
            _publish(partial, path)
        sync(path.parent)
    except OSError as error:
        error.filename = error.filename or str(path)  # a full disk names no file
        raise
    finally:
        with suppress(FileNotFoundError):
            os.unlink(partial)


def _publish(partial: str, path: Path) -> None:
    try:
        os.link(partial, path)
    except OSError as error:
        if error.errno not in NO_HARD_LINK or os.path.lexists(path):
            raise
        os.rename(partial, path)


def write_file(path: Path, content: bytes, *, replace: bool = True) -> None:
    with atomic_write(path, replace=replace) as file:
        file.write(content)


def copy_file(source: Path, target: Path, *, replace: bool = True) -> None:
    """With its mode and its times."""
    with source.open("rb") as original, atomic_write(target, replace=replace) as copy:
        shutil.copyfileobj(original, copy, CHUNK)
        copy.flush()
        status = os.fstat(original.fileno())
        os.chmod(copy.fileno(), status.st_mode & 0o777)
        os.utime(copy.fileno(), ns=(status.st_atime_ns, status.st_mtime_ns))


def write_json(path: Path, value: object) -> None:
    """Unlike msgspec, the json module can spell a file name that is not UTF-8."""
    write_file(path, json.dumps(msgspec.to_builtins(value)).encode())


def remove_partials(folder: Path) -> None:
    """Remove what a killed `atomic_write` left behind."""
    for partial in folder.glob(f".*{PARTIAL}"):
        partial.unlink(missing_ok=True)


def append_line(path: Path, line: bytes) -> None:
    """Append to an existing file in one write, on a line of its own even after a torn one."""
    with open(os.open(path, os.O_RDWR | os.O_APPEND), "r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        is_torn = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
        content = (b"\n" if is_torn else b"") + line + b"\n"
        if file.write(content) < len(content):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))
        system.sync(file.fileno())


def files_under(path: Path) -> Iterator[Path]:
    """`path` itself, or the files, links and empty folders below it. Follows no link."""
    if path.is_dir() and not path.is_symlink():
        children = sorted(path.iterdir())
        if not children:
            yield path
        for child in children:
            yield from files_under(child)
    elif path.is_symlink() or (path.is_file() and not path.name.endswith(PARTIAL)):
        yield path


def remove_empty_folders(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def disk_usage(folder: Path) -> int:
    """In bytes, as `du` counts them. What is missing, or vanishes meanwhile, takes none."""
    blocks = 0
    for parent, _, names in os.walk(folder):
        for name in (".", *names):
            with suppress(OSError):
                blocks += os.lstat(f"{parent}/{name}").st_blocks
    return blocks * 512
