"""The folder in which ccsctl leaves an import for the daemon. It never outlives ccsctl."""

import fcntl
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ccsd import files, system
from ccsd.errors import CcsdError

PREFIX = "inbox-"
GONE = "the daemon was restarted; import the file again"

_LOOK_EVERY = 0.1
_LONGEST_EMPTY = 60


def make(staging: Path) -> str:
    """For the daemon."""
    files.make_folder(staging)
    inbox = tempfile.mkdtemp(prefix=PREFIX, dir=staging)
    threading.Thread(target=_remove_once_abandoned, args=[inbox], daemon=True).start()
    return inbox


def _remove_once_abandoned(inbox: str) -> None:
    deadline = time.monotonic() + _LONGEST_EMPTY
    with suppress(FileNotFoundError):
        # ccsctl takes the lock before it writes, and loses it however it ends.
        while not os.listdir(inbox) and time.monotonic() < deadline:
            time.sleep(_LOOK_EVERY)
        with _held(inbox):
            pass


@contextmanager
def _held(inbox: str) -> Iterator[None]:
    descriptor = os.open(inbox, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        shutil.rmtree(inbox, ignore_errors=True)
        os.close(descriptor)


@contextmanager
def filled(inbox: str, contents: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[list[str]]:
    """For ccsctl. Gives the names of `contents`, whose files last until the block ends."""
    try:
        with _held(inbox):
            names: list[str] = []
            for name, pieces in contents:
                _write(Path(inbox, str(len(names))), pieces)
                names.append(name)
            yield names
    except FileNotFoundError:
        raise CcsdError(GONE) from None


def _write(path: Path, pieces: Iterable[bytes]) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb", buffering=1 << 20) as file:
        file.writelines(pieces)
        file.flush()
        system.sync(file.fileno())
