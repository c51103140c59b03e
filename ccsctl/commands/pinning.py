"""pin and unpin."""

import typer

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.commands.changes import PANEL
from ccsctl.commands.options import Json, Project, Refs
from ccsd.protocol.pinning import Pin

app = typer.Typer()


@app.command(rich_help_panel=PANEL)
def pin(context: typer.Context, refs: Refs, project: Project = None, json: Json = False) -> None:
    """Keep sessions out of `archive --older-than`, and at the top of the picker."""
    _set(Caller.of(context), refs or [], project, json, is_wanted=True)


@app.command(rich_help_panel=PANEL)
def unpin(context: typer.Context, refs: Refs, project: Project = None, json: Json = False) -> None:
    """Undo `pin`."""
    _set(Caller.of(context), refs or [], project, json, is_wanted=False)


def _set(caller: Caller, refs: list[str], project: str | None, json: bool, is_wanted: bool) -> None:
    sessions = caller.ask(Pin(refs, caller.scope(project), is_wanted))
    if json:
        caller.say_json(sessions)
        return
    for session in sessions:
        title = text.shorten(text.one_line(session.title), 50)
        caller.say(f"{'Pinned' if is_wanted else 'Unpinned'} {session.id[:8]}  {title}")
