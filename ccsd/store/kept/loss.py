"""The rule that tells a deliberate deletion from any other loss of a transcript."""

from typing import Literal, NamedTuple

import msgspec

from ccsd.claude.layout import DEFAULT_RETENTION_DAYS

Cause = Literal["cleanup", "unexplained", "replaced", "purge", "deleted"]

DAY = 86_400
TRASH_SECONDS = 7 * DAY
WATCH_SECONDS = 60  # the client stamps `.last-cleanup` only after it has deleted
MANY = 4


class Loss(msgspec.Struct, frozen=True):
    at: float
    cause: Cause
    last_seen: float
    witnessed: bool
    settled: bool = False

    @property
    def is_deliberate(self) -> bool:
        return self.cause in ("purge", "deleted")


class Evidence(NamedTuple):
    last_written: float
    in_place_since: float
    purged_at: float | None
    last_cleanup: float | None
    folder_is_readable: bool
    others_lost: int


def explain(loss: Loss, evidence: Evidence) -> Cause:
    """Only a clear case is deliberate, because only those are erased."""
    # A purge's marker stays when the transcript is put back, and then says nothing.
    if evidence.purged_at is not None and evidence.purged_at >= evidence.in_place_since:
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
