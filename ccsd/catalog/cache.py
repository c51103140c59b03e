"""The catalog as saved between runs, and a head start on what it lacks. Safe to delete."""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO
from zlib import crc32

import msgspec

from ccsd.catalog.session import Part, Session
from ccsd.catalog.tree import unknown_transcripts
from ccsd.claude.summary import summarise
from ccsd.files import atomic_write, remove_partials

# Raise it whenever Session or Summary changes in shape or meaning.
_HEADER = b"ccsd catalog 4\n"
_FRAME_HEAD = struct.Struct("<II")
_LONGEST_FRAME = 1 << 27
_WORTH_A_PROCESS = 32 << 20
_MOST_PROCESSES = 4


def save(path: Path, sessions: list[Session]) -> None:
    with atomic_write(path) as file:
        file.write(_HEADER)
        file.writelines(map(_frame, sessions))


def load(path: Path) -> list[Session]:
    with suppress(OSError):
        remove_partials(path.parent)
        with path.open("rb") as file:
            if file.read(len(_HEADER)) == _HEADER:
                return list(_read_frames(file))
    return []


def _frame(session: Session) -> bytes:
    """One at a time, or a large catalog would be in memory twice."""
    body = msgspec.msgpack.encode(session)
    return _FRAME_HEAD.pack(len(body), crc32(body)) + body


def _read_frames(file: BinaryIO) -> Iterator[Session]:
    """Up to the first damage."""
    decode = msgspec.msgpack.Decoder(Session).decode
    with suppress(struct.error, msgspec.DecodeError):
        while True:
            length, checksum = _FRAME_HEAD.unpack(file.read(_FRAME_HEAD.size))
            if length > _LONGEST_FRAME or crc32(body := file.read(length)) != checksum:
                return
            yield decode(body).share_values()  # at once, so that the next one reuses the memory


class HeadStart:
    """Reads unknown transcripts in child processes while the daemon imports its libraries.

    It forks, so it must be made before any thread is. What a child fails to read, the catalog
    reads by itself.
    """

    def __init__(self, path: Path, claude_home: str) -> None:
        self._sessions = load(path)
        self._children: list[tuple[int, int]] = []
        known = {session.transcript.path for session in self._sessions}
        unknown = sorted(unknown_transcripts(claude_home, known), key=lambda part: part.size)
        worthwhile = sum(part.size for part in unknown) // _WORTH_A_PROCESS
        count = min(worthwhile, os.cpu_count() or 1, _MOST_PROCESSES)
        for share in range(count):
            self._fork(unknown[share::count])

    def _fork(self, share: list[Part]) -> None:
        receiver, sender = os.pipe()
        if pid := os.fork():
            os.close(sender)
            self._children.append((pid, receiver))
            return
        try:
            # Above all the daemon's lock, which must die with the daemon.
            os.closerange(3, sender)
            os.closerange(sender + 1, sender + 64)
            # All of them first, since the daemon may be reading another child's pipe.
            frames = [_frame(session) for part in share if (session := _read(part))]
            with open(sender, "wb") as pipe:
                pipe.writelines(frames)
        finally:
            os._exit(0)

    def collect(self) -> list[Session]:
        sessions, self._sessions = self._sessions, []
        while self._children:
            pid, receiver = self._children.pop()
            with open(receiver, "rb") as pipe:
                sessions += _read_frames(pipe)
            os.waitpid(pid, 0)
        return sessions


def _read(part: Part) -> Session | None:
    try:
        with part.open() as file:
            summary = summarise(file)
    except OSError:
        return None
    return Session.of(("home", "", part.name[:36]), part, summary)
