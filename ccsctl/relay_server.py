"""The daemon's side of the launcher: running a command line for ccsctl."""

import io
import logging
import os

import typer

from ccsctl.app import MODULES, command_line, invoke, run
from ccsctl.caller import Caller, RunLocally
from ccsctl.launch.relay_rules import is_read_by_user, is_relayed
from ccsctl.requests import Ask
from ccsd import __version__
from ccsd.errors import OutOfReach
from ccsd.locations import Locations
from ccsd.protocol.base import R, Request
from ccsd.protocol.changes import TakeNotice

_DECLINED = [b"declined"]

log = logging.getLogger("ccsd.relay")


def load_commands() -> None:
    """After the first answer, so that no later one waits for an import."""
    for module in MODULES:
        command_line((module,))


def relay(frames: list[bytes], locations: Locations, ask_daemon: Ask) -> list[bytes]:
    """Returns the exit code, stdout and stderr, or declines, and ccsctl runs it itself."""

    def ask(request: Request[R]) -> R:
        try:
            return ask_daemon(request)
        except OutOfReach:
            raise RunLocally from None

    out, err = io.StringIO(), io.StringIO()
    try:
        version, cwd, width, variables, *arguments = (frame.decode() for frame in frames)
        env = dict(variable.split("=", 1) for variable in variables.split("\0") if variable)
        caller = Caller(ask, invoke, locations, cwd, env, int(width), out, err, is_relayed=True)
    except ValueError:
        return _DECLINED
    if version != __version__ or not is_relayed(arguments) or not os.path.isabs(cwd):
        return _DECLINED
    try:
        code = run(arguments, caller)
        if is_read_by_user(arguments) and (notice := ask(TakeNotice())):
            caller.warn(notice)
    except (RunLocally, typer.TyperException):
        return _DECLINED
    except Exception:
        log.exception("a relayed command failed")
        return _DECLINED
    return [b"%d" % code, *(stream.getvalue().encode(errors="replace") for stream in (out, err))]
