"""What was erased on this machine, a file each, until its index has taken that in."""

import secrets
from collections.abc import Iterable
from pathlib import Path

import msgspec

from ccsd import files
from ccsd.catalog.session import Session
from ccsd.locations import Data
from ccsd.store.store import Store
from ccsd.sync import index
from ccsd.sync.index import Deletion


class Erasure(msgspec.Struct, kw_only=True):
    format: int = index.FORMAT
    deletion: Deletion
    is_by_request: bool  # or else by age or from the trash, which concerns this machine alone


def record(store: Store, session: Session, is_by_request: bool) -> list[Deletion]:
    """Called before its files go, under the lock of the copies."""
    earlier = store.copies.earlier_sessions(session.id) if is_by_request else []
    keys = _keys([*_versions_here(store, session.id), *earlier])
    deletions = [Deletion.of(session.id, keys)]
    copy = store.copies.copy_of(session)
    # The backup may still have a cut or replaced transcript under the id that it had before.
    if copy and not copy.is_edited and (former_id := copy.manifest.replaced_by):
        staying = _keys(_versions_here(store, former_id))
        if going := [key for key in keys if key not in staying]:
            deletions.append(Deletion.of(former_id, going))
    for deletion in deletions:
        content = index.encode(Erasure(deletion=deletion, is_by_request=is_by_request))
        files.write_file(store.data / Data.SYNC_ERASURES / secrets.token_hex(8), content)
    return deletions


def waiting(data: Path) -> dict[Path, Erasure]:
    found = {path: index.read(path, Erasure) for path in (data / Data.SYNC_ERASURES).glob("[!.]*")}
    return {path: erasure for path, erasure in found.items() if erasure}


def _versions_here(store: Store, session_id: str) -> list[Session]:
    return [each for each in store.catalog.versions(session_id) if each.place != "remote"]


def _keys(sessions: Iterable[Session]) -> dict[int, None]:
    return dict.fromkeys(key for session in sessions for key in session.summary.keys)
