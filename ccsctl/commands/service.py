"""install, uninstall, update and doctor."""

import shlex
from collections.abc import Iterable
from itertools import chain
from typing import Annotated

import typer

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.commands.changes import ccs_directory
from ccsctl.commands.control import PANEL
from ccsctl.commands.options import DryRun, Json, Yes
from ccsctl.service.reports import Report

app = typer.Typer()
_LEVEL_STYLES = {"ok": "green", "note": "yellow", "problem": "red"}


@app.command(rich_help_panel=PANEL)
def install(
    context: typer.Context,
    no_service: Annotated[
        bool, typer.Option("--no-service", help="Leave systemd and launchd alone.")
    ] = False,
    no_plugin: Annotated[
        bool, typer.Option("--no-plugin", help="Leave Claude Code's plugins alone.")
    ] = False,
    refresh: Annotated[bool, typer.Option("--refresh", hidden=True)] = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Run the daemon as a service of yours, and add the plugin to Claude Code.

    It needs no sudo and is safe to repeat. Without systemd or launchd, the daemon starts on demand.
    """
    from ccsctl.service.installing import Installation

    caller = Caller.of(context)
    installation = Installation(caller.locations, caller.ask, dry_run, refresh)
    _report(caller, installation.run(service=not no_service, plugin=not no_plugin), json)


@app.command(rich_help_panel=PANEL)
def uninstall(
    context: typer.Context,
    restore_expired: Annotated[
        bool,
        typer.Option("--restore-expired", help="Also put expired sessions back in /resume."),
    ] = False,
    erase_copies: Annotated[
        bool,
        typer.Option("--erase-copies", help="Also erase kept copies that are the only copy."),
    ] = False,
    ask: Annotated[bool, typer.Option("--ask", hidden=True)] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Restore every archived session, then remove the service, the plugin and ccsd's own files.

    If a session cannot go back, nothing is removed. Your settings, the snapshots in your projects
    and whatever ccsd has the only copy of stay.
    """
    from ccsctl.service.provenance import Provenance
    from ccsctl.service.uninstalling import Removal

    def confirm(question: str) -> bool:
        return yes or caller.confirm(question, "pass --yes to erase without being asked")

    caller = Caller.of(context)
    if ask and not (yes or dry_run):  # through `alias ccs=ccsctl`, the user may mean ccs itself
        question = "This is ccsd, not ccs. Put every archived session back and uninstall ccsd?"
        if not caller.confirm(
            question, "`ccsctl uninstall` removes ccsd; `\\ccs --uninstall`, ccs"
        ):
            raise typer.Exit(1)
    removal = Removal(caller.locations, caller.ask, restore_expired, erase_copies, confirm)
    command = shlex.join(Provenance.read().removal_command())
    last = Report("program", "left", f"to remove it, run: {command}")
    _report(caller, chain(removal.plan() if dry_run else removal.run(), [last]), json)


@app.command(rich_help_panel=PANEL)
def update(context: typer.Context, dry_run: DryRun = False, json: Json = False) -> None:
    """Upgrade ccsd, restart the daemon and renew the plugin.

    It uses the source that ccsd came from, and the same installer: pip, pipx or uv.
    """
    from ccsctl.service import updating

    _report(Caller.of(context), updating.update(dry_run), json)


@app.command(rich_help_panel=PANEL)
def doctor(context: typer.Context, json: Json = False) -> None:
    """Check the whole installation, and name the fix for each finding.

    It starts the daemon if need be, and reads every kept copy back. The report holds no paths,
    titles or text of yours, so it is safe to paste. The exit code is 1 if there is a problem.
    """
    from ccsctl.service.doctor import Doctor

    caller, findings = Caller.of(context), []
    for finding in Doctor(caller.locations, caller.ask, ccs_directory(caller)).examine():
        findings.append(finding)
        if not json:
            level = caller.styled(f"{finding.level:<9}", _LEVEL_STYLES[finding.level])
            caller.out.write(f"{level}{finding.check:<11}{text.one_line(finding.detail)}\n")
            if finding.fix:
                caller.say(f"{'':<20}Fix: {finding.fix}")
            caller.out.flush()
    if json:
        caller.say_json(findings)
    if any(finding.level == "problem" for finding in findings):
        raise typer.Exit(1)


def _report(caller: Caller, steps: Iterable[Report], json: bool) -> None:
    taken = []
    for step in steps:
        taken.append(step)
        if step.outcome == "failed":
            caller.warn(f"ccsctl: {step.part}: {step.detail}")
        elif not json:
            detail = step.detail.replace("\n", "\n" + " " * 18)
            caller.say(f"{step.part.capitalize():<9}{step.outcome:<9}{detail}")
            caller.out.flush()
    if json:
        caller.say_json(taken)
    if any(step.outcome == "failed" for step in taken):
        raise typer.Exit(1)
