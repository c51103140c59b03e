"""What Claude Code's built-in tools take and give."""

from collections.abc import Mapping
from typing import Any

Input = Mapping[str, Any]

AGENT_TOOLS = frozenset({"Agent", "Task"})
EDITING_TOOLS = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit"})

_TELLING = ("command", "file_path", "notebook_path", "pattern", "query", "url", "description")


def subject(name: str, given: Input) -> str:
    """The argument that says the most about a call."""
    if tasks := todos(name, given):
        return f"{sum(status == 'completed' for status, _ in tasks)} of {len(tasks)} done"
    values = (*map(given.get, _TELLING), *given.values())
    return next((value for value in values if value and isinstance(value, str)), "")


def edited_path(name: str, given: Input) -> str | None:
    path = given.get("file_path") or given.get("notebook_path")
    return path if name in EDITING_TOOLS and isinstance(path, str) else None


def replacements(name: str, given: Input) -> list[tuple[str, str]]:
    """The old and the new text of each change that an edit makes."""
    edits = [given] if name == "Edit" else given.get("edits") if name == "MultiEdit" else None
    pairs = ((edit.get("old_string"), edit.get("new_string")) for edit in _objects(edits))
    return [(old, new) for old, new in pairs if isinstance(old, str) and isinstance(new, str)]


def todos(name: str, given: Input) -> list[tuple[str, str]]:
    """The status and the words of each task."""
    tasks = _objects(given.get("todos")) if name == "TodoWrite" else []
    return [(str(task.get("status")), str(task.get("content"))) for task in tasks]


def _objects(value: object) -> list[Input]:
    return [item for item in value if isinstance(item, Mapping)] if isinstance(value, list) else []
