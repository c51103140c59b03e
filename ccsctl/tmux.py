"""Finding the tmux pane that a session runs in, and going there."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import psutil

from ccsd.protocol.sessions import Holder

_PANE_FORMAT = "#{pane_tty} #{pane_id} #{session_name}:#{window_index}.#{pane_index}"
_TIMEOUT = 2.0


class Pane(NamedTuple):
    server: str  # the path of its socket
    id: str
    name: str


def pane_of(holder: Holder, env: Mapping[str, str]) -> Pane | None:
    """By its terminal: an editor started in tmux passes on a TMUX_PANE that is not its own."""
    if not holder.terminal or not shutil.which("tmux"):
        return None
    servers = [_server_in(env)]
    with suppress(psutil.Error, OSError, SystemError):  # the last from psutil 7.2.2 on macOS
        servers.insert(0, _server_in(psutil.Process(holder.pid).environ()))
    for server in dict.fromkeys(filter(None, servers)):
        for line in _run(server, "list-panes", "-a", "-F", _PANE_FORMAT).splitlines():
            if line.startswith(f"{holder.terminal} "):
                return Pane(server, *line.split(" ", 2)[1:])
    return None


def go_to(pane: Pane, env: Mapping[str, str]) -> None:
    """On a terminal outside tmux, this process becomes tmux."""
    _run(pane.server, "select-window", "-t", pane.id, ";", "select-pane", "-t", pane.id)
    if (ours := _server_in(env)) == pane.server:
        _run(pane.server, "switch-client", "-t", pane.id)
    elif not ours and os.isatty(0) and os.isatty(1):
        os.execvp("tmux", ["tmux", "-S", pane.server, "attach-session", "-t", pane.id])


def _server_in(env: Mapping[str, str]) -> str:
    return env.get("TMUX", "").rsplit(",", 2)[0]


def _run(server: str, *arguments: str) -> str:
    """Its output; "" if it fails."""
    command = ["tmux", "-u", "-S", server, *arguments]
    with suppress(OSError, subprocess.TimeoutExpired):
        done = subprocess.run(command, capture_output=True, timeout=_TIMEOUT)
        return done.stdout.decode(errors="replace")
    return ""
