"""Keeping the rows and the preview in step with the keys and with the daemon."""

import threading
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from ccsctl.caller import Caller
from ccsctl.picker.actions import by_reference
from ccsctl.picker.listing import Listing, Loaded
from ccsctl.picker.preview import Preview, request_for
from ccsctl.picker.request_queue import Deliver, RequestQueue
from ccsctl.requests import Ask, Requester
from ccsctl.subscription import Subscription
from ccsd.protocol.reading import Page, ReadConversation
from ccsd.protocol.sessions import SessionRow


class Feed:
    """For the screen's thread only. It calls `changed` when there is something new to draw."""

    def __init__(
        self, caller: Caller, listing: Listing, deliver: Deliver, changed: Callable[[], None]
    ) -> None:
        self.preview: Preview | str = ""  # or why there is none
        self.trouble = ""  # why the rows are out of date
        self._caller, self._listing, self._changed = caller, listing, changed
        self._deliver = deliver
        self._queries = RequestQueue(deliver, latest_only=True)
        self._reads = RequestQueue(deliver, latest_only=True)
        self._waiting: list[Callable[[], None]] = []
        self._previewed: ReadConversation | None = None
        self._previewed_bytes = 0
        self._ask_if_running = Requester(caller.locations).ask_if_running
        self._is_stale = False
        self._is_stopped = False  # the daemon

    def start(self) -> None:
        """Once the screen runs, since the first event comes at once."""
        threading.Thread(target=self._listen, daemon=True).start()

    def filter(self, **changes: object) -> None:
        self._listing.change(**changes)
        self.load_rows()

    def move(self, rows: int) -> None:
        def move() -> None:
            self._listing.move_to(self._listing.cursor + rows)
            if self._listing.is_near_an_edge:
                self.load_rows()

        if self._waiting or self._listing.loaded.filter != self._listing.filter:
            self._waiting.append(move)
        else:
            move()

    def after_earlier_keys(self, act: Callable[[], None]) -> None:
        if self._waiting:
            self._waiting.append(act)
        else:
            act()

    def with_selected(self, act: Callable[[SessionRow], None]) -> None:
        """A key that runs ahead of an answer must act on the rows that the answer brings."""

        def run() -> None:
            if row := self._listing.selected:
                act(row)

        if self._listing.is_current:
            self.after_earlier_keys(run)
        else:
            self._waiting.append(run)

    def load_rows(self, ask: Ask | None = None) -> None:
        fetch = partial(self._listing.wanted().fetch, ask or self._caller.ask)
        self._queries.run(fetch, self._take_rows, self._rows_failed)

    def wake(self) -> None:
        """Someone is at the keys, so a stopped daemon may start again."""
        if self._is_stopped:
            self._is_stopped = False
            self.load_rows()

    def follow(self) -> None:
        """Loads the rows if an event has outdated them, and the last load is long enough ago."""
        if self._is_stale and not self._queries.is_busy and self._queries.is_rested:
            self._is_stale = False
            self.load_rows(self._ask_if_running)

    def _listen(self) -> None:
        subscription = Subscription(self._caller.locations)
        while True:
            if subscription.take() != []:
                self._deliver(partial(self._note_event, subscription.is_connected))

    def _note_event(self, is_running: bool) -> None:
        self._is_stale, self._is_stopped = is_running, not is_running
        if self._is_stopped:
            self.trouble = "The daemon has stopped. Any key starts it again."
            self._changed()
        self.follow()

    def _take_rows(self, loaded: Loaded) -> None:
        self.trouble = self.trouble if self._is_stopped else loaded.problem or ""
        self._is_stale |= loaded.incomplete  # indexing sends no events
        if isinstance(self.preview, str) and not self._reads.is_busy:
            self._previewed = None  # it failed, so try again
        self._listing.take(loaded)
        while self._waiting and self._listing.is_current:
            self._waiting.pop(0)()
        self._changed()
        if not self._listing.is_current and not self._queries.is_busy:
            self.load_rows()

    def _rows_failed(self, reason: str) -> None:
        self.trouble = self.trouble if self._is_stopped else reason
        self._waiting.clear()
        self._changed()

    def load_preview(self) -> None:
        if (row := self._listing.selected) is None:
            self.preview, self._previewed = "", None
            return
        request = request_for(row)
        is_being_read = isinstance(self.preview, Preview) and self.preview.is_scrolled
        if request == self._previewed and (row.bytes == self._previewed_bytes or is_being_read):
            return
        self._previewed, self._previewed_bytes = request, row.bytes

        def read(ref: str) -> Page:
            return self._ask_if_running(replace(request, ref=ref))

        def take(page: Page | str) -> None:
            if request is self._previewed:
                self.preview = page if isinstance(page, str) else Preview(page, row)
                self._changed()

        self._reads.run(partial(by_reference, row, read), take, take)
