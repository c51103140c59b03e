"""Runs a daemon to which one folder is denied or never answers, as macOS does to a launch agent.

    unshare --mount python unreadable.py denied|hanging FOLDER COMMAND...

The folder is covered by a FUSE mount, in this mount namespace alone.
"""

import ctypes
import errno
import os
import struct
import subprocess
import sys
import threading
from contextlib import suppress

_INIT = 26


def refuse_everything(device):
    while True:
        with suppress(FileNotFoundError):  # a call that was interrupted
            _, operation, number = struct.unpack_from("IIQ", os.read(device, 1 << 21))
            error, body = -errno.EPERM, b""
            if operation == _INIT:
                error, body = 0, struct.pack("IIIIHHI", 7, 22, 0, 0, 0, 0, 4096)
            os.write(device, struct.pack("IiQ", 16 + len(body), error, number) + body)


def main(how, folder, *command):
    device = os.open("/dev/fuse", os.O_RDWR)
    options = f"fd={device},rootmode=40000,user_id={os.getuid()},group_id={os.getgid()}"
    if ctypes.CDLL(None).mount(b"test", os.fsencode(folder), b"fuse", 0, options.encode()):
        return "cannot mount"
    if how == "denied":
        threading.Thread(target=refuse_everything, args=[device], daemon=True).start()
    return subprocess.call(command, cwd="/")


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
