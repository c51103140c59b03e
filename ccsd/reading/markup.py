"""Users' Markdown and code as HTML that can neither run nor fetch anything."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

# Past these sizes text is shown plain, since neither library is linear on every input.
LONGEST_MARKDOWN = 50_000
LONGEST_CODE = 20_000
_LONGEST_CODE_LINE = 1000

_LINKABLE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_DIFF_LINES = {"+": "added", "-": "removed"}
_FORMATTER = HtmlFormatter(nowrap=True, classprefix="t-")


def prose(text: str, is_typed: bool = False) -> Markup:
    """People paste logs and `__init__.py`, so in what they typed only code counts as markup."""
    if len(text) > LONGEST_MARKDOWN:
        return Markup('<div class="plain">{}</div>').format(text)
    return Markup((_TYPED if is_typed else _WRITTEN).render(text))


def code(text: str, language: str = "") -> Markup:
    text = text.rstrip("\n")
    if language == "diff":
        row = Markup('<span class="{}">{}\n</span>')
        rows = (row.format(_DIFF_LINES.get(line[:1], "same"), line) for line in text.split("\n"))
        return Markup('<pre class="diff"><code>{}</code></pre>').format(Markup().join(rows))
    is_small = len(text) <= LONGEST_CODE and max(map(len, text.split("\n"))) <= _LONGEST_CODE_LINE
    lexer = _lexer(language.lower()) if language and is_small else None
    body = Markup(highlight(text, lexer, _FORMATTER).rstrip("\n")) if lexer else escape(text)
    return Markup("<pre><code>{}</code></pre>").format(body)


@lru_cache(maxsize=128)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return None


def _fence(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    return code(tokens[index].content, tokens[index].info.strip().partition(" ")[0])


def _link(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    address = str(tokens[index].attrGet("href"))
    if not _LINKABLE.match(address):
        return Markup('<a title="{}">').format(address)
    return Markup('<a href="{0}" title="{0}" rel="noreferrer" target="_blank">').format(address)


def _image(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    label = Markup('<span class="image" title="{}">[image: {}]</span>')
    address = tokens[index].attrGet("src")
    return label.format(address, tokens[index].content or address)


def _cell(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    """The content security policy forbids the `style` attribute that aligns a column."""
    alignment = str(tokens[index].attrGet("style") or "").removeprefix("text-align:")
    return f'<{tokens[index].tag} class="{alignment}">'


def _as_str(rule: Any) -> Any:
    # Adding Markup to the parser's output so far would escape all of that.
    return lambda *arguments: str.__str__(rule(*arguments))


def _with_rules(parser: MarkdownIt) -> MarkdownIt:
    rules = {"fence": _fence, "link_open": _link, "image": _image}
    for name, rule in (rules | {"th_open": _cell, "td_open": _cell}).items():
        parser.add_render_rule(name, _as_str(rule))
    return parser


# Without "reference", which would make a line such as `[error]: timeout` vanish.
_WRITTEN = _with_rules(
    MarkdownIt("js-default", {"breaks": True, "maxNesting": 20}).disable("reference")
)
_TYPED = _with_rules(MarkdownIt("zero").enable(["fence", "backticks"]))
