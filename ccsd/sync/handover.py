"""Bringing another machine's session into the Claude home.

Where an earlier version is here, the new records are appended to it, so no byte of it is lost.
"""

import filecmp
import itertools
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from ccsd import files
from ccsd.catalog.session import Session
from ccsd.claude import layout, records
from ccsd.claude.reader import Reader, decode
from ccsd.claude.records import Record
from ccsd.claude.summary import digest
from ccsd.errors import CcsdError
from ccsd.kept.copy import content_checksum
from ccsd.protocol.changes import Change
from ccsd.store.restoring import bring_back
from ccsd.store.store import Store
from ccsd.store.transfer import bring_in
from ccsd.sync.index import Entry
from ccsd.sync.mirror import Mirror
from ccsd.sync.receiving import Receiver
from ccsd.sync.syncer import Syncer

_PATIENCE = 5.0


def bring_here(
    store: Store,
    syncer: Syncer,
    sessions: list[Session],
    directory: str | None,
    anyway: bool,
    force: bool,
) -> tuple[list[Session], list[Change]]:
    """Raises `not_handed_over` or `no_project`, which the user can answer, before any change."""
    catalog, receiver = store.catalog, syncer.receiver
    closed = [session for session in sessions if session.id not in store.presence.facts.holders]
    if receiver.other_holders(closed):
        syncer.try_now(_PATIENCE)  # it may have gone on there since the last round
    if not force:
        store.wait_until_quiet([s for s in map(store.current, closed) if _is_behind(store, s)])
    with store.changing(), store.copies.lock:
        conversations = [catalog.conversation(_newest(store, session)) for session in closed]
        for members in conversations if not anyway else ():
            if reason := receiver.reason_to_wait(members[0]):
                raise CcsdError(f"{members[0].id[:8]} {reason}.", "not_handed_over")
        remote = {m.id: m for each in conversations for m in reversed(each) if m.place == "remote"}
        places = {i: _directory(store, receiver, m, directory) for i, m in remote.items()}
        changes = []
        for session in remote.values():
            if any(session.id == named.id for named in sessions):
                store.restored.add(session.id)
            _hand_over(store, session, *receiver.source_of(session), places[session.id], force)
            changes.append(store.report(session, "restored", f"from {session.machine}"))
        return [store.current(session) for session in sessions], changes


def _is_behind(store: Store, session: Session) -> bool:
    return session.place == "home" and _newest(store, session).place == "remote"


def _newest(store: Store, session: Session) -> Session:
    if (newest := store.catalog.newest(session.id)) is None:
        raise CcsdError(f"{session.id[:8]} has just been deleted", "not_found")
    return newest if newest.place == "remote" else store.current(session)


def _directory(store: Store, receiver: Receiver, remote: Session, chosen: str | None) -> str:
    """A session that is here already stays in its project."""
    local = store.current(remote)
    if local.place != "remote" and local.project:
        return local.project
    mirror, entry = receiver.source_of(remote)
    project = entry.project
    if not project.path:  # a continuation that has no turn yet
        named = (m for m in store.catalog.conversation(remote) if m.summary.directory)
        if other := next(named, None):
            return _directory(store, receiver, other, chosen)
    if found := chosen or receiver.clones(afresh=True).find(project, mirror.index.home):
        return found
    what = f"clone of {project.remotes[0]}" if project.remotes else f"folder like {project.path}"
    raise CcsdError(f"Found no {what} for {remote.id[:8]}.", "no_project")


def _hand_over(
    store: Store, remote: Session, mirror: Mirror, entry: Entry, directory: str, force: bool
) -> None:
    local = None
    if store.current(remote).place != "remote":
        store.require_closed([store.current(remote)], force)
        bring_back(store, store.current(remote))
        local = store.current(remote)
    folder = local.folder if local else layout.folder_name(directory)
    transcript = layout.transcript_name(folder, remote.id)
    reason = f"from {remote.machine}"
    with store.stage() as staged:
        names = _unpack(mirror, entry, staged, folder, remote.id)
        if remote.summary.directory != directory or local:
            files.append_line(staged / transcript, records.relocated_record(remote.id, directory))
        for name in names:
            if name != transcript and os.path.lexists(store.home / name):
                if local or not layout.is_plan(name):
                    _update_side_file(staged / name, store.home / name, name)
                else:
                    (staged / name).unlink()  # it is another session's too
        if local:
            newer = (staged / transcript).rename(staged / "newer")
        bring_in(store, staged, folder, remote.id, ("restored", reason))
        if local:
            store.require_closed([store.current(local)], force)
            _append_new_records(newer, local)
            store.presence.note_our_write(local.id)
            store.catalog.reread(local)
    store.pending.discard(remote.id)


def _unpack(mirror: Mirror, entry: Entry, staged: Path, folder: str, session_id: str) -> list[str]:
    names = []
    for their_name, file in entry.files.items():
        names.append(name := layout.renamed(their_name, entry.id, folder, session_id))
        with files.atomic_write(staged / name) as target:
            try:
                found = content_checksum(mirror.path(file), file.size + 1, target)
            except OSError as error:
                if error.filename != str(mirror.path(file)):
                    raise
                found = None
            if found != (file.size, file.crc32):
                mirror.discard(file)
                raise CcsdError("its copy here is damaged; `ccsctl sync now` fetches it again")
            os.chmod(target.fileno(), file.mode & 0o777 | 0o600)
    return names


def _update_side_file(theirs: Path, ours: Path, name: str) -> None:
    """Removes `theirs` unless it is to be moved in. A different file of ours stays beside it."""
    if not ours.is_file() or filecmp.cmp(ours, theirs, shallow=False):
        theirs.unlink()
    elif layout.holds_state(name) and not layout.is_plan(name):
        ours.unlink()
    elif not layout.holds_state(name) and files.holds(ours, theirs):
        theirs.unlink()
    elif layout.is_records(name) and files.holds(theirs, ours):
        with theirs.open("rb") as source, ours.open("ab") as target:
            source.seek(ours.stat().st_size)
            shutil.copyfileobj(source, target)
        files.sync(ours)
        theirs.unlink()
    else:
        spare = (ours.with_name(f"{ours.name}.superseded-{n}") for n in itertools.count(1))
        ours.rename(next(path for path in spare if not os.path.lexists(path)))


def _append_new_records(newer: Path, local: Session) -> None:
    """Cut short by a crash, it leaves a session that the remote one still carries on."""
    path = Path(local.transcript.path)
    with path.open("rb") as file:
        known = {record.uuid for _, _, record in Reader(file, Record) if record.uuid}
    with path.open("a+b", buffering=0) as target:
        end = target.seek(0, os.SEEK_END)
        if end and os.pread(target.fileno(), 1, end - 1) != b"\n":
            target.write(b"\n")
        for line in _new_lines(newer, path, known, local.summary.newest_turn):
            if target.write(line) < len(line):
                raise CcsdError(f"the disk is too full to bring {path} up to date")
    files.sync(path)


def _new_lines(newer: Path, ours: Path, known: set[str], newest_turn: int) -> Iterator[bytes]:
    """Every record that we lack, and the titles and notes that follow our newest turn."""
    is_shared, is_past = True, not newest_turn
    with newer.open("rb") as theirs, ours.open("rb") as old:
        for line in theirs:
            is_shared = is_shared and old.readline() == line
            uuid = record.uuid if (record := decode(line, Record)) else ""
            if not is_shared and (uuid not in known if uuid else is_past):
                yield line
            is_past = is_past or (bool(uuid) and digest(uuid) == newest_turn)
