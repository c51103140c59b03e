"""The catalog as saved between runs, and a head start on what it lacks. Safe to delete."""

import os
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import msgspec

from ccsd.catalog.session import Part, Session
from ccsd.catalog.tree import transcripts
from ccsd.claude.summary import summarise
from ccsd.files import remove_partials, write_file

# Raise it whenever Session or Summary changes in shape or meaning.
_HEADER = b"ccsd catalog 1\n"
_WORTH_A_PROCESS = 32 << 20
_MOST_PROCESSES = 4


def save(path: Path, sessions: list[Session]) -> None:
    body = msgspec.msgpack.encode(sessions)
    write_file(path, _HEADER + crc32(body).to_bytes(4) + body)


def load(path: Path) -> list[Session]:
    with suppress(OSError, msgspec.DecodeError):
        remove_partials(path.parent)
        content = memoryview(path.read_bytes())
        body = content[len(_HEADER) + 4 :]
        if content[: len(_HEADER) + 4] == _HEADER + crc32(body).to_bytes(4):
            return msgspec.msgpack.decode(body, type=list[Session])
    return []


class HeadStart:
    """Reads unknown transcripts in child processes while the daemon imports its libraries.

    It forks, so it must be made before any thread is. What a child fails to read, the catalog
    reads by itself.
    """

    def __init__(self, path: Path, claude_home: str) -> None:
        self._sessions = load(path)
        self._children: list[tuple[int, int]] = []
        known = {session.transcript.path for session in self._sessions}
        unknown = [part for part in transcripts(claude_home) if part.path not in known]
        unknown.sort(key=lambda part: part.size)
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
            with open(sender, "wb") as pipe:
                pipe.write(msgspec.msgpack.encode([s for part in share if (s := _read(part))]))
        finally:
            os._exit(0)

    def collect(self) -> list[Session]:
        sessions, self._sessions = self._sessions, []
        while self._children:
            pid, receiver = self._children.pop()
            with open(receiver, "rb") as pipe, suppress(msgspec.DecodeError):
                sessions += msgspec.msgpack.decode(pipe.read(), type=list[Session])
            os.waitpid(pid, 0)
        return sessions


def _read(part: Part) -> Session | None:
    try:
        with part.open() as file:
            summary = summarise(file)
    except OSError:
        return None
    return Session.of(("home", "", part.name[:36]), part, summary)
