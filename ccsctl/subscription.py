"""Following the daemon's events."""

import time
from contextlib import closing

import msgspec

from ccsctl.launch.connect import HANDSHAKE_TIMEOUT, connect_if_running
from ccsctl.launch.wire import Connection
from ccsctl.requests import exchange
from ccsd.errors import CcsdError
from ccsd.locations import Locations
from ccsd.protocol.activity import SessionEvent
from ccsd.protocol.control import Ping

_RETRY_EVERY = 0.25
_SUBSCRIBE_TO_ALL = [b"\x01"]
_MOST_AT_ONCE = 1000


class Subscription:
    """For one thread. It never starts the daemon, and reconnects when one runs again.

    with closing(Subscription(locations)) as subscription:
        while True:
            if subscription.take(timeout=1) != []:
                reload()
    """

    def __init__(self, locations: Locations) -> None:
        self._locations = locations
        self._connection: Connection | None = None
        self._number: int | None = None
        self._unread: list[SessionEvent] = []
        self._is_new = True

    @property
    def is_connected(self) -> bool:
        return self._connection is not None

    def take(self, timeout: float | None = None) -> list[SessionEvent] | None:
        """Waits for events, and returns all that have come; [] if none has.

        None says that anything may have changed: this is the first call, it has just connected,
        the daemon has stopped, or events were dropped because nobody read them. What is loaded
        after a None is followed by every later event.
        """
        if self._connection is None:
            is_first, self._is_new = self._is_new, False
            if self._connect() or is_first:
                return None
            time.sleep(_RETRY_EVERY if timeout is None else min(timeout, _RETRY_EVERY))
            return []
        try:
            has_gap = not self._unread and self._read(self._connection, timeout)
        except OSError:
            has_gap = False
            if not self._unread:
                self.close()
                return None
        if has_gap:
            return None
        events, self._unread = self._unread, []
        return events

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = self._number = None

    def _read(self, connection: Connection, timeout: float | None) -> bool:
        """Returns whether the numbers have a gap."""
        has_gap = False
        while len(self._unread) < _MOST_AT_ONCE and connection.is_readable(timeout):
            event = msgspec.json.decode(connection.receive()[0], type=SessionEvent)
            has_gap |= self._number is not None and event.number != self._number + 1
            self._number, timeout = event.number, 0
            self._unread.append(event)
        return has_gap

    def _connect(self) -> bool:
        try:
            if requests := connect_if_running(self._locations):
                with closing(requests):
                    path = self._locations.events_socket
                    self._connection = Connection(path, HANDSHAKE_TIMEOUT, b"SUB")
                    self._connection.send(_SUBSCRIBE_TO_ALL)
                    # ZeroMQ confirms no subscription, but one thread reads both sockets.
                    exchange(requests, Ping())
        except (OSError, CcsdError):
            self.close()
        return self.is_connected
