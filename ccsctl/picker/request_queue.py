"""Requests off the screen's thread, so that a slow answer never holds up a key."""

import queue
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from ccsd.errors import CcsdError, describe

T = TypeVar("T")
Deliver = Callable[[Callable[[], None]], None]  # has a function called on the screen's thread

_REST_PER_WORK = 10
_LONGEST_REST = 3.0


class RequestQueue:
    """Runs jobs in turn. Its thread is a daemon, so leaving does not wait for a query."""

    def __init__(self, deliver: Deliver, latest_only: bool) -> None:
        self._deliver, self._latest_only = deliver, latest_only
        self._jobs: queue.Queue[tuple[Any, Any, Any]] = queue.Queue()
        self._rested_at = 0.0
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def is_busy(self) -> bool:
        return self._jobs.unfinished_tasks > 0

    @property
    def is_rested(self) -> bool:
        """For work that no one asked for, so that repeating a slow search stays cheap."""
        return time.monotonic() >= self._rested_at

    def run(
        self, job: Callable[[], T], done: Callable[[T], None], failed: Callable[[str], None]
    ) -> None:
        self._jobs.put((job, done, failed))

    def finish(self) -> None:
        self._jobs.join()

    def _work(self) -> None:
        while True:
            job, done, failed = self._jobs.get()
            if not self._latest_only or self._jobs.empty():
                began = time.monotonic()
                outcome = _attempt(job, done, failed)
                now = time.monotonic()
                self._rested_at = now + min((now - began) * _REST_PER_WORK, _LONGEST_REST)
                self._deliver(outcome)
            self._jobs.task_done()


def _attempt(
    job: Callable[[], T], done: Callable[[T], None], failed: Callable[[str], None]
) -> Callable[[], None]:
    try:
        return partial(done, job())
    except (CcsdError, OSError) as error:
        return partial(failed, describe(error))
    except Exception as error:  # a dead thread would leave the picker waiting
        return partial(failed, repr(error))
