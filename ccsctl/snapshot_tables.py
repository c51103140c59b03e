"""Snapshots and their items as tables."""

from collections.abc import Sequence

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.tables import Column, print_table
from ccsd.catalog.references import fold
from ccsd.protocol.snapshots import ItemHit, SnapshotRow
from ccsd.snapshots.presenting import icon

_BEFORE_MATCH = 15
_EXCERPT = 200


def print_snapshots(caller: Caller, snapshots: Sequence[SnapshotRow], with_project: bool) -> None:
    columns = [
        Column("ID", "cyan"),
        Column("SAVED", "dim"),
        Column("TITLE", narrowest=20),
        Column("PROJECT", "dim", narrowest=14, keep_end=True),
        Column("ITEMS", "dim", right=True),
        Column("CTX", "dim", right=True, optional=True),
        Column("CATEGORIES", optional=True),
        Column("STORE", "dim", optional=True),
    ]
    rows = (
        (
            row.id,
            caller.local_time(row.created_at),
            row.title,
            caller.short_path(row.project) if with_project else "",
            str(row.item_count),
            "" if row.context_percentage is None else f"{row.context_percentage:.0f}%",
            "".join(dict.fromkeys(map(icon, row.categories))),
            row.store,
        )
        for row in snapshots
    )
    print_table(caller, columns, rows)


def print_hits(caller: Caller, hits: Sequence[ItemHit], query: str, with_project: bool) -> None:
    columns = [Column("ID", "cyan"), Column("SAVED", "dim", optional=True)]
    columns.append(Column("PROJECT", "dim", narrowest=12, keep_end=True, optional=True))
    columns += [Column("TITLE", narrowest=12), Column("ITEM", narrowest=36)]
    rows = (
        (
            hit.snapshot,
            caller.local_time(hit.created_at)[:10],
            caller.short_path(hit.project) if with_project else "",
            hit.title,
            f"{icon(hit.category)} {_excerpt(hit.content, query)}",
        )
        for hit in hits
    )
    print_table(caller, columns, rows)


def _excerpt(content: str, query: str) -> str:
    line = text.one_line(content)
    folded = fold(line)
    at = min((folded.find(word) for word in fold(query).split() if word in folded), default=0)
    start = at - _BEFORE_MATCH if at > 2 * _BEFORE_MATCH else 0
    return text.shorten(("…" if start else "") + line[start : start + _EXCERPT + 1], _EXCERPT)
