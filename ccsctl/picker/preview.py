"""The selected session's conversation: its last exchange, or the place that a search matched."""

from collections.abc import Iterator
from itertools import groupby

from rich.style import Style
from rich.text import Text

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.picker import drawing, markup
from ccsctl.picker.drawing import ACCENT, BOLD, CLAUDE, DIM, KEY, PROBLEM
from ccsctl.picker.listing import matched_words, text_hit
from ccsd.protocol.reading import Entry, Page, ReadConversation
from ccsd.protocol.sessions import SessionRow
from ccsd.reading.tool_panels import panels

_STEPS = 60
_LONGEST_TEXT = 3000
_THE_END = 2**31
_INDENT = 3
_TOOL_CALLS_SHOWN = 3


def request_for(row: SessionRow) -> ReadConversation:
    hit = text_hit(row)
    return ReadConversation(
        row.id,
        around=hit.position if hit else None,
        stop=None if hit else _THE_END,
        limit=_STEPS,
        longest_text=_LONGEST_TEXT,
        focus=matched_words(row),
    )


def heading(caller: Caller, row: SessionRow | None, width: int) -> Text:
    if row is None:
        return Text()
    facts = [row.id[:8], text.count(row.messages, "message"), caller.local_time(row.updated_at)]
    right = " · ".join(facts[: max(1, (width - 20) // 20)])
    path = text.one_line(caller.short_path(row.project))
    path = text.shorten(path, max(width - len(right) - 8, 2), keep_end=True)
    return drawing.rule(Text.assemble((path, ACCENT)), Text.assemble((right, DIM)), width)


class Preview:
    """Wrapping text is slow, so only the blocks that come into view are laid out."""

    def __init__(self, page: Page, row: SessionRow) -> None:
        self.is_scrolled = False
        self._pattern = drawing.pattern_of(matched_words(row))
        self._hit = text_hit(row)
        self._page, self._blocks = page, list(_blocks(page.entries))
        self._lines: list[Text] = []
        self._first = self._last = self._top = self._width = self._height = 0

    def scroll(self, lines: int) -> None:
        self._top += lines
        self.is_scrolled = True

    def lines(self, width: int, height: int) -> list[Text]:
        if not self._blocks:
            return [Text.assemble(("   Nothing was said yet.", DIM))]
        if (width, height) != (self._width, self._height):
            self._width, self._height = width, height
            self._start()
        while self._top + height > len(self._lines) and self._last + 1 < len(self._blocks):
            self._last += 1
            self._lines += self._lay_out(self._last)
        self._top = min(self._top, len(self._lines) - height)
        while self._top < 0 and self._first > 0:
            self._first -= 1
            earlier = self._lay_out(self._first)
            self._lines[:0], self._top = earlier, self._top + len(earlier)
        self._top = max(self._top, 0)
        return self._lines[self._top : self._top + height]

    def _start(self) -> None:
        """At the match, else at the last prompt, else at the last reply."""
        entries = [block[0] for block in self._blocks]
        ranks = ((e.hit, e.kind == "prompt", e.kind == "reply", n) for n, e in enumerate(entries))
        self._first = self._last = max(ranks)[-1]
        self._lines = self._lay_out(self._first)
        self._top = 0 if self._lines[0].plain else 1
        if entries[self._first].hit:
            found = [self._matches_in(line) for line in self._lines]
            self._top = found.index(max(found)) - self._height // 3

    def _matches_in(self, line: Text) -> int:
        spans = (span for span in line.spans if span.style == drawing.MATCH)
        return len({line.plain[span.start : span.end].lower() for span in spans})

    def _lay_out(self, number: int) -> list[Text]:
        block, page = self._blocks[number], self._page
        more = f"`ccsctl show {page.session.id[:8]}` has the rest"
        lines = [] if number == 0 else [Text()]
        if number == 0 and page.start:
            lines += [self._note(more), Text()]
        entry = block[0]
        if entry.kind == "tool":
            lines += self._tool_calls(block)
        elif entry.kind == "compaction" and not entry.hit:
            lines.append(self._note("compacted"))
        elif entry.kind == "prompt":
            lines += self._wrapped(Text.assemble((text.plain(entry.text), BOLD)), ">", KEY)
        elif entry.kind == "agent":
            said = text.plain(f"{entry.sender or 'Another agent'}: {entry.text}")
            lines += self._wrapped(Text(said), "@", DIM)
        elif entry.kind == "reply":
            lines += self._wrapped(markup.styled(text.plain(entry.text)), "●", CLAUDE)
        else:
            said = text.plain(entry.text) if entry.hit else self._one_line(entry.text)
            lines += self._wrapped(Text.assemble((said, DIM)), "·", DIM)
        if entry.hit and self._hit and not any(map(self._matches_in, lines)):
            # Search also reads what a conversation leaves out, such as a command's expansion.
            lines += self._wrapped(Text(text.one_line(self._hit.snippet)), "│", DIM, True)
        if number == len(self._blocks) - 1 and page.stop < page.total:
            lines += [Text(), self._note(more)]
        return lines

    def _tool_calls(self, calls: list[Entry]) -> Iterator[Text]:
        if (folded := len(calls) - _TOOL_CALLS_SHOWN) > 1:
            yield self._note(text.count(folded, "more tool call"))
            calls = calls[folded:]
        for entry in calls:
            name = text.one_line(entry.tool.name) if entry.tool else ""
            line = Text.assemble((self._one_line(f"{name} {entry.text}"), DIM))
            line.stylize(BOLD, 0, len(name))
            yield from self._wrapped(
                line, "▸", PROBLEM if entry.tool and entry.tool.failed else DIM
            )
            for panel in panels(entry.tool) if entry.hit and entry.tool else ():
                yield from self._wrapped(Text(text.plain(panel.text)), "│", DIM, every_line=True)

    def _one_line(self, words: str) -> str:
        return text.shorten(text.one_line(words), max(self._width - _INDENT - 1, 1))

    def _note(self, words: str) -> Text:
        return Text.assemble((f" ⋯ {words}", DIM))

    def _wrapped(self, body: Text, sign: str, style: Style, every_line: bool = False) -> list[Text]:
        body.rstrip()
        if self._pattern:
            body.highlight_regex(self._pattern, drawing.MATCH)
        lines = drawing.wrapped(body, self._width - _INDENT - 1)
        return [
            Text.assemble((f" {sign} " if every_line or not number else " " * _INDENT, style), line)
            for number, line in enumerate(lines)
        ]


def _blocks(entries: list[Entry]) -> Iterator[list[Entry]]:
    """Each entry by itself, but a run of tool calls together."""
    for is_run, group in groupby(entries, lambda entry: entry.kind == "tool" and not entry.hit):
        run = list(group)
        yield from [run] if is_run else ([entry] for entry in run)
