"""The operations on the target. Paths are those inside its encrypted folder."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import msgspec

from ccsd.claude.reader import decode
from ccsd.errors import CcsdError
from ccsd.locations import Locations
from ccsd.sync import index
from ccsd.sync.rclone import ENCRYPTED, FOLDER, NOT_FOUND, PLAIN, Outcome, Rclone
from ccsd.sync.settings import SyncSettings, key_digest

BATCH = 256 << 20  # bytes, after which what has travelled is put to use
_MARKER = "ccsd-sync.json"
_SHORT_TIMEOUT = 120.0  # a mount whose server is gone never answers
# crypt authenticates every block, and the index has a checksum of each whole file.
_COPY = ("copy", "--no-traverse", "--ignore-checksum", "--transfers=8")
_NAMED = "--files-from-raw=-"


class _Marker(msgspec.Struct):
    """The one file that is not encrypted. rclone alone cannot tell a wrong key from no backup."""

    format: int
    key_digest: str = ""


class IndexFile(NamedTuple):
    number: int
    machine: str
    path: str


class Target:
    def __init__(self, locations: Locations, settings: SyncSettings, key: str) -> None:
        self.rclone = Rclone(locations, settings, key)
        self._shown, self._digest = settings.shown_target, key_digest(key)

    def require_no_backup(self) -> None:
        if self._marker() or self.rclone.require(self._list(PLAIN + FOLDER)):
            raise CcsdError(
                f"{self._shown} holds a backup already; `ccsctl sync join` takes its key", "refused"
            )

    def create(self) -> None:
        content = msgspec.json.encode(_Marker(index.FORMAT, self._digest))
        writing = self.rclone.run("rcat", PLAIN + _MARKER, stdin=content, timeout=_SHORT_TIMEOUT)
        self.rclone.require(writing)

    def require_backup(self) -> None:
        """Also what keeps us from writing into the empty mount point of an unplugged disk."""
        if marker := self._marker():
            index.require_format(marker.format)
        if (marker and marker.key_digest == self._digest) or self.indexes():
            return
        if marker:
            raise CcsdError(f"the key does not fit the backup in {self._shown}", "refused")
        raise CcsdError(f"there is no backup in {self._shown}; is it connected?", "not_found")

    def _marker(self) -> _Marker | None:
        outcome = self.rclone.run("cat", "--count=4096", PLAIN + _MARKER, timeout=_SHORT_TIMEOUT)
        return None if outcome.code in NOT_FOUND else decode(self.rclone.require(outcome), _Marker)

    def _list(self, place: str, *options: str, timeout: float = _SHORT_TIMEOUT) -> Outcome:
        outcome = self.rclone.run("lsf", *options, place, timeout=timeout)
        return Outcome(0, b"", "") if outcome.code in NOT_FOUND else outcome

    def _sizes(self, folder: str, *options: str, timeout: float) -> dict[str, int]:
        options = ("-R", "--files-only", "--format=sp", *options)
        listing = self.rclone.require(self._list(ENCRYPTED + folder, *options, timeout=timeout))
        rows = (line.partition(";") for line in listing.decode(errors="replace").splitlines())
        return {path: int(size) if size.isdecimal() else -1 for size, _, path in rows}

    def indexes(self) -> list[IndexFile]:
        """Of all machines, the newest first. It takes one request for each machine, and one."""
        sizes = self._sizes("", "--max-depth=2", timeout=_SHORT_TIMEOUT)
        found = (index.INDEX_PATH.fullmatch(p) for p, n in sizes.items() if n < index.LARGEST_INDEX)
        return sorted((IndexFile(int(m[2]), m[1], m[0]) for m in found if m), reverse=True)

    def sizes(self, machine: str) -> dict[str, int]:
        """Of the sessions' files in a machine's folder."""
        sizes = self._sizes(machine, timeout=30 * _SHORT_TIMEOUT)
        return {f"{machine}/{path}": size for path, size in sizes.items() if "/" in path}

    def readable(self, machine: str) -> set[str]:
        """Downloads and decrypts every file in a machine's folder."""
        outcome = self.rclone.run("hashsum", "crc32", "--download", ENCRYPTED + machine)
        rows = (line.split(None, 1) for line in outcome.output.decode(errors="replace").split("\n"))
        return {f"{machine}/{row[1]}" for row in rows if len(row) == 2 and len(row[0]) == 8}

    def upload(self, folder: Path, overwrite: bool = False) -> None:
        """What an interrupted upload has put there already is not sent again."""
        choice = "--ignore-times" if overwrite else "--size-only"
        self.rclone.require(self.rclone.run(*_COPY, choice, str(folder), ENCRYPTED))

    def download(self, paths: Collection[str], folder: Path) -> None:
        """Gets those that it can. The caller checks each one."""
        if paths:
            self.rclone.run(*_COPY, _NAMED, ENCRYPTED, str(folder), stdin="\n".join(paths).encode())

    def remove(self, paths: Collection[str]) -> None:
        if paths:
            names = "\n".join(paths).encode()
            outcome = self.rclone.run("delete", "--no-traverse", _NAMED, ENCRYPTED, stdin=names)
            if outcome.code not in NOT_FOUND:
                self.rclone.require(outcome)
