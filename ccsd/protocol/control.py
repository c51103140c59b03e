"""Requests about the daemon itself."""

import msgspec

from ccsd.protocol.base import Request
from ccsd.protocol.sync import SyncStatus


class Identity(msgspec.Struct):
    version: str
    protocol: int
    pid: int


class Ping(Request[Identity], tag="ping"):
    """Every protocol version answers this and `stop`, so that an upgrade can replace a daemon."""


class Stop(Request[Identity], tag="stop"):
    pass


class Progress(msgspec.Struct):
    """Background work that `status --wait` waits for."""

    name: str
    done: int
    total: int


class KeepingStatus(msgspec.Struct):
    off_because: str | None
    protected: int
    saved_from_cleanup: int
    bytes: int


class IndexStatus(msgspec.Struct):
    bytes: int
    is_current: bool
    problems: list[str]  # they are among the daemon's too


class Status(Identity):
    claude_home: str
    data: str
    socket: str
    watching: str
    sessions: dict[str, int]
    open_sessions: int
    projects: int
    unfinished: list[Progress]
    keeping: KeepingStatus
    index: IndexStatus
    sync: SyncStatus
    problems: list[str]
    events_socket: str


class GetStatus(Request[Status], tag="status"):
    ccs_directory: str | None = None
