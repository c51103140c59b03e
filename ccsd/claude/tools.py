"""What Claude Code's built-in tools take and give."""

import re
from collections.abc import Mapping
from typing import Any

Input = Mapping[str, Any]

AGENT_TOOLS = frozenset({"Agent", "Task"})
EDITING_TOOLS = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit"})
TASK_TOOLS = frozenset({"TodoWrite", "TaskCreate", "TaskUpdate"})
QUESTION_TOOL = "AskUserQuestion"

_TASK_NUMBER = re.compile(r"Task #(\S+) created")
_TELLING = ("command", "file_path", "notebook_path", "pattern", "query", "url", "description")


def subject(name: str, given: Input) -> str:
    """The argument that says the most about a call."""
    if tasks := todos(name, given):
        return f"{sum(status == 'completed' for status, _ in tasks)} of {len(tasks)} done"
    if name == QUESTION_TOOL:
        return " · ".join(str(each.get("question")) for each in _objects(given.get("questions")))
    if name == "TaskCreate":
        return str(given.get("subject") or "")
    if name == "TaskUpdate":
        return f"#{given.get('taskId')} {given.get('status') or given.get('subject') or ''}"
    values = (*map(given.get, _TELLING), *given.values())
    return next((value for value in values if value and isinstance(value, str)), "")


def edited_path(name: str, given: Input) -> str | None:
    path = given.get("file_path") or given.get("notebook_path")
    return path if name in EDITING_TOOLS and isinstance(path, str) else None


def replacements(name: str, given: Input) -> list[tuple[str, str]]:
    """The old and the new text of each change that an edit makes."""
    return [(edit["old_string"], edit["new_string"]) for edit in _edits(name, given)]


def replaces_all(name: str, given: Input) -> list[bool]:
    """For each of `replacements`, whether it changes every occurrence of the old text."""
    return [edit.get("replace_all") in (True, "true") for edit in _edits(name, given)]


def _edits(name: str, given: Input) -> list[Input]:
    edits = [given] if name == "Edit" else given.get("edits") if name == "MultiEdit" else None
    texts = ("old_string", "new_string")
    return [edit for edit in _objects(edits) if all(isinstance(edit.get(t), str) for t in texts)]


def todos(name: str, given: Input) -> list[tuple[str, str]]:
    """The status and the words of each task."""
    tasks = _objects(given.get("todos")) if name == "TodoWrite" else []
    return [(str(task.get("status")), str(task.get("content"))) for task in tasks]


def change_tasks(tasks: dict[str, tuple[str, str]], name: str, given: Input, result: str) -> None:
    """Applies a call to `tasks`, which holds the status and the words of each by its id."""
    if name == "TodoWrite":
        tasks.clear()
        tasks.update((f"todo {n}", task) for n, task in enumerate(todos(name, given)))
    elif name == "TaskCreate":
        if created := _TASK_NUMBER.match(result):
            tasks[created[1]] = "pending", str(given.get("subject"))
    elif (key := str(given.get("taskId"))) in tasks:
        status, words = tasks[key]
        tasks[key] = str(given.get("status") or status), str(given.get("subject") or words)


def _objects(value: object) -> list[Input]:
    return [item for item in value if isinstance(item, Mapping)] if isinstance(value, list) else []
