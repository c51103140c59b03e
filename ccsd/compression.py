"""Zstandard's seekable format, which plain `zstd -d` also opens."""

import errno
import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from ccsd import system
from ccsd.errors import CcsdError

try:
    import pyzstd
except ImportError as missing:  # from Python 3.14 on, pyzstd needs the standard library's _zstd
    raise CcsdError(
        f"this Python has no Zstandard ({missing}), which kept copies need; install ccsd "
        "with another, such as by `uv tool install --managed-python .`"
    ) from None

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

# A seek decompresses at most one frame.
FRAME = 1 << 19
_TABLE_START, _TABLE_END = 0x184D2A5E, 0x8F92EAB1
_OPTIONS: dict[int, int] = {
    pyzstd.CParameter.compressionLevel: 1,
    pyzstd.CParameter.checksumFlag: 1,
}


def compressing(file: BinaryIO) -> pyzstd.SeekableZstdFile:
    return pyzstd.SeekableZstdFile(
        file, "w", level_or_option=_OPTIONS, max_frame_content_size=FRAME
    )


@contextmanager
def appending(path: Path) -> Iterator[pyzstd.SeekableZstdFile]:
    """Adds frames in place of the seek table. After a crash, `rebuild_table` makes it again."""
    try:
        with pyzstd.SeekableZstdFile(
            path, "a", level_or_option=_OPTIONS, max_frame_content_size=FRAME
        ) as file:
            yield file
    except OSError:
        rebuild_table(path, at_least=0)
        raise
    with path.open("rb") as written:
        system.sync(written.fileno())


def content_size(path: Path) -> int | None:
    """By the seek table; None if that is damaged."""
    with suppress(OSError), open_compressed(path) as file:
        return file.seek(0, io.SEEK_END)
    return None


def rebuild_table(path: Path, at_least: int) -> None:
    """End the file after its last sound frame, unless that leaves less content than `at_least`."""
    with path.open("r+b") as file:
        frames = list(_sound_frames(file))
        if sum(size for _, size in frames) < at_least:
            return
        table = b"".join(struct.pack("<II", *frame) for frame in frames)
        table += struct.pack("<IBI", len(frames), 0, _TABLE_END)
        file.seek(sum(packed for packed, _ in frames))
        file.truncate()
        file.write(struct.pack("<II", _TABLE_START, len(table)) + table)
        file.flush()
        system.sync(file.fileno())


def _sound_frames(file: BinaryIO) -> Iterator[tuple[int, int]]:
    """The compressed and the plain size of each, up to the first damage or the seek table."""
    with suppress(pyzstd.ZstdError):
        while data := file.read(2 * FRAME):
            packed = pyzstd.get_frame_size(data)
            if not (size := len(pyzstd.decompress(data[:packed]))):
                return
            file.seek(packed - len(data), io.SEEK_CUR)
            yield packed, size


def open_compressed(path: str | Path) -> BinaryIO:
    return cast(BinaryIO, io.BufferedReader(_Decompressed(str(path)), 1 << 16))


class _Decompressed(io.RawIOBase):
    """Reports a damaged copy as OSError, which every reader of a plain file handles already."""

    def __init__(self, path: str) -> None:
        self._path = path
        with self._reporting_damage():
            self._file = pyzstd.SeekableZstdFile(path, "r")

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except (pyzstd.ZstdError, pyzstd.SeekableFormatError, EOFError) as error:
            raise OSError(errno.EIO, "The kept copy is damaged", self._path) from error

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        with self._reporting_damage():
            return self._file.readinto(buffer)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        with self._reporting_damage():
            return self._file.seek(offset, whence)

    def close(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()
        super().close()
