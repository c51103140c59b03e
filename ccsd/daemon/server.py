"""The two ZeroMQ sockets: one answers requests, and one publishes events."""

import os
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

import zmq

from ccsd import project_files
from ccsd.file_questions import ANSWER, ANSWERING_PEER, QUESTION
from ccsd.locations import Locations
from ccsd.protocol.base import LARGEST_REQUEST

Frames = list[bytes]

# Requests that wait for a session to go quiet must not hold up the queries behind them.
_MOST_THREADS = 128
_ANSWER_TIMEOUT = 10.0
_LONGEST_SUBSCRIPTION = 1024
_MOST_UNREAD_EVENTS = 1000  # for each subscriber; later ones are dropped


class _Bound:
    """A private socket. Bind it only with the daemon's lock: ZeroMQ lets a second bind steal it."""

    def __init__(self, kind: int, path: str, options: dict[int, int]) -> None:
        self.socket: zmq.Socket[bytes] = zmq.Context.instance().socket(kind)
        for option, value in options.items():
            self.socket.setsockopt(option, value)
        self.socket.bind(f"ipc://{path}")
        os.chmod(path, 0o600)
        self._path, self._inode = path, os.stat(path).st_ino

    def unlink(self) -> None:
        with suppress(FileNotFoundError):
            if os.stat(self._path).st_ino == self._inode:
                os.unlink(self._path)


class Server:
    """One thread owns the request socket, and a pool of others works out the replies."""

    def __init__(self, locations: Locations, respond: Callable[[Frames], Frames]) -> None:
        self._respond = respond
        self._requests: queue.SimpleQueue[tuple[Frames, Frames]] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[Frames] = queue.SimpleQueue()
        self._questions: queue.SimpleQueue[Frames] = queue.SimpleQueue()
        self._answers: dict[bytes, queue.SimpleQueue[Frames]] = {}  # by the peer's identity
        self._threads = self._unanswered = 0
        self._doorbell, self.doorbell = os.pipe()
        os.set_blocking(self.doorbell, False)
        # This one first, so that whoever gets an answer can also subscribe.
        self._events = _Bound(
            zmq.PUB,
            locations.events_socket,
            {zmq.MAXMSGSIZE: _LONGEST_SUBSCRIPTION, zmq.SNDHWM: _MOST_UNREAD_EVENTS},
        )
        self._publishing = threading.Lock()
        self._router = _Bound(
            zmq.ROUTER, locations.socket, {zmq.MAXMSGSIZE: LARGEST_REQUEST, zmq.BACKLOG: 512}
        )
        self._socket = self._router.socket

    def publish(self, messages: list[bytes]) -> None:
        """From any thread. It never waits for a subscriber."""
        with self._publishing:
            if not (socket := self._events.socket).closed:
                socket.getsockopt(zmq.EVENTS)  # takes in new subscribers, which a send may put off
                for message in messages:
                    socket.send(message)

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
        self._router.unlink()
        self._events.unlink()

    def close(self) -> None:
        """Lets the replies that are nearly done go out, the one to `stop` above all."""
        with suppress(queue.Empty):
            while self._unanswered:
                self._socket.send_multipart(self._replies.get(timeout=1))
                self._unanswered -= 1
        self._socket.close(linger=500)
        with self._publishing:
            self._events.socket.close(linger=50)
        zmq.Context.instance().term()

    def ring(self) -> None:
        with suppress(BlockingIOError):
            os.write(self.doorbell, b".")

    def _accept(self, frames: Frames) -> None:
        # REQ sockets put an empty frame between the route and the message; DEALERs need not.
        split = frames.index(b"", 1, 3) + 1 if b"" in frames[1:3][: len(frames) - 2] else 1
        if len(frames) == split + 3 and frames[split] == ANSWER and frames[split + 1].isdigit():
            if answers := self._answers.get(frames[0]):
                answers.put(frames[split + 1 :])
            return
        self._requests.put((frames[:split], frames[split:]))
        self._unanswered += 1
        if self._threads < min(self._unanswered, _MOST_THREADS):
            self._threads += 1
            threading.Thread(target=self._work, name="request", daemon=True).start()

    def _send_replies(self) -> None:
        while not self._questions.empty():
            self._socket.send_multipart(self._questions.get())
        while not self._replies.empty():
            self._socket.send_multipart(self._replies.get())
            self._unanswered -= 1

    def _work(self) -> None:
        while True:
            route, message = self._requests.get()
            ask_peer: project_files.AskPeer = project_files.no_peer
            if route[0].startswith(ANSWERING_PEER):
                self._answers[route[0]] = queue.SimpleQueue()
                ask_peer = cache(partial(self._ask, route))  # a request repeats most questions
            with project_files.asking(ask_peer):
                reply = self._respond(message)
            self._answers.pop(route[0], None)
            self._replies.put(route + reply)
            self.ring()

    def _ask(self, route: Frames, question: bytes, path: bytes) -> Frames | None:
        if answers := self._answers.get(route[0]):
            self._questions.put([*route, QUESTION, question, path])
            self.ring()
            with suppress(queue.Empty):
                return answers.get(timeout=_ANSWER_TIMEOUT)
            self._answers.pop(route[0], None)  # a late answer would be taken for the next one's
        return None
