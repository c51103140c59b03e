"""Looking steps up in the cache, and reading their text from the sessions' files."""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from typing import Any, BinaryIO, NamedTuple

import apsw

from ccsd.catalog.position import Position
from ccsd.catalog.session import Part, Session
from ccsd.catalog.view import View
from ccsd.claude import file_records, layout
from ccsd.claude.events import Call, Result
from ccsd.claude.file_records import FileEdit
from ccsd.claude.interpreter import events_of, prompt_text
from ccsd.claude.records import Record
from ccsd.edits.cache import STEP_COLUMNS, EditCache
from ccsd.edits.fingerprints import Fingerprint
from ccsd.edits.scanning import Step, StepKind, call_key, milliseconds, record_at
from ccsd.files import open_content
from ccsd.kept.copies import Copies
from ccsd.protocol.edits import LARGEST_FILE, Turn

# The ids of the sessions that name one of some files; None if that is not known.
Naming = Callable[[Collection[str]], Collection[str] | None]

_LONGEST_PROMPT = 500
_MOST_OPEN_FILES = 16


class Found(NamedTuple):
    step: Step
    session: Session
    part: Part
    packed_lines: Sequence[Any]

    @property
    def lines(self) -> Fingerprint:
        """Of an edit."""
        return Fingerprint.unpack(*self.packed_lines)

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.step.at / 1000, UTC)

    @property
    def position(self) -> str:
        return str(Position.of(self.session, self.part, self.step.call or self.step.offset))


class Steps:
    """Serves one request. The trash is left out, unless `including` names a session in it."""

    def __init__(
        self,
        cache: EditCache,
        database: apsw.Connection,
        view: View,
        copies: Copies,
        naming: Naming,
    ) -> None:
        self._naming = naming
        self._cache, self.database, self.view, self._copies = cache, database, view, copies
        self.including: set[str] = set()
        self._parts: dict[str, dict[str, Part]] = {}
        self._files: dict[str, BinaryIO] = {}
        self._prompts: dict[tuple[str, int], str] = {}
        self._closing = ExitStack()

    def close(self) -> None:
        self._closing.close()
        self._files.clear()

    def cover(self, paths: Collection[str], tree: str | None = None) -> None:
        """Call it first. It scans the sessions that name a file, or ran above it or in `tree`."""
        if not self._cache.backlog:
            return
        named = self._naming(paths)
        inside = os.path.join(tree, "") if tree else ()

        def is_wanted(session: Session) -> bool:
            folder = os.path.join(session.project, "")
            is_near = folder.startswith(inside) or any(path.startswith(folder) for path in paths)
            return is_near or named is None or session.id in named

        self._cache.cover(is_wanted)

    def cover_sessions(self, ids: Collection[str]) -> None:
        self._cache.cover(lambda session: session.id in ids)

    def where(self, condition: str, *values: Any) -> list[Found]:
        """The oldest first. What forks share appears once, in the session where it happened."""
        query = f"""SELECT session, name, keys, sizes, removed, {STEP_COLUMNS}
            FROM steps JOIN sources ON sources.id = source WHERE {condition}"""
        distinct: dict[tuple[object, ...], Found] = {}
        for row in self.database.execute(query, values):
            session = self.view.catalog.newest(row[0])
            if session and (part := self._parts_of(session).get(row[1])):
                found = Found(step := Step(*row[5:]), session, part, row[2:5])
                other = distinct.setdefault((step.kind, step.path, step.at, step.call_key), found)
                if other is not found and _precedence(found) < _precedence(other):
                    distinct[step.kind, step.path, step.at, step.call_key] = found
        return sorted(distinct.values(), key=lambda found: (found.step.at, found.step.offset))

    def _parts_of(self, session: Session) -> dict[str, Part]:
        if session.id not in self._parts:
            catalog = self.view.catalog
            is_hidden = catalog.is_trashed(session) and session.id not in self.including
            self._parts[session.id] = {p.name: p for p in catalog.parts(session) if not is_hidden}
        return self._parts[session.id]

    def record(self, part: Part, offset: int) -> Record:
        if part.path not in self._files:
            if len(self._files) == _MOST_OPEN_FILES:
                self.close()
            self._files[part.path] = self._closing.enter_context(part.open())
        return record_at(self._files[part.path], offset)

    def call(self, found: Found) -> Call | None:
        calls = events_of(Call, [self.record(found.part, found.step.call)])
        return next((call for call in calls if call_key(call.id) == found.step.call_key), None)

    def _result(self, found: Found) -> Result | None:
        results = events_of(Result, [self.record(found.part, found.step.offset)])
        return next((each for each in results if call_key(each.id) == found.step.call_key), None)

    def edit(self, found: Found) -> FileEdit | None:
        call, result = self.call(found), self._result(found)
        return file_records.edit_of(call, result) if call and result else None

    def text_read(self, found: Found) -> str | None:
        read = file_records.whole_read(result) if (result := self._result(found)) else None
        return read.content if read else None

    def backup(self, found: Found) -> bytes | None:
        """From the Claude home, the archive or a kept copy, whichever still has it."""
        session, catalog = found.session, self.view.catalog
        name = layout.backup_name(session.id, found.step.note)
        kept = [c.stored(name) for c in self._copies.copies_of(session.id) if name in c.files]
        for path in (catalog.home / name, catalog.archive / name, *kept):
            with suppress(OSError), open_content(path) as file:
                content = file.read(LARGEST_FILE + 1)
                return content if len(content) <= LARGEST_FILE else None
        return None

    def prompt_offset(self, found: Found) -> int | None:
        """In the session's transcript. For a subagent, of the last prompt before it began."""
        if found.part.name == found.session.transcript.name:
            return found.step.prompt
        began = self.record(found.part, 0).timestamp
        at = min(found.step.at, milliseconds(began) or found.step.at)
        query = """SELECT offset FROM steps JOIN sources ON sources.id = source
            WHERE session = ? AND name = ? AND kind = ? AND at < ? ORDER BY at DESC LIMIT 1"""
        values = found.session.id, found.session.transcript.name, StepKind.prompt, at
        offset: int | None = self.database.execute(query, values).get
        return offset

    def turn(self, found: Found) -> Turn:
        part, offset = found.session.transcript, self.prompt_offset(found)
        if offset is None:  # a subagent's task, if nothing better is left
            part, offset = found.part, 0
        if (part.path, offset) not in self._prompts:
            self._prompts[part.path, offset] = _shorten(prompt_text(self.record(part, offset)))
        prompt = self._prompts[part.path, offset] or None
        head = self.conversation(found)
        return Turn(head.id, head.title, found.time, found.position, prompt)

    def conversation(self, found: Found) -> Session:
        """The session that lists show: for one that went on in the background, its latest copy."""
        if len(self.view.catalog.conversation(found.session)) == 1:
            return found.session
        return self.view.representative(found.session) or found.session


def _shorten(prompt: str) -> str:
    """Between two words if it can: a secret that is cut in two is harder to mask."""
    line = " ".join(prompt[: 8 * _LONGEST_PROMPT].split())
    if len(line) <= _LONGEST_PROMPT:
        return line
    return (line[:_LONGEST_PROMPT].rpartition(" ")[0] or line[:_LONGEST_PROMPT]) + "…"


def _precedence(found: Found) -> tuple[object, ...]:
    """Old versions do not mark a fork's records. The session that ended first is the best guess."""
    return found.step.is_copied, found.session.created_at, found.session.updated_at
