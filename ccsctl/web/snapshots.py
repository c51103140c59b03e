"""The pages about context snapshots."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from ccsctl.web.visit import Visit, project_labels, url
from ccsd.errors import CcsdError
from ccsd.protocol.sessions import Scope
from ccsd.protocol.snapshots import (
    CATEGORIES,
    GetSnapshot,
    ListSnapshots,
    SearchSnapshots,
    Snapshot,
    SnapshotRow,
    SnapshotSource,
    StoreKind,
)
from ccsd.snapshots.presenting import icon, snapshot_text

_KINDS: dict[StoreKind, str] = {"markdown": "Markdown", "sqlite": "SQLite"}


def source(visit: Visit, prefix: str = "") -> SnapshotSource:
    if database := visit.get(f"{prefix}db"):
        return SnapshotSource(database=database)
    project = visit.get(f"{prefix}store")
    return SnapshotSource(Scope(project) if project else None)


def label(category: str) -> str:
    known = CATEGORIES.get(category)
    return f"{icon(category)} {category.capitalize() if known else category}"


def items_by_category(rows: Iterable[SnapshotRow]) -> Counter[str]:
    return sum((Counter(row.categories) for row in rows), Counter())


def side(visit: Visit) -> str:
    database = visit.get("db")
    rows = visit.ask(ListSnapshots(SnapshotSource(database=database or None))).snapshots
    categories = {name: label(name) for name in (*CATEGORIES, *items_by_category(rows))}
    stores = project_labels(filter(None, [visit.get("store"), *(row.project for row in rows)]))
    return visit.render(
        "snapshots.html", "side", categories=categories, stores=stores, kinds=_KINDS
    )


def results(visit: Visit) -> str:
    category = visit.get("category") or None
    kind = next((kind for kind in _KINDS if kind == visit.get("kind")), None)
    if visit.get("kind") and kind is None:
        raise CcsdError("the kind must be markdown or sqlite", "bad_request")

    def address(snapshot_id: str, **more: object) -> str:
        """It says where the snapshot lies, because the filters can change while it is open."""
        where = {"in_db": visit.get("db"), "in_store": visit.get("store")}
        return url(f"/snapshots/{snapshot_id}", **where, **more)

    if query := visit.get("q"):
        hits = visit.ask(SearchSnapshots(query, source(visit), category, visit.rows, kind))
        values = {"found": hits, "projects": project_labels(hit.project for hit in hits.hits)}
        return visit.render(
            "snapshots.html", "matches", **values, address=address, icon=icon, excerpt=_excerpt
        )
    found = visit.ask(ListSnapshots(source(visit), category, visit.rows + 1, kind))
    values = {"found": found, "projects": project_labels(row.project for row in found.snapshots)}
    return visit.render("snapshots.html", "listing", **values, address=address, icon=icon)


def _excerpt(content: str, words: list[str]) -> str:
    start = next((at for word in words if (at := content.lower().find(word.lower())) >= 0), 0)
    return content if start < 50 else f"…{content[start - 30 :]}"


def welcome(visit: Visit) -> str:
    return visit.render("snapshots.html", "welcome")


def detail(visit: Visit) -> str:
    snapshot = _find(visit)
    markdown = snapshot_text(snapshot, f"{snapshot.created_at.astimezone():%Y-%m-%d %H:%M}")
    values = {"markdown": markdown, "kind": _KINDS[snapshot.store], "label": label}
    return visit.render("snapshots.html", "detail", snapshot=snapshot, **values)


def _find(visit: Visit) -> Snapshot:
    """Where its link says that it lies, or in any known project; else where the filters point."""
    with suppress(CcsdError):
        return visit.ask(GetSnapshot(visit.id, source(visit, "in_")))
    return visit.ask(GetSnapshot(visit.id, source(visit)))
