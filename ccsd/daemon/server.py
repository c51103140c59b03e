"""The ZeroMQ socket. One thread owns it, and a pool of others works out the replies."""

import os
import queue
import threading
from collections.abc import Callable
from contextlib import suppress

import zmq

from ccsd.protocol.base import LARGEST_REQUEST

Frames = list[bytes]

# Requests that wait for a session to go quiet must not hold up the queries behind them.
_MOST_THREADS = 128


class Server:
    def __init__(self, path: str, respond: Callable[[Frames], Frames]) -> None:
        """The caller holds the daemon's lock, without which a second bind steals the path."""
        self._path, self._respond = path, respond
        self._requests: queue.SimpleQueue[tuple[Frames, Frames]] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[Frames] = queue.SimpleQueue()
        self._threads = self._unanswered = 0
        self._doorbell, self.doorbell = os.pipe()
        os.set_blocking(self.doorbell, False)
        self._context = zmq.Context()
        self._socket = self._context.socket(zmq.ROUTER)
        self._socket.setsockopt(zmq.MAXMSGSIZE, LARGEST_REQUEST)
        self._socket.setsockopt(zmq.BACKLOG, 512)
        self._socket.bind(f"ipc://{path}")
        os.chmod(path, 0o600)
        self._inode = os.stat(path).st_ino

    def serve(self, stopping: threading.Event) -> None:
        """Until `stopping` is set and a byte is written to `doorbell`."""
        poller = zmq.Poller()
        poller.register(self._socket, zmq.POLLIN)
        poller.register(self._doorbell, zmq.POLLIN)
        while not stopping.is_set():
            ready = dict(poller.poll())
            if self._doorbell in ready:
                os.read(self._doorbell, 4096)
                self._send_replies()
            if self._socket in ready:
                self._accept(self._socket.recv_multipart())
        with suppress(FileNotFoundError):
            if os.stat(self._path).st_ino == self._inode:
                os.unlink(self._path)

    def close(self) -> None:
        """Lets the replies that are nearly done go out, the one to `stop` above all."""
        with suppress(queue.Empty):
            while self._unanswered:
                self._socket.send_multipart(self._replies.get(timeout=1))
                self._unanswered -= 1
        self._socket.close(linger=500)
        self._context.term()

    def ring(self) -> None:
        with suppress(BlockingIOError):
            os.write(self.doorbell, b".")

    def _accept(self, frames: Frames) -> None:
        # REQ sockets put an empty frame between the route and the message; DEALERs need not.
        split = frames.index(b"", 1, 3) + 1 if b"" in frames[1:3][: len(frames) - 2] else 1
        self._requests.put((frames[:split], frames[split:]))
        self._unanswered += 1
        if self._threads < min(self._unanswered, _MOST_THREADS):
            self._threads += 1
            threading.Thread(target=self._work, name="request", daemon=True).start()

    def _send_replies(self) -> None:
        while not self._replies.empty():
            self._socket.send_multipart(self._replies.get())
            self._unanswered -= 1

    def _work(self) -> None:
        while True:
            route, message = self._requests.get()
            self._replies.put(route + self._respond(message))
            self.ring()
