"""blame, changes, versions and recover."""

from typing import Annotated

import typer

from ccsctl import moments, text
from ccsctl.caller import Caller
from ccsctl.commands.options import Json, Project, Ref
from ccsctl.edits.project_files import current_content
from ccsctl.tables import Column, print_table
from ccsd.errors import CcsdError
from ccsd.protocol.edits import GetChanges, GetVersion, ListVersions, Version

app = typer.Typer()

_PANEL = "Code and files"
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_ORIGINS = {
    "backup": "backed up",
    "read": "read",
    "before": "before an edit",
    "edit": "edited",
    "write": "written",
}
_DOUBTS = {
    "exact": "",
    "text": "line endings not recorded",
    "likely": "not confirmed",
    "guess": "a guess: may lack other changes",
}


@app.command(rich_help_panel=_PANEL)
def blame(
    context: typer.Context,
    file: Annotated[
        str | None, typer.Argument(metavar="FILE[:LINE[-LINE]]", help="A file, or lines of it.")
    ] = None,
    commit: Annotated[
        str | None, typer.Option(metavar="REV", help="Name the sessions behind this commit.")
    ] = None,
    json: Json = False,
) -> None:
    """Show which session wrote each line of a file, and the prompt that led to it.

    The first column is a position for `ccsctl show REF --around POSITION`. A line that no session
    wrote, or that is too common to tell, has none.
    """
    from ccsctl.edits import blaming

    caller = Caller.of(context)
    if file is not None and commit is None:
        blaming.blame_file(caller, file, json)
    elif commit is not None and file is None:
        blaming.blame_commit(caller, commit, json)
    else:
        raise CcsdError("give either a FILE or --commit REV", "bad_request")


@app.command(rich_help_panel=_PANEL)
def changes(context: typer.Context, ref: Ref, project: Project = None, json: Json = False) -> None:
    """Show what a session and its subagents edited, as a unified diff.

    What it changed through shell commands is not on record.
    """
    caller = Caller.of(context)
    files = caller.ask(GetChanges(ref, caller.scope(project))).files
    if json:
        caller.say_json(files)
        return
    for file in files:
        if file.incomplete:
            note = text.one_line(f"# {file.name} is incomplete: {file.incomplete}")
            caller.out.write(caller.styled(note, "yellow") + "\n")
        diff = "\f".join(map(text.plain, file.diff.split("\f")))  # source code can hold form feeds
        for line in diff.split("\n")[:-1]:
            style = "bold" if line.startswith(("--- ", "+++ ")) else _DIFF_STYLES.get(line[:1])
            caller.out.write(caller.styled(line, style) + "\n")
    if not files:
        caller.warn("It left no edits.")


@app.command(rich_help_panel=_PANEL)
def versions(
    context: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="It need not exist any more.")],
    show: Annotated[
        int | None, typer.Option(metavar="VERSION", help="Print this version, byte for byte.")
    ] = None,
    json: Json = False,
) -> None:
    """List every version of a file that a session read, wrote or backed up."""
    caller = Caller.of(context)
    current = current_content(caller, path := caller.path(file))
    if show is not None:
        _print_content(caller, caller.ask(GetVersion(path, show, current)))
        return
    known = caller.ask(ListVersions(path, current))
    if json:
        caller.say_json(known.versions)
    elif known.versions:
        _print_versions(caller, known.versions)
    if known.lost:
        lost = text.count(known.lost, "edit")
        caller.warn(f"The result of {lost} cannot be rebuilt; `ccsctl changes REF` shows edits.")
    elif not known.versions:
        caller.warn("Its backups are gone.")


def _print_versions(caller: Caller, known: list[Version]) -> None:
    columns = [
        Column("VERSION", "bold", right=True),
        Column("AT", "dim"),
        Column("SIZE", right=True),
        Column("HOW"),
        Column("NOT EXACT", "yellow"),
        Column("SESSION", "cyan"),
        Column("PROMPT", narrowest=20, optional=True),
    ]
    rows = (
        (
            *(str(each.version), caller.local_time(each.at), text.size(each.size)),
            *(_ORIGINS[each.origin], _DOUBTS[each.fidelity], each.session[:8]),
            text.shorten(each.prompt or "", 80),
        )
        for each in known
    )
    print_table(caller, columns, rows)


def _print_content(caller: Caller, version: Version) -> None:
    content = version.content or b""
    readable = content.decode(errors="replace")
    if caller.terminal_width:
        caller.out.write(text.plain(readable))
    elif caller.is_relayed and readable.encode() == content:
        caller.out.write(readable)
    else:
        caller.run_locally()  # the relay carries only text
        caller.out.buffer.write(content)
    if not version.exact:
        caller.warn(f"This version may not be exact: {_DOUBTS[version.fidelity]}.")


@app.command(rich_help_panel=_PANEL)
def recover(
    context: typer.Context,
    path: Annotated[
        str, typer.Argument(metavar="PATH", help="A file or a folder. It need not exist any more.")
    ],
    to: Annotated[str, typer.Option(metavar="DIR", help="The folder to write into.")],
    at: Annotated[
        str | None, typer.Option(metavar="WHEN", help=f"As it was then: {moments.FORMS}.")
    ] = None,
    json: Json = False,
) -> None:
    """Write the newest known version of a file, or of every file below a folder, into DIR.

    It overwrites nothing, and lists what it could not rebuild. It fails if it wrote nothing.
    """
    from ccsctl.edits import recovering

    caller = Caller.of(context)
    moment = moments.end(caller, "--at", at)
    done = recovering.recover(caller, caller.path(path), moment, caller.path(to))
    if json:
        caller.say_json(done)
    elif done.written:
        columns = [Column("WRITTEN"), Column("AS OF", "dim"), Column("NOT EXACT", "yellow")]
        rows = (
            (caller.short_path(each.path), caller.local_time(each.at), _DOUBTS[each.fidelity])
            for each in done.written
        )
        print_table(caller, columns, rows)
    for missed in () if json else done.not_rebuilt:
        caller.warn(f"Not rebuilt: {caller.short_path(missed.source)}: {missed.reason}")
    if not done.written:
        raise typer.Exit(1)
