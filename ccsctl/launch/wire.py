"""The REQ and SUB sides of ZMTP 3.0 (ZeroMQ RFC 23) with the NULL mechanism.

Importing pyzmq, or even `socket`, would cost more than the rest of a query, so this module uses
only what is built into Python.
"""

import _socket
import os

from ccsd import file_questions

_GREETING = b"\xff" + bytes(8) + b"\x7f\x03\x00" + b"NULL".ljust(52, b"\0")
_READY = b"\x05READY\x0bSocket-Type\x00\x00\x00\x03"
_IDENTITY = b"\x08Identity"
_MORE, _LONG, _COMMAND = 1, 2, 4


class Connection:
    """Every failure is an OSError. `timeout` bounds each wait for the daemon."""

    def __init__(self, path: str, timeout: float | None, kind: bytes = b"REQ") -> None:
        self._socket = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        self.path, self._unread = path, b""
        try:
            self._socket.settimeout(timeout)
            self._socket.connect(path)
            # libzmq drops a peer that runs ahead of it, so each step waits for its answer.
            self._socket.sendall(_GREETING)
            if not self._read(len(_GREETING)).startswith(b"\xff"):
                raise ConnectionError("the socket does not speak ZeroMQ")
            name = file_questions.ANSWERING_PEER + os.urandom(8)
            identity = _IDENTITY + len(name).to_bytes(4) + name
            self._socket.sendall(_frame(_COMMAND, _READY + kind + identity))
            self._read_frame()
        except OSError:
            self.close()
            raise

    def request(self, frames: list[bytes], timeout: float | None = None) -> list[bytes]:
        self._socket.settimeout(timeout)
        self.send([b"", *frames])
        while (reply := self.next_reply()) is None:
            pass
        return reply

    def next_reply(self) -> list[bytes] | None:
        """None if the daemon had a question about a file instead, which is then answered."""
        frames = self.receive()[1:]
        if frames[0] != file_questions.QUESTION:
            return frames
        self.send([b"", file_questions.ANSWER, *file_questions.answer_in_time(*frames[1:])])
        return None

    def send(self, frames: list[bytes]) -> None:
        parts = [_frame(_MORE, frame) for frame in frames[:-1]]
        self._socket.sendall(b"".join([*parts, _frame(0, frames[-1])]))

    def is_readable(self, timeout: float | None) -> bool:
        """Also true once the daemon has closed the connection."""
        earlier = self._socket.gettimeout()
        try:
            if not self._unread:
                self._socket.settimeout(timeout)
                self._socket.recv(1, _socket.MSG_PEEK)
        except (TimeoutError, BlockingIOError):
            return False
        finally:
            self._socket.settimeout(earlier)
        return True

    def receive(self) -> list[bytes]:
        frames = []
        while True:
            flags, body = self._read_frame()
            if not flags & _COMMAND:
                frames.append(body)
                if not flags & _MORE:
                    return frames

    def close(self) -> None:
        self._socket.close()

    def _read_frame(self) -> tuple[int, bytes]:
        flags = self._read(1)[0]
        return flags, self._read(int.from_bytes(self._read(8 if flags & _LONG else 1)))

    def _read(self, size: int) -> bytes:
        chunks, have = [self._unread], len(self._unread)
        while have < size:
            chunk = self._socket.recv(1 << 16)
            if not chunk:
                raise ConnectionResetError("the daemon closed the connection")
            chunks.append(chunk)
            have += len(chunk)
        data = b"".join(chunks)
        self._unread = data[size:]
        return data[:size]


def _frame(flags: int, body: bytes) -> bytes:
    if len(body) > 255:
        return bytes([flags | _LONG]) + len(body).to_bytes(8) + body
    return bytes([flags, len(body)]) + body
