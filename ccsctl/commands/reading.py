"""show and brief."""

import re
from collections.abc import Iterator
from typing import Annotated

import msgspec
import typer
from msgspec.structs import asdict, replace

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.commands.options import Json, Project, Ref
from ccsctl.commands.sessions import PANEL
from ccsctl.pager import print_markdown
from ccsd.errors import CcsdError
from ccsd.protocol.reading import LONGEST_TEXT, GetBrief, GetDropped, Page, ReadConversation
from ccsd.protocol.sessions import SessionRow
from ccsd.reading import markdown
from ccsd.reading.clipping import fit
from ccsd.reading.handover import handover

app = typer.Typer()

_STEPS_AROUND = 13
_EVERY_STEP = 1 << 31
_FRAME = 500  # characters for the heading and for the notes on what is left out


@app.command(rich_help_panel=PANEL)
def show(
    context: typer.Context,
    ref: Ref,
    around: Annotated[
        str | None,
        typer.Option(metavar="POSITION", help="Only what surrounds a position from `search`."),
    ] = None,
    last: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Only the last N prompts and all that followed."),
    ] = None,
    start: Annotated[
        int | None,
        typer.Option("--from", min=0, metavar="STEP", help="Read on from where an output ended."),
    ] = None,
    tools: Annotated[
        bool, typer.Option("--tools", help="Unfold tool calls: their input and result.")
    ] = False,
    thinking: Annotated[bool, typer.Option("--thinking", help="Include thinking.")] = False,
    max_chars: Annotated[
        int | None,
        typer.Option(min=1000, max=LONGEST_TEXT, metavar="N", help="Print at most N characters."),
    ] = None,
    match: Annotated[
        str, typer.Option(metavar="WORDS", help="Where a long text is cut, keep these words.")
    ] = "",
    project: Project = None,
    json: Json = False,
) -> None:
    """Print a conversation as Markdown, without the turns that were rewound."""
    caller = Caller.of(context)
    if last and (around or start is not None):
        raise CcsdError("--last goes with neither --around nor --from", "bad_request")
    is_excerpt = bool(around) and start is None
    request = ReadConversation(
        ref,
        caller.scope(project),
        around,
        start,
        last=last,
        limit=_STEPS_AROUND if is_excerpt else _EVERY_STEP,
        tools=tools,
        thinking=thinking,
        longest_text=max_chars // 4 if max_chars else LONGEST_TEXT,
        focus=re.findall(r"\w+", match),
        max_chars=max_chars and max_chars - _FRAME,
    )
    first = caller.ask(request)
    goes_on = first.stop < first.total and not (is_excerpt or max_chars)
    if goes_on:
        caller.run_locally()  # the relay would hold all of it in the daemon's memory
    pages = _pages(caller, request, first) if goes_on else iter([first])
    if json:
        _print_json(caller, first, pages)
        return
    pieces = _as_markdown(caller, request, pages, is_whole=goes_on)
    print_markdown(caller, [fit("".join(pieces), max_chars)] if max_chars else pieces)


def _pages(caller: Caller, request: ReadConversation, page: Page) -> Iterator[Page]:
    request = replace(request, ref=page.session.path, scope=None, last=None)
    yield page
    while page.stop < page.total:
        yield (page := caller.ask(replace(request, start=page.stop)))


def _print_json(caller: Caller, first: Page, pages: Iterator[Page]) -> None:
    """One Page, written an entry a line so that it is never all in memory."""

    def encoded(value: object) -> str:
        return text.safe_json(msgspec.json.encode(value).decode())

    head = {k: v for k, v in asdict(first).items() if k not in ("entries", "stop", "total")}
    caller.out.write(f'{encoded(head)[:-1]},"entries":[')
    separator = "\n"
    for page in pages:
        for entry in page.entries:
            caller.out.write(separator + encoded(entry))
            separator = ",\n"
    caller.out.write(f'\n],"stop":{page.stop},"total":{page.total}}}\n')


def _as_markdown(
    caller: Caller, request: ReadConversation, pages: Iterator[Page], is_whole: bool
) -> Iterator[str]:
    page = next(pages)
    facts = [*_facts(caller, page.session), ("Subagent", page.subagent or "")]
    if page.damaged_lines:
        facts.append(("Damage", f"{text.count(page.damaged_lines, 'line')} not fully readable"))
    if page.rewound_prompts:
        left_out = f"{text.count(page.rewound_prompts, 'prompt')} left out"
        facts.append(("Rewound", f"{left_out}; `--around {page.last_rewound}` shows the last"))
    if any(entry.rewound for entry in page.entries):
        facts.append(("Note", "this branch was rewound; the conversation went on without it"))
    writer = markdown.Writer(caller.zone, request.tools, asker="Task" if page.subagent else "User")
    piece = markdown.heading(page.session.title, facts)
    if page.start:
        piece += f"\n*{text.count(page.start, 'earlier step')} left out.*\n"
    piece += writer.write(page.entries) if page.total or page.entries else "\n*Nothing was said.*\n"
    if page.stop < page.total and not is_whole:
        around = f"--around {request.around} " if request.around else ""
        later = text.count(page.total - page.stop, "later step")
        piece += f"\n*{later} left out; `{around}--from {page.stop}` reads on.*\n"
    yield piece
    yield from (writer.write(page.entries) for page in pages)


def _facts(caller: Caller, session: SessionRow) -> list[tuple[str, str]]:
    state = "" if session.state == "active" else f" ({session.state})"
    state = f" (on {session.machine})" if session.machine else state
    branch = f" on {session.branch}" if session.branch else ""
    return [
        ("Session", session.id + state),
        ("Project", session.project + branch),
        ("Updated", caller.local_time(session.updated_at)),
    ]


@app.command(rich_help_panel=PANEL)
def brief(
    context: typer.Context,
    ref: Ref,
    before_compaction: Annotated[
        bool,
        typer.Option("--before-compaction", help="Instead, what the last compaction dropped."),
    ] = False,
    max_chars: Annotated[
        int,
        typer.Option(min=1000, max=LONGEST_TEXT, metavar="N", help="Print at most N characters."),
    ] = 8000,
    project: Project = None,
    json: Json = False,
) -> None:
    """Print a short handover: the goal, the last prompts, the files changed, where it stopped."""
    caller = Caller.of(context)
    wanted = ref, caller.scope(project), max_chars
    result = caller.ask(GetDropped(*wanted)) if before_compaction else caller.ask(GetBrief(*wanted))
    if json:
        caller.say_json(result)
        return
    heading = markdown.heading(result.session.title, _facts(caller, result.session))
    print_markdown(caller, [fit(heading + handover(result), max_chars)])
