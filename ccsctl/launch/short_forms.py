"""The forms of ccs, translated, so that `alias ccs=ccsctl` is all that its users change.

The launcher imports this module, so it imports nothing.
"""

_ALIASES = {"resume": "open", "unarchive": "restore"}  # the words that people know from Claude Code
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
    "--uninstall": (["uninstall", "--ask"], None),
}


def _is_id_prefix(word: str) -> bool:
    return len(word) >= 4 and "-" not in word[:4] and not word.lower().strip("0123456789abcdef-")


def translate(arguments: list[str]) -> list[str]:
    """Anything that is not such a form is left for Typer to run or refuse."""
    if arguments and arguments[0] in _ALIASES:
        return [_ALIASES[arguments[0]], *arguments[1:]]
    words, project = list(arguments), None
    if "-p" in words[:-1]:
        position = words.index("-p")
        project, words[position : position + 2] = words[position + 1], []
    options = [word for word in words if word in ("-f", "--json")]
    words = [word for word in words if word not in options]
    if words and all(map(_is_id_prefix, words)):
        words.insert(0, _IDS)
    form, *rest = words or [""]
    if form not in _FORMS or (form in arguments and not form.startswith("-")):
        return arguments
    command, project_option = _FORMS[form]
    scope = [project_option, project] if project_option and project else []
    return [*command, *scope, *options, *rest]
