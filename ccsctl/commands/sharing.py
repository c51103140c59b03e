"""export and import."""

import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.commands.open import exec_claude, open_session
from ccsctl.commands.options import DryRun, Json, Project, complete_ref
from ccsd.errors import CcsdError
from ccsd.protocol.sessions import SessionRow
from ccsd.protocol.sharing import Format, GetShareSource

if TYPE_CHECKING:
    from ccsd.share.exporting import ExportReport

PANEL = "Share and save"

_FORMATS: dict[str, Format] = {".md": "md", ".html": "html"}
_AGENT_DECK_TIMEOUT = 60

app = typer.Typer()


@app.command(rich_help_panel=PANEL)
def export(
    context: typer.Context,
    ref: Annotated[
        str | None,
        typer.Argument(
            metavar="[REF]",
            help="A session. Default: the one that runs this command, else the project's newest.",
            autocompletion=complete_ref,
        ),
    ] = None,
    session: Annotated[
        str | None, typer.Option("--session", metavar="REF", help="The same as REF.")
    ] = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", metavar="PATH", help="A file or a folder. Default: ~/session-shares/."
        ),
    ] = None,
    format: Annotated[
        Format | None,
        typer.Option(help="Only json resumes. Default: by the ending of --output, else json."),
    ] = None,
    include_thinking: Annotated[
        bool, typer.Option("--include-thinking", help="Keep thinking that needs no redaction.")
    ] = False,
    include_images: Annotated[
        bool,
        typer.Option("--include-images", help="Keep images and PDFs, which cannot be scanned."),
    ] = False,
    no_sanitize: Annotated[
        bool, typer.Option("--no-sanitize", help="Leave secrets and paths as they are.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the file that --output names.")
    ] = False,
    project: Project = None,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Write a session to one redacted file that a colleague can resume. Nothing is uploaded."""
    from ccsd.share.exporting import ExportOptions, export_session

    caller = Caller.of(context)
    if ref is not None and session is not None:
        raise typer.BadParameter("give REF or --session, not both")
    if output == "-":
        raise typer.BadParameter("an export is a file; give --output a path, not -")
    ref = session if ref is None else ref
    if ref is None and project is None:
        ref = caller.env.get("CLAUDE_CODE_SESSION_ID") or None
    path = Path(caller.path(output)) if output else None
    if output and path and output.endswith("/") and not path.is_dir():
        raise CcsdError(f"{path} is not a directory", "not_found")
    source = caller.ask(GetShareSource(ref, caller.scope(project, default_here=ref is None)))
    options = ExportOptions(
        format or _FORMATS.get(path.suffix.lower() if path else "", "json"),
        path,
        include_thinking=include_thinking,
        include_images=include_images,
        sanitize=not no_sanitize,
        overwrite=overwrite,
        dry_run=dry_run,
    )
    gc.freeze()  # or each collection, and the exit, would look at every module again
    gc.set_threshold(20_000)
    report = export_session(source, caller.locations, options)
    if json:
        caller.say_json(report)
    else:
        _describe(caller, report)
    if no_sanitize:
        caller.warn("Nothing was redacted: any secret in the session is in the export.")


def _describe(caller: Caller, report: "ExportReport") -> None:
    contents = [text.count(report.messages, "message"), text.size(report.bytes)]
    if report.subagents:
        contents.insert(1, text.count(report.subagents, "subagent"))
    verb = "Would export" if report.dry_run else "Exported"
    caller.say(f"{verb} {report.id[:8]}  {text.one_line(report.title)}  ({', '.join(contents)})")
    caller.say(f"to {report.path}")
    if report.sanitized:
        caller.say("Redacted:" if report.redacted else "Found nothing to redact.")
        for kind, number in report.redacted.items():
            caller.say(f"{number:>7,}  {kind}")
    if report.left_out:
        counts = (text.count(number, kind) for kind, number in report.left_out.items())
        caller.say(f"Left out: {', '.join(counts)}.")
    if report.sanitized and not report.dry_run:
        caller.say("No scanner finds every secret, so read the file before you send it.")


@app.command("import", rich_help_panel=PANEL)
def import_command(
    context: typer.Context,
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="Written by `ccsctl export` or by session-share.")
    ],
    title: Annotated[
        str | None, typer.Option(metavar="NAME", help='Default: "Imported: " and its own title.')
    ] = None,
    project: Annotated[
        str, typer.Option("--project", "-p", metavar="DIR", help="Your copy of the project.")
    ] = ".",
    no_start: Annotated[bool, typer.Option("--no-start", help="Do not start it.")] = False,
    again: Annotated[
        bool, typer.Option("--again", help="Make another copy of a file that was imported before.")
    ] = False,
    json: Json = False,
) -> None:
    """Add a shared session to a project and start it. It never overwrites a session."""
    from ccsd.share.importing import Incoming

    caller = Caller.of(context)
    incoming = Incoming(Path(caller.path(file)))
    session, is_new = incoming.bring_in(
        caller.ask, caller.path(project), caller.locations.user_home, title, again
    )
    is_started = is_new and _hand_to_agent_deck(caller, session, start=not no_start)
    if not is_new:
        caller.warn(f"This file was already imported as {session.id[:8]}; --again makes a copy.")
    if json:
        more = {"outcome": "imported" if is_new else "already_imported", "started": is_started}
        more |= {"original_id": incoming.id, "resume": session.resume_command}
        caller.say_json(msgspec.to_builtins(session) | more)
        return
    caller.say(
        f"{'Imported' if is_new else 'Already imported:'} {session.id[:8]}"
        f"  {text.one_line(session.title)}  ({text.count(session.messages, 'message')})"
    )
    if is_started:
        caller.say("It runs in agent-deck.")
    elif not no_start and caller.terminal_width and sys.stdin.isatty():
        if is_new:
            exec_claude(caller, ["--resume", session.id], session.project)
        open_session(caller, session.id, None, [])
        return
    caller.say(f"Resume it with: {session.resume_command}")


def _hand_to_agent_deck(caller: Caller, session: SessionRow, start: bool) -> bool:
    """Whether it now runs there. The import stands even if agent-deck fails."""
    program = shutil.which("agent-deck")
    if program is None:
        return False
    steps = [
        ["add", "-t", session.title, "-c", "claude", session.project],
        ["session", "set", session.title, "claude-session-id", session.id],
        *([["session", "start", session.title]] if start else []),
    ]
    for step in steps:
        try:
            subprocess.run(
                [program, *step],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_AGENT_DECK_TIMEOUT,
                check=True,
            )
        except (OSError, subprocess.SubprocessError) as error:
            said = os.fsdecode(getattr(error, "stderr", None) or b"").strip()
            caller.warn(f"agent-deck did not take the session: {said or error}")
            return False
    return start
