"""hook and plugin, which Claude Code runs."""

import os
import sys
from typing import Annotated

import msgspec
import typer

from ccsctl.caller import Caller
from ccsd.claude.hooks import HookInput, HookOutput
from ccsd.errors import CcsdError, OutOfReach
from ccsd.protocol.hooks import Hook
from ccsd.protocol.snapshots import RecallItems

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
    caller, given = Caller.of(context), sys.stdin.read()
    try:
        output = caller.ask(Hook(event, claude_pid(), given))
    except CcsdError as error:
        if error.code != OutOfReach.CODE:
            raise
        session_id = msgspec.json.decode(given, type=HookInput).session_id
        output = HookOutput.adding(caller.ask(RecallItems(session_id)).text)
    if output:
        caller.say_json(output)


@app.command(hidden=True)
def plugin(context: typer.Context, call: Annotated[str, typer.Argument(hidden=True)]) -> None:
    """Answer one call of the Claude Code plugin, read as JSON from stdin."""
    from ccsctl.plugin.calls import answer

    caller = Caller.of(context)
    caller.say_json(answer(caller, os.fsencode(call)))
