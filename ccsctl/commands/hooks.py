"""hook and plugin, which Claude Code runs."""

import os
from typing import Annotated

import typer

from ccsctl.caller import Caller

app = typer.Typer()


@app.command(rich_help_panel="The daemon")
def hook(
    event: Annotated[str, typer.Argument(metavar="EVENT", help="SessionStart or SessionEnd.")],
) -> None:
    """Pass a Claude Code hook's JSON from stdin to the daemon. Always exits 0, within 300 ms."""
    from ccsctl.launch.hook import run_hook

    run_hook(event)


@app.command(hidden=True)
def plugin(context: typer.Context, call: Annotated[str, typer.Argument(hidden=True)]) -> None:
    """Answer one call of the Claude Code plugin, read as JSON from stdin."""
    from ccsctl.plugin.calls import answer

    caller = Caller.of(context)
    caller.say_json(answer(caller, os.fsencode(call)))
