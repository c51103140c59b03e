"""hook and plugin, which Claude Code runs."""

import os
import sys
from typing import Annotated

import typer

from ccsctl.caller import Caller
from ccsd.protocol.hooks import Hook

app = typer.Typer()


@app.command(rich_help_panel="The daemon")
def hook(
    context: typer.Context,
    event: Annotated[str, typer.Argument(metavar="EVENT", help="SessionStart or SessionEnd.")],
    wait: Annotated[
        bool,
        typer.Option("--wait", help="Drop that limit: wait for the answer, and report errors."),
    ] = False,
) -> None:
    """Pass a Claude Code hook's JSON from stdin to the daemon. Always exits 0, within 300 ms."""
    from ccsctl.launch.hook import claude_pid, run_hook

    if not wait:
        run_hook(event)
    caller = Caller.of(context)
    if output := caller.ask(Hook(event, claude_pid(), sys.stdin.read())):
        caller.say_json(output)


@app.command(hidden=True)
def plugin(context: typer.Context, call: Annotated[str, typer.Argument(hidden=True)]) -> None:
    """Answer one call of the Claude Code plugin, read as JSON from stdin."""
    from ccsctl.plugin.calls import answer

    caller = Caller.of(context)
    caller.say_json(answer(caller, os.fsencode(call)))
