"""What an unfolded tool call shows, in Markdown and in HTML alike."""

import json
from difflib import unified_diff
from typing import NamedTuple

from ccsd.claude import tools
from ccsd.protocol.reading import ToolCall

# difflib's time grows with the square of the lines.
_MOST_LINES_TO_COMPARE = 1000
_CHECKBOXES = {"completed": "[x]", "in_progress": "[~]"}


class Panel(NamedTuple):
    label: str
    text: str
    language: str = ""  # a name that Markdown's fences know, or a file's extension


def panels(call: ToolCall) -> list[Panel]:
    found = _input_panels(call.name, dict(call.input or {}))
    if call.result is not None:
        label = "Refused" if call.refused else "Error" if call.failed else "Result"
        found.append(Panel(label, call.result or "(no output)"))
    return found


def _input_panels(name: str, given: tools.Input) -> list[Panel]:
    path = tools.edited_path(name, given) or ""
    if changes := tools.replacements(name, given):
        return [
            Panel(path + " (every occurrence)" * is_everywhere, _diff(*change), "diff")
            for change, is_everywhere in zip(changes, tools.replaces_all(name, given), strict=True)
        ]
    if name == "Write" and isinstance(content := given.get("content"), str):
        extension = path.rpartition(".")[2]
        return [Panel(path, content, extension if extension.isalnum() else "")]
    if name == "Bash" and isinstance(command := given.get("command"), str):
        return [Panel(str(given.get("description") or "Command"), command, "bash")]
    if tasks := tools.todos(name, given):
        lines = (f"{_CHECKBOXES.get(status, '[ ]')} {words}" for status, words in tasks)
        return [Panel("Tasks", "\n".join(lines))]
    fields = (
        f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in given.items()
    )
    return [Panel("Input", "\n".join(fields))] if given else []


def _diff(old: str, new: str) -> str:
    before, after = (text.split("\n") if text else [] for text in (old, new))
    if max(len(before), len(after)) > _MOST_LINES_TO_COMPARE:
        return "\n".join([*(f"-{line}" for line in before), *(f"+{line}" for line in after)])
    # The line numbers would count from the start of the snippet, not of the file.
    return "\n".join(list(unified_diff(before, after, n=_MOST_LINES_TO_COMPARE))[3:])
