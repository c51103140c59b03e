"""A background job that runs when it is woken or its own delay is over."""

import logging
import threading
from collections.abc import Callable

from ccsd.errors import CcsdError, describe

_AFTER_FAILURE = 10.0
_LONGEST_SLEEP = 3600.0

log = logging.getLogger(__name__)


class Worker:
    """`job` returns the seconds until its next run. `pause` lets a burst of wakes become one."""

    def __init__(
        self, name: str, job: Callable[[], float], stopping: threading.Event, pause: float
    ) -> None:
        self.problem: str | None = None
        self._job, self._stopping, self._pause = job, stopping, pause
        self._woken = threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        if not self._woken.is_set():
            self._woken.set()

    def join(self, timeout: float) -> None:
        self._woken.set()
        if self._thread.is_alive():
            self._thread.join(timeout)

    def _run(self) -> None:
        while not self._stopping.is_set():
            self._woken.clear()
            try:
                delay, self.problem = self._job(), None
            except Exception as error:
                delay, problem = _AFTER_FAILURE, f"{self._thread.name} failed: {describe(error)}"
                if problem != self.problem and not self._stopping.is_set():
                    log.error(problem, exc_info=not isinstance(error, (CcsdError, OSError)))
                self.problem = problem
            if not self._stopping.is_set() and self._woken.wait(min(delay, _LONGEST_SLEEP)):
                self._stopping.wait(self._pause)
