"""usage and digest."""

from enum import StrEnum
from typing import Annotated, cast, get_args

import typer

from ccsctl import costs, moments, text
from ccsctl.caller import Caller
from ccsctl.commands.activity import PANEL
from ccsctl.commands.options import Json, Project, Since, Until
from ccsctl.digest import digest_lines
from ccsctl.tables import Column, print_table
from ccsd.protocol.sessions import Spent
from ccsd.protocol.usage import GetDigest, GetUsage, Grouping, UsageReport

app = typer.Typer()

GroupingChoice = StrEnum("GroupingChoice", get_args(Grouping))  # type: ignore[misc]

_BAR_WIDTH = 12
_EIGHTHS = " ▏▎▍▌▋▊▉"


@app.command(rich_help_panel=PANEL)
def usage(
    context: typer.Context,
    by: Annotated[
        GroupingChoice,
        typer.Option(
            "--by",
            metavar="WHAT",
            help="day, week, month, project, model or session.",
        ),
    ] = GroupingChoice["day"],
    since: Since = None,
    until: Until = None,
    project: Project = None,
    json: Json = False,
) -> None:
    """Add up the tokens and the cost of all projects, archived and expired sessions included."""
    caller = Caller.of(context)
    grouping = cast(Grouping, by.value)
    start, end = moments.start(caller, "--since", since), moments.end(caller, "--until", until)
    report = caller.ask(GetUsage(grouping, caller.scope(project), start, end, caller.env.get("TZ")))
    notes = []
    if json:
        caller.say_json(report)
    elif report.rows:
        _print_usage(caller, report, grouping)
        notes = costs.notes(report.total)
    else:
        notes = ["No usage is recorded" + " for that" * bool(since or until or project) + "."]
    for note in (*notes, *report.problems):
        caller.warn(note)


def _print_usage(caller: Caller, report: UsageReport, by: Grouping) -> None:
    is_name = by in ("project", "model")
    columns = [
        Column(by.upper(), "cyan", narrowest=20 if is_name else None, keep_end=True),
        Column("TITLE", narrowest=20),
        Column("COST", right=True),
        Column("", "green", optional=True),
        *(Column(name, right=True, optional=True) for name in ("INPUT", "OUTPUT")),
        *(Column(name, "dim", right=True, optional=True) for name in ("CACHE READ", "CACHE WRITE")),
    ]
    dearest = max(row.cost_usd or 0 for row in report.rows) if caller.terminal_width else 0
    number = text.short_number if caller.terminal_width else str

    def cells(key: str, title: str | None, spent: Spent, bar: str) -> list[str]:
        return [key, title or "", costs.cost(spent), bar, *map(number, costs.token_counts(spent))]

    rows = []
    for row in report.rows:
        key = row.key[:8] if by == "session" else caller.short_path(row.key) or "(no project)"
        bar = _bar(row.cost_usd / dearest) if row.cost_usd and dearest else ""
        rows.append(cells(key, row.title, row, bar))
    print_table(caller, columns, [*rows, cells("Total", None, report.total, "")])


def _bar(share: float) -> str:
    whole, rest = divmod(max(round(share * _BAR_WIDTH * 8), 1), 8)
    return "█" * whole + _EIGHTHS[rest].strip()


@app.command(rich_help_panel=PANEL)
def digest(
    context: typer.Context, since: Since = "7d", project: Project = None, json: Json = False
) -> None:
    """Write what was done as Markdown: each session's goal, files, commits, tasks and cost."""
    caller = Caller.of(context)
    start = moments.start(caller, "--since", since)
    assert start
    result = caller.ask(GetDigest(start, caller.scope(project)))
    if json:
        caller.say_json(result)
    elif result.projects:
        caller.say("\n".join(digest_lines(caller, result)))
    else:
        caller.warn(f"No sessions since {caller.local_time(start)}.")
    for problem in result.problems:
        caller.warn(problem)
