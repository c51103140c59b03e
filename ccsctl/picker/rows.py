"""The list of sessions, and the line above it."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from rich.text import Text

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.picker import drawing
from ccsctl.picker.drawing import ACCENT, BOLD, DIM, KEY, MARK, OPEN, PLAIN, SELECTED, WAITING
from ccsctl.picker.listing import Listing, hits_of, matched_words, missing_words, text_hit
from ccsctl.tables import marks
from ccsd.protocol.sessions import SessionRow

_GUTTER, _AGE, _GAP = 3, 4, 2
_NARROWEST_TITLE = 28
_NARROWEST_COLUMN = 7
_SPEAKERS = {"user": "you", "assistant": "claude"}


class _Widths(NamedTuple):
    title: int
    project: int
    branch: int


class _Look(NamedTuple):
    has_cursor: bool
    is_ticked: bool
    has_namesake: bool


def heading(caller: Caller, listing: Listing, width: int) -> Text:
    loaded, total = listing.loaded, listing.window.total
    place = "All projects"
    if listing.scope and not loaded.filter.everywhere:
        typed = listing.scope.project
        is_path = "/" in typed or typed in (".", "..")
        place = text.one_line(caller.short_path(caller.path(typed)) if is_path else typed)
    facts = [text.count(total, "session")]
    if listing.is_search:
        facts = [f"{loaded.matches:,} found"]
        facts += [f"the best {total} shown"] if loaded.matches > total else []
        facts += [loaded.corrected] if loaded.corrected else []
        facts += ["still indexing"] if loaded.incomplete else []
    elif not loaded.filter.archived:
        facts.append("archived hidden")
    if listing.ticked:
        facts.append(f"{len(listing.ticked):,} selected")
    summary = f"  {' · '.join(facts)}"
    position = f" {listing.cursor + 1:,}/{total:,} " if total > listing.page else ""
    room = max(width - len(summary) - len(position) - 2, 10)
    left = Text.assemble(" ", (text.shorten(place, room, keep_end=True), BOLD), (summary, DIM))
    return drawing.spread(left, Text.assemble((position, DIM)), width)


def lines(caller: Caller, listing: Listing, width: int) -> list[Text]:
    if not listing.window.total:
        return _nothing(listing)
    projects = _project_names(caller, listing.window.rows)
    widths = _widths(projects.values(), set(map(_branch, listing.window.rows)), width)
    titles = Counter((row.title, row.project) for row in listing.window.rows)
    drawn = []
    for place in listing.visible:
        if (row := listing.row(place)) is None:
            drawn += [Text()] * listing.lines_per_row
            continue
        is_selected, pattern = place == listing.cursor, drawing.pattern_of(matched_words(row))
        look = _Look(is_selected, row.id in listing.ticked, titles[row.title, row.project] > 1)
        parts = [_row(row, projects[row.project], widths, look)]
        if listing.is_search:
            parts.append(_snippet(row, width))
        # Matches are marked in the title and the snippet, over the selection's colours.
        for part, (start, end) in zip(parts, ((_GUTTER, widths.title), (0, width)), strict=False):
            part.truncate(width, pad=True)
            if is_selected:
                part.stylize(SELECTED)
            for match in pattern.finditer(part.plain, start, start + end) if pattern else ():
                part.stylize(drawing.MATCH, *match.span())
        drawn += parts
    return drawn


def _nothing(listing: Listing) -> list[Text]:
    chosen = listing.loaded.filter
    said, advice = "No sessions yet.", "They appear here as soon as you use Claude Code."
    if chosen.query:
        said, advice = "Nothing matches.", "Try other words."
    if not chosen.everywhere:
        said = (
            "Nothing matches in this project." if chosen.query else "No sessions in this project."
        )
        advice = "Tab looks in all projects."
    elif not chosen.archived and not chosen.query:
        said, advice = "No sessions.", "Press h to show the archived ones."
    return [Text(), Text(f"   {said}"), Text.assemble("   ", (advice, DIM))]


def _widths(projects: Iterable[str], branches: Iterable[str], width: int) -> _Widths:
    def fit(cells: Iterable[str], share: float) -> int:
        longest = max(map(text.width_of, cells), default=0)
        return min(longest, max(int(width * share), _NARROWEST_COLUMN))

    project, branch = fit(projects, 0.2), fit(branches, 0.15)
    for columns in ((project, branch), (project, 0), (0, 0)):
        title = width - _GUTTER - _AGE - 2 - sum(each + _GAP for each in columns if each)
        if title >= _NARROWEST_TITLE:
            break
    return _Widths(max(title, 1), *columns)


def _project_names(caller: Caller, rows: list[SessionRow]) -> dict[str, str]:
    """The end of a path tells the most: its last name, or its last two where that repeats."""
    parts = {path: caller.short_path(path).split("/") for path in {row.project for row in rows}}
    repeats = Counter(names[-1] for names in parts.values())
    return {
        path: text.one_line("/".join(names[-min(repeats[names[-1]], 2) :]) or path)
        for path, names in parts.items()
    }


def _branch(row: SessionRow) -> str:
    """Outside git Claude Code writes HEAD."""
    return text.one_line(row.branch or "")


def _row(row: SessionRow, project: str, widths: _Widths, look: _Look) -> Text:
    is_away = row.state in ("archived", "expired")
    state = marks(row).removeprefix("*")
    tag = f" {state}" if state else ""
    line = Text("❯" if look.has_cursor else " ")
    line.append("*" if row.liveness == "open" else " ", OPEN)
    line.append("✓" if look.is_ticked else " ", KEY)
    short_id = f" {row.id[:8]}" if look.has_namesake else ""
    title = _cell(row.title, max(widths.title - len(tag) - len(short_id), 1))
    line.append(title.rstrip(), BOLD if look.has_cursor else DIM if is_away else PLAIN)
    line.append(short_id + title[len(title.rstrip()) :], DIM)
    line.append(tag, WAITING if row.activity == "waiting" else MARK)
    if widths.project:
        project = _cell(project, widths.project, keep_end=True)
        line.append(" " * _GAP + project, DIM if is_away else ACCENT)
    if widths.branch:
        line.append(" " * _GAP + _cell(_branch(row), widths.branch, keep_end=True), DIM)
    age = text.age(row.updated_at).removesuffix(" ago").removeprefix("just ")
    return line.append(f" {age:>{_AGE}}", DIM)


def _cell(words: str, width: int, keep_end: bool = False) -> str:
    cut = text.shorten(text.one_line(words), width, keep_end)
    return cut + " " * (width - text.width_of(cut))


def _snippet(row: SessionRow, width: int) -> Text:
    lead = " " * (_GUTTER + 2)
    if (hit := text_hit(row) or next(iter(hits_of(row)), None)) is None:
        return Text()
    lead += f"{_SPEAKERS.get(hit.speaker, hit.speaker)}: "
    lacks = f"  lacks: {', '.join(missing_words(row))}" if missing_words(row) else ""
    lacks = text.shorten(text.plain(lacks), width // 3)
    room, snippet = max(width - len(lead) - text.width_of(lacks) - 1, 1), text.one_line(hit.snippet)
    if hit.highlights:
        start, end = hit.highlights[0]
        if text.width_of(hit.snippet[:end]) > room * 3 // 4:
            before = text.shorten(hit.snippet[:start], max(room // 3, 1), keep_end=True)
            snippet = text.one_line(before + hit.snippet[start:])
    return Text.assemble((lead + text.shorten(snippet, room), DIM), (lacks, MARK))
