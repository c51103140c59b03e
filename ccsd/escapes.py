"""Terminal escape codes in the text of a transcript."""

import re

# Colours, links and window titles, and short ones like the `ESC ( B` of `tput sgr0`.
ESCAPES = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-Z]|[78=>DEMc])"
)


def without_escapes(text: str) -> str:
    return ESCAPES.sub("", text) if "\x1b" in text else text
