"""Making users' text safe for a terminal, and fitting it to one."""

import re
from datetime import UTC, datetime

from rich.cells import cell_len, set_cell_size

from ccsd.escapes import ESCAPES

# Control characters, the overrides that reorder a line, and what is not Unicode at all.
_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_UNSAFE = re.compile(f"{ESCAPES.pattern}|{_CONTROLS}")
_UNSAFE_IN_JSON = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}
STYLES["match"] = "1;33"


def plain(text: str) -> str:
    """Without anything that a terminal would act on. Line breaks and tabs stay."""
    return text if text.isprintable() else _UNSAFE.sub("", text)


def one_line(text: str) -> str:
    return text if text.isprintable() else " ".join(plain(text).split())


def safe_json(text: str) -> str:
    """JSON escapes the C0 controls, but not these."""
    if text.isascii() and "\x7f" not in text:
        return text
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def width_of(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def shorten(text: str, width: int, keep_end: bool = False) -> str:
    """`keep_end` is for paths, whose end tells the most."""
    if width_of(text) <= width:
        return text
    if not keep_end:
        return set_cell_size(text, max(width - 1, 0)).rstrip() + "…"
    while text and width_of(text) >= width:
        text = text[max(1, len(text) - width) :]
    return "…" + text


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(number: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if number < 1000 or unit == "GB":
            break
        number /= 1000
    return f"{number:.{0 if unit == 'B' or number >= 10 else 1}f} {unit}"


def short_number(number: float) -> str:
    """Three digits at most, such as 950, 1.2k or 142M."""
    for unit in ("", "k", "M", "B"):
        if number < 999.5 or unit == "B":
            break
        number /= 1000
    return f"{number:.{1 if unit and number < 9.95 else 0}f}{unit}"


def span(since: datetime) -> str:
    """The time that has passed, in its largest unit."""
    seconds = (datetime.now(UTC) - since).total_seconds()
    for unit, length in (("y", 365 * 86_400), ("d", 86_400), ("h", 3600), ("m", 60)):
        if seconds >= length:
            return f"{seconds // length:.0f}{unit}"
    return f"{max(int(seconds), 0)}s"


def age(moment: datetime) -> str:
    passed = span(moment)
    return "just now" if passed.endswith("s") else f"{passed} ago"


def tilde(path: str, home: str) -> str:
    return "~" + path[len(home) :] if f"{path}/".startswith(f"{home}/") else path
