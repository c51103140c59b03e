"""Settling a session that is both archived and in the home, as when Claude Code recreated it."""

import os
import shutil
import uuid
from pathlib import Path

from ccsd import files
from ccsd.catalog.session import Session
from ccsd.claude.reader import Reader
from ccsd.claude.records import Record
from ccsd.errors import CcsdError
from ccsd.store.store import Store
from ccsd.store.transfer import transfer


def rejoin(store: Store, present: Session, force: bool = False) -> Session:
    """Returns the session that the archived part belongs to afterwards."""
    archived = next(s for s in store.catalog.versions(present.id) if s.place == "archive")
    store.require_closed([present], force)
    old, new = Path(archived.transcript.path), Path(present.transcript.path)
    if not files.holds(new, old):
        if files.holds(old, new):
            _replace(present, [old])
        elif _carries_on(present, archived):
            if not present.summary.newest_turn:
                store.pending.add(present.id)  # only Claude Code's last notes
            _replace(present, [old, new])
        else:
            return _separate(store, archived)
    reason = "its transcript appeared again in the Claude home"
    transfer(store, archived, store.home, "joined", reason, folder=present.folder, keep_both=True)
    return store.current(present)


def _carries_on(present: Session, archived: Session) -> bool:
    with present.transcript.open() as file:
        first = next((record for _, _, record in Reader(file, Record) if record.uuid), None)
    if first is None:
        return True
    parent = first.parent_uuid or first.logical_parent_uuid
    with archived.transcript.open() as file:
        return bool(parent) and any(r.uuid == parent for _, _, r in Reader(file, Record))


def _replace(present: Session, parts: list[Path]) -> None:
    path = Path(present.transcript.path)
    files.remove_partials(path.parent)
    with files.atomic_write(path) as joined:
        for number, part in enumerate(parts):
            if number and os.pread(joined.fileno(), 1, max(joined.tell() - 1, 0)) != b"\n":
                joined.write(b"\n")
            with part.open("rb") as file:
                shutil.copyfileobj(file, joined, files.CHUNK)
            joined.flush()
        os.fsync(joined.fileno())  # the slow part, done before the last look
        if path.stat().st_size != present.transcript.size:
            raise CcsdError(f"{path} changed while it was being joined")


def _separate(store: Store, archived: Session) -> Session:
    """The file name decides the id, so under a new one both can be resumed."""
    new_id = str(uuid.uuid4())
    reason = f"a new conversation took its id; the archived one is now {new_id}"
    transfer(store, archived, store.archive, "separated", reason, new_id=new_id)
    store.copies.follow(archived, new_id)
    return store.catalog.get(new_id) or archived
