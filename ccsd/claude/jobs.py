"""Background jobs: `jobs/<short id>/state.json`."""

import os
from functools import lru_cache
from pathlib import Path

import msgspec

from ccsd.claude.reader import decode


class Job(msgspec.Struct, rename="camel"):
    id: str = ""
    state: str = ""
    session_id: str | None = None
    resume_session_id: str | None = None
    moved_from_session_id: str | None = None  # the original, after /background

    @property
    def current_session(self) -> str | None:
        return self.resume_session_id or self.session_id

    @property
    def is_about_to_run(self) -> bool:
        """No process holds the session now, but the supervisor may be going to start one."""
        return self.state in ("starting", "resuming", "crashed", "unreadable")

    def runs(self, session_id: str) -> bool:
        current = self.current_session
        return session_id == current if current else session_id[:8] == self.id


def read_jobs(home: Path) -> list[Job]:
    try:
        with os.scandir(home / "jobs") as entries:
            folders = [entry for entry in entries if entry.is_dir()]
    except OSError:
        return []
    jobs = []
    for folder in folders:
        path = f"{folder.path}/state.json"
        try:
            status = os.stat(path)
            jobs.append(_read_job(folder.name, path, status.st_mtime_ns, status.st_size))
        except OSError:
            jobs.append(Job(folder.name))
    return jobs


@lru_cache(1024)
def _read_job(short_id: str, path: str, *_version: int) -> Job:
    job = decode(Path(path).read_bytes(), Job) or Job(state="unreadable")
    job.id = short_id
    return job
