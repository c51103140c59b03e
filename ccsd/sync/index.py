"""What a machine writes at the target. Everything that is read from there is checked here."""

import re
import struct
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
import pyzstd

from ccsd.catalog.remote import family_of, has_turn
from ccsd.catalog.session import Session
from ccsd.claude import layout
from ccsd.errors import CcsdError

FORMAT = 1
LARGEST_INDEX = 256 << 20
ANY_FOLDER = "-"  # in place of the project folder, which differs from machine to machine
MACHINE_ID = "[0-9a-f]{16}"
INDEX_PATH = re.compile(rf"({MACHINE_ID})/index\.(\d{{10}})\.[0-9a-f]{{8}}\.json\.zst")

T = TypeVar("T")
_ID = layout.SESSION_ID.pattern
SessionId = Annotated[str, msgspec.Meta(pattern=rf"\A{_ID}\Z")]
StoredName = Annotated[str, msgspec.Meta(pattern=rf"\A{_ID}(?:\.[0-9a-z]{{1,16}}){{1,3}}\.zst\Z")]
Digest = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{16}\Z")]
Number = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
Seconds = Annotated[float, msgspec.Meta(ge=0, le=2**37)]
Text = Annotated[str, msgspec.Meta(pattern=r"\A[^\x00]*\Z", max_length=4096)]


class File(msgspec.Struct, frozen=True, gc=False):
    stored: StoredName  # never given to other content, so no file at the target is overwritten
    stored_size: Number
    size: Number
    crc32: Number
    mtime_ns: Number
    mode: Number


class Project(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    path: Text
    remotes: tuple[Text, ...] = ()  # of its git repository, as `host/path`
    subfolder: Text = ""  # in that repository


class Entry(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One version of one session."""

    id: SessionId
    project: Project
    turn: Digest  # of the newest one
    messages: Number
    files: dict[Text, File]  # by name under a Claude home
    is_open: bool = False
    cut_from: SessionId | None = None  # the session that held this before it was cut or replaced
    earlier: tuple[StoredName, ...] = ()  # side files that a different file has replaced
    start: Digest = "0" * 16  # of the first message

    def __post_init__(self) -> None:
        if layout.transcript_name(ANY_FOLDER, self.id) not in self.files:
            raise ValueError("a session has no transcript")
        if not all(layout.is_portable(name, ANY_FOLDER, self.id) for name in self.files):
            raise ValueError("a file lies outside its session")

    @property
    def transcript(self) -> File:
        return self.files[layout.transcript_name(ANY_FOLDER, self.id)]

    @property
    def stored_names(self) -> set[str]:
        return {*(file.stored for file in self.files.values()), *self.earlier}

    def is_within(self, session_id: str, digests: bytes) -> bool:
        """Whether a session of its family, with these messages, has got as far as it."""
        turn = int(self.turn, 16)
        return has_turn(digests, turn) if turn else session_id == self.id

    def is_held_by(self, session: Session) -> bool:
        """Not by a transcript that has lost its start."""
        digests = session.summary.digests
        return self.is_within(session.id, digests) and has_turn(digests, int(self.start, 16))


class Deletion(msgspec.Struct, frozen=True, gc=False):
    """Names the messages that were deleted, so that it never covers a turn that came later."""

    id: SessionId
    digests: bytes

    @classmethod
    def of(cls, session_id: str, keys: Iterable[int]) -> "Deletion":
        return cls(session_id, b"".join(key.to_bytes(8, "little") for key in keys))

    def without(self, keys: Collection[int]) -> "Deletion":
        ours = (key for (key,) in struct.iter_unpack("<Q", self.digests))
        return Deletion.of(self.id, (key for key in ours if key not in keys))


class Index(msgspec.Struct, kw_only=True, gc=False):
    format: int = FORMAT
    machine: str
    number: Number = 0
    name: Annotated[Text, msgspec.Meta(min_length=1)]
    home: Text
    joined_at: Seconds
    synced_at: Seconds = 0
    sessions: list[Entry] = []
    deletions: list[Deletion] = []
    superseded: list[StoredName] = []  # what only the index before this one needs


class Deletions:
    def __init__(self, deletions: Iterable[Deletion]) -> None:
        self._by_family: dict[str, list[Deletion]] = defaultdict(list)
        for deletion in deletions:
            self._by_family[family_of(deletion.id)].append(deletion)

    def covering(self, entry: Entry) -> list[Deletion]:
        related = self._by_family.get(family_of(entry.id), ())
        return [each for each in related if entry.is_within(each.id, each.digests)]


def stored_path(machine: str, stored: str) -> str:
    """In 16 folders, as FAT holds only a few thousand long names in one."""
    return f"{machine}/{stored[0].lower()}/{stored}"


class _Format(msgspec.Struct):
    format: int = FORMAT


def encode(value: object) -> bytes:
    return pyzstd.compress(msgspec.json.encode(value), {pyzstd.CParameter.checksumFlag: 1})


def read(path: Path, kind: type[T]) -> T | None:
    """None if it is missing or damaged."""
    try:
        with pyzstd.ZstdFile(path) as file:
            content = file.read(LARGEST_INDEX)
        require_format(msgspec.json.decode(content, type=_Format).format)
        return msgspec.json.decode(content, type=kind)
    except (FileNotFoundError, EOFError, pyzstd.ZstdError, ValueError, RecursionError):
        return None


def require_format(found: int) -> None:
    if found != FORMAT:
        raise CcsdError(f"the backup has format {found}; upgrade ccsd to read it", "refused")
