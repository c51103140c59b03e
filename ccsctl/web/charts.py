"""The page of charts."""

from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from ccsctl import text
from ccsctl.web import snapshots
from ccsctl.web.visit import Visit, project_labels, url
from ccsd.protocol.sessions import FINDABLE, ListSessions
from ccsd.protocol.snapshots import ListSnapshots

_MOST_BARS = 10
_FEWEST_DAYS = 30
_LONGEST_HISTORY = timedelta(days=3650)


class Bar(NamedTuple):
    label: str
    value: int
    shown: str
    address: str = ""


def page(visit: Visit) -> str:
    rows = visit.ask(ListSessions(states=FINDABLE))
    saved = visit.ask(ListSnapshots(snapshots.source(visit))).snapshots
    labels = project_labels(row.project for row in rows)
    sessions, disk = Counter(row.project for row in rows), Counter[str]()
    for row in rows:
        disk[row.project] += row.bytes

    def by_project(amounts: Counter[str], shown: Callable[[int], str]) -> list[Bar]:
        bars = [
            Bar(labels[project], amount, shown(amount), url("/sessions", project=project))
            for project, amount in amounts.most_common(_MOST_BARS)
        ]
        if others := len(amounts) - len(bars):
            rest = amounts.total() - sum(bar.value for bar in bars)
            bars.append(Bar(text.count(others, "other"), rest, shown(rest)))
        return bars

    days = [row.updated_at.astimezone().date() for row in rows if row.updated_at.year > 1]
    unit, activity = activity_of(days, date.today())
    totals = {
        "Sessions": f"{len(rows):,}",
        "Messages": f"{sum(row.messages for row in rows):,}",
        "Projects": f"{len(labels):,}",
        "Transcripts": text.size(disk.total()),
        "Snapshots": f"{len(saved):,}",
    }
    return visit.render(
        "charts.html",
        "page",
        totals=totals,
        unit=unit,
        activity=activity,
        sessions=by_project(sessions, "{:,}".format),
        disk=by_project(disk, text.size),
        categories=[
            Bar(snapshots.label(name), count, f"{count:,}", url("/snapshots", category=name))
            for name, count in snapshots.items_by_category(saved).most_common()
        ],
    )


def activity_of(days: list[date], today: date) -> tuple[str, list[Bar]]:
    """How many of `days` fall in each day, week or month, the empty ones included."""
    days = [day for day in days if today - _LONGEST_HISTORY <= day <= today + timedelta(1)]
    if not days:
        return "day", []
    span = max((max(days) - min(days)).days + 1, _FEWEST_DAYS)
    unit = "day" if span <= 92 else "week" if span <= 550 else "month"

    def period(day: date) -> date:
        return day - timedelta({"day": 0, "week": day.weekday(), "month": day.day - 1}[unit])

    counts, last = Counter(map(period, days)), max(days)
    periods = sorted({period(last - timedelta(back)) for back in range(span)})
    form = "%b %Y" if unit == "month" else "%-d %b %Y"
    return unit, [Bar(f"{p:{form}}", counts[p], text.count(counts[p], "session")) for p in periods]
