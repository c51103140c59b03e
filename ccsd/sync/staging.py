"""Comparing kept copies with what the backup has, and setting out the files that must travel.

An entry gives way only to a sound copy that holds it, so a wiped or damaged store shrinks nothing.
"""

import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from ccsd.catalog.remote import start_of
from ccsd.catalog.session import Session
from ccsd.claude import layout
from ccsd.claude.summary import Summary, summarise
from ccsd.errors import CcsdError
from ccsd.kept.copies import Copies
from ccsd.kept.copy import Copy, content_checksum
from ccsd.sync import clones
from ccsd.sync.index import ANY_FOLDER, Entry, File, Index, stored_path


@dataclass
class Update:
    id: str
    replaced: list[Entry]
    entry: Entry | None = None
    uploads: dict[str, File] = field(default_factory=dict)  # by path at the target
    linked: dict[Path, int] = field(default_factory=dict)  # with the mtime that each must keep

    @property
    def is_intact(self) -> bool:
        """Not if its session went on during the upload, as a copy is appended to in place."""
        return all(path.stat().st_mtime_ns == mtime for path, mtime in self.linked.items())


class Staging:
    """Of one batch. The caller holds the lock of the copies."""

    def __init__(
        self,
        copies: Copies,
        own: Index,
        folder: Path,
        lost: Collection[str],
        admits: Callable[[Session, Entry], bool],
    ) -> None:
        self._copies, self._machine, self._folder = copies, own.machine, folder
        self._lost, self._admits = lost, admits
        self._projects = clones.Describer()
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        for entry in own.sessions:
            for session_id in filter(None, (entry.id, entry.cut_from)):
                self._entries[session_id].append(entry)

    def updates(self, session_id: str, is_open: bool) -> list[Update]:
        found: list[Update] = []
        fuller: list[Summary] = []  # one id can lie in two project folders
        for copy, session in self._kept(session_id):
            if any(_has_all(other, session.summary) for other in fuller):
                continue
            ids = filter(None, (copy.id, copy.manifest.replaced_by))
            related = {id(entry): entry for i in ids for entry in self._entries[i]}
            held = [entry for entry in related.values() if self._takes_over(copy, session, entry)]
            if not copy.is_trashed:
                fuller.append(session.summary)
                found += self._update(copy, session, held, is_open)
            elif held and not copy.is_edited:
                found.append(Update(copy.id, held))
        return found

    def _kept(self, session_id: str) -> list[tuple[Copy, Session]]:
        found = []
        for session in self._copies.catalog.versions(session_id):
            if session.place == "kept" and (copy := self._copies.copy_of(session)):
                if not session.summary.offset:  # the catalog has read only the original
                    with copy.open(copy.transcript_name) as file:
                        session = Session.of(session.key, session.transcript, summarise(file))
                found.append((copy, session))
        return found

    def _takes_over(self, copy: Copy, session: Session, entry: Entry) -> bool:
        if not _holds(session, entry):
            return False
        own = self._kept(entry.id) if entry.id != copy.id else ()
        return not any(_holds(other, entry) for each, other in own if not each.is_trashed)

    def _update(
        self, copy: Copy, session: Session, held: list[Entry], is_open: bool
    ) -> list[Update]:
        summary, update = session.summary, Update(copy.id, held)
        before = {
            layout.renamed(name, entry.id, ANY_FOLDER, copy.id): file
            for entry in sorted(held, key=lambda entry: entry.transcript.size)
            for name, file in entry.files.items()
        }
        present, sources = self._files(copy, before)
        if layout.transcript_name(ANY_FOLDER, copy.id) not in present:
            raise CcsdError("its kept copy is damaged; `ccsctl doctor` repairs what it can")
        gone = layout.removed_tasks(before, present)
        earlier = {stored for entry in held for stored in entry.earlier}
        earlier |= self._displaced(copy, before, present, sources)
        update.entry = Entry(
            copy.id,
            self._projects.describe(session, [entry.project for entry in held]),
            f"{summary.newest_turn:016x}",
            summary.messages,
            {name: file for name, file in before.items() if name not in gone} | present,
            is_open,
            copy.manifest.replaced_by,
            tuple(sorted(earlier)),
            f"{start_of(session):016x}",
        )
        if not self._admits(session, update.entry):
            return [
                Update(copy.id, [entry], replace(entry, is_open=False))
                for entry in held
                if entry.is_open
            ]
        for name, source in sources.items():
            self._stage(update, present[name], copy.stored(source), copy.manifest.is_final)
        return [update] if sources or held != [update.entry] else []

    def _files(self, copy: Copy, before: dict[str, File]) -> tuple[dict[str, File], dict[str, str]]:
        """Its usable files, and for those that must travel their names in the copy."""
        present, sources = {}, {}
        for source in list(copy.files):
            name = layout.renamed(source, copy.id, ANY_FOLDER, copy.id)
            if layout.is_portable(name, ANY_FOLDER, copy.id) and (file := _file(copy, source)):
                known = before.get(name)
                if known and known.stored == file.stored and known.stored not in self._lost:
                    present[name] = known
                elif known is None or copy.is_sound(source):
                    present[name], sources[name] = file, source
        return present, sources

    def _displaced(
        self, copy: Copy, before: dict[str, File], present: dict[str, File], sources: dict[str, str]
    ) -> set[str]:
        """The side files whose content the copy no longer has, though nobody edited it out."""
        if any(earlier.is_edited for earlier in self._copies.earlier_copies(copy.id)):
            return set()
        contents = {(file.size, file.crc32) for file in present.values()}
        return {
            old.stored
            for name, source in sources.items()
            if (old := before.get(name))
            and source != copy.transcript_name
            and not layout.holds_state(name)
            and (old.size, old.crc32) not in contents
            and content_checksum(copy.stored(source), old.size) != (old.size, old.crc32)
        }

    def _stage(self, update: Update, file: File, source: Path, is_final: bool) -> None:
        path = stored_path(self._machine, file.stored)
        staged = self._folder / path
        staged.parent.mkdir(parents=True, exist_ok=True)
        update.uploads[path] = file
        staged.unlink(missing_ok=True)
        if is_final:
            with suppress(OSError):  # a file system without hard links
                os.link(source, staged)
                update.linked[staged] = staged.stat().st_mtime_ns
                return
        shutil.copyfile(source, staged)


def _file(copy: Copy, name: str) -> File | None:
    """Its stored name changes with the kept file, also when that is only repaired."""
    try:
        if os.stat(copy.stored(name)).st_size != copy.files[name].stored_size:
            copy.recover()
        status, kept = os.stat(copy.stored(name)), copy.files[name]
    except FileNotFoundError:
        return None
    if kept.crc32 < 0:
        return None
    identity = f"{layout.renamed(name, copy.id, ANY_FOLDER, copy.id)} {kept.size} {kept.crc32}"
    label = sha256(f"{identity} {status.st_mtime_ns}".encode()).hexdigest()[:12]
    if name == copy.transcript_name:  # so that the newest sorts last
        label = f"{max(status.st_mtime_ns, 0) // 10**6:013}.{label}.jsonl"
    stored, mtime = f"{copy.id}.{label}.zst", max(kept.mtime_ns, 0)
    return File(stored, status.st_size, kept.size, kept.crc32, mtime, kept.mode)


def _holds(session: Session, entry: Entry) -> bool:
    return entry.is_held_by(session) and session.summary.messages >= entry.messages


def _has_all(fuller: Summary, other: Summary) -> bool:
    return set(other.keys) <= set(fuller.keys)
