"""Showing long Markdown on a terminal."""

import os
import re
import shutil
import signal
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain

from ccsctl import text
from ccsctl.caller import Caller
from ccsd.errors import CcsdError

# The relay does not know the terminal's height, and hardly any is lower.
_FITS_ANY_TERMINAL = 20
_CANNOT_RUN = (126, 127)  # as the shell reports it
_LINE_STYLES = {"## User": "cyan", "## Claude": "green", "## Compacted": "yellow", "**▶": "match"}
_STYLED_LINE = re.compile(r"^(?:(## User|## Claude|## Compacted|\*\*▶)|(#+ )|- \*\*\w).*", re.M)


def print_markdown(caller: Caller, pieces: Iterable[str]) -> None:
    """Through the pager if it is long. Pieces after the first are made only as they are read."""
    styled = (_styled(caller, text.plain(piece)) for piece in pieces)
    first = next(styled, "")
    is_short = first.count("\n") + len(first) // (caller.width or 80) < _FITS_ANY_TERMINAL
    if caller.terminal_width and not is_short:
        caller.run_locally()
        if pager := caller.env.get("PAGER", "less" if shutil.which("less") else ""):
            _page(pager, chain([first], styled))
            return
    for piece in chain([first], styled):
        caller.out.write(piece)


def _styled(caller: Caller, markdown: str) -> str:
    def style(match: re.Match[str]) -> str:
        return caller.styled(match[0], _LINE_STYLES.get(match[1], "bold" if match[2] else "dim"))

    return _STYLED_LINE.sub(style, markdown) if caller.has_colour else markdown


def _page(command: str, pieces: Iterable[str]) -> None:
    env = {"LESS": "FRX", **os.environ}
    pager = subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, env=env)
    assert pager.stdin
    # Ctrl+C is the pager's to handle; leaving before it would garble the terminal.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(BrokenPipeError), pager:
        for piece in pieces:
            pager.stdin.write(piece.encode())
    if pager.returncode in _CANNOT_RUN:
        raise CcsdError(f"cannot run the pager `{command}`; correct PAGER, or set it to nothing")
