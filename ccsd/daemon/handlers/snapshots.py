import os
import time
from datetime import datetime

from ccsd.daemon.core import Daemon
from ccsd.errors import CcsdError, describe
from ccsd.protocol.snapshots import (
    CleanSnapshots,
    ContextSettings,
    GetContextSettings,
    GetSnapshot,
    ItemHits,
    ListSnapshots,
    RecallItems,
    Recollection,
    SaveSnapshot,
    SearchSnapshots,
    Snapshot,
    SnapshotList,
    SnapshotRow,
    SnapshotSource,
)
from ccsd.snapshots import queries, recalling
from ccsd.snapshots.drafts import drafts_from
from ccsd.snapshots.folders import folder_for_saving, folders_for_cleaning, folders_of
from ccsd.snapshots.receipts import Receipts
from ccsd.snapshots.sqlite_store import SqliteStore
from ccsd.snapshots.store import Contents, SnapshotStore

_DAY = 86_400


def list_snapshots(daemon: Daemon, request: ListSnapshots) -> SnapshotList:
    _, contents = _read(daemon, request.source)
    rows = [saved.row for saved in contents.snapshots if request.store in (None, saved.store)]
    if request.category:
        rows = [row for row in rows if request.category in row.categories]
    return SnapshotList(rows[: request.limit], contents.problems)


def get(daemon: Daemon, request: GetSnapshot) -> Snapshot:
    return queries.resolve(request.ref, _read(daemon, request.source)[1]).whole()


def search(daemon: Daemon, request: SearchSnapshots) -> ItemHits:
    _, contents = _read(daemon, request.source)
    snapshots = [saved for saved in contents.snapshots if request.store in (None, saved.store)]
    hits = queries.search(request.query, snapshots, request.category)
    return ItemHits(hits[: request.limit], len(hits), contents.problems)


def save(daemon: Daemon, request: SaveSnapshot) -> list[SnapshotRow]:
    now = datetime.now().astimezone().replace(microsecond=0)
    drafts = drafts_from(request.items, request.title, now)
    folder = folder_for_saving(request.scope, _known_directories(daemon))
    store = folder.store(request.store or folder.default_store)
    folder.create()
    snapshots = store.add(drafts)
    for saved in snapshots:
        Receipts(daemon.locations.data).add(saved)
    return [saved.row for saved in snapshots]


def clean(daemon: Daemon, request: CleanSnapshots) -> SnapshotList:
    stores, contents = _read(daemon, request.source, for_cleaning=True)
    cutoff = time.time() - request.days * _DAY
    old = [saved.row for saved in contents.snapshots if saved.order[0] < cutoff]
    if request.ids is not None:
        chosen = set(request.ids)
        old = [row for row in old if row.id in chosen]
    if not request.dry_run:
        _remove({row.id for row in old}, stores)
    return SnapshotList(old, contents.problems)


def _remove(ids: set[str], stores: list[SnapshotStore]) -> None:
    """Another store may have given up its share already, so a failure says how many went."""

    def left_in(store: SnapshotStore) -> int:
        return sum(saved.id in ids for saved in store.read().snapshots)

    for store in filter(left_in, stores):
        try:
            store.remove(ids)
        except (CcsdError, OSError) as error:
            removed = len(ids) - sum(map(left_in, stores))
            raise CcsdError(f"{describe(error)}; {removed} of {len(ids)} were removed") from None


def recall(daemon: Daemon, request: RecallItems) -> Recollection:
    receipts = Receipts(daemon.locations.data)
    sessions = recalling.sessions_behind(request.session_id, daemon.catalog.lineage())
    found = [receipt for each in sessions for receipt in receipts.of(each)]
    projects = {session.project for session in map(daemon.catalog.get, sessions) if session}
    return recalling.recollect(found, folders_of(None, projects) if found else [])


def settings(daemon: Daemon, request: GetContextSettings) -> ContextSettings:
    folder = folder_for_saving(request.scope, _known_directories(daemon))
    reminder = daemon.settings().context
    return ContextSettings(
        folder.project,
        folder.default_store,
        reminder.remind_at_percent,
        reminder.remind_cooldown_seconds,
    )


def _known_directories(daemon: Daemon) -> set[str]:
    with_sessions = {session.project for session in daemon.catalog.sessions()}
    return with_sessions | Receipts(daemon.locations.data).projects()


def _read(
    daemon: Daemon, source: SnapshotSource, for_cleaning: bool = False
) -> tuple[list[SnapshotStore], Contents]:
    problems: list[str] = []
    if source.database is None:
        known = _known_directories(daemon)
        if for_cleaning and source.scope:
            folders = folders_for_cleaning(source.scope, known)
        else:
            folders = folders_of(source.scope, known)
        stores = [store for folder in folders for store in folder.stores(problems)]
        return stores, queries.read_all(stores, problems)
    if not os.path.isabs(source.database) or not os.path.isfile(source.database):
        raise CcsdError(f"there is no database at {source.database}", "not_found")
    stores = [SqliteStore(os.path.realpath(source.database), None)]
    contents = queries.read_all(stores, problems)
    if contents.problems and not contents.snapshots:
        raise CcsdError(contents.problems[0])
    return stores, contents
