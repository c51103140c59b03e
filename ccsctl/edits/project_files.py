"""Reading a file of the user's, in the daemon if it may."""

import os
import stat

from ccsctl.caller import Caller
from ccsd.errors import CcsdError
from ccsd.protocol.edits import LARGEST_FILE


def read_file(caller: Caller, path: str) -> bytes:
    caller.will_read(path)
    status = os.stat(path)
    if stat.S_ISDIR(status.st_mode):
        raise CcsdError(f"{path} is a folder; give a file", "refused")
    if not stat.S_ISREG(status.st_mode):
        raise CcsdError(f"{path} is not a regular file", "refused")
    if status.st_size > LARGEST_FILE:
        raise CcsdError(f"{path} is over {LARGEST_FILE // 10**6} MB", "refused")
    with open(path, "rb") as file:
        return file.read(LARGEST_FILE)


def current_content(caller: Caller, path: str) -> bytes | None:
    """None if there is nothing that could be compared with its versions."""
    try:
        return read_file(caller, path)
    except (OSError, ValueError, CcsdError):
        return None
