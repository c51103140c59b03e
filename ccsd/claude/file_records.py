"""What a transcript records of the user's files: edits, reads, backups and commits."""

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from ccsd.claude import tools
from ccsd.claude.events import Call, Result
from ccsd.claude.reader import decode
from ccsd.claude.records import Record

READING_TOOLS = frozenset({"Read", "Attached"})
SHELL_TOOL = "Bash"

_TEXT: Any = str | None
_BACKUP_NAME = re.compile(r"[\w-]+@v\d+")
_COMMITS = re.compile(r"\bgit\b[^|;&\n]*\scommit\b")


class Hunk(msgspec.Struct, rename="camel", gc=False):
    """As in a unified diff, except that Claude Code spells each leading tab as two spaces."""

    old_start: int = 0
    old_lines: int = 0
    new_start: int = 0
    new_lines: int = 0
    lines: list[str] = []

    def side(self, mark: str) -> list[str]:
        """The lines before the edit for "-", and those after it for "+"."""
        return [line[1:] for line in self.lines if line[:1] in (" ", mark)]


class _EditDetails(msgspec.Struct, rename="camel", gc=False):
    type: str = ""
    file_path: str = ""
    content: str | None = None
    old_string: str | None = None
    new_string: str | None = None
    original_file: msgspec.Raw = msgspec.Raw()
    original_file_contents: msgspec.Raw = msgspec.Raw()  # of MultiEdit
    structured_patch: list[Hunk] = []
    stale_recovered: bool = False
    content_not_in_model_context: bool = False


class Replacement(NamedTuple):
    old: str
    new: str
    is_everywhere: bool


class FileEdit(msgspec.Struct, gc=False):
    """A call that changed a file. A notebook's edit has neither `content` nor `replacements`."""

    path: str
    content: str | None  # the whole file, after a Write
    replacements: list[Replacement]
    hunks: list[Hunk]
    has_details: bool  # its result says what was done
    is_new_file: bool
    is_stale: bool  # the file had changed since the session last saw it
    is_unseen: bool  # Claude Code could not tell, as after a resume
    raw_original: msgspec.Raw

    @property
    def original(self) -> str | None:
        """The file before, with LF for CRLF. New versions leave it out for a large file."""
        return decode(self.raw_original, _TEXT) if self.raw_original else None


class _ReadFile(msgspec.Struct, rename="camel", gc=False):
    file_path: str = ""
    content: msgspec.Raw = msgspec.Raw()
    num_lines: int = 0
    total_lines: int | None = None
    not_text: str | None = None


class _ReadDetails(msgspec.Struct, gc=False):
    file: _ReadFile | None = None


class WholeRead(NamedTuple):
    path: str
    raw_content: msgspec.Raw

    @property
    def content(self) -> str | None:
        """With LF for CRLF, and without a byte order mark."""
        return decode(self.raw_content, str)


class _Backup(msgspec.Struct, rename="camel", gc=False):
    backup_file_name: str | None = None
    backup_time: str = ""
    real_parent_dir: str = ""


class _Snapshot(msgspec.Struct, rename="camel", gc=False):
    timestamp: str = ""
    tracked_file_backups: dict[str, _Backup] = {}


class Backup(NamedTuple):
    """At `timestamp` the file equalled the backup `name`. No name: the file did not exist."""

    path: str
    name: str
    timestamp: str


def edit_of(call: Call, result: Result) -> FileEdit | None:
    given = call.input
    if result.outcome != "done" or not (path := tools.edited_path(call.name, given)):
        return None
    details = decode(result.details, _EditDetails) if result.details else None
    if not details or os.path.basename(details.file_path) != os.path.basename(path):
        details = _EditDetails()
    # The result has what was really done, after a person changed it in the permission dialog.
    content = given.get("content") if details.content is None else details.content
    pairs = tools.replacements(call.name, given)
    if details.old_string is not None and details.new_string is not None:
        pairs = [(details.old_string, details.new_string)]
    edits = given["edits"] if pairs and call.name == "MultiEdit" else [given]
    flags = (isinstance(edit, dict) and edit.get("replace_all") is True for edit in edits)
    return FileEdit(
        details.file_path or path,
        content if call.name == "Write" and isinstance(content, str) else None,
        [Replacement(*pair, flag) for pair, flag in zip(pairs, flags, strict=False)],
        details.structured_patch,
        bool(details.file_path),
        details.type == "create",
        details.stale_recovered,
        details.content_not_in_model_context,
        details.original_file or details.original_file_contents,
    )


def whole_read(result: Result) -> WholeRead | None:
    details = decode(result.details, _ReadDetails) if result.details else None
    if result.outcome != "done" or not details or not (file := details.file) or not file.content:
        return None
    is_whole = file.num_lines == file.total_lines and not file.not_text
    return WholeRead(file.file_path, file.content) if is_whole else None


def backups_in(record: Record) -> Iterator[Backup]:
    """Each prompt has a snapshot of every file edited so far. A first edit adds a delta."""
    snapshot = decode(record.snapshot, _Snapshot) if record.snapshot else None
    if record.backup and (added := decode(record.backup, _Backup)):
        snapshot = _Snapshot("", {record.tracking_path: added})
    if snapshot is None:
        return
    for path, backup in snapshot.tracked_file_backups.items():
        name = backup.backup_file_name or ""
        if not name or _BACKUP_NAME.fullmatch(name):
            if backup.real_parent_dir:
                path = os.path.join(backup.real_parent_dir, os.path.basename(path))
            yield Backup(path, name, max(snapshot.timestamp, backup.backup_time))


def changed_elsewhere(record: Record) -> str | None:
    """The file of which Claude Code noticed a change by a person, a hook or a command."""
    attachment = record.attachment
    return attachment.filename if attachment and attachment.type == "edited_text_file" else None


def is_copied(record: Record) -> bool:
    """Whether a fork or a branch took it over from the session in which it happened."""
    return bool(record.forked_from) or record.request_session_id not in (None, record.session_id)


def commit_command(call: Call) -> str | None:
    """The command line of a call that runs `git commit`."""
    if call.name != SHELL_TOOL or b"commit" not in bytes(call.raw):
        return None
    command = call.input.get("command")
    return command if isinstance(command, str) and _COMMITS.search(command) else None
