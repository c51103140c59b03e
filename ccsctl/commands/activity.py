"""ps and events."""

import io
import time
from contextlib import closing
from dataclasses import replace
from typing import Annotated

import msgspec
import typer

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.commands.options import Json, Project
from ccsctl.launch.connect import connect_if_running
from ccsctl.launch.relay_rules import terminal_width
from ccsctl.requests import exchange
from ccsctl.subscription import Subscription
from ccsctl.tables import Column, activity_of, print_table
from ccsd.errors import CcsdError
from ccsd.protocol.activity import ListOpen, OpenSession
from ccsd.protocol.sessions import ListSessions

app = typer.Typer()
PANEL = "Now and looking back"

_STYLES = {"waiting": "match", "busy": "green"}
_COLUMNS = [
    Column("STATUS", lambda cell: _STYLES.get(cell.partition(":")[0], "dim"), narrowest=20),
    Column("FOR", right=True),
    Column("ID", "cyan"),
    Column("TITLE", narrowest=16),
    Column("PROJECT", "dim", narrowest=10, keep_end=True, optional=True),
    Column("BRANCH", "dim", narrowest=8, keep_end=True, optional=True),
    Column("CONTEXT", right=True),
    Column("LAST PROMPT", narrowest=20, optional=True),
]
_SHORTEST_FRAME = 0.2  # seconds
_LONGEST_FRAME = 1.0  # for the ages, and a resized terminal
_TO_TOP, _CLEAR_LINE, _CLEAR_BELOW = "\x1b[H", "\x1b[K", "\x1b[J"
_STOPPED = "The daemon has stopped. Waiting for it to start again."


@app.command(rich_help_panel=PANEL)
def ps(
    context: typer.Context,
    project: Project = None,
    watch: Annotated[
        bool, typer.Option("--watch", "-w", help="Stay current, until Ctrl+C.")
    ] = False,
    json: Json = False,
) -> None:
    """List the open sessions of all projects, those that wait for you first."""
    caller = Caller.of(context)
    request = ListOpen(caller.scope(project))
    if watch:
        caller.run_locally()
    sessions = caller.ask(request)
    if watch:
        _watch(caller, request, json)
    _print(caller, sessions, json)


def _print(caller: Caller, sessions: list[OpenSession], json: bool) -> None:
    if json:
        caller.say_json(sessions)
    elif sessions:
        print_table(caller, _COLUMNS, (_cells(caller, session) for session in sessions))
    else:
        caller.warn("No session is open.")


def _cells(caller: Caller, session: OpenSession) -> list[str]:
    return [
        activity_of(session) or "open",
        text.span(session.activity_since) if session.activity_since else "",
        session.id[:8],
        session.title,
        caller.short_path(session.project),
        session.branch or "",
        _context(session.context_tokens, session.context_window),
        session.last_prompt,
    ]


def _context(tokens: int | None, window: int | None) -> str:
    if not tokens:
        return ""
    return text.short_number(tokens) + (f" {tokens / window:3.0%}" if window else "")


def _watch(caller: Caller, request: ListOpen, json: bool) -> None:
    """A terminal is redrawn. A pipe gets the list again whenever it changes."""
    is_screen = bool(caller.terminal_width) and not json and caller.env.get("TERM") != "dumb"
    shown: object = None
    with closing(Subscription(caller.locations)) as subscription:
        while True:
            if subscription.take(_LONGEST_FRAME) == [] and not is_screen:
                continue
            # A watch that was left open must not undo `ccsctl stop`.
            sessions = _ask_if_running(caller, request)
            page = io.StringIO()
            to_page = replace(caller, terminal_width=terminal_width(), out=page, err=page)
            if sessions is None:
                (to_page if is_screen else caller).warn(_STOPPED)
            else:
                _print(to_page, sessions, json)
            if is_screen:
                lines = page.getvalue().replace("\n", f"\n{_CLEAR_LINE}")
                caller.out.write(f"{_TO_TOP}{_CLEAR_LINE}{lines}{_CLEAR_BELOW}")
            elif sessions != shown and sessions is not None:
                caller.out.write(page.getvalue() + ("" if json else "\n"))
            shown = sessions
            caller.out.flush()
            time.sleep(_SHORTEST_FRAME)


def _ask_if_running(caller: Caller, request: ListOpen) -> list[OpenSession] | None:
    try:
        connection = connect_if_running(caller.locations)
        return exchange(connection, request) if connection else None
    except CcsdError as error:
        if error.code != "unavailable":
            raise
        return None


@app.command(rich_help_panel=PANEL)
def events(
    context: typer.Context,
    _json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Print what happens to sessions, as one line of JSON for each event, until Ctrl+C."""
    caller = Caller.of(context)
    caller.ask(ListSessions(limit=0))  # starts the daemon, and waits until it has read the sessions
    with closing(Subscription(caller.locations)) as subscription:
        subscription.take()
        while True:
            if (batch := subscription.take()) is None:
                caller.warn(
                    "Some events may be missing." if subscription.is_connected else _STOPPED
                )
            for event in batch or ():
                caller.out.write(text.safe_json(msgspec.json.encode(event).decode()) + "\n")
            caller.out.flush()
