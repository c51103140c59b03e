"""The picker's screen: it turns keys into requests, and answers into lines."""

import asyncio
import signal
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.containers import Container

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.picker import actions, drawing, keys, preview, rows
from ccsctl.picker.actions import Notice
from ccsctl.picker.drawing import DIM, KEY, NOTICE, PROBLEM, Lines
from ccsctl.picker.feed import Feed
from ccsctl.picker.field import Field
from ccsctl.picker.listing import Listing
from ccsctl.picker.request_queue import RequestQueue
from ccsd.protocol.sessions import SessionRow

_FOLLOW_SECONDS = 0.25
_AGES_SECONDS = 30
_SIDE_BY_SIDE = 150
_MOST_NOTICE_LINES = 6


class Picker(App[SessionRow]):
    """Its result is the session to open."""

    CSS_PATH = "picker.tcss"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (_SIDE_BY_SIDE, "-wide")]  # noqa: RUF012

    def __init__(self, caller: Caller, listing: Listing, notice: Notice | None) -> None:
        super().__init__(ansi_color=True)
        self.caller, self.listing = caller, listing
        self.feed = Feed(caller, listing, self._deliver, self._show)
        self._changes = RequestQueue(self._deliver, latest_only=False)
        self._outcomes: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._parting_words: list[str] = []
        self._mode: keys.Mode = "list"
        self._notice = notice
        self._is_zoomed = self._has_left = False
        self._to_rename: SessionRow | None = None
        self._field = Field()

    def compose(self) -> ComposeResult:
        yield Lines(lambda width, _: [rows.heading(self.caller, self.listing, width)], "heading")
        with Container(id="entry"):
            yield Lines(self._draw_label, "label")
            yield self._field
        with Container(id="body"):
            yield Lines(self._draw_rows, "rows")
            yield Lines(self._draw_preview, "preview")
        yield Lines(keys.help_lines, "help")
        yield Lines(self._draw_footer, "footer")

    def on_mount(self) -> None:
        self._enter("list")
        self.feed.start()
        self.set_interval(_FOLLOW_SECONDS, self.feed.follow)
        self.set_interval(_AGES_SECONDS, self._show)
        # Not SIGHUP: Textual can wait for ever to restore a terminal that is gone.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)
        self.call_after_refresh(self._show)

    def on_unmount(self) -> None:
        self._has_left = True

    def finish(self) -> None:
        """After the screen is gone: completes the changes under way, and says what is worth it."""
        if self._changes.is_busy:
            self.caller.warn("Finishing…")
        self._changes.finish()
        self._take_outcomes()
        for words in self._parting_words:
            self.caller.warn(words)

    def _deliver(self, outcome: Callable[[], None]) -> None:
        self._outcomes.put(outcome)
        with suppress(RuntimeError):  # the event loop has just closed
            self.call_later(self._take_outcomes)

    def _take_outcomes(self) -> None:
        while not self._outcomes.empty():
            self._outcomes.get()()

    # Drawing

    def _show(self) -> None:
        if not self._has_left:
            self.feed.load_preview()
            self.query_one("#footer").styles.height = len(self._draw_footer(self.size.width, 0))
            for widget in self.query(Lines):
                widget.redraw()

    def _draw_label(self, _width: int, _height: int) -> list[Text]:
        sign = "Name:" if self._mode == "rename" else "/"
        return [Text.assemble(" ", (sign, KEY if self._field.can_focus else DIM))]

    def _draw_rows(self, width: int, height: int) -> list[Text]:
        self.listing.height = height
        self.listing.move_to(self.listing.cursor)
        return rows.lines(self.caller, self.listing, width)

    def _draw_preview(self, width: int, height: int) -> list[Text]:
        heading = preview.heading(self.caller, self.listing.selected, width)
        if isinstance(self.feed.preview, str):
            return [heading, Text.assemble("   ", (text.one_line(self.feed.preview), DIM))]
        return [heading, *self.feed.preview.lines(width, height - 1)]

    def _draw_footer(self, width: int, _height: int) -> list[Text]:
        hints = drawing.key_hints(keys.hints(self._mode, self.listing), width)
        notice = self._notice or (Notice(self.feed.trouble, True) if self.feed.trouble else None)
        if notice is None:
            return [drawing.rule(Text(), Text(), width), hints]
        style = PROBLEM if notice.is_problem else NOTICE
        first, *rest = drawing.wrapped(
            Text.assemble((text.one_line(notice.words), style)), width - 6
        )
        # A long one takes the place of the hints.
        below = [Text("   ") + line for line in rest[:_MOST_NOTICE_LINES]] or [hints]
        return [drawing.rule(first, Text(), width), *below]

    # Input

    async def on_event(self, event: events.Event) -> None:
        """Keys act here and in order, so that what follows `/` at once is text, not commands."""
        if not isinstance(event, (events.Key, events.Paste)):
            await super().on_event(event)
            return
        self._notice = None
        self.feed.wake()
        if isinstance(event, events.Key) and (action := keys.action_for(self._mode, event.key)):
            await self.run_action(action)
        elif self._mode in ("search", "rename"):
            await self._field.edit(event)
        query = self._field.value.strip()
        if self._mode != "rename" and query != self.listing.filter.query:
            self.feed.filter(query=query)
        self._show()

    def on_click(self, event: events.Click) -> None:
        if event.widget and event.widget.id == "rows" and self._mode in ("list", "search"):
            line = event.screen_y - event.widget.region.y
            place = self.listing.top + line // self.listing.lines_per_row
            if place in self.listing.visible and self.listing.is_current:
                self.feed.move(place - self.listing.cursor)
                self._show()
                if event.chain == 2:
                    self.action_open()

    def on_mouse_scroll_down(self, event: events.MouseEvent) -> None:
        self._turn_wheel(event, 1)

    def on_mouse_scroll_up(self, event: events.MouseEvent) -> None:
        self._turn_wheel(event, -1)

    def _turn_wheel(self, event: events.MouseEvent, direction: int) -> None:
        if self.query_one("#preview").region.contains_point(event.screen_offset):
            self.action_scroll_preview(2 * direction)
        elif self._mode in ("list", "search"):
            self.action_move(direction)
        self._show()

    def _enter(self, mode: keys.Mode, typed: str | None = None) -> None:
        """The field holds the query, except while it holds a new name."""
        field, was_renaming, self._mode = self._field, self._mode == "rename", mode
        if typed is not None or was_renaming:
            field.hold(self.listing.filter.query if typed is None else typed)
        field.placeholder = "A new name" if mode == "rename" else "Search titles and all text"
        field.can_focus = mode in ("search", "rename")
        self.screen.set_focus(field if field.can_focus else None)
        self.screen.set_class(mode == "help", "-help")
        self.screen.set_class(mode == "rename", "-renaming")

    def _change(self, job: Callable[[], Notice]) -> None:
        self._changes.run(job, self._report, lambda reason: self._report(Notice(reason, True)))

    def _report(self, notice: Notice) -> None:
        if notice.is_lasting or (notice.is_problem and self._has_left):
            self._parting_words.append(notice.words)
        if not self._has_left:
            self._notice = notice
            self.feed.load_rows()
            self._show()

    # Actions, as keys.py names them

    def action_move(self, rows: int) -> None:
        if self._is_zoomed:
            self.action_scroll_preview(rows)
        else:
            self.feed.move(rows)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * (self.size.height - 6 if self._is_zoomed else self.listing.page))

    def action_jump(self, direction: int) -> None:
        self.action_move(direction * 2**31)

    def action_scroll_preview(self, lines: int) -> None:
        if not isinstance(self.feed.preview, str):
            self.feed.preview.scroll(lines)

    def action_zoom(self) -> None:
        self._is_zoomed = not self._is_zoomed
        self.screen.set_class(self._is_zoomed, "-zoomed")

    def action_toggle_scope(self) -> None:
        self.feed.filter(everywhere=not self.listing.filter.everywhere)

    def action_toggle_archived(self) -> None:
        self.feed.filter(archived=not self.listing.filter.archived)

    def action_search(self) -> None:
        if self._is_zoomed:
            self.action_zoom()
        self._enter("search")

    def action_help(self) -> None:
        self._enter("help")

    def action_step_back(self) -> None:
        if self._mode != "list":
            self._enter("list")
        elif self._is_zoomed:
            self.action_zoom()
        elif self.listing.ticked:
            self.listing.ticked.clear()
        elif self._field.value:
            self._field.value = ""
        else:
            self.action_leave()

    def action_leave(self) -> None:
        self.feed.after_earlier_keys(self.exit)

    def action_open(self) -> None:
        self.feed.with_selected(self.exit)

    def action_archive(self) -> None:
        def toggle(row: SessionRow) -> None:
            ticked = self.listing.take_ticked()
            self.listing.keep.update(each.id for each in ticked or [row])
            is_archiving = any(each.state == "active" for each in ticked or [row])
            self._notice = Notice("Archiving…" if is_archiving else "Restoring…")
            if ticked:
                self._change(partial(actions.archive_several, self.caller.ask, ticked))
            else:
                self._change(partial(actions.toggle_archive, self.caller.ask, row))

        self.feed.with_selected(toggle)

    def action_tick(self) -> None:
        self.feed.with_selected(self.listing.tick)
        self.feed.move(1)

    def action_pin(self) -> None:
        def toggle(row: SessionRow) -> None:
            chosen = self.listing.take_ticked() or [row]
            self._change(partial(actions.toggle_pin, self.caller.ask, chosen))

        self.feed.with_selected(toggle)

    def action_rename(self) -> None:
        def take(row: SessionRow) -> None:
            self._to_rename = row

        # The mode changes at once, or the name's letters would act as keys.
        self._to_rename = None
        row = self.listing.selected if self.listing.is_current else None
        if row or not self.listing.is_current:
            self._enter("rename", text.one_line(row.name or "") if row else "")
            self.feed.with_selected(take)

    def action_accept_name(self) -> None:
        def rename(name: str) -> None:
            if (row := self._to_rename) and name and name != row.name:
                self._change(partial(actions.rename, self.caller.ask, row, name))

        self.feed.after_earlier_keys(partial(rename, self._field.value.strip()))
        self._enter("list")

    def action_export(self) -> None:
        if self.listing.window.total:
            self._enter("export")
            self._notice = Notice("Export with secrets redacted, as:")

    def action_export_as(self, key: str) -> None:
        def export(row: SessionRow) -> None:
            self._notice = Notice("Exporting…")
            self._change(partial(actions.export, self.caller, row, keys.FORMATS[key]))

        self._enter("list")
        self.feed.with_selected(export)
