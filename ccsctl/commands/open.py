"""open."""

import os
import shutil
import signal
from typing import Annotated, NoReturn

import typer
from msgspec.structs import replace

from ccsctl.caller import Caller
from ccsctl.commands import sessions, sync
from ccsctl.commands.options import Force, Project, Ref
from ccsd.errors import CcsdError
from ccsd.protocol.open import PrepareOpen
from ccsd.settings import load_settings

app = typer.Typer()


@app.command("open", rich_help_panel=sessions.PANEL)
def open_command(
    context: typer.Context,
    ref: Ref,
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="-- ARGS", help="Passed on to Claude Code.")
    ] = None,
    project: Project = None,
    force: Force = False,
) -> None:
    """Resume a session in its own directory, or go to its background job or tmux pane."""
    open_session(Caller.of(context), ref, project, arguments or [], force)


def open_session(
    caller: Caller, ref: str, project: str | None, arguments: list[str], force: bool = False
) -> None:
    """Becomes Claude Code, unless the session is open elsewhere."""
    from ccsctl import tmux
    from ccsd.catalog.processes import start_of

    caller.run_locally()
    pid = os.getpid()
    request = PrepareOpen(ref, caller.scope(project), force, pid, start_of(pid) or "")
    plan = sync.with_answers(
        caller, lambda place, anyway: caller.ask(replace(request, directory=place, anyway=anyway))
    )
    session = plan.session
    if plan.action == "ask":
        question = f"Cannot tell whether {session.id[:8]} is open: {plan.reason}. Resume it anyway?"
        if not caller.confirm(question, "pass --force to resume it"):
            raise typer.Exit(1)
        open_session(caller, session.path, None, arguments, force=True)
    elif plan.action == "elsewhere" and plan.holder:
        pane = tmux.pane_of(plan.holder, caller.env)
        where = f", in tmux pane {pane.name}" if pane else ""
        caller.say(f"{session.id[:8]} is already open in {plan.holder}{where}.")
        if pane:
            caller.out.flush()
            tmux.go_to(pane, caller.env)
    elif plan.holder and plan.holder.job:
        exec_claude(caller, ["attach", plan.holder.job, *arguments], session.project)
    else:
        if plan.restored:
            caller.warn(f"Restored {session.id[:8]}.")
        exec_claude(caller, ["--resume", session.id, *arguments], session.project)


def exec_claude(caller: Caller, arguments: list[str], directory: str) -> NoReturn:
    caller.run_locally()
    program, *options = load_settings(caller.locations.settings).claude_command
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
