"""Zstandard's seekable format, which plain `zstd -d` also opens."""

import errno
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

import pyzstd

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

# A seek decompresses at most one frame.
FRAME = 1 << 19
_OPTIONS: dict[int, int] = {
    pyzstd.CParameter.compressionLevel: 1,
    pyzstd.CParameter.checksumFlag: 1,
}


def compressing(file: BinaryIO) -> pyzstd.SeekableZstdFile:
    return pyzstd.SeekableZstdFile(
        file, "w", level_or_option=_OPTIONS, max_frame_content_size=FRAME
    )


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
