"""Which sessions the settings want copies of, and for how long."""

import os
import time
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from ccsd import project_files, system
from ccsd.catalog.session import Session
from ccsd.claude.settings import DEFAULT_RETENTION_DAYS, Retention
from ccsd.file_questions import without_case
from ccsd.kept.loss import DAY, TRASH_SECONDS, Loss
from ccsd.settings import KeepSettings


@dataclass(frozen=True)
class Policy:
    settings: KeepSettings
    retention: Retention

    @property
    def off_because(self) -> str | None:
        if self.settings.enabled is False:
            return "it is turned off in the settings"
        if self.settings.enabled is None and self.retention.days < DEFAULT_RETENTION_DAYS:
            who = "your organisation" if self.retention.is_managed else "you"
            return (
                f"{who} set cleanupPeriodDays to {self.retention.days:g}; "
                "to keep copies anyway, set `enabled = true` under [keep]"
            )
        return None

    def wants(self, session: Session) -> bool:
        return not (self.off_because or self._is_too_old(session) or self.excludes(session.project))

    def has_outlived(self, written_at: float) -> bool:
        """Whether a limit on age forbids a copy of a transcript that is not on this machine."""
        limits = (self.retention.is_managed and self.retention.days, self.settings.max_age_days)
        return any(days and time.time() - written_at > days * DAY for days in limits)

    def erases(self, session: Session, loss: Loss) -> str | None:
        """Why a copy whose transcript is gone should go too, if it should."""
        days, is_managed = self.retention
        if is_managed and time.time() - session.transcript.mtime_ns / 1e9 > days * DAY:
            return f"your organisation keeps sessions for {days:g} days"
        if loss.is_deliberate and time.time() - loss.at > TRASH_SECONDS:
            return "7 days in the trash"
        if loss.cause == "cleanup" and self._is_too_old(session):
            return "older than max_age_days"
        return None

    def _is_too_old(self, session: Session) -> bool:
        days = self.settings.max_age_days
        return days is not None and time.time() - session.updated_at.timestamp() > days * DAY

    def excludes(self, project: str) -> bool:
        """A pattern names a directory, by its path or its name, and covers all below it."""
        if not self.settings.exclude:
            return False
        spelled = without_case if system.ignores_case(os.path.expanduser("~")) else system.composed
        directory = Path(spelled(project))
        for entry in self.settings.exclude:
            pattern = os.path.expanduser(entry).rstrip("/")
            is_path = "/" in pattern
            with project_files.asking(None):
                spellings = {pattern, project_files.recorded_path(pattern) if is_path else pattern}
            for each in map(spelled, spellings):
                for folder in (directory, *directory.parents):
                    subject = str(folder) if is_path else folder.name
                    if subject == each or fnmatchcase(subject, each):
                        return True
        return False
