"""Adding up the cache's sums by period, project, model or session."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any, TypeVar

from ccsd.catalog import projects
from ccsd.catalog.session import Session
from ccsd.catalog.view import View
from ccsd.protocol.sessions import Spent
from ccsd.protocol.usage import GetUsage, Grouping, UsageReport, UsageRow
from ccsd.usage.cache import UsageCache
from ccsd.usage.database import Database, Sum
from ccsd.usage.prices import UNITS_PER_DOLLAR
from ccsd.usage.zones import zone_named

S = TypeVar("S", bound=Spent)

_END_OF_TIME = 250_000_000_000  # a little before datetime's, so that a next month exists


def report(cache: UsageCache, view: View, request: GetUsage) -> UsageReport:
    start = max(int(request.since.timestamp()), 0) if request.since else 0
    end = min(int(request.until.timestamp()) + 1, _END_OF_TIME) if request.until else _END_OF_TIME
    zone = zone_named(request.zone)
    scoped = view.sessions(request.scope) if request.scope else None

    def query(database: Database) -> UsageReport:
        groups: dict[str, list[Sum]] = defaultdict(list)
        key_of = _key_function(database, view, cache, request.by)
        in_scope = None if scoped is None else _places(cache, scoped)
        for label, first, following in _periods(database, request.by, zone, start, end):
            for each in database.sums_between(first, following):
                if in_scope is None or each[0] in in_scope:
                    groups[label or key_of(each)].append(each)
        rows = [_add_up(UsageRow, database, sums, key=key) for key, sums in groups.items()]
        total = _add_up(Spent, database, [each for sums in groups.values() for each in sums])
        problems = [
            f"{session_id[:8]} is not counted in full: {why}"
            for session_id, why in cache.unreadable.items()
            if in_scope is None or session_id in in_scope
        ]
        return UsageReport(rows, total, problems)

    result = cache.read(query)
    if request.by in ("project", "model", "session"):
        result.rows.sort(key=lambda row: (-(row.cost_usd or 0), -row.output_tokens, row.key))
    for row in result.rows if request.by == "session" else ():
        row.title = session.title if (session := view.catalog.get(row.key)) else None
    return result


def spent_on(cache: UsageCache, members: list[Session]) -> Spent:
    ids = [member.id for member in members]
    return cache.read(lambda database: _add_up(Spent, database, database.sums_of(ids)), members)


def _periods(
    database: Database, by: Grouping, zone: tzinfo | None, start: int, end: int
) -> Iterator[tuple[str, int, int]]:
    """The label and the bounds of each that has replies; one without a label if `by` is no time."""
    if by not in ("day", "week", "month"):
        yield "", start, max(start, end)
        return
    while (found := database.first_use(start)) is not None and found < end:
        first, following = _period_of(datetime.fromtimestamp(found, zone).date(), by)
        # Where clocks go back over midnight, the next day may seem to have begun already.
        start = max(int(datetime.combine(following, time(), zone).timestamp()), found + 60)
        yield first.isoformat()[: 7 if by == "month" else None], found, min(start, end)


def _period_of(day: date, by: Grouping) -> tuple[date, date]:
    """Its first day, and that of the next one."""
    if by == "month":
        return day.replace(day=1), (day.replace(day=1) + timedelta(31)).replace(day=1)
    first = day - timedelta(day.weekday() if by == "week" else 0)
    return first, first + timedelta(7 if by == "week" else 1)


def _places(cache: UsageCache, sessions: list[Session]) -> dict[str, Session]:
    """The sessions by id. Subagents without a transcript go with a session of their folder."""
    in_folder = {session.folder: session for session in sessions if session.project}
    lone = {i: in_folder[f] for i, (f, _) in cache.lone_agents.items() if f in in_folder}
    return lone | {session.id: session for session in sessions}


def _key_function(
    database: Database, view: View, cache: UsageCache, by: Grouping
) -> Callable[[Sum], str]:
    if by == "model":
        return lambda each: database.tariffs[each[1]].model
    if by == "project":
        sessions = view.sessions()
        roots, places = projects.roots_by_directory(sessions), _places(cache, sessions)
        return lambda each: roots[places[each[0]].project] if each[0] in places else ""
    head = view.catalog.lineage().head
    return lambda each: head(each[0])


def _add_up(kind: type[S], database: Database, sums: list[Sum], **more: Any) -> S:
    if not sums:
        return kind(**more)
    _, tariffs, *columns = zip(*sums, strict=True)
    replies, input, output, read, written_5m, written_1h, _, cost = map(sum, columns)
    used = {database.tariffs[n].model: database.prices[n] for n in set(tariffs)}
    return kind(
        input,
        output,
        read,
        written_5m + written_1h,
        cost / UNITS_PER_DOLLAR if any(used.values()) else None,
        replies,
        sorted(used),
        sorted(model for model, prices in used.items() if prices is None),
        **more,
    )
