"""list, find and info."""

import shlex
from enum import StrEnum
from typing import Annotated

import typer

from ccsctl import costs, moments, text
from ccsctl.caller import Caller
from ccsctl.commands.options import Json, Project, Ref, Since, complete_ref
from ccsctl.tables import activity_of, print_fields, print_sessions
from ccsd.protocol.sessions import (
    Damage,
    FindSessions,
    GetInfo,
    ListSessions,
    SessionDetails,
    Spent,
    State,
)

app = typer.Typer()
PANEL = "Find and read"


class StateChoice(StrEnum):
    active = "active"
    pending = "pending"
    archived = "archived"
    expired = "expired"
    trashed = "trashed"
    remote = "remote"


@app.command("list", rich_help_panel=PANEL)
def list_sessions(
    context: typer.Context,
    project: Project = None,
    everywhere: Annotated[bool, typer.Option("--all", "-a", help="All projects.")] = False,
    state: Annotated[
        list[StateChoice] | None,
        typer.Option(
            "--state",
            metavar="STATE",
            help="active, pending, archived, expired, trashed or remote. Repeatable.",
        ),
    ] = None,
    headless: Annotated[
        bool, typer.Option("--headless", help="Include `claude -p` and SDK runs.")
    ] = False,
    since: Since = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only the newest so many.")
    ] = None,
    json: Json = False,
) -> None:
    """List this project's sessions, newest first."""
    caller = Caller.of(context)
    scope = caller.scope(project, default_here=not everywhere)
    states: list[State] | None = [choice.value for choice in state] if state else None
    start = moments.start(caller, "--since", since)
    sessions = caller.ask(ListSessions(scope, states, headless, limit=limit, since=start))
    if json:
        caller.say_json(sessions)
    elif sessions:
        print_sessions(caller, sessions, scope is None or len({s.project for s in sessions}) > 1)
    else:
        kind = f"{' or '.join(states)} sessions" if states else "sessions"
        kind += f" since {caller.local_time(start)}" if start else ""
        where = f" in {project or 'this project'}; --all lists every project" if scope else ""
        caller.warn(f"No {kind}{where}.")


@app.command(rich_help_panel=PANEL)
def find(
    context: typer.Context,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORD", help="Parts of a title or name.")
    ] = None,
    project: Project = None,
    details: Annotated[
        str | None,
        typer.Option(
            "--info",
            "-i",
            metavar="REF",
            help="The same as `info REF`.",
            autocompletion=complete_ref,
        ),
    ] = None,
    json: Json = False,
) -> None:
    """List the named sessions of all projects; with words, any whose title holds them."""
    if details is not None:
        return info(context, " ".join([details, *(words or [])]), project, json)
    caller = Caller.of(context)
    sessions = caller.ask(FindSessions(words or [], caller.scope(project)))
    if json:
        caller.say_json(sessions)
    elif sessions:
        print_sessions(caller, sessions, with_project=True)
    elif words:
        caller.warn(f"No title matches. `ccsctl search {shlex.join(words)}` looks at all text.")
    else:
        caller.warn("No named sessions. Name one with /rename or `ccsctl rename`.")
    return None


@app.command(rich_help_panel=PANEL)
def info(context: typer.Context, ref: Ref, project: Project = None, json: Json = False) -> None:
    """Show the details of one session."""
    caller = Caller.of(context)
    session = caller.ask(GetInfo(ref, caller.scope(project)))
    if json:
        caller.say_json(session)
        return
    contents = [text.size(session.bytes), text.count(session.lines, "line")]
    contents.append(text.count(session.messages, "message"))
    if session.subagents:
        contents.append(text.count(session.subagents, "subagent"))
    fields = [
        ("Name" if session.name else "Title", session.title),
        ("Id", session.id),
        ("Project", session.project),
        ("Branch", session.branch),
        ("State", session.state + ", headless" * session.headless + ", pinned" * session.pinned),
        ("Machine", session.machine),
        ("Liveness", _liveness(session)),
        ("Activity", activity_of(session)),
        ("Created", caller.local_time(session.created_at) if session.created_at else None),
        ("Updated", caller.local_time(session.updated_at)),
        ("Size", ", ".join(contents)),
        *_usage(session.usage),
        ("Continues", ", ".join(session.continues)),
        ("Continued in", ", ".join(session.continued_in)),
        ("Damage", _damage(session.damage)),
        ("Conflict files", ", ".join(session.conflict_files)),
        ("Kept", session.kept),
        ("Transcript", session.path),
        ("Resume", session.resume_command),
    ]
    print_fields(caller, fields)


def _usage(spent: Spent | None) -> list[tuple[str, str]]:
    if spent is None or not spent.replies:
        return []
    models = (name + " (unpriced)" * (name in spent.unpriced_models) for name in spent.models)
    cost = costs.cost(spent) + " at the API's list prices" * (spent.cost_usd is not None)
    return [("Models", ", ".join(models)), ("Tokens", costs.tokens(spent)), ("Cost", cost)]


def _liveness(session: SessionDetails) -> str:
    if session.holders:
        return "open in " + " and ".join(str(holder) for holder in session.holders)
    return ": ".join(filter(None, (session.liveness, session.liveness_reason)))


def _damage(damage: Damage) -> str:
    notes = [
        damage.unreadable,
        damage.damaged_lines and text.count(damage.damaged_lines, "damaged line"),
        damage.oversized_lines and f"{text.count(damage.oversized_lines, 'line')} too long to read",
        damage.unknown_records and f"unknown record types: {', '.join(damage.unknown_records)}",
    ]
    return "; ".join(str(note) for note in notes if note)
