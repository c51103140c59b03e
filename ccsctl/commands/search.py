"""The `search` command."""

import os
import re
from enum import StrEnum
from typing import Annotated, Any, cast, get_args

import typer
from typer.core import TyperCommand

from ccsctl import moments, text
from ccsctl.caller import Caller
from ccsctl.commands.options import Json, Project, complete_ref
from ccsctl.tables import marks
from ccsd import project_files
from ccsd.errors import CcsdError
from ccsd.protocol.search import Hit, Kind, Match, Search

app = typer.Typer()

_OPTION = re.compile(r"--(?:[a-z][a-z-]*(?:=.*)?)?|-[hnp]|-n\d+", re.S)
_SPEAKERS = {"user": "you", "assistant": "Claude"}
_INDENT = "  "
_LONGEST_TITLE = 80


# Typer takes no list of a Literal.
KindChoice = StrEnum("KindChoice", get_args(Kind))  # type: ignore[misc]


class _WithExclusions(TyperCommand):
    """Takes `-python` as part of the query, not as `-p ython`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with_value = {o for p in self.params if not getattr(p, "is_flag", True) for o in p.opts}
        marked = [
            f" {word}"
            if word.startswith("-") and before not in with_value and not _OPTION.fullmatch(word)
            else word
            for before, word in zip(["", *args], args, strict=False)
        ]
        return super().parse_args(ctx, marked)


@app.command(cls=_WithExclusions, rich_help_panel="Find and read")
def search(
    context: typer.Context,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="QUERY",
            help='A question, words, `"a phrase"`, `prefix*`, `-unwanted`, or an id.',
        ),
    ] = None,
    project: Project = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help=f"Only what was said since then: {moments.FORMS}."),
    ] = None,
    until: Annotated[
        str | None,
        typer.Option(
            metavar="WHEN",
            help="Only what was said until then. A day, week or month counts in full.",
        ),
    ] = None,
    kinds: Annotated[
        list[KindChoice] | None,
        typer.Option("--in", metavar="KIND", help="title, prompt, reply or tool. Repeatable."),
    ] = None,
    file: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Only sessions that edited this file, folder or glob."),
    ] = None,
    branch: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only sessions that worked on this git branch."),
    ] = None,
    all_words: Annotated[
        bool, typer.Option("--all-words", help="Require every word, and correct none.")
    ] = False,
    exclude: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Leave this session out.", autocompletion=complete_ref),
    ] = None,
    limit: Annotated[
        int,
        typer.Option(
            "--limit",
            "-n",
            min=0,
            metavar="N",
            help="The most sessions to show; 0 for all that hold every word.",
        ),
    ] = 10,
    json: Json = False,
) -> None:
    """Search everything said or seen in all sessions, archived and expired ones too.

    Ask in your own words: the sessions that fit best come first, and typos are corrected. Quoted
    phrases, exclusions and filters always hold. With a time, a file or a branch the query is
    optional. Each hit ends with a position for `ccsctl show REF --around POSITION`.
    """
    caller = Caller.of(context)
    if not (words or file or branch or since or until):
        raise CcsdError(
            "give words to search for, or --since, --until, --file or --branch", "bad_request"
        )
    request = Search(
        " ".join(words or ()),
        caller.scope(project),
        since=moments.start(caller, "--since", since),
        until=moments.end(caller, "--until", until),
        kinds=[cast(Kind, kind.value) for kind in kinds or ()],
        file=_file(caller, file) if file else None,
        exclude=exclude,
        limit=limit or None,
        all_words=all_words,
        branch=branch,
    )
    matches = caller.ask(request)
    if matches.corrections:
        caller.warn(f"Searched for {matches.corrected}.")
    if json:
        caller.say_json(matches.sessions)
    else:
        caller.out.write("\n".join(_describe(caller, match) for match in matches.sessions))
        if more := matches.total - len(matches.sessions):
            how = "a higher `--limit` shows them"
            if not matches.is_loose:
                how = "`--limit 0` shows all"
            caller.warn(f"{text.count(more, 'more session')}; {how}.")
        elif not matches.total:
            caller.warn("No session matches.")
    if matches.problem:
        caller.warn(f"Results may be missing: {matches.problem}.")
    elif matches.incomplete:
        caller.warn(
            "Still indexing, so results may be missing. `ccsctl status --wait` waits for it."
        )


def _file(caller: Caller, typed: str) -> str:
    """A file or folder here is that very one. Any other relative path is the end of a path."""
    path = caller.path(typed)
    is_whole = typed.startswith(("/", "~", "./", "../")) or project_files.exists(path)
    return path if is_whole else os.path.normpath(typed)


def _describe(caller: Caller, match: Match) -> str:
    updated, mark = caller.local_time(match.updated_at), marks(match)
    title, project = text.one_line(match.title), text.one_line(caller.short_path(match.project))
    title = text.shorten(title, _LONGEST_TITLE)
    if caller.width:
        room = caller.width - len(f"{match.id[:8]}  {mark}     {updated}")
        project = text.shorten(project, max(room // 3, room - text.width_of(title)), keep_end=True)
        title = text.shorten(title, room - text.width_of(project))
    cells = [
        caller.styled(match.id[:8], "cyan"),
        caller.styled(mark, "yellow"),
        caller.styled(title, "bold"),
        caller.styled(project, "dim"),
        caller.styled(updated, "dim"),
    ]
    lines = ["  ".join(filter(None, cells))]
    for hit in match.hits:
        lines += _hit_lines(caller, hit)
    if match.missing:
        lacks = text.one_line(f"lacks: {', '.join(match.missing)}")
        lacks = text.shorten(lacks, (caller.width or _LONGEST_TITLE * 2) - len(_INDENT))
        lines.append(_INDENT + caller.styled(lacks, "dim"))
    return "".join(f"{line}\n" for line in lines)


def _hit_lines(caller: Caller, hit: Hit) -> list[str]:
    speaker = _SPEAKERS.get(hit.speaker, hit.speaker)
    if hit.kind == "tool":
        speaker = "tool result" if hit.speaker == "tool" else "tool call"
    facts = (
        speaker,
        caller.local_time(hit.at) if hit.at else "",
        text.one_line(hit.position or ""),
    )
    origin = caller.styled(", ".join(filter(None, facts)), "dim")
    snippet = _highlighted(caller, hit, caller.width and caller.width - len(_INDENT))
    return [_INDENT + snippet, _INDENT * 2 + origin]


def _highlighted(caller: Caller, hit: Hit, room: int) -> str:
    snippet, start, line = hit.snippet, 0, ""
    if room and hit.highlights:
        # On a narrow terminal the words before the match give way first.
        left, right = hit.highlights[0]
        while start < left and text.width_of(snippet[start:right]) > room * 2 // 3:
            start, line = start + 1, "…"
    if room:
        snippet = snippet[:start] + text.shorten(snippet[start:], room - len(line))
    for left, right in hit.highlights:
        line += text.plain(snippet[start:left]) + caller.styled(
            text.plain(snippet[left:right]), "match"
        )
        start = right
    return line + text.plain(snippet[start:])
