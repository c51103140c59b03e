"""Fetching what other machines have, and showing it to the catalog as its remote sessions."""

import re
import shutil
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from ccsd.catalog.remote import family_of
from ccsd.catalog.session import Session
from ccsd.errors import CcsdError
from ccsd.kept.policy import Policy
from ccsd.locations import Data, Locations
from ccsd.store.store import Store
from ccsd.sync import index
from ccsd.sync.clones import Clones
from ccsd.sync.index import Deletion, Deletions, Entry, File, Index, stored_path
from ccsd.sync.mirror import Mirror
from ccsd.sync.target import BATCH, IndexFile, Target

_DISK_TO_LEAVE = 256 << 20
_LOOK_FOR_CLONES_EVERY = 600.0
_FIRST_RETRY, _LAST_RETRY = 100.0, 3600.0


class Receiver:
    """This machine is mirrored too, for the sessions that only its backup still has.

    What the mirrors show changes under the lock of the copies, as deleting does.
    """

    def __init__(self, store: Store, locations: Locations, own: Index, cached: list[Session]):
        self.mirrors: dict[str, Mirror] = {}
        self.unreadable: dict[str, str] = {}  # by machine, why its newest index was not taken
        self.missing: dict[str, tuple[float, float]] = {}  # by path: the last delay, and its end
        self.erased: list[Deletion] = []  # here, and not yet in our index
        self._store, self._home, self._own = store, locations.user_home, own
        self._root = Path(locations.data, Data.SYNC_MACHINES)
        self._offered: dict[str, list[Session]] = {}
        self._shown: object = None
        self._clones: tuple[Clones, float] | None = None
        summaries = {s.transcript.path: s.summary for s in cached if s.place == "remote"}
        for folder in self._root.glob("*/"):
            if re.fullmatch(index.MACHINE_ID, folder.name):
                if mirror := Mirror.load(folder, summaries):
                    self.mirrors[folder.name] = mirror
        self.mirrors[own.machine] = Mirror(self._root / own.machine, own, summaries)

    @property
    def others(self) -> list[Index]:
        return [m.index for i, m in list(self.mirrors.items()) if i != self._own.machine]

    def set_own(self, own: Index) -> None:
        if own.machine != self._own.machine:  # the earlier id is another machine from now on
            earlier = self.mirrors[self._own.machine]
            earlier.index = replace(earlier.index, number=0)
            self.mirrors[own.machine] = Mirror(self._root / own.machine, own, {})
        self.mirrors[own.machine].index = self._own = own

    def names(self) -> dict[str, str]:
        """Of machines with one name, those that joined later get a number."""
        seen: Counter[str] = Counter()
        names = {}
        for each in sorted((*self.others, self._own), key=lambda i: (i.joined_at, i.machine)):
            seen[name := each.name[:40]] += 1
            names[each.machine] = f"{name}-{seen[name]}" if seen[name] > 1 else name
        return names

    def clones(self, afresh: bool = False) -> Clones:
        if afresh or not self._clones or time.monotonic() > self._clones[1]:
            local = [s for s in self._store.catalog.sessions() if s.place != "remote"]
            local.sort(key=lambda session: session.updated_at, reverse=True)
            found = Clones(self._home, dict.fromkeys(session.project for session in local))
            self._clones = found, time.monotonic() + _LOOK_FOR_CLONES_EVERY
        return self._clones[0]

    def read_indexes(self, target: Target, listed: list[IndexFile], folder: Path) -> set[Deletion]:
        """The newest sound one of each machine. Returns the deletions that came or went."""
        newer: dict[str, list[IndexFile]] = defaultdict(list)
        for file in listed:
            known = self.mirrors.get(file.machine)
            if file.machine != self._own.machine and (
                not known or file.number > known.index.number
            ):
                newer[file.machine].append(file)
        before = {deletion for other in self.others for deletion in other.deletions}
        self.unreadable = {}
        for attempt in range(3):
            tried = [each[attempt] for each in newer.values() if len(each) > attempt]
            target.download([file.path for file in tried], folder)
            for file in tried:
                if self._take_index(file, folder):
                    del newer[file.machine]
        return before ^ {deletion for other in self.others for deletion in other.deletions}

    def _take_index(self, file: IndexFile, folder: Path) -> bool:
        try:
            found = index.read(folder / file.path, Index)
        except CcsdError as error:
            self.unreadable[file.machine] = str(error)
            return False
        if not found or (found.machine, found.number) != (file.machine, file.number):
            self.unreadable.setdefault(file.machine, "its index is damaged or still on its way")
            return False
        mirror = self.mirrors.get(file.machine) or Mirror(self._root / file.machine, found, {})
        mirror.set_index(found)
        self.mirrors[file.machine] = mirror
        return True

    def receive_batch(
        self,
        target: Target,
        folder: Path,
        policy: Policy,
        unsent: Collection[str],
        announce: Callable[[int], None],
    ) -> bool:
        """Returns whether there is more to fetch."""
        deletions, wanted = self._deletions(), {}
        for machine, mirror in self.mirrors.items():
            entries = self._wanted(mirror, policy, deletions)
            is_own = machine == self._own.machine
            known = {entry.id for entry in mirror.entries}
            wanted[machine] = [
                e for e in entries if not is_own or e.id in known or e.id not in unsent
            ]
        needed = dict(self._needed(wanted))
        self.missing = {path: retry for path, retry in self.missing.items() if path in needed}
        due = [path for path in needed if self.missing.get(path, (0, 0))[1] <= time.monotonic()]
        batch, size = [], 0
        while due and size < BATCH:
            batch.append(due.pop())
            size += needed[batch[-1]][1].stored_size
        has_room = not batch or shutil.disk_usage(self._store.data).free > size + _DISK_TO_LEAVE
        if batch and has_room:
            announce(size)
            target.download(batch, folder)
            for path in batch:
                self._accept(path, *needed[path], folder)
        self._take(wanted)
        if not has_room:
            raise CcsdError("this disk is too full for other machines' sessions")
        return bool(due)

    def _accept(self, path: str, mirror: Mirror, file: File, folder: Path) -> None:
        if mirror.accept(file, folder / path):
            self.missing.pop(path, None)
        else:
            delay = min(max(2 * self.missing.get(path, (0, 0))[0], _FIRST_RETRY), _LAST_RETRY)
            self.missing[path] = delay, time.monotonic() + delay

    def _deletions(self) -> Deletions:
        published = (each for m in list(self.mirrors.values()) for each in m.index.deletions)
        return Deletions([*published, *self.erased])

    def _wanted(self, mirror: Mirror, policy: Policy, deletions: Deletions) -> Iterator[Entry]:
        excludes = cache(policy.excludes)
        for entry in mirror.index.sessions:
            if not (deletions.covering(entry) or self._is_here(entry)):
                here = self.clones().find(entry.project, mirror.index.home)
                is_excluded = excludes(entry.project.path) or (here and excludes(here))
                if not (is_excluded or policy.has_outlived(entry.transcript.mtime_ns / 1e9)):
                    yield entry

    def _holders(self, entry: Entry) -> Iterator[Session]:
        family = self._store.catalog.family(family_of(entry.id))
        return (s for s in family if entry.is_held_by(s))

    def _is_here(self, entry: Entry) -> bool:
        return any(session.place != "remote" for session in self._holders(entry))

    def _needed(self, wanted: dict[str, list[Entry]]) -> Iterator[tuple[str, tuple[Mirror, File]]]:
        """The newest last. A version that two machines have comes from one of them."""
        pairs = [(self.mirrors[i], entry) for i, entries in wanted.items() for entry in entries]
        for mirror, entry in sorted(pairs, key=lambda pair: pair[1].transcript.mtime_ns):
            machine = mirror.index.machine
            # Side files are of no use before their transcript, which is therefore taken first.
            is_stuck = stored_path(machine, entry.transcript.stored) in self.missing
            sides = [f for f in entry.files.values() if f != entry.transcript and not is_stuck]
            lacking = [file for file in (*sides, entry.transcript) if not mirror.has(file)]
            if lacking and not any(
                other.machine_id != machine and other.transcript.size >= entry.transcript.size
                for other in self._holders(entry)
            ):
                yield from ((stored_path(machine, f.stored), (mirror, f)) for f in lacking)

    def _take(self, wanted: dict[str, list[Entry]]) -> None:
        """Until a newer version has arrived, the one before it stays."""
        arrived: dict[str, list[Entry]] = {}
        for machine, entries in wanted.items():
            mirror, found = self.mirrors[machine], {}
            earlier: dict[str, list[Entry]] = defaultdict(list)
            for entry in mirror.entries:
                earlier[entry.id].append(entry)
            for entry in entries:
                if present := mirror.present(entry, earlier[entry.id]):
                    mirror.read(present)  # now, and not under the lock
                    found[present.transcript.stored] = present
                else:
                    found = {e.transcript.stored: e for e in earlier[entry.id]} | found
            arrived[machine] = list(found.values())
        self.show(arrived)

    def show(self, arrived: dict[str, list[Entry]] | None = None) -> None:
        """Less what was deleted, also while it was being fetched."""
        store, clones = self._store, self.clones()
        with store.copies.lock:
            deletions = self._deletions()
            for machine, mirror in list(self.mirrors.items()):
                entries = mirror.entries if arrived is None else arrived.get(machine, [])
                entries = [
                    e for e in entries if mirror.has(e.transcript) and not deletions.covering(e)
                ]
                ids = {entry.id for entry in entries}
                gone = [e for e in mirror.entries if e.id not in ids or deletions.covering(e)]
                for entry in gone:
                    for session in self._holders(entry):
                        if session.machine_id == machine:
                            store.erasing.add(session.id)
                mirror.set_entries(entries, at_once=bool(gone))
            shown = [m.entries for m in list(self.mirrors.values())], self.names(), clones
            if shown != self._shown:
                self._offer(clones)
                self._shown = shown

    def _offer(self, clones: Clones) -> None:
        offered: dict[str, list[Session]] = defaultdict(list)
        first_paths: dict[tuple[object, ...], str] = {}  # of repositories that are not cloned here
        for machine, name in self.names().items():
            mirror = self.mirrors[machine]
            for entry in mirror.entries:
                project = entry.project
                identity = (
                    (project.remotes[0], project.subfolder) if project.remotes else (project,)
                )
                here = clones.find(project, mirror.index.home)
                here = here or first_paths.setdefault(identity, project.path)
                offered[family_of(entry.id)].append(mirror.session(entry, name, here))
        for family in offered.keys() | self._offered.keys():
            if offered.get(family) != self._offered.get(family):
                self._store.catalog.set_remote(family, offered.get(family, []))
        self._offered = offered

    def has_mirrored(self, session_id: str) -> bool:
        return family_of(session_id) in self._offered

    def source_of(self, session: Session) -> tuple[Mirror, Entry]:
        mirror, stored = self.mirrors[session.machine_id], Path(session.transcript.path).name
        return mirror, next(e for e in mirror.entries if e.transcript.stored == stored)

    def other_holders(self, sessions: list[Session]) -> list[str]:
        """The other machines that have a version of any of them."""
        families, names = {family_of(session.id) for session in sessions}, self.names()
        return [
            names[other.machine]
            for other in self.others
            if any(family_of(entry.id) in families for entry in other.sessions)
        ]

    def reason_to_wait(self, session: Session) -> str | None:
        """Why going on here would split the conversation, or leave some of it behind."""
        family, turn = family_of(session.id), f"{session.summary.newest_turn:016x}"
        for machine, name in self.names().items():
            mirror, is_source = self.mirrors[machine], machine == session.machine_id
            if machine == self._own.machine and not is_source:
                continue
            for entry in (e for e in mirror.index.sessions if family_of(e.id) == family):
                if entry.turn == turn and entry.is_open:
                    return f"was still open on {name} when that last synced"
                if entry.turn == turn:
                    is_awaited = is_source and not all(map(mirror.has, entry.files.values()))
                else:
                    is_awaited = not any(self._holders(entry))
                if is_awaited and not self._deletions().covering(entry):
                    return f"has not fully arrived from {name}"
        return None
