"""Awaiting the daemon's events."""

import time

from ccsctl.subscription import Subscription


class Events:
    def __init__(self, home):
        home.run("status", "--wait")
        self.subscription = Subscription(home.locations)
        assert self.subscription.take() is None
        assert self.subscription.is_connected
        self.seen, self._next = [], 0

    def until(self, kind, timeout=20):
        """The next event of this kind."""
        deadline = time.monotonic() + timeout
        while True:
            for event in self.seen[self._next :]:
                self._next += 1
                if event.event == kind:
                    return event
            assert time.monotonic() < deadline, f"no {kind} after {self.seen}"
            self.seen += self.subscription.take(0.2)

    @property
    def kinds(self):
        return [event.event for event in self.seen]

    def close(self):
        self.subscription.close()
