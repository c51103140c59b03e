"""ctx: context snapshots."""

import sys
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

import typer

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.commands.options import DryRun, Json, Project, Yes
from ccsctl.snapshot_tables import print_hits, print_snapshots
from ccsctl.tables import print_fields
from ccsd.errors import CcsdError
from ccsd.protocol.sessions import Scope
from ccsd.protocol.snapshots import (
    CATEGORIES,
    CleanSnapshots,
    GetContextSettings,
    GetSnapshot,
    ListSnapshots,
    NewItem,
    RecallItems,
    SaveSnapshot,
    SearchSnapshots,
    SnapshotRow,
    SnapshotSource,
    StoreKind,
)
from ccsd.snapshots.drafts import EXAMPLE, LARGEST_SNAPSHOT, items_from
from ccsd.snapshots.presenting import snapshot_text

app = typer.Typer()
ctx = typer.Typer(no_args_is_help=True)
app.add_typer(
    ctx,
    name="ctx",
    help="Save what matters before a compaction, and get it back.",
    rich_help_panel="Share and save",
)

_HITS_SHOWN = 50


class StoreChoice(StrEnum):
    markdown = "markdown"
    sqlite = "sqlite"


Everywhere = Annotated[bool, typer.Option("--all", "-a", help="Every known project.")]
Database = Annotated[
    str | None,
    typer.Option("--db", metavar="FILE", help="This ctx-save database instead, of any version."),
]
CategoryFilter = Annotated[
    str | None,
    typer.Option(
        "--category", "-c", metavar="NAME", parser=str.lower, help=f"Only {', '.join(CATEGORIES)}."
    ),
]
Limit = Annotated[
    int | None, typer.Option("--limit", "-n", min=1, metavar="N", help="Only the newest so many.")
]


@ctx.command()
def save(
    context: typer.Context,
    store: Annotated[
        StoreChoice | None,
        typer.Option(help="By default SQLite if the project has the database, else Markdown."),
    ] = None,
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="By default it comes from the items.")
    ] = None,
    session: Annotated[
        str | None,
        typer.Option(metavar="ID", help="The session that gets the items back after a compaction."),
    ] = None,
    project: Project = None,
    json: Json = False,
) -> None:
    """Save a JSON array of items from standard input as a snapshot.

    An item has `content`, and may have `category`, `title`, `tags`, `session_id`,
    `context_percentage` and `model`.
    """
    caller = Caller.of(context)
    caller.run_locally()
    items = _piped_items()
    for item in items:
        item.session_id = session or item.session_id or caller.env.get("CLAUDE_CODE_SESSION_ID")
    kind: StoreKind | None = store.value if store else None
    saved = caller.ask(SaveSnapshot(items, project_scope(caller, project), kind, title))
    if json:
        caller.say_json(saved)
        return
    for row in saved:
        items_saved = text.count(row.item_count, "item")
        caller.say(f"Saved {items_saved} as {row.id} in {caller.short_path(row.path)}")


def _piped_items() -> list[NewItem]:
    if not sys.stdin or sys.stdin.isatty():
        raise CcsdError(f"pipe the items in as JSON, like {EXAMPLE}", "bad_request")
    return items_from(sys.stdin.buffer.read(LARGEST_SNAPSHOT + 1))


@ctx.command("list")
def list_snapshots(
    context: typer.Context,
    project: Project = None,
    everywhere: Everywhere = False,
    database: Database = None,
    category: CategoryFilter = None,
    limit: Limit = None,
    json: Json = False,
) -> None:
    """List this project's snapshots from both stores, newest first."""
    caller = Caller.of(context)
    source = _source(caller, project, database, everywhere)
    found = caller.ask(ListSnapshots(source, category, limit))
    if json:
        caller.say_json(found.snapshots)
    elif found.snapshots:
        print_snapshots(caller, found.snapshots, with_project=source.scope is None)
    else:
        caller.warn(f"No snapshots{_where(source, project, category)}.")
    _warn_of(caller, found.problems)


@ctx.command()
def restore(
    context: typer.Context,
    ref: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SNAPSHOT]", help="An id, a file's name or part of a title."),
    ] = None,
    project: Project = None,
    everywhere: Everywhere = False,
    database: Database = None,
    json: Json = False,
) -> None:
    """Print a snapshot as Markdown, ready for a conversation; by default the newest."""
    caller = Caller.of(context)
    source = _source(caller, project, database, everywhere)
    snapshot = caller.ask(GetSnapshot(" ".join(ref or []), source))
    if json:
        caller.say_json(snapshot)
    else:
        caller.say(snapshot_text(snapshot, caller.local_time(snapshot.created_at)))
    if not ref:  # an unreadable one may be the newest
        _warn_of(caller, caller.ask(ListSnapshots(source, limit=0)).problems)


@ctx.command()
def search(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="WORD", help="All must occur.")],
    project: Project = None,
    everywhere: Everywhere = False,
    database: Database = None,
    category: CategoryFilter = None,
    limit: Limit = None,
    json: Json = False,
) -> None:
    """Find saved items by their content, title and tags, newest first."""
    caller = Caller.of(context)
    source, query = _source(caller, project, database, everywhere), " ".join(words)
    most = limit or (None if json else _HITS_SHOWN)
    found = caller.ask(SearchSnapshots(query, source, category, most))
    if json:
        caller.say_json(found.hits)
    elif found.hits:
        print_hits(caller, found.hits, query, with_project=source.scope is None)
        if found.total > len(found.hits):
            caller.warn(f"The newest {len(found.hits)} of {found.total:,}; --limit shows more.")
    else:
        caller.warn(f"No item matches{_where(source, project, category)}.")
    _warn_of(caller, found.problems)


@ctx.command()
def clean(
    context: typer.Context,
    days: Annotated[
        int, typer.Argument(metavar="[DAYS]", min=0, max=100_000, help="Keep this many days.")
    ] = 30,
    project: Project = None,
    database: Database = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Among the old ones, only this. Repeatable."),
    ] = None,
    yes: Yes = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Remove old snapshots from both stores. It shows them and asks first."""
    caller = Caller.of(context)
    source = _source(caller, project, database, everywhere=False)
    result = caller.ask(CleanSnapshots(source, days, only or None, dry_run or not yes))
    old = result.snapshots
    _warn_of(caller, result.problems)
    if old and not json:
        print_snapshots(caller, old, with_project=any(row.project != caller.cwd for row in old))
    if old and not yes and not dry_run:
        for row in old if json else ():
            caller.warn(
                f"{row.id}  {caller.local_time(row.created_at)}  {text.one_line(row.title)}"
            )
        question = f"Remove {_amount(old)}? This cannot be undone."
        if not caller.confirm(question, "pass --yes to remove without being asked"):
            raise typer.Exit(1)
        # Exactly those that were shown, whatever has grown old since.
        old = caller.ask(CleanSnapshots(source, days, [row.id for row in old])).snapshots
    if json:
        caller.say_json(old)
    elif old:
        caller.say(f"{'Would remove' if dry_run else 'Removed'} {_amount(old)}.")
    else:
        which = "with such an id " if only else ""
        caller.warn(f"No snapshot {which}is older than {text.count(days, 'day')}.")


@ctx.command()
def recall(
    context: typer.Context,
    session: Annotated[
        str | None, typer.Argument(metavar="[SESSION_ID]", help="By default the current one.")
    ] = None,
    json: Json = False,
) -> None:
    """Print what a session gets back after a compaction: the items that it saved here."""
    caller = Caller.of(context)
    if not (session := session or caller.env.get("CLAUDE_CODE_SESSION_ID")):
        raise typer.BadParameter("give a session's whole id")
    recollection = caller.ask(RecallItems(session))
    if json:
        caller.say_json(recollection)
    elif recollection.text:
        caller.say(recollection.text)


@ctx.command()
def settings(context: typer.Context, project: Project = None, json: Json = False) -> None:
    """Show where a save would go, and when the plugin reminds you to save."""
    caller = Caller.of(context)
    found = caller.ask(GetContextSettings(project_scope(caller, project)))
    if json:
        caller.say_json(found)
        return
    reminder = f"at {found.remind_at_percent}%, at most every {found.remind_cooldown_seconds} s"
    fields = [("Project", found.project), ("Store", found.store)]
    print_fields(caller, [*fields, ("Reminder", reminder if found.remind_at_percent else "off")])


def project_scope(caller: Caller, project: str | None) -> Scope:
    named = caller.env.get("CTX_PROJECT")
    return caller.scope(project) or Scope(caller.path(named) if named else ".", caller.cwd)


def _source(
    caller: Caller, project: str | None, database: str | None, everywhere: bool
) -> SnapshotSource:
    if sum((project is not None, database is not None, everywhere)) > 1:
        raise typer.BadParameter("give only one of --project, --all and --db")
    if database is not None:
        return SnapshotSource(database=caller.path(database))
    return SnapshotSource(None if everywhere else project_scope(caller, project))


def _where(source: SnapshotSource, project: str | None, category: str | None) -> str:
    among = f" in the category {category}" if category else ""
    if category and category not in CATEGORIES:
        return f"{among}; the usual ones are {', '.join(CATEGORIES)}"
    here = f" in {project or 'this project'}; --all looks in every project"
    return among + (here if source.scope else "")


def _amount(rows: Sequence[SnapshotRow]) -> str:
    items = sum(row.item_count for row in rows)
    return f"{text.count(len(rows), 'snapshot')} with {text.count(items, 'item')}"


def _warn_of(caller: Caller, problems: list[str]) -> None:
    for problem in problems:
        caller.warn(f"ccsctl: {problem}")
