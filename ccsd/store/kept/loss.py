"""The rule that tells a deliberate deletion from any other loss of a transcript."""

from typing import Literal, NamedTuple

import msgspec

from ccsd.claude.layout import DEFAULT_RETENTION_DAYS

Cause = Literal["cleanup", "unexplained", "replaced", "purge", "deleted"]

DAY = 86_400
TRASH_SECONDS = 7 * DAY
WATCH_SECONDS = 60  # Claude Code stamps `.last-cleanup` only after it has deleted
MANY = 4


class Loss(msgspec.Struct, frozen=True):
    at: float
    cause: Cause
    last_seen: float
    witnessed: bool
    settled: bool = False
    last_size: int = 0  # of the transcript, which may have grown since it was copied

    @property
    def is_deliberate(self) -> bool:
        return self.cause in ("purge", "deleted")


class Evidence(NamedTuple):
    last_written: float
    is_purged: bool  # since the transcript was last put in place: a purge's marker stays for ever
    last_cleanup: float | None
    folder_is_readable: bool
    others_lost: int


def explain(loss: Loss, evidence: Evidence) -> Cause:
    """Only a clear case is deliberate, because only those are erased."""
    if evidence.is_purged:
        return "purge"
    cleanup = evidence.last_cleanup
    if cleanup is not None and cleanup >= loss.last_seen - WATCH_SECONDS:
        # The shortest retention is a day, so the cleanup cannot have taken a younger file.
        is_old_enough = cleanup - evidence.last_written >= DAY
        return "cleanup" if is_old_enough or loss.witnessed else "unexplained"
    is_young = loss.at - evidence.last_written < DEFAULT_RETENTION_DAYS * DAY
    is_alone = evidence.folder_is_readable and evidence.others_lost + 1 < MANY
    was_ruled_out = loss.cause != "deleted"
    is_clear = loss.witnessed and is_young and is_alone and not was_ruled_out
    return "deleted" if is_clear else "unexplained"
