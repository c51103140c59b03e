"""Which commands the daemon runs for ccsctl, and on what facts. The launcher imports this."""

import os

# Running one of these twice does no harm, so a relay that fails can be repeated in ccsctl.
RELAYED = {
    *("pick", "list", "find", "info", "search", "show", "brief", "log", "status"),
    *("blame", "changes", "versions"),
    *("archive", "restore", "rename", "dedupe"),
    *("ps", "pin", "unpin", "usage", "digest"),
    *("ctx list", "ctx search", "ctx restore", "ctx recall", "ctx settings"),
    "sync status",
    "plugin",  # those of its calls that are not safe to repeat ask for ccsctl
}
RELAYED_VARIABLES = (
    *("TZ", "NO_COLOR", "TERM", "COLUMNS"),
    *("CLAUDE_CODE_SESSION_ID", "CTX_PROJECT", "CCS_DIR"),
)


def is_relayed(arguments: list[str]) -> bool:
    """An entry of RELAYED is a command, or a group and its subcommand."""
    if not arguments or wants_help(arguments):
        return False
    return arguments[0] in RELAYED or " ".join(arguments[:2]) in RELAYED


def is_read_by_user(arguments: list[str]) -> bool:
    """Whether what it prints on standard error is the user's alone to see. Not doctor's report."""
    return arguments[:1] not in (["plugin"], ["hook"], ["doctor"])


def terminal_width() -> int:
    """Of standard output; 0 if that is no terminal."""
    try:
        return os.get_terminal_size(1).columns or 80
    except OSError:
        return 0


def wants_help(arguments: list[str]) -> bool:
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    return "--help" in options or "-h" in options
