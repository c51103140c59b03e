"""Users' Markdown and code as HTML that can neither run nor fetch anything."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from time import thread_time
from typing import Any

import pygments
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name
from pygments.util import ClassNotFound

# Past these sizes text is shown plain, since neither library is linear on every input.
LONGEST_MARKDOWN = 50_000
LONGEST_CODE = 20_000
_LONGEST_CODE_LINE = 1000
# So is text that takes the parser more steps: a table of 1 kB can stand for 65,000 cells.
_MOST_STEPS = 12_000
_STEPS_PER_CHARACTER = 4
_SECONDS_TO_COLOUR = 0.1  # of processor time, so a busy machine changes nothing
# A transcript chooses the lexer, and the rarer ones of Pygments' 600 have runaway patterns.
_LANGUAGES = frozenset(
    "bash c cpp csharp css dart diff docker elixir go graphql haskell html ini java javascript "
    "json jsx kotlin lua make php powershell protobuf python ruby rust scala scss sql swift "
    "terraform toml tsx typescript xml yaml".split()
)

_LINKABLE = re.compile(r"https?://|mailto:", re.IGNORECASE)
# It ends before a sentence's punctuation, and takes only brackets that it opened itself.
_BARE_ADDRESS = re.compile(
    r"(https?://\w(?:[\w.,:;!?/#@%&=+~$-]|\([\w.,:%+-]*\))*(?<![.,:;!?]))", re.IGNORECASE
)
_CODE_SPAN = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")
_LINE_END = re.compile(r"\r\n?|\n")
# Chinese, Japanese and Korean, with their punctuation.
_CJK = re.compile(r"[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")
_WORD = re.compile(r"[^\W_]+")
_SPAN = re.compile(r'<span class="t-\w*">|</span>')
_NO_WORDS = re.compile(r"(?m)(?<=```)[a-z]{1,12}$|^[ >]*\d+[.)] ")  # a language, an item's number
_MAY_HIDE = re.compile(r"<[A-Za-z/!?]|!\[|\][:(]|```|~~~|- ?\||\| ?:?-")
_DIFF_LINES = {"+": "added", "-": "removed"}
_FORMATTER = HtmlFormatter(nowrap=True, classprefix="t-")


def prose(text: str, is_typed: bool = False) -> Markup:
    """People paste logs and `__init__.py`, so in what they typed only code counts as markup."""
    if len(text) <= LONGEST_MARKDOWN:
        budget = {"steps": min(_MOST_STEPS, _STEPS_PER_CHARACTER * (len(text) + 10))}
        with suppress(_TooIntricate):
            return _typed(text, budget) if is_typed else Markup(_WRITTEN.render(text, budget))
    return _plain(text)


def _typed(text: str, budget: dict[str, int]) -> Markup:
    """Between fences every space stays, where Markdown would strip each paragraph."""
    lines, blocks, done = _LINE_END.split(text), [], 0
    for token in _FENCES.parse(text, budget):
        if token.type == "fence" and token.map:
            blocks += [_as_typed(lines[done : token.map[0]]), _fence(None, [token], 0)]
            done = token.map[1]
    return Markup().join([*blocks, _as_typed(lines[done:])])


def _as_typed(lines: list[str]) -> Markup:
    pieces = _CODE_SPAN.split("\n".join(lines).strip("\n"))
    shown = (
        Markup("<code>{}</code>").format(piece) if index % 2 else _with_links(piece)
        for index, piece in enumerate(pieces)
    )
    return Markup("<p>{}</p>").format(Markup().join(shown)) if any(pieces) else Markup()


def _with_links(text: str) -> Markup:
    pieces = enumerate(_BARE_ADDRESS.split(text))
    link = Markup('<a href="{0}" rel="noreferrer" target="_blank">{0}</a>')
    return Markup().join(link.format(piece) if index % 2 else piece for index, piece in pieces)


def whole_prose(text: str, is_typed: bool = False) -> Markup:
    """Plain where Markdown would drop words, such as a link's title or a table's extra cell."""
    html = prose(text, is_typed)
    shown = set(_WORD.findall(_SPAN.sub("", html)))
    return html if shown.issuperset(_WORD.findall(_NO_WORDS.sub("", text))) else _plain(text)


def stays_text(text: str) -> bool:
    """Whether a Markdown viewer shows all of it as text, and what follows it as usual."""
    if not _MAY_HIDE.search(text):
        return True
    if len(text) > LONGEST_MARKDOWN:
        return False
    try:
        *blocks, last = _ANY_VIEWER.parse(f"{text}\n\n<hr>", {"steps": _MOST_STEPS})
    except _TooIntricate:
        return False
    tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
    is_hidden = any(
        token.type in ("html_block", "html_inline", "image") or token.attrGet("title")
        for token in tokens
    )
    # A table drops extra cells, and the definition of a link is no token at all.
    kept = set(_WORD.findall(" ".join(block.content for block in blocks)))
    is_whole = kept.issuperset(_WORD.findall(_NO_WORDS.sub("", text)))
    return last.content == "<hr>" and is_whole and not is_hidden


def _plain(text: str) -> Markup:
    return Markup('<div class="plain">{}</div>').format(text)


class _TooIntricate(Exception):
    pass


def _count_step(state: Any, *_: Any) -> bool:
    """A rule that the parser tries before all others, and that never applies."""
    state.env["steps"] -= 1
    if state.env["steps"] < len(state.tokens):
        raise _TooIntricate
    return False


def code(text: str, language: str = "") -> Markup:
    text = text.rstrip("\n")
    if language == "diff":
        row = Markup('<span class="{}">{}\n</span>')
        rows = (row.format(_DIFF_LINES.get(line[:1], "same"), line) for line in text.split("\n"))
        return Markup('<pre class="diff"><code>{}</code></pre>').format(Markup().join(rows))
    is_small = len(text) <= LONGEST_CODE and max(map(len, text.split("\n"))) <= _LONGEST_CODE_LINE
    lexer = _lexer(language.lower()) if language and is_small else None
    return Markup("<pre><code>{}</code></pre>").format(_coloured(text, lexer) if lexer else text)


def _coloured(text: str, lexer: Lexer) -> str:
    """Left plain if it takes too long: after an unclosed quote a lexer rescans for each token."""
    deadline, tokens = thread_time() + _SECONDS_TO_COLOUR, []
    for token in lexer.get_tokens(text):
        if thread_time() > deadline:
            return text
        tokens.append(token)
    return Markup(pygments.format(tokens, _FORMATTER).rstrip("\n"))


@lru_cache(maxsize=128)
def _lexer(language: str) -> Lexer | None:
    try:
        kind = find_lexer_class_by_name(language)
    except ClassNotFound:
        return None
    return None if _LANGUAGES.isdisjoint(kind.aliases) else kind()


def _fence(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    return code(tokens[index].content, tokens[index].info.strip().partition(" ")[0])


def _link(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    address = str(tokens[index].attrGet("href"))
    if not _LINKABLE.match(address):
        return Markup('<a title="{}">').format(address)
    return Markup('<a href="{0}" title="{0}" rel="noreferrer" target="_blank">').format(address)


def _text(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    token = tokens[index]
    return escape(token.content) if token.meta.get("is_label") else _with_links(token.content)


def _note_labels(state: StateCore) -> None:
    """Marks the text inside links, where an address must not become a second link."""
    for block in state.tokens:
        depth = 0
        for token in block.children or ():
            depth += {"link_open": 1, "link_close": -1}.get(token.type, 0)
            token.meta["is_label"] = depth > 0


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark's rule, but for two kinds of text that it gets wrong."""
    start, count = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    for delimiter in state.delimiters[count:]:
        if state.src.startswith("__", start):  # as in __init__.py
            delimiter.open = delimiter.close = False
        elif state.src[start] == "*" and _CJK.search(before + after):
            # CommonMark wants a space after `**注意：**`, and these scripts have none.
            delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
    return True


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
    rules = {"fence": _fence, "text": _text, "link_open": _link, "image": _image}
    for name, rule in (rules | {"th_open": _cell, "td_open": _cell}).items():
        parser.add_render_rule(name, _as_str(rule))
    # As an end to block quotes it is also tried on each row of a table.
    parser.block.ruler.before("table", "count", _count_step, {"alt": ["blockquote"]})
    parser.inline.ruler.before("text", "count", _count_step)
    return parser


# Without "reference", which would make a line such as `[error]: timeout` vanish.
_WRITTEN = _with_rules(
    MarkdownIt("js-default", {"breaks": True, "maxNesting": 20}).disable("reference")
)
_WRITTEN.inline.ruler.at("emphasis", _emphasis)
_WRITTEN.core.ruler.push("labels", _note_labels)
_ANY_VIEWER = _with_rules(MarkdownIt("commonmark").enable("table"))
_FENCES = _with_rules(MarkdownIt("zero").enable("fence").disable("inline"))
