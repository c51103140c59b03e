"""open, and the picker that leads to it."""

import os
import shutil
import signal
from typing import Annotated, NoReturn

import typer

from ccsctl.caller import Caller
from ccsctl.commands import browsing
from ccsctl.commands.options import Force, Json, Project, Ref
from ccsd.errors import CcsdError
from ccsd.protocol.sessions import PrepareOpen
from ccsd.settings import load_settings

app = typer.Typer()


@app.command(rich_help_panel=browsing.PANEL)
def pick(context: typer.Context, project: Project = None, json: Json = False) -> None:
    """Choose a session on a terminal; elsewhere, list them. Plain `ccsctl` does this."""
    caller = Caller.of(context)
    # Textual reads standard input and draws on standard error.
    if caller.terminal_width:
        caller.needs_client()
    is_terminal = caller.terminal_width and all(map(os.isatty, (0, 2)))
    if json or caller.env.get("TERM") == "dumb" or not is_terminal:
        browsing.list_sessions(context, project, json=json)
        return
    from ccsctl.picker.choosing import choose

    if ref := choose(caller, project):
        open_session(caller, ref, None, [])


@app.command("open", rich_help_panel=browsing.PANEL)
def open_command(
    context: typer.Context,
    ref: Ref,
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="-- ARGS", help="Passed on to the client.")
    ] = None,
    project: Project = None,
    force: Force = False,
) -> None:
    """Resume a session in its own directory, or attach to it if it runs in the background."""
    open_session(Caller.of(context), ref, project, arguments or [], force)


def open_session(
    caller: Caller, ref: str, project: str | None, arguments: list[str], force: bool = False
) -> None:
    """Becomes the client, unless the session is open elsewhere."""
    plan = caller.ask(PrepareOpen(ref, caller.scope(project), force))
    session = plan.session
    if plan.action == "ask":
        question = f"Cannot tell whether {session.id[:8]} is open: {plan.reason}. Resume it anyway?"
        if not caller.confirm(question, "pass --force to resume it"):
            raise typer.Exit(1)
        open_session(caller, session.path, None, arguments, force=True)
    elif plan.action == "elsewhere":
        caller.say(f"{session.id[:8]} is already open in {plan.holder}.")
    elif plan.holder and plan.holder.job:
        become_client(caller, ["attach", plan.holder.job, *arguments], session.project)
    else:
        if plan.restored:
            caller.warn(f"Restored {session.id[:8]}.")
        become_client(caller, ["--resume", session.id, *arguments], session.project)


def become_client(caller: Caller, arguments: list[str], directory: str) -> NoReturn:
    caller.needs_client()
    program, *options = load_settings(caller.locations.settings).client_command
    path = shutil.which(os.path.expanduser(program))
    if path is None:
        raise CcsdError(f"cannot find `{program}`; set `client` in {caller.locations.settings}")
    path = os.path.abspath(path)
    if os.path.isdir(directory):
        os.chdir(directory)
        os.environ["PWD"] = directory
    else:
        caller.warn(f"{directory} is gone, so it opens here. `ccsctl relocate` follows a move.")
    caller.out.flush()
    caller.err.flush()
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and exec keeps that
        signal.signal(number, signal.SIG_DFL)
    os.execv(path, [program, *options, *arguments])
