"""Saying what became of each session that a command touched."""

import typer

from ccsctl import text
from ccsctl.caller import Caller
from ccsd.protocol.changes import Change

_DONE_AND_PLANNED = {
    "archived": ("Archived", "Would archive"),
    "pending": ("Will archive once it closes:", "Would archive once it closes:"),
    "restored": ("Restored", "Would restore"),
    "cancelled": ("No longer pending:", "Would no longer be pending:"),
    "relocated": ("Moved", "Would move"),
    "adopted": ("Adopted", "Would adopt"),
    "deleted": ("Deleted", "Would delete"),
    "unchanged": ("Unchanged:", "Would leave"),
    "refused": ("ccsctl: left", "ccsctl: would leave"),
}


def report(
    caller: Caller,
    changes: list[Change],
    *,
    json: object | None,
    if_none: str,
    dry_run: bool = False,
) -> None:
    """`json` is what to print instead of sentences, if anything."""
    if json is not None:
        caller.say_json(json)
    elif not changes:
        caller.warn(if_none)
    for change in changes:
        title = text.shorten(text.one_line(change.title), 50)
        line = f"{_DONE_AND_PLANNED[change.outcome][dry_run]} {change.id[:8]}  {title}"
        if change.outcome == "refused":
            caller.warn(f"{line}: {change.reason}")
        elif json is None:
            is_telling = change.reason not in ("", "by request")
            caller.say(f"{line} ({change.reason})" if is_telling else line)


def exit_if_refused(changes: list[Change]) -> None:
    if any(change.outcome == "refused" for change in changes):
        raise typer.Exit(1)
