"""start, stop and status."""

import time
from typing import Annotated

import msgspec
import typer

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.commands import sync
from ccsctl.commands.changes import ccs_directory
from ccsctl.commands.options import Json
from ccsctl.tables import print_fields
from ccsd.protocol.control import GetStatus, IndexStatus, KeepingStatus, Ping, Status

app = typer.Typer()
PANEL = "The daemon"


@app.command(rich_help_panel=PANEL)
def start(context: typer.Context, json: Json = False) -> None:
    """Start the daemon, unless it runs already."""
    caller = Caller.of(context)
    identity = caller.ask(Ping())
    if json:
        caller.say_json(identity)
    else:
        caller.say(f"ccsd {identity.version} is running as process {identity.pid}.")


@app.command(rich_help_panel=PANEL)
def stop(context: typer.Context, json: Json = False) -> None:
    """Stop the daemon. The next command that needs it starts it again."""
    from ccsctl.daemon_process import stop_daemon

    caller = Caller.of(context)
    was_running = stop_daemon(caller.locations)
    if json:
        caller.say_json({"was_running": was_running})
    else:
        caller.say("Stopped." if was_running else "The daemon is not running.")


@app.command(rich_help_panel=PANEL)
def status(
    context: typer.Context,
    wait: Annotated[
        bool,
        typer.Option("--wait", help="Start it if need be, and wait for its background work."),
    ] = False,
    json: Json = False,
) -> None:
    """Show what the daemon holds and whether anything needs attention."""
    caller = Caller.of(context)
    if not wait and not caller.is_relayed and not _is_running(caller):
        if json:
            caller.say_json({"running": False})
        else:
            caller.say("The daemon is not running. `ccsctl start` starts it.")
        return
    request = GetStatus(ccs_directory(caller))
    state = _wait(caller, request) if wait else caller.ask(request)
    if json:
        caller.say_json({"running": True, **msgspec.structs.asdict(state)})
        return
    counts = [f"{number:,} {name}" for name, number in sorted(state.sessions.items())]
    sessions = (
        f"{', '.join(counts)} in {text.count(state.projects, 'project')}" if counts else "none"
    )
    fields = [
        ("Daemon", f"ccsd {state.version}, running as process {state.pid}"),
        ("Claude home", caller.short_path(state.claude_home)),
        ("Data", caller.short_path(state.data)),
        ("Watching", None if state.watching == "events" else state.watching),
        ("Sessions", f"{sessions}; {state.open_sessions} open"),
        ("Kept copies", _keeping(state.keeping)),
        ("Search index", _index(state.index)),
        *(
            ("Working on", f"{work.name}, {work.done * 100 // work.total}%")
            for work in state.unfinished
        ),
        *sync.fields(caller, state.sync),
        *(("Attention", each) for each in state.problems if each not in state.sync.troubles),
    ]
    print_fields(caller, fields)


def _is_running(caller: Caller) -> bool:
    from ccsctl.daemon_process import is_locked

    return is_locked(caller.locations)


def _keeping(keeping: KeepingStatus) -> str:
    figures = (
        f"{keeping.protected:,} protected, {keeping.saved_from_cleanup:,} saved from the cleanup, "
        f"{text.size(keeping.bytes)} on disk"
    )
    return f"off, because {keeping.off_because} ({figures})" if keeping.off_because else figures


def _index(index: IndexStatus) -> str:
    return f"{'current' if index.is_current else 'incomplete'}, {text.size(index.bytes)} on disk"


def _wait(caller: Caller, request: GetStatus) -> Status:
    caller.run_locally()
    state = caller.ask(request)
    if not state.unfinished:
        return state
    from rich.console import Console
    from rich.progress import Progress, TaskID

    console = Console(file=caller.err)
    with Progress(console=console, transient=True, disable=not caller.err.isatty()) as bars:
        tasks: dict[str, TaskID] = {}
        pause = 0.02
        while state.unfinished:
            for work in state.unfinished:
                if work.name not in tasks:
                    tasks[work.name] = bars.add_task(work.name)
                bars.update(tasks[work.name], completed=work.done, total=work.total)
            for name in tasks.keys() - {work.name for work in state.unfinished}:
                bars.remove_task(tasks.pop(name))
            time.sleep(pause := min(pause * 1.5, 0.25))
            state = caller.ask(request)
    return state
