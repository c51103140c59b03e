"""The sync commands, and what `open` and `restore` ask about other machines."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from typing import Annotated, TypeVar

import typer

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.commands.options import Json, Yes
from ccsctl.tables import print_fields
from ccsd.errors import CcsdError
from ccsd.locations import Data
from ccsd.protocol.sync import GetSyncStatus, InitSync, JoinSync, LeaveSync, SyncNow, SyncStatus

T = TypeVar("T")

app = typer.Typer()
group = typer.Typer(no_args_is_help=True)
app.add_typer(
    group,
    name="sync",
    help="One history on all your machines, and an encrypted backup of it.",
    rich_help_panel="Sync",
)

_REMOTE = re.compile(r":?\w[\w .+@-]*(?:,.*)?:")
# What rclone needs to find its remotes. The daemon has none of the shell's environment.
_FOR_RCLONE = re.compile(
    r"PATH|SSH_AUTH_SOCK|SSL_CERT_FILE|RCLONE_CONFIG.*|RCLONE_PASSWORD_COMMAND|AWS_PROFILE"
    r"|(?i:(https?|no)_proxy)"
)
_ABOUT_THE_KEY = """\
Put the key in your password manager now; ccsd does not show it again. Other machines need it to
join. If you lose it along with your machines, nobody can read the backup."""

Target = Annotated[
    str, typer.Argument(metavar="TARGET", help="A folder, or an rclone remote such as `nas:ccsd`.")
]
Name = Annotated[
    str | None,
    typer.Option("--name", metavar="NAME", help="What to call this machine, if not its host name."),
]


@group.command()
def init(context: typer.Context, target: Target, name: Name = None, json: Json = False) -> None:
    """Start an encrypted backup in TARGET, and show its key."""
    caller = Caller.of(context)
    made = caller.ask(
        InitSync(_target(caller, target), _rclone(), name, _environment(caller), _umask())
    )
    if json:
        caller.say_json(made)
    else:
        caller.say(f"{made.name} now backs up to {caller.short_path(made.target)}. The key is:")
        caller.say(f"\n    {made.key}\n")
        caller.out.flush()
    caller.warn(_ABOUT_THE_KEY)


@group.command()
def join(context: typer.Context, target: Target, name: Name = None, json: Json = False) -> None:
    """Join the backup in TARGET. Asks for its key, or reads that from standard input."""
    from getpass import getpass

    caller, rclone = Caller.of(context), _rclone()
    try:
        key = getpass("Key: ") if sys.stdin.isatty() else sys.stdin.read(4096)
    except (EOFError, UnicodeError):
        key = ""
    joined = caller.ask(
        JoinSync(_target(caller, target), rclone, name, _environment(caller), _umask(), key)
    )
    if json:
        caller.say_json(joined)
    else:
        caller.say(f"{joined.name} now syncs with {caller.short_path(joined.target)}.")
        caller.say("The history is on its way; `ccsctl sync now` waits for it.")


def _target(caller: Caller, typed: str) -> str:
    if not typed.strip():
        raise typer.BadParameter("name a folder or an rclone remote")
    return typed if _REMOTE.match(typed) else caller.path(typed)


def _rclone() -> str:
    if (path := shutil.which("rclone")) is None:
        raise CcsdError("sync needs rclone, which is not on PATH; see https://rclone.org/install/")
    return os.path.abspath(path)


def _umask() -> int:
    os.umask(umask := os.umask(0o077))
    return umask


def _environment(caller: Caller) -> dict[str, str]:
    found = {name: value for name, value in caller.env.items() if _FOR_RCLONE.fullmatch(name)}
    if config := found.get("RCLONE_CONFIG"):
        found["RCLONE_CONFIG"] = caller.path(config)
    return found


@group.command()
def now(
    context: typer.Context,
    check: Annotated[
        bool,
        typer.Option("--check", help="Also read this machine's backup back, and repair it."),
    ] = False,
    json: Json = False,
) -> None:
    """Send and receive what is new, and wait for it."""
    caller = Caller.of(context)
    request = SyncNow(check)
    _report(caller, _watch(caller, request) if caller.err.isatty() else caller.ask(request), json)


def _watch(caller: Caller, request: SyncNow) -> SyncStatus:
    import threading

    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    def follow() -> None:
        while not finished.wait(0.25):
            try:
                transfer = caller.ask(GetSyncStatus()).transfer
            except CcsdError:
                return
            if transfer:
                done, total = transfer.done, transfer.total
                bars.update(bar, description=transfer.name, completed=done, total=total)

    columns = (*Progress.get_default_columns()[:2], DownloadColumn())
    with Progress(*columns, console=Console(file=caller.err), transient=True) as bars:
        bar, finished = bars.add_task("Comparing", total=None), threading.Event()
        threading.Thread(target=follow, daemon=True).start()
        try:
            return caller.ask(request)
        finally:
            finished.set()


@group.command()
def status(context: typer.Context, json: Json = False) -> None:
    """Show when each machine last synced."""
    caller = Caller.of(context)
    _report(caller, caller.ask(GetSyncStatus()), json)


def _report(caller: Caller, state: SyncStatus, json: bool) -> None:
    if json:
        caller.say_json(state)
    elif state.target or state.failure:
        print_fields(caller, fields(caller, state))
    else:
        caller.say("Sync is not set up. `ccsctl sync init TARGET` starts an encrypted backup.")


def fields(caller: Caller, state: SyncStatus) -> Iterator[tuple[str, str | None]]:
    """Also for `ccsctl status`."""
    yield "Sync", state.target and caller.short_path(state.target)
    for machine in state.machines:
        when = f"synced {text.age(machine.synced_at)}" if machine.synced_at else "not synced yet"
        facts = f"{machine.name}: {when}, {text.count(machine.sessions, 'session')} in the backup"
        yield "This machine" if machine.is_this else "Machine", facts
    if transfer := state.transfer:
        yield transfer.name, f"{text.size(transfer.done)} of {text.size(transfer.total)}"
    if state.missing_files:
        missing = text.count(state.missing_files, "file")
        yield "Waiting for", f"{missing} that the target does not hold whole"
    if state.failure and not state.has_stopped:
        yield "Will retry", state.failure
    yield from (("Attention", trouble) for trouble in state.troubles)


@group.command()
def leave(
    context: typer.Context,
    yes: Yes = False,
    force: Annotated[
        bool, typer.Option("--force", "-f", help="Even if deletions cannot reach the backup.")
    ] = False,
    json: Json = False,
) -> None:
    """Stop syncing. The key and other machines' sessions go from here; the backup stays."""
    caller = Caller.of(context)
    key = f"{caller.locations.data}/{Data.SYNC_KEY}"
    if not yes and sys.stdin.isatty() and os.path.exists(key):
        question = f"This erases the key in {caller.short_path(key)}. Do you have it elsewhere?"
        if not caller.confirm(question, "pass --yes"):
            raise typer.Exit(1)
    last = caller.ask(LeaveSync(force))
    if json:
        caller.say_json(last)
    else:
        caller.say("This machine no longer syncs. The backup stays as it is.")


def with_answers(caller: Caller, ask: Callable[[str | None, bool], T]) -> T:
    """Repeats `ask(directory, anyway)` with what the user says about another machine's session."""
    directory, anyway = None, False
    while True:
        try:
            return ask(directory, anyway)
        except CcsdError as error:
            if error.code == "not_handed_over" and not anyway:
                anyway = caller.confirm(f"{error} Go on here anyway?", "pass --force to go on")
                if not anyway:
                    raise typer.Exit(1) from None
            elif error.code == "no_project" and not directory:
                question = f"{error} Which directory is it here? [{caller.short_path(caller.cwd)}]"
                answer = caller.prompt(question, "`ccsctl restore REF --project DIR` names it")
                directory = caller.path(answer or ".")
            else:
                raise
