"""view."""

import os
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

import typer

from ccsctl.caller import Caller
from ccsctl.commands.options import Json
from ccsctl.commands.sessions import PANEL
from ccsd.errors import CcsdError
from ccsd.protocol.control import Ping
from ccsd.protocol.snapshots import ListSnapshots, SnapshotSource

app = typer.Typer()


@app.command(rich_help_panel=PANEL)
def view(
    context: typer.Context,
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, metavar="N", help="By default 29898, or a free one if that is taken."
        ),
    ] = None,
    browse: Annotated[bool, typer.Option("--open", help="Open it in the browser.")] = False,
    snapshots: Annotated[
        bool,
        typer.Option("--snapshots", help="Start at the snapshots in or above this folder."),
    ] = False,
    database: Annotated[
        str | None,
        typer.Option("--db", metavar="FILE", help="Start at this ctx-save database's snapshots."),
    ] = None,
    background: Annotated[
        bool, typer.Option("--background", help="Print the address and leave it running.")
    ] = False,
    stop: Annotated[bool, typer.Option("--stop", help="Stop the running viewer.")] = False,
    json: Json = False,
) -> None:
    """Browse sessions, snapshots and charts in a web browser. Only you can open the address."""
    from ccsctl.web.instance import Instance, listen

    caller, server = Caller.of(context), None
    instance = Instance(caller.locations)
    if stop:
        with instance.turn():
            was_running = instance.stop()
        if json:
            caller.say_json({"stopped": was_running})
        else:
            caller.say("Stopped the viewer." if was_running else "No viewer is running.")
        return
    page = _first_page(caller, snapshots, database)
    with instance.turn():
        viewer = instance.running()
        if viewer and port and port != viewer.port:
            raise CcsdError(f"a viewer runs on port {viewer.port}; `ccsctl view --stop` ends it")
        if viewer is None:
            listener = listen(port)
            viewer = instance.spawn(listener) if background else instance.claim(listener)
    if viewer.pid == os.getpid():
        from ccsctl.web.serving import prepare

        server = prepare(caller.locations, viewer.token, instance.state)
    url = viewer.url(page)
    if json:
        caller.say_json({"url": url, "pid": viewer.pid, "port": viewer.port})
    else:
        caller.say(url)
        caller.out.flush()
        caller.warn("Ctrl+C stops the viewer." if server else "`ccsctl view --stop` ends it.")
    caller.out.flush()
    if browse:
        _open_browser(instance.leading_to(url))
    if server:
        server.run([listener])


def _first_page(caller: Caller, snapshots: bool, database: str | None) -> str:
    """Asks the daemon first, so that what would fail in the browser fails here."""
    caller.ask(Ping())
    if database is not None:
        caller.ask(ListSnapshots(SnapshotSource(database=caller.path(database)), limit=0))
        return "/snapshots?" + urlencode({"db": caller.path(database)})
    if not snapshots:
        return "/"
    here = Path(caller.cwd)
    store = next((path for path in (here, *here.parents) if (path / ".ctx-save").is_dir()), None)
    if store == Path(caller.locations.user_home):
        # Version 3 of ctx-save keeps every project's snapshots there.
        if (shared := store / ".ctx-save" / "context.db").is_file() and store != here:
            return "/snapshots?" + urlencode({"db": os.fsencode(shared)})
    return "/snapshots" + (f"?{urlencode({'store': os.fsencode(store)})}" if store else "")


def _open_browser(address: str) -> None:
    """In a process of its own, since some browsers return only when they are closed."""
    import subprocess
    import sys

    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", "webbrowser", "-t", address]
    subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
