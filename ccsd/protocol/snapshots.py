"""Requests about context snapshots, which lie in each project's `.ctx-save` folder."""

from datetime import datetime
from typing import Annotated, Literal, NamedTuple

import msgspec

from ccsd.protocol.base import Request
from ccsd.protocol.sessions import Count, Scope

StoreKind = Literal["markdown", "sqlite"]


class Category(NamedTuple):
    icon: str
    heading: str  # as ctx-save writes it in Markdown, after the icon


CATEGORIES = {
    "task": Category("📋", "任務進度"),
    "finding": Category("🔍", "發現與結論"),
    "decision": Category("🏗️", "架構決策"),
    "bug": Category("🐛", "Bug 追蹤"),
    "change": Category("📝", "程式碼變更"),
    "insight": Category("💡", "重要洞察"),
    "reference": Category("🔗", "外部資源"),
    "custom": Category("📌", "自訂"),
}


class Item(msgspec.Struct, frozen=True, gc=False):
    category: str  # a database may hold others than CATEGORIES, such as `auto-dump`
    content: str
    title: str = ""  # empty unless it differs from the snapshot's
    tags: tuple[str, ...] = ()


class SnapshotRow(msgspec.Struct):
    id: str
    title: str
    project: str
    store: StoreKind
    path: str
    session_id: str
    created_at: datetime
    context_percentage: float | None
    model: str
    categories: dict[str, int]  # how many items each holds
    item_count: int


class Snapshot(SnapshotRow):
    items: list[Item]


class SnapshotSource(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One ctx-save database by its absolute path, else one project, else every known project."""

    scope: Scope | None = None
    database: str | None = None


class SnapshotList(msgspec.Struct):
    snapshots: list[SnapshotRow]
    problems: list[str]  # one for each file that could not be read


class ListSnapshots(Request[SnapshotList], tag="ctx.list"):
    source: SnapshotSource = SnapshotSource()
    category: str | None = None
    limit: Count | None = None
    store: StoreKind | None = None


class GetSnapshot(Request[Snapshot], tag="ctx.get"):
    """`ref` is the start of an id, a file's name or part of a title; without it, the newest."""

    ref: str | None = None
    source: SnapshotSource = SnapshotSource()


class ItemHit(msgspec.Struct, gc=False):
    snapshot: str  # its id
    title: str
    project: str
    created_at: datetime
    category: str
    content: str
    tags: tuple[str, ...]
    item: int  # its place among the snapshot's items, from 0


class ItemHits(msgspec.Struct):
    hits: list[ItemHit]
    total: int
    problems: list[str]


class SearchSnapshots(Request[ItemHits], tag="ctx.search"):
    """Items whose content, title and tags together hold every word of `query`, newest first."""

    query: str
    source: SnapshotSource = SnapshotSource()
    category: str | None = None
    limit: Count | None = None
    store: StoreKind | None = None


class NewItem(msgspec.Struct):
    """An item as ctx-save takes it. Other fields are ignored: none of them chooses a path."""

    content: str
    category: str | None = None
    title: str | None = None
    tags: str | list[str] | None = None
    session_id: str | None = None
    context_percentage: float | str | None = None
    model: str | None = None


class SaveSnapshot(Request[list[SnapshotRow]], tag="ctx.save"):
    """Makes one snapshot for each session that the items name."""

    items: list[NewItem]
    scope: Scope
    store: StoreKind | None = None
    title: str | None = None


class CleanSnapshots(Request[SnapshotList], tag="ctx.clean"):
    """Removes the snapshots older than `days`; with `ids`, only those among them."""

    source: SnapshotSource
    days: Annotated[float, msgspec.Meta(ge=0, le=100_000)] = 30
    ids: list[str] | None = None
    dry_run: bool = False


class Recollection(msgspec.Struct):
    text: str  # ready for the model; empty if the session saved nothing
    included: int
    left_out: int


class RecallItems(Request[Recollection], tag="ctx.recall"):
    """What was saved on this machine in this session, or in one that it continues."""

    session_id: str


class ContextSettings(msgspec.Struct):
    project: str
    store: StoreKind
    remind_at_percent: int  # 0: never
    remind_cooldown_seconds: int


class GetContextSettings(Request[ContextSettings], tag="ctx.settings"):
    scope: Scope


class Places(msgspec.Struct):
    directories: list[str]
    sessions: list[str] = msgspec.field(default_factory=list)


class GetPlaces(Request[Places], tag="ctx.places"):
    """Every directory that may have snapshots; or a session, those it continues, and theirs."""

    session_id: str | None = None
