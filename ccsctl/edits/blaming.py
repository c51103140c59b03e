"""`blame` of a file and of a commit, laid out for a terminal."""

import re
from itertools import count, groupby
from operator import itemgetter

from msgspec.structs import asdict

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.edits.commits import read_commit
from ccsctl.edits.project_files import read_file
from ccsctl.tables import Column, marks, print_table
from ccsd import project_files
from ccsd.edits.contents import text_of
from ccsd.errors import CcsdError
from ccsd.protocol.edits import Blame, Turn

_RANGE = re.compile(r"(.+):(\d{1,12})(?:[-,](\d{1,12}))?", re.S)
_MOST_LINES = 200_000
_PROMPT_BESIDE_A_LINE, _PROMPT_BELOW = 24, 200


Row = tuple[int, str, int | None]  # a line's number, its text, and its place among the turns


def blamed_lines(caller: Caller, typed: str) -> tuple[list[Row], list[Turn]]:
    path, first, last = _target(caller, typed)
    content = _read_text(caller, path)
    lines = content.removesuffix("\n").split("\n") if content else []
    if first is not None and last is not None:
        if not 1 <= first <= last:
            raise CcsdError("lines count from 1, and a range goes upwards", "bad_request")
        if last > len(lines):
            raise CcsdError(f"{path} has only {text.count(len(lines), 'line')}", "not_found")
    start = (first or 1) - 1
    blamed = caller.ask(Blame(path, content, start, last))
    return list(zip(count(start + 1), lines[start:], blamed.lines, strict=False)), blamed.turns


def blame_file(caller: Caller, typed: str, as_json: bool) -> None:
    rows, turns = blamed_lines(caller, typed)
    if as_json:
        facts: dict[int | None, dict[str, object]] = dict(enumerate(map(asdict, turns)))
        facts[None] = dict.fromkeys(Turn.__struct_fields__)
        caller.say_json([{"line": n, "text": line, **facts[turn]} for n, line, turn in rows])
        return
    _print_lines(caller, rows, turns)
    _print_prompts(caller, turns)
    if not turns:
        caller.warn("No session is known to have written this.")


def _target(caller: Caller, typed: str) -> tuple[str, int | None, int | None]:
    """A file whose name ends like a range is that file."""
    match = _RANGE.fullmatch(typed)
    if not match or project_files.exists(caller.path(typed)):
        return caller.path(typed), None, None
    return caller.path(match[1]), int(match[2]), int(match[3] or match[2])


def _read_text(caller: Caller, path: str) -> str:
    try:
        content = text_of(read_file(caller, path))
    except FileNotFoundError:
        hint = "`ccsctl versions` lists what is known of a file that is gone"
        raise CcsdError(f"there is no file {path}; {hint}", "not_found") from None
    if "\0" in content:
        raise CcsdError(f"{path} is a binary file", "refused")
    if content.count("\n") > _MOST_LINES:
        raise CcsdError(f"{path} has over {_MOST_LINES:,} lines", "refused")
    return content


def _fitted(words: str, width: int) -> str:
    """Cut roughly first, because measuring text that is not ASCII is slow."""
    return text.shorten(text.one_line(words)[: max(width, 0) + 1], width)


def _print_lines(caller: Caller, rows: list[Row], turns: list[Turn]) -> None:
    positions = [text.one_line(turn.position) for turn in turns]
    widest = max(map(len, positions), default=0)
    margins: dict[int | None, str] = {}
    for index, (turn, position) in enumerate(zip(turns, positions, strict=True)):
        prompt = _fitted(turn.prompt or "", _PROMPT_BESIDE_A_LINE)
        prompt += " " * (_PROMPT_BESIDE_A_LINE - text.width_of(prompt))
        when = caller.styled(caller.local_time(turn.at), "dim")
        margins[index] = f"{caller.styled(position.ljust(widest), 'cyan')} ({when} {prompt} "
    blank = " " * len(f"2000-01-01 00:00 {'':{_PROMPT_BESIDE_A_LINE}} ")
    margins[None] = f"{'':{widest}} ({blank}" if turns else "("
    digits = len(str(rows[-1][0])) if rows else 0
    caller.out.write(
        "".join(
            f"{margins[turn]}{number:{digits}}) {text.plain(line)}\n" for number, line, turn in rows
        )
    )


def _print_prompts(caller: Caller, turns: list[Turn]) -> None:
    """Below the lines: each session with its prompts, which the margin only begins."""
    sessions: dict[str, dict[str, Turn]] = {}
    for turn in sorted(turns, key=lambda turn: turn.at):
        sessions.setdefault(turn.session, {}).setdefault(turn.prompt or "", turn)
    room = caller.width or _PROMPT_BELOW
    for session, prompts in sessions.items():
        title = _fitted(next(iter(prompts.values())).title, room - 10)
        caller.out.write(
            f"\n{caller.styled(session[:8], 'cyan')}  {caller.styled(title, 'bold')}\n"
        )
        for prompt, turn in prompts.items():
            caller.say(f"  {caller.local_time(turn.at)}  {_fitted(prompt, room - 20)}")
    if turns and caller.terminal_width:
        how = f"ccsctl show {turns[0].session[:8]} --around {text.one_line(turns[0].position)}"
        caller.out.write(caller.styled(f"\nTo read on: {how}", "dim") + "\n")


def describe_turns(caller: Caller, rows: list[Row], turns: list[Turn]) -> str:
    """Each prompt with the numbers of its lines, and none of their text."""
    spans: dict[tuple[str, str | None], list[str]] = {}
    for index, run in groupby(rows, itemgetter(2)):
        if index is not None:
            turn, numbers = turns[index], [number for number, _, _ in run]
            lines = "-".join(map(str, dict.fromkeys([numbers[0], numbers[-1]])))
            heading = f"Session {turn.session[:8]}, {turn.title}"
            spans.setdefault((heading, turn.prompt), []).append(
                f"  lines {lines}: {caller.local_time(turn.at)}, position {turn.position}\n"
            )
    return text.plain(
        "".join(
            f"{heading}\n  prompt: {prompt or '(none)'}\n{''.join(lines)}"
            for (heading, prompt), lines in spans.items()
        )
    )


def blame_commit(caller: Caller, revision: str, as_json: bool) -> None:
    sessions = caller.ask(read_commit(caller, revision))
    if as_json:
        caller.say_json(sessions)
        return
    if not sessions:
        caller.warn("No session is known to be behind this commit.")
        return
    columns = [
        Column("", "yellow"),
        Column("ID", "cyan"),
        Column("LINES", right=True),
        Column("SHARE", right=True),
        Column("", "green"),
        Column("TITLE", narrowest=20),
        Column("POSITION", "dim"),
        Column("PROMPT", narrowest=20, optional=True),
    ]
    rows = (
        (
            *(marks(each), each.id[:8], str(each.lines), f"{each.share:.0%}"),
            "committed" if each.committed else "",
            *(each.title, each.position, each.prompt or ""),
        )
        for each in sessions
    )
    print_table(caller, columns, rows)
