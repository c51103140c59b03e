"""Bringing this machine's folder at the target up to date: files first, then a new index."""

import secrets
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec.structs import replace

from ccsd import files
from ccsd.catalog.remote import family_of
from ccsd.catalog.session import Session
from ccsd.errors import CcsdError, describe
from ccsd.kept.policy import Policy
from ccsd.store.store import Store
from ccsd.sync import erasures, index
from ccsd.sync.index import Deletion, Deletions, Entry, Index, stored_path
from ccsd.sync.staging import Staging, Update
from ccsd.sync.state import StateFiles
from ccsd.sync.target import BATCH, IndexFile, Target

_HEARTBEAT = 3600.0
_AUDIT_EVERY = 86_400.0


class Sender:
    def __init__(self, store: Store, target: Target, state_files: StateFiles) -> None:
        self.state = state_files.load()
        self.changed: set[str] = set()  # the ids to compare with the backup
        self.deleted_elsewhere: set[str] = set()
        self.failed: dict[str, str] = {}
        self.lost: set[str] = set()  # stored names that the target lacks, or holds damaged
        self._store, self._target, self._files = store, target, state_files
        self._unnamed: set[str] = set()  # paths at the target that no index names
        self._is_audited = False

    def look_at_everything(self) -> None:
        self.changed |= {copy.id for copy in self._store.copies.all()}

    def note_deletions(self, deletions: set[Deletion]) -> None:
        """Another machine that deletes a session may remove files that our later version needs."""
        if families := {family_of(deletion.id) for deletion in deletions}:
            self.look_at_everything()
            if any(family_of(entry.id) in families for entry in self.state.index.sessions):
                self.state.audited_at = 0

    def check_identity(self, listed: list[IndexFile]) -> None:
        state = self.state
        if state.has_twin(listed):
            self.state = self._files.begin_anew(state)
            self.look_at_everything()
        elif not any(file.path in state.written and file.number >= state.sent for file in listed):
            if not listed:
                self._target.require_backup()
            if state.sent:
                state.is_changed, state.audited_at = True, 0

    def withdraw(self, others: list[Index]) -> None:
        """Take what was deleted, here or on another machine, out of the index."""
        own, waiting = self.state.index, erasures.waiting(self._store.data)
        requested = [each.deletion for each in waiting.values() if each.is_by_request]
        deletions = Deletions([*requested, *(d for other in others for d in other.deletions)])
        expiries = Deletions(each.deletion for each in waiting.values())
        doomed = [
            entry
            for entry in own.sessions
            if deletions.covering(entry) or any(d.id == entry.id for d in expiries.covering(entry))
        ]
        if doomed or requested:
            own.deletions = list(dict.fromkeys((*own.deletions, *requested)))
            self._commit([Update("", doomed)])
        for path in waiting:
            path.unlink()
        for session_id in {*(entry.id for entry in doomed), *(each.id for each in requested)}:
            family = self._store.catalog.family(family_of(session_id))
            self.changed.update(session.id for session in family)

    def audit(self, others: list[Index], reads_all: bool) -> set[str]:
        """Compare the target with the index, daily and after a deletion. Returns what it lacks."""
        own = self.state.index
        self._is_audited = reads_all or abs(time.time() - self.state.audited_at) > _AUDIT_EVERY
        if not self._is_audited:
            return set()
        sizes = self._target.sizes(own.machine)
        readable = self._target.readable(own.machine) if reads_all else sizes.keys()
        self.lost, incomplete = set(), set()
        for entry in own.sessions:
            for file in entry.files.values():
                path = stored_path(own.machine, file.stored)
                if sizes.get(path) != file.stored_size or path not in readable:
                    self.lost.add(file.stored)
                    incomplete.add(entry.id)
        named = _stored_names(own.sessions).union(own.superseded)
        self._unnamed = sizes.keys() - {stored_path(own.machine, name) for name in named}
        # The one write outside our folder: a machine that is gone would keep deleted text there.
        deletions = Deletions(own.deletions)
        for other in others:
            doomed = [entry for entry in other.sessions if deletions.covering(entry)]
            ids = {entry.id for entry in doomed}
            names = _stored_names(doomed).union(n for n in other.superseded if n[:36] in ids)
            self._target.remove([stored_path(other.machine, name) for name in names])
        self.changed |= incomplete
        return incomplete

    def send_batch(
        self,
        ids: list[str],
        folder: Path,
        policy: Policy,
        others: list[Index],
        announce: Callable[[int], None],
    ) -> None:
        """Takes the ids that it has dealt with off the end of the list."""
        updates = self._stage(ids, folder, policy, others)
        self._remove_unnamed({*ids, *(update.id for update in updates if update.uploads)})
        uploads = {path: file for update in updates for path, file in update.uploads.items()}
        failure, arrived = None, set(uploads)
        if uploads:
            announce(sum(file.stored_size for file in uploads.values()))
            try:
                self._target.upload(folder, any(f.stored in self.lost for f in uploads.values()))
            except CcsdError as error:  # one file too large for it must not hold up the others
                failure, sizes = error, self._target.sizes(self.state.index.machine)
                arrived = {
                    path
                    for path, file in uploads.items()
                    if sizes.get(path) == file.stored_size and file.stored not in self.lost
                }
        undone = {u.id for u in updates if not (u.is_intact and arrived.issuperset(u.uploads))}
        done = [update for update in updates if update.id not in undone]
        self.lost -= {file.stored for update in done for file in update.uploads.values()}
        self._commit(done)
        self.changed -= {update.id for update in done}
        if failure:
            raise failure

    def _stage(
        self, ids: list[str], folder: Path, policy: Policy, others: list[Index]
    ) -> list[Update]:
        copies, own = self._store.copies, self.state.index
        theirs = Deletions(deletion for other in others for deletion in other.deletions)
        ours = Deletions(own.deletions)

        def admits(session: Session, entry: Entry) -> bool:
            if theirs.covering(entry):
                self.deleted_elsewhere.add(entry.id)
                return False
            if not policy.wants(session):
                return False
            if ours.covering(entry):  # it was imported again, or its deletion cut short
                if not session.summary.newest_turn:  # only a title or the like, written afterwards
                    return False
                family, back = family_of(entry.id), set(session.summary.keys)
                own.deletions = [
                    each.without(back) if family_of(each.id) == family else each
                    for each in own.deletions
                ]
            return True

        staging = Staging(copies, own, folder, self.lost, admits)
        updates: list[Update] = []
        size = 0
        while ids and size < BATCH and not self._store.stopping.is_set():
            session_id = ids.pop()
            self.deleted_elsewhere.discard(session_id)
            self.failed.pop(session_id, None)
            try:
                with copies.lock:
                    is_open = session_id in self._store.presence.facts.holders
                    found = staging.updates(session_id, is_open)
                    copies.pack(session_id)
            except (OSError, CcsdError) as error:
                self.failed[session_id] = describe(error)
                continue
            if not found:
                self.changed.discard(session_id)
            updates += found
            size += sum(file.stored_size for each in found for file in each.uploads.values())
        return updates

    def _remove_unnamed(self, unfinished: set[str]) -> None:
        """Before the upload, which may need the room. What it would send again is spared."""
        if self._is_audited:
            spared = set(filter(self._store.copies.copies_of, unfinished))
            self._target.remove(
                [path for path in self._unnamed if path.rpartition("/")[2][:36] not in spared]
            )
            self._is_audited, self.state.audited_at = False, time.time()
            self._files.save(self.state)

    def _commit(self, updates: list[Update]) -> None:
        if updates:
            own = self.state.index
            replaced = [entry for update in updates for entry in update.replaced]
            gone = set(map(id, replaced))
            own.sessions = [entry for entry in own.sessions if id(entry) not in gone]
            own.sessions += (update.entry for update in updates if update.entry)
            removed = [entry for each in updates if not each.entry for entry in each.replaced]
            unneeded = _stored_names(replaced).union(own.superseded) - _stored_names(own.sessions)
            ids = {name[:36] for name in _stored_names(removed)}
            own.superseded = sorted(name for name in unneeded if name[:36] not in ids)
            if not all(update.entry for update in updates):
                self.state.audited_at = 0  # the audit removes every file that no index names
            self.state.is_changed = True
            self._files.save(self.state)

    def publish(self, listed: list[IndexFile], folder: Path) -> None:
        """The index before it stays, with its files, for a target whose files arrive late."""
        state, own = self.state, self.state.index
        if not state.is_changed and abs(time.time() - own.synced_at) < _HEARTBEAT:
            return
        own.number += 1
        path = f"{own.machine}/index.{own.number:010}.{secrets.token_hex(4)}.json.zst"
        state.written, state.is_changed = [*state.written, path], True
        self._files.save(state)
        stale = set(state.stale).intersection(own.superseded)
        sent = replace(own, synced_at=time.time(), superseded=sorted({*own.superseded} - stale))
        files.write_file(folder / path, index.encode(sent))
        self._target.upload(folder)
        old = [f.path for f in listed if f.machine == own.machine and f.number < state.sent]
        state.index, state.stale, state.is_changed = sent, sent.superseded, False
        state.sent, state.written = sent.number, [path]
        self._files.save(state)
        self._target.remove([*old, *(stored_path(own.machine, name) for name in stale)])


def _stored_names(entries: Iterable[Entry]) -> set[str]:
    return {name for entry in entries for name in entry.stored_names}
