"""One session as the catalog knows it. Values never change; a rescan makes new ones."""

from datetime import UTC, datetime
from typing import BinaryIO, Literal

import msgspec

from ccsd.claude.summary import Summary, parse_time
from ccsd.files import open_content

Place = Literal["home", "archive", "kept"]
Key = tuple[Place, str, str]


class Part(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A file that holds some of a session's text.

    `name` is relative to the project folder and stays the same wherever the session lies:
    `<id>.jsonl`, `<id>/subagents/agent-a.jsonl`, `<id>/tool-results/b.txt`, `agent-c.jsonl`.
    """

    name: str
    path: str
    size: int  # of the content, also in a compressed copy
    mtime_ns: int
    inode: int = 0
    link_target: str | None = None

    def open(self) -> BinaryIO:
        return open_content(self.path)

    @property
    def is_records(self) -> bool:
        return self.name.endswith(".jsonl") and "/tool-results/" not in self.name


class Session(msgspec.Struct, frozen=True, array_like=True):
    place: Place
    folder: str
    id: str
    transcript: Part
    summary: Summary
    updated_at: datetime
    side_parts: tuple[Part, ...] = ()  # subagents and whole tool results
    title_file: str | None = None
    error: str | None = None

    @property
    def key(self) -> Key:
        return self.place, self.folder, self.id

    @property
    def name(self) -> str | None:
        """The title that a person gave it. An empty one takes the name away."""
        for name in (self.summary.custom_title, self.title_file, self.summary.old_client_name):
            if name is not None:
                return name.strip() or None
        return None

    @property
    def title(self) -> str:
        summary = self.summary
        title = self.name or summary.ai_title or summary.first_prompt
        return title or summary.first_command or "(no prompt)"

    @property
    def project(self) -> str:
        return self.summary.directory

    @property
    def is_headless(self) -> bool:
        return self.summary.entrypoint.startswith("sdk")

    @property
    def flat_agents(self) -> list[str]:
        return [part.name for part in self.side_parts if "/" not in part.name]

    @property
    def modified_ns(self) -> int:
        newest = self.transcript.mtime_ns
        return max(newest, *(p.mtime_ns for p in self.side_parts)) if self.side_parts else newest


def last_activity(summary: Summary, transcript: Part) -> datetime:
    """From the records, because merely opening a session changes its mtime."""
    return parse_time(summary.updated) or datetime.fromtimestamp(transcript.mtime_ns // 10**9, UTC)
