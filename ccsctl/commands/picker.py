"""pick."""

import os

import typer

from ccsctl.caller import Caller
from ccsctl.commands import sessions
from ccsctl.commands.open import open_session
from ccsctl.commands.options import Json, Project

app = typer.Typer()


@app.command(rich_help_panel=sessions.PANEL)
def pick(context: typer.Context, project: Project = None, json: Json = False) -> None:
    """Choose a session on a terminal; elsewhere, list them. Plain `ccsctl` does this."""
    caller = Caller.of(context)
    # Textual reads standard input and draws on standard error.
    if caller.terminal_width:
        caller.run_locally()
    is_terminal = caller.terminal_width and all(map(os.isatty, (0, 2)))
    if json or caller.env.get("TERM") == "dumb" or not is_terminal:
        sessions.list_sessions(context, project, json=json)
        return
    from ccsctl.picker.choosing import choose

    if ref := choose(caller, project):
        open_session(caller, ref, None, [])
