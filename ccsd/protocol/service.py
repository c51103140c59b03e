"""Requests behind `install` and `doctor`."""

import msgspec

from ccsd.protocol.base import Request


class Origin(msgspec.Struct):
    version: str
    is_service: bool


class GetOrigin(Request[Origin], tag="origin"):
    """Whether a service manager started this daemon."""


class Diagnosis(msgspec.Struct):
    """What `status` does not tell, and its problems by their kind."""

    registry_doubt: str | None
    doubted_sessions: int
    unregistered_clients: list[int]
    retention_days: float
    is_retention_managed: bool
    move_problems: list[str]
    copy_problems: list[str]
    transcripts: int
    unreadable_transcripts: list[str]
    damaged_lines: int
    oversized_lines: int
    damaged_transcripts: list[str]
    unknown_records: dict[str, int]
    unknown_from_newer_version: bool = False  # of Claude Code than this ccsd knows
    projects_out_of_reach: int = 0


class Diagnose(Request[Diagnosis], tag="diagnose"):
    pass
