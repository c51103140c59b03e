"""Finding in one transcript every step that tells something about a file."""

import os
from collections.abc import Iterator
from enum import IntEnum
from typing import BinaryIO
from zlib import crc32

import msgspec

from ccsd.claude import file_records
from ccsd.claude.commits import commits_of
from ccsd.claude.events import AgentLaunch, Call, Edit, Prompt, Reply, Result, Said
from ccsd.claude.interpreter import events_of, interpret
from ccsd.claude.reader import Reader
from ccsd.claude.records import Record
from ccsd.claude.summary import parse_time, probe
from ccsd.edits.fingerprints import Fingerprint, fingerprint

_MOST_OPEN_CALLS = 256
_FOLLOWED = (*file_records.READING_TOOLS, file_records.SHELL_TOOL)


class StepKind(IntEnum):
    edit = 0
    read = 1  # of a whole file
    backup = 2
    commit = 3
    prompt = 4  # for the edits of subagents


class Step(msgspec.Struct, gc=False):
    """It says where the text is, and holds none."""

    kind: int
    path: str
    at: int  # milliseconds since the epoch, when it was done
    offset: int  # of the record with the result
    call: int = 0  # the offset of the record with the call
    call_key: int = 0  # a checksum of the call's id, which forks share
    prompt: int | None = None  # the offset of the latest prompt before the call
    is_copied: bool = False
    quiet_since: int = 0  # for an edit, as in ScanState
    noticed_at: int = 0  # when Claude Code last noticed that something else changed the file
    is_overwrite: bool = False  # a Write that does not say which of its lines are new
    note: str = ""  # the name of a backup, or the hashes of a commit


class ScanState(msgspec.Struct, array_like=True, gc=False):
    """What it takes to go on once the file has grown."""

    offset: int = 0
    probe: int = 0
    inode: int = 0
    directory: str = ""  # the first one, to which the paths of backups are relative
    timestamp: str = ""
    prompt: int | None = None
    open_calls: dict[str, tuple[int, int | None]] = {}  # the offsets of the call and its prompt
    # The time of the latest prompt, or the end of the latest call that can change any file.
    quiet_since: str = ""
    noticed: dict[str, str] = {}
    backups: dict[str, tuple[str, str]] = {}  # the latest name, and the time of a later edit


def record_at(file: BinaryIO, offset: int) -> Record:
    """An empty record if the file has been rewritten meanwhile."""
    for _, _, record in Reader(file, Record, offset):
        return record
    return Record()


def call_key(call_id: str) -> int:
    return crc32(call_id.encode())


def milliseconds(timestamp: str) -> int:
    moment = parse_time(timestamp) if timestamp else None
    return round(moment.timestamp() * 1000) if moment and 1970 < moment.year < 3000 else 0


class Scan:
    """Yields the steps after `state`, each edit with its lines, and brings `state` up to date."""

    def __init__(self, file: BinaryIO, state: ScanState) -> None:
        self._file, self._state = file, state
        self._calls = {
            call.id: call
            for offset, _ in state.open_calls.values()
            for call in events_of(Call, [record_at(file, offset)])
        }

    def __iter__(self) -> Iterator[tuple[Step, Fingerprint | None]]:
        state = self._state
        reader = Reader(self._file, Record, state.offset)
        for offset, _, record in reader:
            if not record.uuid:
                yield from self._backups(record, offset)
                continue
            state.directory = state.directory or record.cwd or ""
            state.timestamp = record.timestamp or state.timestamp
            if record.attachment and (path := file_records.changed_elsewhere(record)):
                state.noticed[self._whole_path(path, record)] = state.timestamp
            for event in interpret(record):
                if isinstance(event, Result):
                    if found := self._finish(event, record, offset):
                        yield found
                elif isinstance(event, AgentLaunch):  # it may edit any file
                    state.backups = {p: (n, state.timestamp) for p, (n, _) in state.backups.items()}
                elif isinstance(event, Call):
                    self._begin(event, offset)
                elif isinstance(event, Said) and not isinstance(event, Reply):
                    state.quiet_since = state.timestamp
                    is_request = isinstance(event, Prompt) and event.form not in ("shell", "answer")
                    if is_request and not record.is_sidechain:
                        state.prompt = offset
                        yield Step(StepKind.prompt, "", milliseconds(state.timestamp), offset), None
        state.offset, state.probe = reader.offset, probe(self._file, reader.offset)

    def _begin(self, call: Call, offset: int) -> None:
        if isinstance(call, Edit) or call.name in _FOLLOWED:
            self._calls[call.id] = call
            open_calls = self._state.open_calls
            open_calls[call.id] = offset, self._state.prompt
            if len(open_calls) > _MOST_OPEN_CALLS:  # an interrupted call may never get a result
                del open_calls[oldest := next(iter(open_calls))]
                self._calls.pop(oldest, None)

    def _finish(
        self, result: Result, record: Record, offset: int
    ) -> tuple[Step, Fingerprint | None] | None:
        state = self._state
        begun, call = state.open_calls.pop(result.id, None), self._calls.pop(result.id, None)
        if not call or call.name == file_records.SHELL_TOOL:
            state.quiet_since = state.timestamp
        if not begun or not call:
            return None

        def step(kind: StepKind, path: str) -> Step:
            at, is_copied = milliseconds(state.timestamp), file_records.is_copied(record)
            return Step(kind, path, at, offset, begun[0], call_key(call.id), begun[1], is_copied)

        if call.name == file_records.SHELL_TOOL:
            if result.outcome != "refused" and (command := file_records.commit_command(call)):
                made = step(StepKind.commit, "")
                made.note = " ".join(each.hash for each in commits_of(command, result) if each.hash)
                return made, None
        elif isinstance(call, Edit):
            if edit := file_records.edit_of(call, result):
                made = step(StepKind.edit, path := self._whole_path(edit.path, record))
                made.quiet_since = milliseconds(state.quiet_since)
                made.noticed_at = milliseconds(state.noticed.pop(path, ""))
                if edit.content is not None and not (edit.hunks or edit.is_new_file):
                    made.is_overwrite = edit.original is None
                if path in state.backups:
                    state.backups[path] = state.backups[path][0], state.timestamp
                return made, fingerprint(edit)
        elif read := file_records.whole_read(result):
            return step(StepKind.read, self._whole_path(read.path, record)), None
        return None

    def _backups(self, record: Record, offset: int) -> Iterator[tuple[Step, None]]:
        """An old backup that is named again after an edit shows that the edit was undone."""
        state = self._state
        for tracked, name, timestamp in file_records.backups_in(record):
            path = self._whole_path(tracked, record)
            known, edited = state.backups.get(path, (None, ""))
            if name != known or "" < edited < timestamp:
                state.backups[path] = name, ""
                yield Step(StepKind.backup, path, milliseconds(timestamp), offset, note=name), None

    def _whole_path(self, path: str, record: Record) -> str:
        if path[:1] != "/":
            path = os.path.join(record.cwd or self._state.directory, path)
        return os.path.normpath(path) if "/." in path or "//" in path else path
