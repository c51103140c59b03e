"""The questions that ccsd asks about a project's files, and their answers, all as bytes.

The daemon or ccsctl answers them (see project_files.py). The launcher imports this module, so it
imports only what Python has loaded already.
"""

import _thread
import os
import stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

QUESTION, ANSWER = b"question", b"answer"  # the first frame of each, on the socket
ANSWERING_PEER = b"ccsctl-"  # starts the ZeroMQ identity of a program that answers
_LARGEST_FILE = 1 << 20
_EPERM, _EIO, _EINVAL = 1, 5, 22
_TIME_LIMIT, _TIME_LIMIT_FOR_A_PARENT = 4.0, 0.5  # time for a disk to spin up
_hanging: dict[bytes, list[bytes]] = {}  # by folder, the answer that was late


def answer(question: bytes, path: bytes) -> list[bytes]:
    """An error's number, or 0, and the result."""
    try:
        return [b"0", _QUESTIONS[question](path)]
    except OSError as error:
        return [b"%d" % (error.errno or _EINVAL), b""]
    except (KeyError, ValueError):
        return [b"%d" % _EINVAL, b""]


def answer_in_time(question: bytes, path: bytes) -> list[bytes]:
    """For ccsctl. One old project on a dead network mount must not hang commands about others."""
    silent = tuple(folder for folder, late in list(_hanging.items()) if not late)
    if not (path + b"/").startswith(silent):
        if found := _within(_TIME_LIMIT, question, path):
            return found
        # The first folder that hangs stands for all below it, so that they cost one wait.
        parents = (path[: end + 1] for end in range(len(path)) if path.startswith(b"/", end))
        hung = (each for each in parents if not _within(_TIME_LIMIT_FOR_A_PARENT, b"mode", each))
        _hanging[next(hung, path + b"/")] = found
    return [b"%d" % _EIO, b""]


def _within(seconds: float, question: bytes, path: bytes) -> list[bytes]:
    """Empty until the answer comes."""
    found: list[bytes] = []

    def look() -> None:
        found.extend(answer(question, path))
        waiting.release()

    (waiting := _thread.allocate_lock()).acquire()
    _thread.start_new_thread(look, ())
    waiting.acquire(timeout=seconds)
    return found


def _read(path: bytes) -> bytes:
    if not stat.S_ISREG(os.stat(path).st_mode):  # a FIFO would never answer
        raise ValueError
    with open(path, "rb") as file:
        return file.read(_LARGEST_FILE)


def _open(path: bytes) -> bytes:
    """macOS can allow a stat where it denies this."""
    if stat.S_IFMT(os.stat(path).st_mode) in (stat.S_IFREG, stat.S_IFDIR):
        os.close(os.open(path, os.O_RDONLY))
    return b""


def _folders(path: bytes) -> bytes:
    with os.scandir(path) as entries:
        return b"\0".join(entry.name for entry in entries if entry.is_dir(follow_symlinks=False))


def _real(path: bytes) -> bytes:
    try:
        os.stat(path)
    except PermissionError:  # which realpath would hide
        raise
    except OSError:
        pass
    real = b"/"
    for name in os.path.realpath(path).split(b"/"):
        real = os.path.join(real, _as_stored(real, name))
    return real


def _as_stored(folder: bytes, name: bytes) -> bytes:
    """A disk that ignores case takes any spelling of a name, and realpath keeps the typed one."""
    other = os.fsencode(os.fsdecode(name).swapcase())
    if other == name or not os.path.lexists(os.path.join(folder, other)):
        return name
    try:
        names = os.listdir(folder)
    except OSError as error:
        if error.errno == _EPERM:
            raise
        return name
    if name in names or not os.path.lexists(os.path.join(folder, name)):
        return name
    wanted = without_case(os.fsdecode(name))
    return next((each for each in names if without_case(os.fsdecode(each)) == wanted), name)


def without_case(name: str) -> str:
    from unicodedata import normalize

    return normalize("NFC", name.casefold())


_QUESTIONS: "dict[bytes, Callable[[bytes], bytes]]" = {
    b"mode": lambda path: b"%d" % os.stat(path).st_mode,
    b"lmode": lambda path: b"%d" % os.lstat(path).st_mode,
    b"link": lambda path: os.readlink(path),
    b"read": _read,
    b"open": _open,
    b"folders": _folders,
    b"real": _real,
}
