"""The numbered changes of the catalog. Each consumer reads them at its own pace."""

import threading
from collections import deque
from collections.abc import Callable
from itertools import islice
from typing import Literal

import msgspec

from ccsd.catalog.session import Place, Session

_REMEMBERED = 10_000

ChangeKind = Literal["files", "state", "liveness", "activity"]


class SessionChange(msgspec.Struct, frozen=True, gc=False):
    number: int
    kind: ChangeKind
    id: str
    place: Place | None  # of the files that changed
    gone: Session | None  # what the session was, if it has left that place


class Feed:
    """`wake` is called after each change, maybe under a lock, so it may only set a flag."""

    def __init__(self, wake: Callable[[], None] = lambda: None) -> None:
        self.number = 0  # of the newest change
        self._changes: deque[SessionChange] = deque(maxlen=_REMEMBERED)
        self._lock = threading.Lock()
        self._wake = wake

    def publish(
        self,
        kind: ChangeKind,
        session_id: str,
        place: Place | None = None,
        gone: Session | None = None,
    ) -> None:
        with self._lock:
            self.number += 1
            self._changes.append(SessionChange(self.number, kind, session_id, place, gone))
        self._wake()

    def since(self, number: int) -> tuple[list[SessionChange] | None, int]:
        """The changes after `number`, or None if some are forgotten; and the newest number."""
        with self._lock:
            if (count := self.number - number) > len(self._changes):
                return None, self.number
            return list(islice(reversed(self._changes), count))[::-1], self.number


class FeedReader:
    """One consumer's place in the feed. Not thread-safe."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._number = feed.number

    def take(self) -> list[SessionChange] | None:
        """What is new since the last call. After None, the consumer must look at everything."""
        changes, self._number = self._feed.since(self._number)
        return changes
