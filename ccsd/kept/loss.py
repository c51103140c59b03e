"""The rule that says why a transcript is gone. Only positive evidence leads to the trash."""

from typing import Literal, NamedTuple

import msgspec

Cause = Literal["cleanup", "unexplained", "replaced", "edited", "purge"]

DAY = 86_400
TRASH_SECONDS = 7 * DAY
STAMP_DELAY = 60  # Claude Code writes `.last-cleanup` only after it has deleted

CAUSES: dict[Cause, str] = {
    "cleanup": "Claude Code's cleanup took the transcript",
    "unexplained": "the transcript vanished for no clear reason",
    "replaced": "the transcript was cut or replaced",
    "edited": "it is the version from before an edit; the copy goes 7 days after that",
    "purge": "`claude purge` deleted it; the copy goes 7 days after that",
}


class Loss(msgspec.Struct, frozen=True):
    at: float
    cause: Cause
    last_seen: float
    witnessed: bool  # a daemon was running
    last_size: int = 0  # of the transcript, which may have grown since it was copied
    is_told: bool = True  # a command has said so to the user

    @property
    def is_deliberate(self) -> bool:
        return self.cause in ("purge", "edited")


class Evidence(NamedTuple):
    last_written: float
    is_purged: bool  # since the transcript was last put in place: a purge's marker stays for ever
    last_cleanup: float | None
    retention_days: float


def explain(loss: Loss, evidence: Evidence) -> Cause:
    if evidence.is_purged:
        return "purge"
    cleanup, age = evidence.last_cleanup, loss.at - evidence.last_written
    has_swept = cleanup is not None and cleanup >= loss.last_seen - STAMP_DELAY
    # A project can set a shorter retention than the user's, but none below a day.
    is_due = age >= DAY * (1 if has_swept else max(evidence.retention_days, 1))
    return "cleanup" if is_due else "unexplained"
