"""Requests about the backup and the other machines."""

from datetime import datetime
from typing import Annotated

import msgspec

from ccsd.protocol.base import Request
from ccsd.protocol.sessions import PathText


class Machine(msgspec.Struct):
    name: str
    is_this: bool
    synced_at: datetime | None
    sessions: int  # in the backup


class Transfer(msgspec.Struct):
    name: str
    done: int  # in bytes
    total: int


class SyncStatus(msgspec.Struct):
    target: str | None = None  # None until `init` or `join`
    machines: list[Machine] = []  # this one first
    transfer: Transfer | None = None
    failure: str | None = None  # of the last attempt
    has_stopped: bool = False  # it has failed for long, or for a reason that will not pass
    missing_files: int = 0  # named by other machines, and not yet whole at the target
    deleted_elsewhere: list[str] = []  # ids of sessions that are still here
    problems: list[str] = []

    @property
    def troubles(self) -> list[str]:
        """All that needs the user, in words."""
        found = [f"the backup has stopped: {self.failure}"] if self.has_stopped else []
        if ids := [session_id[:8] for session_id in self.deleted_elsewhere]:
            named = ", ".join(ids[:5]) + (f" and {len(ids) - 5:,} more" if ids[5:] else "")
            found.append(f"deleted on another machine, so not backed up, yet still here: {named}")
        return found + self.problems


class Membership(msgspec.Struct):
    target: str
    name: str
    key: str | None = None  # only from `init`


class _SetUp(Request[Membership]):
    target: PathText
    rclone: PathText  # the program
    name: str | None = None
    env: dict[PathText, PathText] = msgspec.field(default_factory=dict)  # for rclone
    umask: Annotated[int, msgspec.Meta(ge=0, le=0o777)] = 0o077  # for files at the target


class InitSync(_SetUp, tag="sync_init"):
    pass


class JoinSync(_SetUp, tag="sync_join"):
    key: str = ""


class SyncNow(Request[SyncStatus], tag="sync_now"):
    check: bool = False


class GetSyncStatus(Request[SyncStatus], tag="sync_status"):
    pass


class LeaveSync(Request[SyncStatus], tag="sync_leave"):
    """Answers with the last status."""

    force: bool = False
