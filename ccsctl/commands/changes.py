"""rename, archive, restore, dedupe, log, delete, relocate and adopt."""

from functools import partial
from typing import Annotated

import typer
from msgspec.structs import replace

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.commands.options import DryRun, Force, Json, Project, Ref, Refs, Yes
from ccsctl.commands.reporting import exit_if_refused, report
from ccsctl.commands.sync import with_answers
from ccsctl.moments import duration_seconds
from ccsctl.requests import Requester
from ccsctl.tables import Column, print_table
from ccsd.errors import CcsdError
from ccsd.locations import Locations
from ccsd.protocol.changes import (
    Adopt,
    Archive,
    Dedupe,
    Delete,
    FlushPending,
    GetLog,
    Relocate,
    Rename,
    Restore,
)

app = typer.Typer()
PANEL = "Tidy up"
REWIND_NOTE = "Edits made before the move can no longer be rewound."


@app.command(rich_help_panel=PANEL)
def rename(
    context: typer.Context,
    ref: Ref,
    name: Annotated[list[str], typer.Argument(metavar="NAME", help="The new name.")],
    project: Project = None,
    json: Json = False,
) -> None:
    """Name a session, as /rename does."""
    caller = Caller.of(context)
    request = Rename(ref, " ".join(name), caller.scope(project))
    if not (session := caller.ask(replace(request, dry_run=True))).id.startswith(ref):
        # A relay that fails is repeated, and by then the old name may fit no session or another.
        caller.run_locally()
    try:
        session = caller.ask(replace(request, ref=session.path))
    except CcsdError as error:
        if error.code != "unavailable":
            raise
        session = caller.ask(replace(request, ref=session.id))
    if json:
        caller.say_json(session)
    else:
        caller.say(f"Renamed {session.id[:8]} to {session.title}")


@app.command(rich_help_panel=PANEL)
def archive(
    context: typer.Context,
    refs: Refs = None,
    project: Project = None,
    older_than: Annotated[
        str | None,
        typer.Option(metavar="AGE", help="This project's sessions with no message for 30d, 8w…"),
    ] = None,
    everywhere: Annotated[
        bool, typer.Option("--all", help="With --older-than: in all projects.")
    ] = False,
    pending: Annotated[
        bool, typer.Option("--pending", help="Archive the pending sessions that have closed.")
    ] = False,
    ids_only: Annotated[bool, typer.Option("--ids-only", hidden=True)] = False,
    force: Force = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Take sessions out of /resume. An open one goes once it closes."""
    caller = Caller.of(context)
    if sum((bool(refs), older_than is not None, pending)) != 1:
        raise typer.BadParameter("give sessions, or --older-than, or --pending")
    if (everywhere and older_than is None) or (pending and dry_run):
        raise typer.BadParameter("--all needs --older-than, and --pending has no --dry-run")
    seconds = None if older_than is None else duration_seconds(older_than)
    if older_than is not None and seconds is None:
        raise typer.BadParameter(f"{older_than!r} is no age; write it like 12h, 30d, 8w or 1y")
    scope = caller.scope(project, default_here=seconds is not None and not everywhere)
    request = Archive(refs or [], scope, seconds, ids_only, force, dry_run)
    try:
        changes = caller.ask(FlushPending() if pending else request)
    except CcsdError as error:
        if ids_only and error.code == "not_found":
            typed = " ".join(refs or [])
            raise typer.BadParameter(
                f"{typed} is no command, nor a session of this project"
            ) from None
        raise
    report(
        caller,
        changes,
        json=changes if json else None,
        if_none="Nothing to archive.",
        dry_run=dry_run,
    )
    exit_if_refused(changes)


@app.command(rich_help_panel=PANEL)
def restore(
    context: typer.Context,
    refs: Refs = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Every archived and pending session of every project.")
    ] = False,
    directory: Annotated[
        str | None,
        typer.Option("--project", metavar="DIR", help="Put it into this directory's /resume."),
    ] = None,
    project: Annotated[
        str | None,
        typer.Option("--from", "-p", metavar="PROJECT", help="Look for REF only in this project."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", "-f", help="Even if it is open on another machine.")
    ] = False,
    json: Json = False,
) -> None:
    """Bring back archived, expired, trashed or remote sessions, or cancel a pending archive."""
    caller = Caller.of(context)
    if bool(refs) == everything or (everything and (directory or project)):
        raise typer.BadParameter("give sessions, or --all by itself")
    target = caller.path(directory) if directory else None
    request = partial(Restore, refs or [], caller.scope(project), everything)
    changes = with_answers(
        caller, lambda place, anyway: caller.ask(request(target or place, force or anyway))
    )
    report(caller, changes, json=changes if json else None, if_none="Nothing is archived.")
    if any(change.outcome == "relocated" for change in changes):
        caller.warn(REWIND_NOTE)
    exit_if_refused(changes)


@app.command(rich_help_panel=PANEL)
def dedupe(
    context: typer.Context, project: Project = None, dry_run: DryRun = False, json: Json = False
) -> None:
    """Archive the duplicates that background sessions leave. The daemon also does it unasked."""
    caller = Caller.of(context)
    changes = caller.ask(Dedupe(caller.scope(project), dry_run))
    for left in (change for change in changes if change.outcome == "unchanged"):
        caller.warn(f"{left.id[:8]} is a duplicate, {left.reason}")
    changes = [change for change in changes if change.outcome != "unchanged"]
    report(
        caller,
        changes,
        json=changes if json else None,
        if_none="Nothing to archive.",
        dry_run=dry_run,
    )
    exit_if_refused(changes)


@app.command(rich_help_panel=PANEL)
def log(
    context: typer.Context,
    limit: Annotated[
        int, typer.Option("--limit", "-n", min=1, metavar="N", help="How many entries.")
    ] = 50,
    json: Json = False,
) -> None:
    """Show what was moved or lost, when and why."""
    caller = Caller.of(context)
    entries = caller.ask(GetLog(limit))
    if json:
        caller.say_json(entries)
    elif not entries:
        caller.warn("Nothing has been moved yet.")
    else:
        columns = [Column("WHEN", "dim"), Column("WHAT"), Column("ID", "cyan")]
        columns += [Column("TITLE", narrowest=12, optional=True), Column("WHY", narrowest=24)]
        rows = (
            (caller.local_time(e.at), e.action, e.id[:8], e.title or "", e.reason) for e in entries
        )
        print_table(caller, columns, rows)


@app.command(rich_help_panel=PANEL)
def delete(
    context: typer.Context,
    refs: Refs = None,
    project: Project = None,
    yes: Yes = False,
    force: Force = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Erase sessions for good, with their archive, kept copies and index entries.

    With only --project, every session of that project.
    """
    caller = Caller.of(context)
    if not refs and not project:
        raise typer.BadParameter("give sessions, or --project")
    scope = caller.scope(project)
    result = caller.ask(Delete(refs or [], scope, force, dry_run or not yes))
    doomed = [change for change in result.sessions if change.outcome == "deleted"]
    if doomed and not yes and not dry_run:
        for change in doomed:
            title, where = text.one_line(change.title)[:60], caller.short_path(change.project)
            caller.warn(f"{change.id[:8]}  {title}  ({change.state}, {text.one_line(where)})")
        question = f"Erase {text.count(len(doomed), 'session')}? This cannot be undone."
        if not caller.confirm(question, "pass --yes to erase without being asked"):
            raise typer.Exit(1)
        refused = [change for change in result.sessions if change.outcome == "refused"]
        # Exactly those that were shown, whatever has appeared since.
        result = caller.ask(
            Delete([change.path for change in doomed], None, force, is_project=not refs)
        )
        result.sessions += refused
    changes = result.sessions
    report(caller, changes, json=changes if json else None, if_none="No sessions.", dry_run=dry_run)
    for home, ids in result.other_homes.items():
        if dry_run:
            caller.warn(f"{home} shares these sessions, and its kept copies would go too.")
        else:
            result.may_remain_in += _delete_in_other_home(caller, home, ids)
    if doomed and result.may_remain_in:
        caller.warn("\n  ".join(["Some of the text may remain in:", *result.may_remain_in]))
    exit_if_refused(changes)


def _delete_in_other_home(caller: Caller, home: str, ids: list[str]) -> list[str]:
    """Returns what stays there."""
    from ccsctl.daemon_process import is_locked, stop_daemon

    locations = Locations(caller.locations.environment() | {"CLAUDE_CONFIG_DIR": home})
    was_running = is_locked(locations)
    try:
        changes = Requester(locations).ask(Delete(ids)).sessions
    except CcsdError as error:
        return [f"{locations.data}: {error}"]
    finally:
        if not was_running:
            stop_daemon(locations)
    return [f"{change.path}: {change.reason}" for change in changes if change.outcome == "refused"]


@app.command(rich_help_panel=PANEL)
def relocate(
    context: typer.Context,
    old: Annotated[str, typer.Argument(metavar="OLD", help="Where the project was.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Where it is now.")],
    force: Force = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Make the sessions of a moved or renamed project appear in /resume at its new place."""
    caller = Caller.of(context)
    result = caller.ask(Relocate(caller.path(old), caller.path(new), force, dry_run))
    changes = result.sessions
    report(caller, changes, json=changes if json else None, if_none="No sessions.", dry_run=dry_run)
    if result.memory_carried and not json:
        files = text.count(len(result.memory_carried), "memory file")
        caller.say(f"{'Would carry' if dry_run else 'Carried'} {files} along.")
    for path in result.memory_left:
        caller.warn(f"{path} stays, because the new place has a different file of that name.")
    if any(change.outcome == "relocated" for change in changes):
        caller.warn(REWIND_NOTE)
    exit_if_refused(changes)


@app.command(rich_help_panel=PANEL)
def adopt(context: typer.Context, json: Json = False) -> None:
    """Take over the archive and the marks of ccs."""
    caller = Caller.of(context)
    result = caller.ask(Adopt(ccs_directory(caller)))
    changes = result.sessions
    report(caller, changes, json=changes if json else None, if_none="No sessions of ccs adopted.")
    for failure in result.failures:
        caller.warn(f"ccsctl: left {failure}")
    if result.failures:
        raise typer.Exit(1)


def ccs_directory(caller: Caller) -> str | None:
    named = caller.env.get("CCS_DIR")
    return caller.path(named) if named else None
