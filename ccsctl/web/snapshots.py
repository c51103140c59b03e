"""The pages about context snapshots."""

from collections import Counter
from collections.abc import Iterable

from ccsctl.web.visit import Visit, project_labels
from ccsd.protocol.sessions import Scope
from ccsd.protocol.snapshots import (
    CATEGORIES,
    GetSnapshot,
    ListSnapshots,
    SearchSnapshots,
    SnapshotRow,
    SnapshotSource,
)


def source(visit: Visit) -> SnapshotSource:
    if database := visit.get("db"):
        return SnapshotSource(database=database)
    return SnapshotSource(Scope(visit.get("store")) if visit.get("store") else None)


def label(category: str) -> str:
    known = CATEGORIES.get(category)
    return f"{icon(category)} {category.capitalize() if known else category}"


def icon(category: str) -> str:
    return CATEGORIES.get(category, CATEGORIES["custom"]).icon


def items_by_category(rows: Iterable[SnapshotRow]) -> Counter[str]:
    return sum((Counter(row.categories) for row in rows), Counter())


def side(visit: Visit) -> str:
    database = visit.get("db")
    rows = visit.ask(ListSnapshots(SnapshotSource(database=database or None))).snapshots
    categories = {name: label(name) for name in (*CATEGORIES, *items_by_category(rows))}
    stores = project_labels(filter(None, [visit.get("store"), *(row.project for row in rows)]))
    return visit.render("snapshots.html", "side", categories=categories, stores=stores)


def results(visit: Visit) -> str:
    category = visit.get("category") or None
    if query := visit.get("q"):
        hits = visit.ask(SearchSnapshots(query, source(visit), category, visit.rows))
        return visit.render("snapshots.html", "matches", found=hits, icon=icon, excerpt=_excerpt)
    found = visit.ask(ListSnapshots(source(visit), category, visit.rows + 1))
    return visit.render("snapshots.html", "listing", found=found, icon=icon)


def _excerpt(content: str, words: list[str]) -> str:
    start = next((at for word in words if (at := content.lower().find(word.lower())) >= 0), 0)
    return content if start < 50 else f"…{content[start - 30 :]}"


def welcome(visit: Visit) -> str:
    return visit.render("snapshots.html", "welcome")


def detail(visit: Visit) -> str:
    snapshot = visit.ask(GetSnapshot(visit.id, source(visit)))
    return visit.render("snapshots.html", "detail", snapshot=snapshot, label=label)
