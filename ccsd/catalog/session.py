"""One session as the catalog knows it. Values never change; a rescan makes new ones."""

import os
import sys
from datetime import UTC, datetime
from typing import BinaryIO, Literal

import msgspec
from msgspec.structs import force_setattr

from ccsd import project_files
from ccsd.catalog.git import repository_of
from ccsd.claude import layout
from ccsd.claude.summary import Summary
from ccsd.files import open_content

Place = Literal["home", "archive", "kept", "remote"]
Key = tuple[Place, str, str]


class Part(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A file that holds some of a session's text.

    `name` is relative to the project folder and stays the same wherever the session lies:
    `<id>.jsonl`, `<id>/subagents/agent-a.jsonl`, `<id>/tool-results/b.txt`, `agent-c.jsonl`,
    or a sync tool's conflict file such as `<id> 2.jsonl`.
    """

    name: str
    folder: str  # with `name` or `stored` it makes the path, which would take more memory
    size: int  # of the content, also in a compressed copy
    mtime_ns: int
    inode: int = 0
    link_target: str | None = None
    stored: str | None = None  # in a copy, the file has another name

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.stored or self.name}"

    def open(self) -> BinaryIO:
        return open_content(self.path)

    @property
    def is_records(self) -> bool:
        return layout.is_records(self.name)

    @property
    def is_conflict(self) -> bool:
        return bool(layout.conflict_owner(self.name))


class Session(msgspec.Struct, frozen=True, array_like=True, gc=False):
    place: Place
    folder: str
    id: str
    transcript: Part
    summary: Summary
    side_parts: tuple[Part, ...]  # subagents, whole tool results and conflict files
    title_file: str | None
    error: str | None
    # Worked out once, because every query reads them for every session.
    name: str | None  # the title that a person gave it
    title: str
    project: str
    updated_at: datetime
    # Only in the place "remote".
    machine: str | None = None
    machine_id: str = ""
    is_open_there: bool = False

    @classmethod
    def of(
        cls,
        key: Key,
        transcript: Part,
        summary: Summary,
        side_parts: tuple[Part, ...] = (),
        title_file: str | None = None,
        error: str | None = None,
    ) -> "Session":
        names = (summary.custom_title, title_file, summary.name_from_rename_output)
        # An empty name takes an earlier one away.
        name = next((name.strip() for name in names if name is not None), None) or None
        title = name or summary.written_title or summary.topic
        title = title or summary.first_prompt or summary.first_command
        # From the records, because merely opening a session changes its mtime.
        updated_at = summary.updated or _time_of(transcript.mtime_ns)
        title, project = title or "(no prompt)", summary.directory
        if summary.repository is None and project:  # once, as a worktree can be removed later
            with project_files.asking(None):  # the catalog's lock must not wait for a ccsctl
                is_there = os.path.isabs(project) and project_files.is_dir(project)
                summary.repository = (is_there and repository_of(project)) or ""
        return cls(
            *key,
            transcript,
            summary,
            side_parts,
            title_file,
            error,
            name,
            title,
            project,
            updated_at,
        ).share_values()

    def share_values(self) -> "Session":
        """Keep one object for values that thousands of sessions have, or that it has twice."""
        summary = self.summary
        summary.share_values()
        if self.transcript.size == summary.offset:
            force_setattr(self.transcript, "size", summary.offset)
        force_setattr(self, "updated_at", summary.updated or self.updated_at)
        force_setattr(self, "folder", sys.intern(self.folder))
        force_setattr(self, "project", sys.intern(self.project))
        for part in (self.transcript, *self.side_parts):
            force_setattr(part, "folder", sys.intern(part.folder))
        for title in (summary.topic, summary.ai_title, summary.custom_title):
            if title == self.title:
                force_setattr(self, "title", title)
        return self

    @property
    def key(self) -> Key:
        return self.place, self.folder, self.id

    @property
    def created_at(self) -> datetime:
        return self.summary.created or self.updated_at

    @property
    def is_headless(self) -> bool:
        return self.summary.entrypoint.startswith("sdk")

    @property
    def is_listed(self) -> bool:
        """Not if it holds only commands such as `/clear`, unless a person named it."""
        return bool(self.summary.messages and (self.summary.newest_turn or self.name))

    @property
    def flat_agents(self) -> list[str]:
        return [part.name for part in self.side_parts if layout.is_subagent(part.name)]

    @property
    def modified_ns(self) -> int:
        newest = self.transcript.mtime_ns
        return max(newest, *(p.mtime_ns for p in self.side_parts)) if self.side_parts else newest


def _time_of(nanoseconds: int) -> datetime:
    return datetime.fromtimestamp(nanoseconds // 10**9, UTC)
