"""Joining a transcript that Claude Code recreated to its earlier part, archived or kept."""

import os
import shutil
import uuid
from pathlib import Path

from ccsd import files
from ccsd.catalog.session import Session
from ccsd.claude.records import bridge_record
from ccsd.errors import CcsdError
from ccsd.kept.copy import Copy
from ccsd.kept.rewrites import carries_on, chain_of, missing_parent
from ccsd.store.store import Store
from ccsd.store.transfer import transfer
from ccsd.store.unpacking import fill_from_copy

_GAP = "The transcript was removed at this point, and its last records are missing."


def sessions_in_parts(store: Store) -> list[Session]:
    ids = (copy.manifest.replaced_by or "" for copy in store.copies.earlier_copies())
    rewritten = (session for session in map(store.catalog.get, ids) if session)
    found = [*store.catalog.in_home_and_archive(), *(s for s in rewritten if is_in_parts(store, s))]
    return list({session.key: session for session in found}.values())


def is_in_parts(store: Store, session: Session) -> bool:
    return store.catalog.is_in_home_and_archive(session) or bool(_lost_starts(store, session))


def _lost_starts(store: Store, session: Session) -> list[Copy]:
    earlier = store.copies.earlier_copies(session.id) if session.place == "home" else []
    return [copy for copy in earlier if copy.manifest.is_continued and not copy.is_trashed]


def rejoin(store: Store, present: Session, force: bool = False) -> Session:
    """Returns the session that the earlier part belongs to afterwards."""
    store.require_closed([present], force)
    for copy in _lost_starts(store, present):
        _join_copy(store, store.current(present), copy)
    present = store.current(present)
    if not store.catalog.is_in_home_and_archive(present):
        return present
    archived = next(s for s in store.catalog.versions(present.id) if s.place == "archive")
    old, new = Path(archived.transcript.path), Path(present.transcript.path)
    if not files.holds(new, old):
        if files.holds(old, new):
            _put_before(present, old, is_all=True)
        elif (parent := _parent_of(present)) is None or parent in _chain(old):
            if not present.summary.newest_turn:
                store.pending.add(present.id)  # only the last notes of a closing session
            _put_before(present, old)
        else:
            return _separate(store, archived)
    reason = "its transcript appeared again in the Claude home"
    transfer(store, archived, store.home, "joined", reason, folder=present.folder, keep_both=True)
    return store.current(present)


def _join_copy(store: Store, present: Session, earlier: Copy) -> None:
    """The earlier copy then is the session's own again, and the rest is appended to it."""
    name = earlier.transcript_name
    if not earlier.is_sound(name):
        raise CcsdError(f"the kept copy {earlier.stored(name)} is damaged", "damaged")
    fill_from_copy(store, present)
    if not earlier.is_held_by(name, Path(present.transcript.path)):
        with earlier.open(name) as old, present.transcript.open() as new:
            if not carries_on(old, new):  # it was still being rewritten when it was first seen
                earlier.manifest.is_continued = False
                earlier.save()
                return
        parent, chain, bridge = _parent_of(present), _chain(earlier.stored(name)), b""
        if parent and chain and parent not in chain:
            # The copy was a little behind, and a resume would lose everything before the gap.
            bridge = bridge_record(present.id, parent, chain[-1], _GAP) + b"\n"
        _put_before(present, earlier.stored(name), bridge)
        store.presence.note_our_write(present.id)
        store.catalog.reread(present)
    store.copies.take_back(earlier, present)
    store.history.add("joined", present.id, "its lost start came back from its kept copy")
    fill_from_copy(store, store.current(present))
    store.catalog.feed.publish("files", present.id, "home")


def _parent_of(session: Session) -> str | None:
    with session.transcript.open() as file:
        return missing_parent(file)


def _chain(path: Path) -> list[str]:
    with files.open_content(path) as file:
        return chain_of(file)


def _put_before(present: Session, old: Path, bridge: bytes = b"", is_all: bool = False) -> None:
    path = Path(present.transcript.path)
    files.remove_partials(path.parent)
    with files.atomic_write(path) as joined, files.open_content(old) as first:
        shutil.copyfileobj(first, joined, files.CHUNK)
        joined.flush()
        if not is_all:
            is_torn = os.pread(joined.fileno(), 1, max(joined.tell() - 1, 0)) != b"\n"
            joined.write(b"\n" * is_torn + bridge)
            with path.open("rb") as second:
                shutil.copyfileobj(second, joined, files.CHUNK)
            joined.flush()
        os.fsync(joined.fileno())  # the slow part, done before the last look
        if path.stat().st_size != present.transcript.size:
            raise CcsdError(f"{path} changed while it was being joined")


def _separate(store: Store, archived: Session) -> Session:
    """The file name decides the id, so under a new one both can be resumed."""
    new_id = str(uuid.uuid4())
    reason = f"a new conversation took its id; the archived one is now {new_id}"
    transfer(store, archived, store.archive, "separated", reason, new_id=new_id)
    copy, renamed = store.copies.copy_of(archived), store.catalog.get(new_id) or archived
    if copy and copy.is_held_by(copy.transcript_name, Path(renamed.transcript.path)):
        store.copies.move(copy, copy.folder, new_id, renamed)
    store.catalog.feed.publish("files", archived.id, "home")
    return renamed
