"""Looking into project folders. Code that can run in the daemon does so only through this module.

macOS denies a launch agent such folders as Documents, or blocks it on a dialog, and a network mount
can hang. So the daemon looks from another thread, with a time limit. If that fails, it asks the
ccsctl that sent the request, which has the terminal's rights. Background work has no one to ask: it
uses the last such answer, and without one takes the file for absent.
"""

import errno
import os
import stat
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue

from ccsd import file_questions, system
from ccsd.errors import OutOfReach

Answer = list[bytes]
AskPeer = Callable[[bytes, bytes], Answer | None]  # None if no answer came

_TIME_LIMIT = 2.0
_TRUSTED_FOR = 1.0  # a look that has just returned is repeated without the other thread
_MOST_REMEMBERED = 4096
_EPERM, _EACCES = (b"%d" % number for number in (errno.EPERM, errno.EACCES))


def is_dir(path: str) -> bool:
    return stat.S_ISDIR(_mode(b"mode", path))


def is_file(path: str) -> bool:
    return stat.S_ISREG(_mode(b"mode", path))


def exists(path: str) -> bool:
    """Also true of a broken link."""
    return bool(_mode(b"lmode", path))


def read_text(path: str) -> str:
    """The first MiB of a regular file; empty if there is none."""
    with suppress(OSError):
        return os.fsdecode(_look(b"read", path))
    return ""


def folders_in(path: str) -> list[str]:
    """Their names, without links."""
    with suppress(OSError):
        return sorted(filter(None, os.fsdecode(_look(b"folders", path)).split("\0")))
    return []


def recorded_path(path: str) -> str:
    """A directory as Claude Code would record it: without links, and spelled as on the disk."""
    try:
        real = os.fsdecode(_look(b"real", path))
    except OSError:  # then resolve as much of it as can be seen
        parent, name = os.path.split(os.path.abspath(path))
        folder = recorded_path(parent) if name else parent
        with suppress(OSError):
            name = os.fsdecode(_look(b"link", os.path.join(folder, name)))
        real = os.path.normpath(os.path.join(folder, name))
    return system.composed(real)


def is_within_reach(path: str) -> bool:
    """Whether this process may open the file or folder by itself, should it exist."""
    return not _access or _is_usable(_access.look_alone(b"open", os.fsencode(path)))


def require_reach(*paths: str) -> None:
    """Before work that is too large for single questions. ccsctl then does all of it by itself."""
    for path in paths:
        if not is_within_reach(path):
            raise OutOfReach(path)


def _mode(question: bytes, path: str) -> int:
    with suppress(OSError):
        return int(_look(question, path))
    return 0


def _look(question: bytes, path: str) -> bytes:
    answer = _access.look if _access else file_questions.answer_in_time
    number, result = answer(question, os.fsencode(path))
    if int(number):
        raise OSError(int(number), os.strerror(int(number)), path)
    return result


def _is_usable(answer: Answer | None) -> bool:
    """A file's mode is taken for the truth if no one with other rights can be asked."""
    if answer is None or answer[0] == _EPERM:
        return False
    return answer[0] != _EACCES or _request.ask_peer is no_peer


def no_peer(_question: bytes, _path: bytes) -> None:
    """For the request of a program that answers no questions."""


class _Request(threading.local):
    ask_peer: AskPeer | None = None  # None in background work


@contextmanager
def asking(ask_peer: AskPeer | None) -> Iterator[None]:
    earlier, _request.ask_peer = _request.ask_peer, ask_peer
    try:
        yield
    finally:
        _request.ask_peer = earlier


class _DaemonAccess:
    def __init__(self, user_home: str, is_launch_agent: bool) -> None:
        self._home, self._is_launch_agent = os.path.realpath(user_home), is_launch_agent
        self._idle: list[SimpleQueue[tuple[bytes, bytes, SimpleQueue[Answer]]]] = []
        self._overdue: dict[bytes, SimpleQueue[Answer]] = {}  # by `_area_of`
        self._returned_at: dict[tuple[bytes, bytes], float] = {}
        self._from_peers: dict[tuple[bytes, bytes], Answer] = {}

    def look(self, question: bytes, path: bytes) -> Answer:
        if (answer := self.look_alone(question, path)) and _is_usable(answer):
            return answer
        if (ask_peer := _request.ask_peer) is None:
            return self._from_peers.get((question, path), [_EPERM, b""])
        if (answer := ask_peer(question, path)) is None:
            raise OutOfReach(os.fsdecode(path))
        if len(self._from_peers) >= _MOST_REMEMBERED:
            self._from_peers.clear()
        self._from_peers[question, path] = answer
        return answer

    def look_alone(self, question: bytes, path: bytes) -> Answer | None:
        """None if it hangs, or would needlessly bring up a dialog."""
        if self._is_launch_agent and _request.ask_peer is not no_peer:
            if system.is_guarded_by_macos(os.fsdecode(path), self._home):
                return None
        if self._overdue and (late := self._overdue.get(self._area_of(path))) and late.empty():
            return None
        if time.monotonic() - self._returned_at.get((question, path), -_TRUSTED_FOR) < _TRUSTED_FOR:
            return file_questions.answer(question, path)
        answers: SimpleQueue[Answer] = SimpleQueue()
        try:
            questions = self._idle.pop()
        except IndexError:
            questions = SimpleQueue()
            threading.Thread(target=self._serve, args=[questions], name="look", daemon=True).start()
        questions.put((question, path, answers))
        try:
            answer = answers.get(timeout=_TIME_LIMIT)
        except Empty:
            self._overdue[self._area_of(path)] = answers
            return None
        if len(self._returned_at) >= _MOST_REMEMBERED:
            self._returned_at.clear()
        self._returned_at[question, path] = time.monotonic()
        return answer

    def _serve(self, questions: "SimpleQueue[tuple[bytes, bytes, SimpleQueue[Answer]]]") -> None:
        while True:
            question, path, answers = questions.get()
            answer = file_questions.answer(question, path)
            self._idle.append(questions)
            answers.put(answer)

    def _area_of(self, path: bytes) -> bytes:
        """What hangs as one, such as ~/Documents or /mnt/server, costs one wait and one thread."""
        home = os.fsencode(self._home) + b"/"
        return b"/".join(path.split(b"/")[: home.count(b"/") + 1 if path.startswith(home) else 3])


_request = _Request()
_access: _DaemonAccess | None = None  # None in ccsctl, which simply looks


def become_daemon(user_home: str, is_service: bool) -> None:
    global _access
    _access = _DaemonAccess(user_home, is_launch_agent=is_service and system.IS_MACOS)
