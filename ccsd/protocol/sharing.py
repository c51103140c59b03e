"""Requests for export and import. ccsctl does the reading, redacting and parsing."""

from typing import Annotated, Literal

import msgspec

from ccsd.protocol.base import Request
from ccsd.protocol.sessions import Scope, SessionRow

Format = Literal["json", "md", "html"]
Fingerprint = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{64}\Z")]


class ShareSource(msgspec.Struct):
    """Paths of a session's files. One that ends in `.zst` is a kept copy."""

    id: str
    title: str | None  # None if only its first prompt names it
    project: str
    transcripts: list[str]  # those that it continues, the oldest first, then its own
    subagents: dict[str, str]  # by agent id
    results: dict[str, str]  # whole tool results, by file name
    borrowed_results: dict[str, str]  # those of sessions that it may be a branch or fork of
    deleted: list[str] = []  # those of these paths whose file went before its transcript


class GetShareSource(Request[ShareSource], tag="share_source"):
    """Without `ref`, the newest session in `scope`."""

    ref: str | None = None
    scope: Scope | None = None


class ImportPlan(msgspec.Struct):
    id: str
    title: str
    project: str
    side_folder: str  # where its subagents and tool results will lie
    inbox: str  # an empty folder, which ccsctl locks and fills with files named 0, 1, 2 ...


class ImportOffer(msgspec.Struct):
    earlier: SessionRow | None = None  # what the same file became before
    plan: ImportPlan | None = None


class PrepareImport(Request[ImportOffer], tag="prepare_import"):
    id: str
    title: str
    project: str
    fingerprint: Fingerprint
    again: bool = False


class FinishImport(Request[SessionRow], tag="finish_import"):
    """File 0 of the inbox is the transcript. `side_files` names the others, in order."""

    plan: ImportPlan
    fingerprint: Fingerprint
    side_files: list[str]
