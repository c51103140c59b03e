"""Just enough of Markdown to read a reply at a glance. Rich's own would delay the first rows."""

import re

from rich.style import Style
from rich.text import Text

from ccsctl.picker.drawing import BOLD, CODE, PLAIN

_INLINE = re.compile(
    r"\*\*([^*]+)\*\*|`([^`]+)`|(?<![\w*])\*(\w[^*]*)\*(?![\w*])|\[([^\[\]]+)\]\(https?:[^\s()]*\)"
)
_STYLES = (PLAIN, BOLD, CODE, Style(italic=True), Style(underline=True))
_HEADING = re.compile(r"#{1,6} ")
_BULLET = re.compile(r"^( *)[-*] ")


def styled(source: str) -> Text:
    lines, in_code = [], False
    for line in source.split("\n"):
        if line.lstrip().startswith("```"):
            in_code = not in_code
        elif in_code:
            lines.append(Text.assemble((line, CODE)))
        elif heading := _HEADING.match(line):
            lines.append(_inline(line[heading.end() :], BOLD))
        else:
            lines.append(_inline(_BULLET.sub(r"\1• ", line), PLAIN))
    return Text("\n").join(lines)


def _inline(line: str, base: Style) -> Text:
    parts = enumerate(_INLINE.split(line))
    return Text.assemble(*((part, base + _STYLES[n % len(_STYLES)]) for n, part in parts if part))
