"""Colours, and the widget that draws prepared lines.

The background and the text keep the terminal's own colours, and whatever has a background of its
own sets both, so one look suits light and dark terminals.
"""

import re
from collections.abc import Callable, Sequence

from rich.console import Console
from rich.style import Style
from rich.text import Text
from textual.strip import Strip
from textual.widget import Widget

PLAIN = Style()
DIM = Style(dim=True)
BOLD = Style(bold=True)
ACCENT = Style(color="color(32)")
KEY = ACCENT + BOLD
CODE = Style(color="color(30)")
CLAUDE = Style(color="color(166)")
OPEN = Style(color="color(35)", bold=True)
WAITING = Style(color="color(166)", bold=True)
MARK = Style(color="color(133)")
NOTICE = Style(color="color(35)", bold=True)
PROBLEM = Style(color="color(167)", bold=True)
SELECTED = Style(color="color(231)", bgcolor="color(25)", dim=False)
MATCH = Style(color="color(16)", bgcolor="color(221)", dim=False, underline=False, bold=True)

_MEASURER = Console()  # Rich wants one to wrap text; it prints nothing


def pattern_of(words: Sequence[str]) -> re.Pattern[str] | None:
    """A short word counts only by itself, or every `a` in the text would light up."""
    forms = (
        rf"(?<![a-z]){re.escape(word)}(?![a-z])" if _is_short(word) else re.escape(word)
        for word in words
    )
    return re.compile("|".join(forms), re.I) if words else None


def _is_short(word: str) -> bool:
    return word.isascii() and len(word) < 3


def wrapped(words: Text, width: int) -> list[Text]:
    return list(words.wrap(_MEASURER, max(width, 2), tab_size=4))


def spread(left: Text, right: Text, width: int) -> Text:
    """The left part gives way."""
    left.truncate(max(width - right.cell_len, 1), overflow="ellipsis", pad=True)
    return left + right


def rule(left: Text, right: Text, width: int) -> Text:
    """A line across, with words set into it."""
    left.rstrip()
    left, right = (Text.assemble(" ", words, " ") if words else words for words in (left, right))
    middle = "─" * (width - left.cell_len - right.cell_len - 3)
    return Text.assemble(("──", DIM), left, (middle, DIM), right, ("─", DIM))


def key_hints(hints: Sequence[tuple[str, str]], width: int) -> Text:
    """The last one stays, and as many of the others as fit."""
    pieces = [Text.assemble(" ", (key, KEY), " ", (does, DIM), " ") for key, does in hints]
    while len(pieces) > 1 and sum(piece.cell_len for piece in pieces) > width:
        del pieces[-2]
    return Text().join(pieces)


class Lines(Widget):
    """Shows what `draw(width, height)` gives, and repaints only when that has changed."""

    ALLOW_SELECT = False

    def __init__(self, draw: Callable[[int, int], list[Text]], id: str) -> None:
        super().__init__(id=id)
        self._draw = draw
        self._drawn: list[Text] = []
        self._drawn_for = (0, 0)

    def redraw(self) -> None:
        if self._update():
            self.refresh()

    def _update(self) -> bool:
        before, self._drawn_for = self._drawn, self.size
        self._drawn = self._draw(*self.size) if self.size else []
        return self._drawn != before

    def render_line(self, y: int) -> Strip:
        if self._drawn_for != self.size:
            self._update()
        line = self._drawn[y] if y < len(self._drawn) else Text()
        strip = Strip(line.render(self.app.console)).adjust_cell_length(self.size.width)
        return strip.apply_style(self.rich_style)
