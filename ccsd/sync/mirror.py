"""One other machine's index and files, as far as they have arrived here and passed their checks."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import msgspec

from ccsd import files
from ccsd.catalog.session import Part, Session
from ccsd.claude import layout
from ccsd.claude.summary import Summary, summarise
from ccsd.errors import describe
from ccsd.kept.copy import content_checksum
from ccsd.sync import index
from ccsd.sync.index import ANY_FOLDER, Entry, File, Index

_INDEX, _ARRIVED, _FILES = "index.json.zst", "arrived.json.zst", "files"
_IN_PROJECT = layout.in_project(ANY_FOLDER, "")


class _Arrived(msgspec.Struct):
    sessions: list[Entry]


class Mirror:
    """`entries` are the versions that can be read here. They name only files that are present."""

    def __init__(self, folder: Path, its_index: Index, cached: dict[str, Summary]) -> None:
        self.folder, self.index = folder, its_index
        self._files = folder / _FILES
        self._sizes = {path.name: path.stat().st_size for path in self._files.glob("*")}
        self._retired: set[str] = set()
        self._titles: dict[str, str | None] = {}
        self._summaries: dict[str, Summary] = {
            name: summary
            for name in self._sizes
            if (summary := cached.get(f"{self._files}/{name}"))
        }
        arrived = index.read(folder / _ARRIVED, _Arrived) or _Arrived([])
        self.entries = [each for entry in arrived.sessions if (each := self.present(entry, []))]

    @classmethod
    def load(cls, folder: Path, cached: dict[str, Summary]) -> "Mirror | None":
        its_index = index.read(folder / _INDEX, Index)
        return cls(folder, its_index, cached) if its_index else None

    def set_index(self, its_index: Index) -> None:
        files.write_file(self.folder / _INDEX, index.encode(its_index))
        self.index = its_index

    def path(self, file: File) -> Path:
        return self._files / file.stored

    def has(self, file: File) -> bool:
        """Files are not synced to disk, since one that a power cut shortens is fetched again."""
        return self._sizes.get(file.stored) == file.stored_size

    def accept(self, file: File, download: Path) -> bool:
        with suppress(OSError):
            if content_checksum(download, file.size + 1) == (file.size, file.crc32):
                self._files.mkdir(parents=True, exist_ok=True)
                download.chmod(0o600)
                self._sizes[file.stored] = os.stat(shutil.move(download, self.path(file))).st_size
        return self.has(file)

    def discard(self, file: File) -> None:
        """After it was found damaged, so that it is fetched again."""
        self._sizes.pop(file.stored, None)
        self._summaries.pop(file.stored, None)

    def present(self, entry: Entry, earlier: list[Entry]) -> Entry | None:
        """Until a side file arrives, its earlier version stands in for it."""
        if not self.has(entry.transcript):
            return None
        if all(map(self.has, entry.files.values())):
            return entry
        named = (pair for each in (*earlier, entry) for pair in each.files.items())
        return msgspec.structs.replace(entry, files={n: f for n, f in named if self.has(f)})

    def set_entries(self, entries: list[Entry], at_once: bool) -> None:
        """Unless `at_once`, a file that is no longer needed stays a turn, for whoever reads it."""
        if entries != self.entries:
            files.write_file(self.folder / _ARRIVED, index.encode(_Arrived(entries)))
            self.entries = entries
        unneeded = self._sizes.keys() - {f.stored for e in entries for f in e.files.values()}
        for name in unneeded if at_once else unneeded & self._retired:
            (self._files / name).unlink(missing_ok=True)
            for known in (self._sizes, self._summaries, self._titles):
                known.pop(name, None)
        self._retired = unneeded & self._sizes.keys()

    def read(self, entry: Entry) -> tuple[Summary, str | None]:
        """Its summary, and why it cannot be read."""
        name = entry.transcript.stored
        if (known := self._summaries.get(name)) is None:
            try:
                with files.open_content(self.path(entry.transcript)) as file:
                    known = summarise(file)
            except OSError as error:
                self.discard(entry.transcript)
                return Summary(), describe(error)
            known.repository = ""  # its directory means nothing on this machine
            self._summaries[name] = known
        return known, None

    def session(self, entry: Entry, machine: str, project: str) -> Session:
        folder = str(self._files)
        # With its checksum as its inode, no reader takes an edited file for one that only grew.
        parts = {
            name: Part(name, folder, file.size, file.mtime_ns, file.crc32, stored=file.stored)
            for full_name, file in entry.files.items()
            if (name := full_name.removeprefix(_IN_PROJECT)) != full_name
        }
        title = parts.get(f"{entry.id}/{layout.TITLE_FILE}")
        if title and (stored := os.path.basename(title.path)) not in self._titles:
            self._titles[stored] = layout.read_title_file(title.path)
        summary, error = self.read(entry)
        session = Session.of(
            ("remote", ANY_FOLDER, entry.id),
            parts[f"{entry.id}.jsonl"],
            summary,
            tuple(part for name, part in parts.items() if layout.is_side_text(name)),
            self._titles[stored] if title else None,
            error,
        )
        return msgspec.structs.replace(
            session,
            project=project,
            machine=machine,
            machine_id=self.index.machine,
            is_open_there=entry.is_open,
        )
