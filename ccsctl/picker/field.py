"""The one line of text that the user types: a query or a new name."""

from textual import events
from textual.binding import Binding
from textual.widgets import Input

from ccsctl import text

_EDITS = {binding.key: binding.action for binding in Binding.make_bindings(Input.BINDINGS)}


class Field(Input):
    """Input queues letters and editing keys apart, and a burst of them comes out of order."""

    def __init__(self) -> None:
        super().__init__(id="field", compact=True, select_on_focus=False)
        self.cursor_blink = self.can_focus = False

    def hold(self, value: str) -> None:
        self.value = value
        self.cursor_position = len(value)

    async def edit(self, event: events.Key | events.Paste) -> None:
        if isinstance(event, events.Paste):
            self.replace(text.one_line(event.text), *self.selection)
        elif event.is_printable and event.character:
            self.replace(event.character, *self.selection)
        elif action := _EDITS.get(event.key):
            await self.run_action(action)
