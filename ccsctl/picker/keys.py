"""What each key does in each mode, and how the picker tells its user."""

from typing import Literal

from rich.text import Text

from ccsctl.picker.drawing import BOLD, DIM, KEY, MARK, OPEN
from ccsctl.picker.listing import Listing
from ccsd.protocol.sharing import Format

Mode = Literal["list", "search", "rename", "export", "help"]

_BESIDE_TYPING = {
    "enter": "open",
    "up": "move(-1)",
    "ctrl+p": "move(-1)",
    "down": "move(1)",
    "ctrl+n": "move(1)",
    "pageup": "page(-1)",
    "pagedown": "page(1)",
    "shift+up": "scroll_preview(-3)",
    "shift+down": "scroll_preview(3)",
    "tab": "toggle_scope",
    "ctrl+a": "archive",
    "ctrl+r": "rename",
    "escape": "step_back",
    "f1": "help",
}
_IN_THE_LIST = {
    "k": "move(-1)",
    "j": "move(1)",
    "home": "jump(-1)",
    "g": "jump(-1)",
    "end": "jump(1)",
    "G": "jump(1)",
    "K": "scroll_preview(-3)",
    "J": "scroll_preview(3)",
    "space": "zoom",
    "slash": "search",
    "a": "archive",
    "x": "tick",
    "p": "pin",
    "r": "rename",
    "e": "export",
    "h": "toggle_archived",
    "question_mark": "help",
    "q": "leave",
}
FORMATS: dict[str, Format] = {"j": "json", "enter": "json", "m": "md", "h": "html"}


def action_for(mode: Mode, key: str) -> str | None:
    """None leaves the key to the text field."""
    if key in ("ctrl+c", "ctrl+z"):
        return "quit" if key == "ctrl+c" else "suspend_process"
    match mode:
        case "list":
            return _BESIDE_TYPING.get(key) or _IN_THE_LIST.get(key)
        case "search":
            return _BESIDE_TYPING.get(key)
        case "rename":
            return {"escape": "step_back", "enter": "accept_name"}.get(key)
        case "export" if key in FORMATS:
            return f"export_as({key!r})"
    return "step_back"


def hints(mode: Mode, listing: Listing) -> list[tuple[str, str]]:
    has_query = bool(listing.filter.query)
    scope = ("Tab", "this project" if listing.filter.everywhere else "all projects")
    match mode:
        case "search":
            return [
                ("Enter", "open"),
                ("↑↓", "move"),
                scope,
                ("Ctrl+A", "archive"),
                ("Esc", "done"),
            ]
        case "rename":
            return [("Enter", "rename"), ("Esc", "cancel")]
        case "export":
            return [("j", "JSON to import"), ("m", "Markdown"), ("h", "HTML"), ("Esc", "cancel")]
        case "help":
            return [("Esc", "back")]
    if listing.ticked:
        return [("x", "select"), ("a", "archive or restore them"), ("p", "pin"), ("Esc", "clear")]
    found = [("Enter", "open"), ("Esc", "clear") if has_query else ("/", "search"), scope]
    found += [("a", "archive"), ("q", "quit"), ("r", "rename"), ("e", "export"), ("Space", "read")]
    return [*found, ("x", "select"), ("p", "pin"), ("?", "help")]


_HELP = {
    "Find": [
        ("↑ ↓  j k", "Move; also PgUp, PgDn, Home, End and the mouse"),
        ("/", 'Search titles and all text: words, "a phrase", -without'),
        ("Tab", "This project, or all projects"),
        ("h", "Hide or show archived sessions"),
        ("Space", "Give the preview the whole screen"),
        ("Shift+↑ ↓  J K", "Scroll the preview"),
    ],
    "Act": [
        ("Enter", "Resume it, or attach if it runs in the background"),
        ("a  Ctrl+A", "Archive or restore; press again to undo"),
        ("p", "Pin to the top, or unpin"),
        ("x", "Select several, for a or p"),
        ("r  Ctrl+R", "Rename"),
        ("e", "Export with secrets redacted"),
        ("q  Esc", "Quit; Esc first leaves a search"),
    ],
    "Marks": [
        ("*", "Open now; tagged if it is busy, or waiting for you"),
        ("[P]  [A]", "To be archived once it closes; archived"),
        ("expired", "Claude Code removed it, and ccsd kept a copy"),
        ("@name", "On that machine; Enter brings it here"),
    ],
}


def help_lines(_width: int, _height: int) -> list[Text]:
    lines = []
    for heading, entries in _HELP.items():
        lines.append(Text.assemble((f" {heading}", BOLD + DIM)))
        for keys, does in entries:
            style = OPEN if keys == "*" else MARK if heading == "Marks" else KEY
            lines.append(Text.assemble("   ", (f"{keys:<17}", style), does))
    return lines
