"""Arguments and options that several commands share."""

import os
from contextlib import suppress
from typing import Annotated

import typer

from ccsctl import moments, text
from ccsctl.launch.connect import connect_if_running
from ccsctl.requests import exchange
from ccsd.errors import CcsdError
from ccsd.locations import Locations
from ccsd.protocol.sessions import FINDABLE, ListSessions

_MOST_COMPLETIONS = 50


def complete_ref(incomplete: str) -> list[tuple[str, str]]:
    """Ids with their titles. Pressing Tab starts no daemon."""
    with suppress(CcsdError):
        if connection := connect_if_running(Locations(os.environ), timeout=1):
            request = ListSessions(states=FINDABLE)
            return [
                (session.id[: max(8, len(incomplete))], text.one_line(session.title)[:60])
                for session in exchange(connection, request)
                if session.id.startswith(incomplete)
            ][:_MOST_COMPLETIONS]
    return []


_REF_HELP = "A session: the start of its id, or its name."
Ref = Annotated[str, typer.Argument(metavar="REF", help=_REF_HELP, autocompletion=complete_ref)]
Refs = Annotated[
    list[str] | None, typer.Argument(metavar="REF", help=_REF_HELP, autocompletion=complete_ref)
]
Project = Annotated[
    str | None,
    typer.Option("--project", "-p", metavar="PROJECT", help="A project's path or name."),
]
Since = Annotated[
    str | None, typer.Option("--since", metavar="WHEN", help=f"From then on: {moments.FORMS}.")
]
Until = Annotated[
    str | None, typer.Option("--until", metavar="WHEN", help="Up to then. A day counts in full.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would happen; change nothing.")]
Force = Annotated[
    bool, typer.Option("--force", "-f", help="Go on when ccsd cannot tell whether it is open.")
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
