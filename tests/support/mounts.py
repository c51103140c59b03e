"""A daemon that sees a really full or read-only file system, or an /etc of its own."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

from ccsctl.daemon_process import daemon_command
from ccsctl.launch.connect import connect_if_running
from tests.support.home import wait_for


def start_with_mounts(home, small=None, read_only=None, size="1m", etc=None):
    """`small` becomes a file system of that size. Returns the daemon's view of the root folder."""
    unshare = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    if subprocess.run(shlex.join([*unshare, "true"]), shell=True, capture_output=True).returncode:
        pytest.skip("needs `unshare --mount`")
    commands = []
    if small:
        small.mkdir(parents=True, exist_ok=True)
        commands.append(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", str(small)])
    if read_only:
        read_only.mkdir(parents=True, exist_ok=True)
        commands.append(["mount", "--bind", "-o", "ro", str(read_only), str(read_only)])
    if etc:
        commands.append(["mount", "--bind", str(etc), "/etc"])
    script = " && ".join(map(shlex.join, [*commands, ["exec", *daemon_command()]]))
    process = home.spawn(*unshare, "sh", "-c", script)
    wait_for(lambda: connect_if_running(home.locations)).close()
    return Path(f"/proc/{process.pid}/root")
