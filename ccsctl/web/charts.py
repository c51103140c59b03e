"""The page of charts."""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from datetime import date, timedelta
from typing import NamedTuple

from ccsctl import costs, text
from ccsctl.web import snapshots
from ccsctl.web.visit import Visit, project_labels, url
from ccsd.errors import CcsdError
from ccsd.protocol.projects import ListProjects
from ccsd.protocol.sessions import Spent
from ccsd.protocol.snapshots import ListSnapshots
from ccsd.protocol.usage import GetUsage, Grouping, UsageReport

_MOST_BARS = 10
_FEWEST_DAYS = 30
_LONGEST_HISTORY = timedelta(days=3650)

Shown = Callable[[int], str]


class Bar(NamedTuple):
    label: str
    value: int
    shown: str
    address: str = ""


class Timeline(NamedTuple):
    unit: str
    bars: list[Bar]


def page(visit: Visit) -> str:
    projects = visit.ask(ListProjects(disk=True))
    saved = visit.ask(ListSnapshots(snapshots.source(visit))).snapshots
    by_day, by_project, by_model = (_usage(visit, by) for by in ("day", "project", "model"))
    labels = project_labels([*(each.path for each in projects), *_costs(by_project)])
    sessions = {project.path: project.sessions for project in projects}
    disk = {project.path: project.disk_bytes or 0 for project in projects}

    def project_bars(amounts: Mapping[str, int], shown: Shown) -> list[Bar]:
        return [
            bar._replace(label=labels.get(bar.label, bar.label), address=_list_of(bar.label))
            for bar in _largest(amounts, shown)
        ]

    def timeline(amounts: Mapping[str, int], shown: Shown) -> Timeline:
        days = {date.fromisoformat(day): amount for day, amount in amounts.items()}
        return over_time(days, date.today(), shown)

    totals = {
        "Sessions": f"{sum(sessions.values()):,}",
        "Projects": f"{len(projects):,}",
        "Cost": costs.cost(by_day.total),
        "Disk": text.size(sum(disk.values())),
        "Snapshots": f"{len(saved):,}",
    }
    return visit.render(
        "charts.html",
        "page",
        totals=totals,
        notes=[*costs.notes(by_day.total), *by_day.problems[:_MOST_BARS]],
        cost=timeline(_costs(by_day), _dollars),
        activity=timeline({row.key: row.replies for row in by_day.rows}, _replies),
        project_costs=project_bars(_costs(by_project), _dollars),
        model_costs=_largest(_costs(by_model), _dollars),
        sessions=project_bars(sessions, "{:,}".format),
        disk=project_bars(disk, text.size),
        categories=[
            Bar(snapshots.label(name), count, f"{count:,}", url("/snapshots", category=name))
            for name, count in snapshots.items_by_category(saved).most_common()
        ],
    )


def _usage(visit: Visit, by: Grouping) -> UsageReport:
    """The other charts must work without it, as on a full disk."""
    try:
        return visit.ask(GetUsage(by, zone=os.environ.get("TZ")))
    except CcsdError as error:
        return UsageReport([], Spent(cost_usd=None), [f"Usage is not known: {error}"])


def _costs(report: UsageReport) -> dict[str, int]:
    """In millionths of a dollar."""
    return {row.key: round((row.cost_usd or 0) * 1e6) for row in report.rows}


def _dollars(millionths: int) -> str:
    return costs.cost(Spent(cost_usd=millionths / 1e6))


def _replies(count: int) -> str:
    return "1 reply" if count == 1 else f"{count:,} replies"


def _list_of(project: str) -> str:
    return url("/sessions", project=project) if os.path.isabs(project) else ""


def _largest(amounts: Mapping[str, int], shown: Shown) -> list[Bar]:
    ranked = (+Counter(amounts)).most_common()
    bars = [Bar(name, amount, shown(amount)) for name, amount in ranked[:_MOST_BARS]]
    if rest := [amount for _, amount in ranked[_MOST_BARS:]]:
        bars.append(Bar(text.count(len(rest), "other"), sum(rest), shown(sum(rest))))
    return bars


def over_time(amounts: Mapping[date, int], today: date, shown: Shown) -> Timeline:
    """The sum for each day, week or month, the empty ones included."""
    days = [day for day in amounts if today - _LONGEST_HISTORY <= day <= today + timedelta(1)]
    if not any(map(amounts.get, days)):
        return Timeline("day", [])
    span = max((max(days) - min(days)).days + 1, _FEWEST_DAYS)
    unit = "day" if span <= 92 else "week" if span <= 550 else "month"

    def period(day: date) -> date:
        return day - timedelta({"day": 0, "week": day.weekday(), "month": day.day - 1}[unit])

    last = max(days)
    sums = {period(last - timedelta(back)): 0 for back in reversed(range(span))}
    for day in days:
        sums[period(day)] += amounts[day]
    form = "%b %Y" if unit == "month" else "%-d %b %Y"
    return Timeline(unit, [Bar(f"{p:{form}}", total, shown(total)) for p, total in sums.items()])
