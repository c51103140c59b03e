"""delete, relocate and adopt."""

from typing import Annotated

import typer

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.commands.archiving import PANEL, REWIND_NOTE
from ccsctl.commands.options import DryRun, Force, Json, Project, Refs, Yes
from ccsctl.commands.reporting import exit_if_refused, report
from ccsd.protocol.changes import Adopt, Delete, Relocate

app = typer.Typer()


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
    if doomed and result.may_remain_in:
        caller.warn("\n  ".join(["Some of the text may remain in:", *result.may_remain_in]))
    exit_if_refused(changes)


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
