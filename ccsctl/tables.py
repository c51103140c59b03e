"""Tables that fit the terminal. Rich's own take longer to lay out than a whole query."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ccsctl import text
from ccsctl.caller import Caller
from ccsd.protocol.sessions import SessionRow

_GAP = "  "


class Column(NamedTuple):
    heading: str
    style: str | Callable[[str], str | None] | None = None  # or a function of the cell
    narrowest: int | None = None  # set for a column that may be cut to fit
    keep_end: bool = False
    right: bool = False
    optional: bool = False  # left out when cutting is not enough


def print_table(caller: Caller, columns: Sequence[Column], rows: Iterable[Sequence[str]]) -> None:
    """A pipe gets no heading. Unless COLUMNS is set, its free text is neither cut nor padded."""
    cells = [[text.one_line(cell) for cell in row] for row in rows]
    used = [n for n in range(len(columns)) if any(row[n] for row in cells)]
    if caller.terminal_width:
        cells.insert(0, [column.heading for column in columns])
    widths = {n: max(text.width_of(row[n]) for row in cells) for n in used}
    if caller.width:
        widths = _fit(columns, widths, caller.width)
    lines = []
    for number, row in enumerate(cells):
        is_heading = number == 0 and caller.terminal_width
        pieces = []
        for n, width in widths.items():
            column = columns[n]
            cell = text.shorten(row[n], width, column.keep_end)
            is_padded = caller.width or column.narrowest is None
            padding = " " * (width - text.width_of(cell)) if is_padded else ""
            style = column.style(cell) if callable(column.style) else column.style
            cell = caller.styled(cell, "bold" if is_heading else style)
            pieces.append(padding + cell if column.right else cell + padding)
        lines.append(_GAP.join(pieces).rstrip() + "\n")
    caller.out.write("".join(lines))


def _fit(columns: Sequence[Column], natural: dict[int, int], room: int) -> dict[int, int]:
    widths = dict(natural)
    while (excess := sum(widths.values()) + len(_GAP) * (len(widths) - 1) - room) > 0:
        cuttable = {n: w for n, w in widths.items() if w > (columns[n].narrowest or w)}
        optional = [n for n in widths if columns[n].optional]
        if cuttable:
            widest = max(cuttable, key=lambda n: widths[n] / (columns[n].narrowest or 1))
            spare = widths[widest] - (columns[widest].narrowest or 0)
            widths[widest] -= max(1, min(excess, spare) // 8)
        elif optional:
            return _fit(columns, {n: w for n, w in natural.items() if n != optional[-1]}, room)
        else:
            widest = max(widths, key=widths.__getitem__)
            widths[widest] = max(1, widths[widest] - excess)
            break
    return widths


_STATE_MARKS = {"archived": "[A]", "pending": "[P]", "expired": "expired", "trashed": "trashed"}


def marks(session: SessionRow) -> str:
    activity = None if session.activity == "idle" else session.activity
    state = f"@{session.machine}" if session.machine else _STATE_MARKS.get(session.state)
    words = (activity, state, "pinned" if session.pinned else None)
    return ("*" if session.liveness == "open" else "") + " ".join(filter(None, words))


def activity_of(session: SessionRow) -> str:
    return ": ".join(filter(None, (session.activity, session.waiting_for)))


def print_sessions(caller: Caller, sessions: Sequence[SessionRow], with_project: bool) -> None:
    columns = [
        Column("", "yellow"),
        Column("ID", "cyan"),
        Column("TITLE", narrowest=24),
        Column("PROJECT", "dim", narrowest=14, keep_end=True, optional=True),
        Column("UPDATED", "dim", optional=True),
        Column("MSGS", "dim", right=True, optional=True),
    ]
    rows = (
        (
            marks(session),
            session.id[:8],
            session.title,
            caller.short_path(session.project) if with_project else "",
            caller.local_time(session.updated_at),
            str(session.messages),
        )
        for session in sessions
    )
    print_table(caller, columns, rows)


def print_fields(caller: Caller, fields: Iterable[tuple[str, str | None]]) -> None:
    """Labels and values, less the empty ones. Values are never cut: people copy them."""
    present = [(label, value) for label, value in fields if value]
    width = max(len(label) for label, _ in present)
    for label, value in present:
        caller.out.write(f"{caller.styled(label.ljust(width), 'dim')}  {text.one_line(value)}\n")
