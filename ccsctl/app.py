"""The Typer app, and running it for a caller."""

import io
import os
import sys
from functools import cache
from importlib import import_module
from typing import Annotated, Any, cast

import typer
from typer.core import TyperArgument, TyperGroup

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.launch.relay_rules import is_read_by_user, terminal_width
from ccsctl.plain_values import convert_without_pydantic
from ccsctl.requests import Requester
from ccsd import __version__
from ccsd.errors import CcsdError, describe
from ccsd.locations import Locations

_CONTEXT = {"help_option_names": ["-h", "--help"]}

# Of ccsctl.commands, in the order of the help.
MODULES = (
    *("sessions", "picker", "open", "search", "reading", "view"),
    *("activity", "usage", "edits"),
    *("changes", "pinning"),
    *("sharing", "snapshots", "sync"),
    *("control", "service", "hooks"),
)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"ccsctl {__version__}")
        raise typer.Exit


def _options(
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


@cache
def command_line(modules: tuple[str, ...] = MODULES) -> TyperGroup:
    app = typer.Typer(
        name="ccsctl",
        help="Find, search, archive, keep and share Claude Code sessions.",
        context_settings=_CONTEXT,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
    )
    for module in modules:
        app.add_typer(import_module(f"ccsctl.commands.{module}").app)
    app.callback()(_options)
    group = cast(TyperGroup, typer.main.get_command(app))
    _adjust_parameters(group)
    return group


def _adjust_parameters(command: Any) -> None:
    help_option = command.get_help_option(command.context_class(command, **_CONTEXT))
    for parameter in (*command.params, help_option):
        convert_without_pydantic(parameter)
        # Typer's help puts `<bool>` beside a flag and `<list[str]>` beside an argument.
        if isinstance(parameter, TyperArgument) or parameter.is_flag:
            parameter.__dict__["display_type_rich"] = lambda ctx: None
    for subcommand in getattr(command, "commands", {}).values():
        _adjust_parameters(subcommand)


def invoke(arguments: list[str], caller: Caller) -> None:
    """Unlike Typer's main, it prints nothing by itself: errors and wrong usage raise."""
    # One module at a time, so that the first answer waits for no later one's imports.
    groups = (command_line((module,)) for module in MODULES)
    group = next((each for each in groups if arguments[0] in each.commands), None) or command_line()
    with group.make_context("ccsctl", arguments, obj=caller) as context:
        group.invoke(context)


def run(arguments: list[str], caller: Caller) -> int:
    """Returns the exit code. Under the relay, wrong usage raises, for ccsctl to explain."""
    try:
        if caller.is_relayed:
            invoke(arguments, caller)
        else:
            command_line().main(arguments, "ccsctl", obj=caller)
    except typer.Exit as stop:
        return stop.exit_code
    except (CcsdError, OSError) as error:
        caller.warn(f"ccsctl: {describe(error)}")
        return 2 if isinstance(error, CcsdError) and error.code == "bad_request" else 1
    return 0


def _tell(notice: str) -> None:
    print(text.plain(notice), file=sys.stderr, flush=True)


def run_here(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        cwd = os.getcwd()
    except FileNotFoundError:  # the project was just moved or removed
        cwd = os.environ.get("PWD", "/")
    locations = Locations(os.environ)
    ask = Requester(locations, _tell if is_read_by_user(arguments) else None).ask
    caller = Caller(
        ask, invoke, locations, cwd, os.environ, terminal_width(), sys.stdout, sys.stderr
    )
    return run(arguments, caller)
