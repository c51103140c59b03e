"""The forms of ccs, translated, so that `alias ccs=ccsctl` is all that its users change."""

import re
from collections.abc import Collection

_IDS = "ID..."
# Each form's command, and the option of that command that takes the directory of `-p`.
_FORMS: dict[str, tuple[list[str], str | None]] = {
    "": (["pick"], "-p"),
    # A slip of the keyboard must not archive a session by its name, or in another project.
    _IDS: (["archive", "--ids-only", "-p", "."], "-p"),
    "-l": (["list", "--state", "archived", "--headless"], "-p"),
    "-r": (["restore"], "--from"),
    "--restore-all": (["restore", "--all"], None),
    "--pending": (["archive", "--pending"], None),
    "--update": (["update"], None),
    "--uninstall": (["uninstall"], None),
}
_ID_PREFIX = re.compile(r"[0-9a-f]{4}[0-9a-f-]*", re.I)


def translate(arguments: list[str], commands: Collection[str]) -> list[str]:
    """Anything that is not such a form is left for Typer to run or refuse."""
    if arguments and arguments[0] in commands:
        return arguments
    words, project = list(arguments), None
    if "-p" in words[:-1]:
        position = words.index("-p")
        project, words[position : position + 2] = words[position + 1], []
    options = [word for word in words if word in ("-f", "--json")]
    words = [word for word in words if word not in options]
    if words and all(_ID_PREFIX.fullmatch(word) for word in words):
        words.insert(0, _IDS)
    form, *rest = words or [""]
    if form not in _FORMS or (form in arguments and not form.startswith("-")):
        return arguments
    command, project_option = _FORMS[form]
    scope = [project_option, project] if project_option and project else []
    return [*command, *scope, *options, *rest]
