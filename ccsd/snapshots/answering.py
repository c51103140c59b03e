"""The requests that read or write snapshots. ccsctl answers them if the daemon cannot."""

import os
import time
from collections.abc import Callable
from datetime import datetime
from typing import Any

from ccsd import project_files
from ccsd.errors import CcsdError, describe
from ccsd.protocol.base import Request
from ccsd.protocol.snapshots import (
    CleanSnapshots,
    GetPlaces,
    GetSnapshot,
    ItemHits,
    ListSnapshots,
    Places,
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


class Snapshots:
    def __init__(self, data: str, ask: Callable[[GetPlaces], Places]) -> None:
        self._receipts, self._ask = Receipts(data), ask

    def answer(self, request: Request[Any]) -> Any:
        return ANSWERS[type(request)](self, request)

    def _list(self, request: ListSnapshots) -> SnapshotList:
        _, contents = self._read(request.source)
        rows = [saved.row for saved in contents.snapshots if request.store in (None, saved.store)]
        if request.category:
            rows = [row for row in rows if request.category in row.categories]
        return SnapshotList(rows[: request.limit], contents.problems)

    def _get(self, request: GetSnapshot) -> Snapshot:
        return queries.resolve(request.ref, self._read(request.source)[1]).whole()

    def _search(self, request: SearchSnapshots) -> ItemHits:
        _, contents = self._read(request.source)
        snapshots = [saved for saved in contents.snapshots if request.store in (None, saved.store)]
        hits = queries.search(request.query, snapshots, request.category)
        return ItemHits(hits[: request.limit], len(hits), contents.problems)

    def _save(self, request: SaveSnapshot) -> list[SnapshotRow]:
        now = datetime.now().astimezone().replace(microsecond=0)
        drafts = drafts_from(request.items, request.title, now)
        folder = folder_for_saving(request.scope, self._known_directories())
        store = folder.store(request.store or folder.default_store)
        folder.create()
        snapshots = store.add(drafts)
        for saved in snapshots:
            self._receipts.add(saved)
        return [saved.row for saved in snapshots]

    def _clean(self, request: CleanSnapshots) -> SnapshotList:
        stores, contents = self._read(request.source, for_cleaning=True)
        cutoff = time.time() - request.days * _DAY
        old = [saved.row for saved in contents.snapshots if saved.order[0] < cutoff]
        if request.ids is not None:
            chosen = set(request.ids)
            old = [row for row in old if row.id in chosen]
        if not request.dry_run:
            _remove({row.id for row in old}, stores)
        return SnapshotList(old, contents.problems)

    def _recall(self, request: RecallItems) -> Recollection:
        places = self._ask(GetPlaces(request.session_id))
        found = [receipt for each in places.sessions for receipt in self._receipts.of(each)]
        return recalling.recollect(
            found, folders_of(None, set(places.directories)) if found else []
        )

    def _known_directories(self) -> set[str]:
        return set(self._ask(GetPlaces()).directories)

    def _read(
        self, source: SnapshotSource, for_cleaning: bool = False
    ) -> tuple[list[SnapshotStore], Contents]:
        problems: list[str] = []
        if source.database is None:
            known = self._known_directories()
            if for_cleaning and source.scope:
                folders = folders_for_cleaning(source.scope, known)
            else:
                folders = folders_of(source.scope, known)
            stores = [store for folder in folders for store in folder.stores(problems)]
            return stores, queries.read_all(stores, problems)
        project_files.require_reach(source.database)
        if not os.path.isabs(source.database) or not os.path.isfile(source.database):
            raise CcsdError(f"there is no database at {source.database}", "not_found")
        stores = [SqliteStore(os.path.realpath(source.database), None)]
        contents = queries.read_all(stores, problems)
        if contents.problems and not contents.snapshots:
            raise CcsdError(contents.problems[0])
        return stores, contents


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


ANSWERS: dict[type[Request[Any]], Callable[[Snapshots, Any], Any]] = {
    ListSnapshots: Snapshots._list,
    GetSnapshot: Snapshots._get,
    SearchSnapshots: Snapshots._search,
    SaveSnapshot: Snapshots._save,
    CleanSnapshots: Snapshots._clean,
    RecallItems: Snapshots._recall,
}
