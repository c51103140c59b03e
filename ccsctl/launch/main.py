"""The `ccsctl` entry point. It imports only what Python has loaded already.

Loading Typer takes ten times as long as a query, so most commands are relayed to the daemon,
which runs the same Typer app. Whatever cannot be relayed runs here.
"""

import os
import sys

from ccsctl.launch.connect import connect, connect_if_running, reply_to
from ccsctl.launch.relay_rules import RELAYED_VARIABLES, is_relayed, terminal_width, wants_help
from ccsctl.launch.short_forms import translate
from ccsd import __version__
from ccsd.errors import CcsdError
from ccsd.locations import Locations


def main() -> None:
    arguments = translate(sys.argv[1:])
    try:
        is_hook = arguments[:1] == ["hook"] and len(arguments) > 1
        if is_hook and "--wait" not in arguments and not wants_help(arguments):
            from ccsctl.launch.hook import run_hook

            run_hook(arguments[1])
        if arguments == ["plugin", "--if-running"]:
            _relay(_plugin_call(), starts_daemon=False)
            sys.exit("ccsctl: no daemon of this version is running")
        if arguments == ["plugin"]:
            arguments = _plugin_call()
        if is_relayed(arguments) and "_CCSCTL_COMPLETE" not in os.environ:
            _relay(arguments, starts_daemon=arguments[0] != "status")
        from ccsctl.app import run_here

        sys.exit(run_here(arguments))
    except KeyboardInterrupt:
        sys.exit(130)


def _plugin_call() -> list[str]:
    """The call comes on stdin, which `ps` does not show, and goes on as an argument."""
    return ["plugin", "--", os.fsdecode(sys.stdin.buffer.read())]


def _relay(arguments: list[str], starts_daemon: bool) -> None:
    """Ends the process if the daemon ran the command."""
    locations = Locations(os.environ)
    try:
        variables = "\0".join(f"{k}={os.environ[k]}" for k in RELAYED_VARIABLES if k in os.environ)
        facts = ["relay", __version__, os.getcwd(), str(terminal_width()), variables]
        frames = [os.fsencode(text) for text in (*facts, *arguments)]
        connection = (connect if starts_daemon else connect_if_running)(locations)
        reply = reply_to(connection, frames) if connection else []
    except OSError:
        return
    except CcsdError as error:
        sys.exit(f"ccsctl: {error}")
    if len(reply) != 3:
        return
    try:
        for descriptor, output in ((1, reply[1]), (2, reply[2])):
            unwritten = memoryview(output)
            while unwritten:
                unwritten = unwritten[os.write(descriptor, unwritten) :]
    except BrokenPipeError:
        pass
    except OSError as error:
        sys.exit(f"ccsctl: cannot write the output: {error.strerror}")
    os._exit(int(reply[0]))
