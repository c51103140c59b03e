"""Where a session's files lie under a Claude home. The archive is laid out the same way."""

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

import msgspec

from ccsd.claude.jobs import read_jobs
from ccsd.claude.reader import Reader, decode
from ccsd.claude.records import Record
from ccsd.files import files_under, open_content
from ccsd.hashes import sha256

SESSION_ID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
TITLE_FILE = "custom-title.json"
# The folders of a Claude home, besides projects/, that hold files of sessions.
_AREAS_BY_ID = ("file-history", "session-env", "tasks", "uploads", "image-cache")
SESSION_AREAS = (*_AREAS_BY_ID, "debug", "todos", "jobs", "plans")
SHARED_TEXT = ("history.jsonl", "paste-cache", "plans", "tasks")  # text of many sessions
SIDE_FOLDERS = ("subagents", "tool-results")
# Claude Code rewrites these all the time, and only the newest version means anything.
_STATE = re.compile(r"(?:jobs|tasks|plans|todos|session-env|debug)/|.*(?:\.meta|-title)\.json$")
_PLAN_NAME = re.compile(r"[\w-]+")
_LONGEST_FOLDER = 200
_PURGE_MARKERS = "state/deleted-transcripts"


def folder_name(directory: str) -> str:
    """The project folder that Claude Code uses for a real path. It counts in UTF-16 units."""
    units = memoryview(directory.encode("utf-16-le", "surrogatepass")).cast("H")
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    if len(name) <= _LONGEST_FOLDER:
        return name
    value = 0
    for unit in units:
        value = (value * 31 + unit) & 0xFFFF_FFFF
    value, suffix = min(value, (1 << 32) - value), ""
    while value or not suffix:
        value, digit = divmod(value, 36)
        suffix = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + suffix
    return f"{name[:_LONGEST_FOLDER]}-{suffix}"


def transcript_id(file_name: str) -> str | None:
    """Only `<uuid>.jsonl` is a session; other names are subagents and set-aside files."""
    stem = file_name[:-6]
    return stem if file_name.endswith(".jsonl") and SESSION_ID.fullmatch(stem) else None


def projects_path(root: str | Path) -> str:
    return f"{root}/projects"


def registry_path(home: str | Path) -> str:
    return f"{home}/sessions"


def project_path(root: Path, folder: str) -> Path:
    return root / "projects" / folder


def memory_path(home: Path, folder: str) -> Path:
    """It belongs to the project, not to a session."""
    return project_path(home, folder) / "memory"


def job_path(root: Path, job_id: str) -> Path:
    return root / "jobs" / job_id


def in_project(folder: str, name: str) -> str:
    """The name under a Claude home of what a project folder holds as `name`."""
    return f"projects/{folder}/{name}"


def is_in_project(name: str) -> bool:
    return name.startswith("projects/")


def transcript_name(folder: str, session_id: str) -> str:
    return in_project(folder, f"{session_id}.jsonl")


def transcript_paths(root: Path, folder: str = "*") -> list[Path]:
    return [path for path in root.glob(in_project(folder, "*.jsonl")) if transcript_id(path.name)]


def conflict_owner(file_name: str) -> str | None:
    """The session of which this file is another version, as sync tools leave after a conflict."""
    is_variant = file_name.endswith(".jsonl") and len(file_name) > 42 and "/" not in file_name
    return file_name[:36] if is_variant and SESSION_ID.match(file_name) else None


def is_records(name: str) -> bool:
    return name.endswith(".jsonl") and not is_tool_result(name)


def is_tool_result(name: str) -> bool:
    return "/tool-results/" in name


def holds_state(name: str) -> bool:
    return bool(_STATE.match(name)) and not is_tool_result(name)


def backup_name(session_id: str, file_name: str) -> str:
    """The name under a Claude home of a copy that Claude Code made of a file before editing it."""
    return f"file-history/{session_id}/{file_name}"


def is_job(name: str) -> bool:
    return name.startswith("jobs/")


def is_plan(name: str) -> bool:
    return name.startswith("plans/")


def is_portable(name: str, folder: str, session_id: str) -> bool:
    """Whether it is a file of this session that another machine may put into its Claude home.

    Jobs and `session-env` are not, because Claude Code would run them.
    """
    own = (
        *(f"{area}/{session_id}/" for area in _AREAS_BY_ID if area != "session-env"),
        *(in_project(folder, start) for start in (session_id, "agent-")),
        *(f"todos/{session_id}-", "plans/"),
    )
    is_plain = name.isprintable() and {"", ".", ".."}.isdisjoint(name.split("/"))
    return is_plain and name.startswith(own) and f"/{session_id}/jobs/" not in name


def is_others_job(name: str, session_id: str) -> bool:
    return is_job(name) and not name.startswith(f"jobs/{session_id[:8]}/")


def removed_tasks(earlier: Iterable[str], present: Collection[str]) -> list[str]:
    """Claude Code removes a task's file from a list that stays. The cleanup takes whole lists."""
    if not any(name.startswith("tasks/") for name in present):
        return []
    return [name for name in earlier if name.startswith("tasks/") and name not in present]


def plan_files(root: Path, slugs: Iterable[str] | None = None) -> list[str]:
    """The plans with these names, or all. Forks share one, so it never moves with a session."""
    patterns = ["*"] if slugs is None else filter(_PLAN_NAME.fullmatch, slugs)
    found = (root.glob(f"plans/{slug}{end}.md") for slug in patterns for end in ("", "-agent-*"))
    return sorted({f"plans/{path.name}" for paths in found for path in paths})


def is_subagent(file_name: str) -> bool:
    return file_name.startswith("agent-") and file_name.endswith(".jsonl")


def flat_agent_owner(path: str | Path) -> str | None:
    """Old versions put subagents beside the transcripts, naming their session only inside."""
    try:
        with open(path, "rb") as file:
            return next((r.session_id for _, _, r in Reader(file, Record) if r.session_id), None)
    except OSError:
        return None


def _starting_with(folder: Path, prefix: str) -> list[Path]:
    return sorted(folder / name for name in _names_in(folder) if name.startswith(prefix))


def _names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except FileNotFoundError:
        return []


class Listings(dict[Path, list[str]]):
    """For a change to many sessions, which would otherwise list a folder once for each."""

    def starting_with(self, folder: Path, prefix: str) -> list[Path]:
        if folder not in self:
            self[folder] = sorted(_names_in(folder))
        names = self[folder]
        found = names[bisect_left(names, prefix) : bisect_left(names, f"{prefix}\U0010ffff")]
        # A transcript or a side folder may be newer than the listing.
        return [folder / name for name in sorted({*found, prefix, f"{prefix}.jsonl"})]


def session_files(
    root: Path,
    folder: str,
    session_id: str,
    flat_agents: Iterable[str] = (),
    listings: Listings | None = None,
) -> list[str]:
    """All of a session's files under `root`, as relative names, in the order to put them back.

    The job comes after the transcript, because a job without one reruns its first prompt.
    """
    project = project_path(root, folder)
    starting_with = _starting_with if listings is None else listings.starting_with
    places = [
        *(root / area / session_id for area in _AREAS_BY_ID),
        root / "debug" / f"{session_id}.txt",
        *starting_with(root / "todos", f"{session_id}-"),
        *(project / name for name in flat_agents),
        *(project / f"{name.removesuffix('.jsonl')}.meta.json" for name in flat_agents),
        *project_files(project, session_id, starting_with),
        *(job_path(root, job.id) for job in read_jobs(root) if job.runs(session_id)),
    ]
    return [str(path.relative_to(root)) for place in places for path in files_under(place)]


def flat_agent_files(project: Path) -> list[Path]:
    """With their `.meta.json` files."""
    return _starting_with(project, "agent-")


def project_folders(root: Path, session_id: str) -> set[str]:
    """The project folders that have a side folder of this session."""
    return {path.parent.name for path in root.glob(f"projects/*/{session_id}")}


def project_files(
    project: Path,
    session_id: str,
    starting_with: Callable[[Path, str], list[Path]] = _starting_with,
) -> list[Path]:
    """What a project folder holds under a session's id, the transcript last."""
    transcript = project / f"{session_id}.jsonl"
    found = starting_with(project, session_id)
    return sorted(found, key=lambda path: path == transcript)


def renamed(name: str, old_id: str, folder: str, new_id: str) -> str:
    """Where one of a session's files belongs under another project folder or another id."""
    area, _, rest = name.partition("/")
    if area == "projects":
        rest = rest.partition("/")[2]
    if new_id != old_id:
        # These name their session inside, so under a new id they go into its own folder.
        if area == "jobs":
            area, rest = "projects", f"{new_id}/{name}"
        elif area == "projects" and rest.startswith("agent-"):
            rest = f"{new_id}/subagents/{rest}"
        rest = rest.replace(old_id, new_id)
    return f"projects/{folder}/{rest}" if area == "projects" else f"{area}/{rest}"


def own_folders(folder: Path) -> list[Path]:
    """`folder` and its parents, up to the one that is named after a session or its job."""
    chain = [folder, *folder.parents]
    for depth, path in enumerate(chain):
        if SESSION_ID.fullmatch(path.name) or (path.parent.name == "jobs" and len(path.name) == 8):
            return chain[: depth + 1]
        if path.parent.name == "projects":
            break
    return []


def is_side_text(name: str) -> bool:
    """Whether a name in a project folder is a subagent, a whole tool result or a conflict file."""
    if not name.isprintable():  # Claude Code's are, and one that is not UTF-8 fits in no reply
        return False
    pieces = name.split("/")
    if conflict_owner(name) or (len(pieces) > 2 and pieces[1] == "tool-results"):
        return True
    return is_subagent(pieces[-1]) and (len(pieces) == 1 or pieces[1] == "subagents")


class _TitleFile(msgspec.Struct, rename="camel"):
    custom_title: str | None = None


def read_title_file(path: str | Path) -> str | None:
    try:
        with open_content(path) as file:
            content = decode(file.read(), _TitleFile)
    except OSError:
        return None
    return content.custom_title if content else None


def has_purged(home: Path) -> bool:
    return (home / _PURGE_MARKERS).is_dir()


def purged_at(home: Path, folder: str, session_id: str) -> float | None:
    """When `claude purge` marked this transcript for deletion. The sweep leaves no marker."""
    marker = sha256(f"{folder}/{session_id}.jsonl".encode())
    return _modified(home / _PURGE_MARKERS / marker)


def last_cleanup(home: Path) -> float | None:
    return _modified(home / ".last-cleanup")


def _modified(path: Path) -> float | None:
    try:
        return path.stat().st_mtime
    except OSError:
        return None
