"""What the store does unasked: pending archives, dedupe, and transcripts that came back."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ccsd.catalog.session import Session
from ccsd.errors import CcsdError, describe
from ccsd.protocol.changes import Change
from ccsd.store import archiving, deduping
from ccsd.store.rejoining import is_in_parts, rejoin, sessions_in_parts
from ccsd.store.store import Store

# Claude Code that is killed leaves no event, so its process is polled.
_POLL_PENDING = 0.5
_POLL_OTHERS = 60.0
_RETRY_FAILED = 60.0

log = logging.getLogger(__name__)


class _Chore(NamedTuple):
    find: Callable[[], list[Session]]
    act: Callable[[list[Session]], list[Change]]
    poll: float


class Housekeeping:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._failed: dict[str, tuple[float, str]] = {}
        self._left_alone: set[str] = set()  # conflict files that could not be moved

    @property
    def problems(self) -> list[str]:
        return [f"cannot move {i[:8]}: {why}" for i, (_, why) in list(self._failed.items())]

    def _chores(self, dedupe: bool) -> Iterator[_Chore]:
        store = self._store
        yield _Chore(partial(sessions_in_parts, store), self._rejoin, _POLL_OTHERS)
        flush = partial(archiving.flush_pending, store)
        yield _Chore(partial(archiving.waiting, store), flush, _POLL_PENDING)
        if dedupe:
            act = partial(deduping.dedupe, store)
            yield _Chore(partial(deduping.duplicates, store), act, _POLL_OTHERS)

    def run(self, dedupe: bool) -> float:
        """Returns the seconds until it should run again, unless something changes first."""
        delay, considered = self._take_conflict_files() if dedupe else math.inf, set()
        for chore in self._chores(dedupe):
            waits = [(session, self._wait_for(session, chore.poll)) for session in chore.find()]
            considered |= {session.id for session, _ in waits}
            delay = min([delay, *(wait if wait > 0 else _POLL_PENDING for _, wait in waits)])
            if ready := [session for session, wait in waits if wait <= 0]:
                self._note_failures(chore.act(ready))
        self._failed = {i: failure for i, failure in self._failed.items() if i in considered}
        return delay

    def outstanding(self, dedupe: bool) -> int:
        """How many sessions will move within seconds."""
        sessions = (session for chore in self._chores(dedupe) for session in chore.find())
        lone = self._store.catalog.lone_conflict_files() if dedupe else []
        return len({*lone} - self._left_alone) + sum(
            session.id not in self._failed and self._wait_for(session, math.inf) < math.inf
            for session in sessions
        )

    def _take_conflict_files(self) -> float:
        delay = math.inf
        for path in self._store.catalog.lone_conflict_files():
            try:
                if (wait := deduping.seconds_until_settled(path)) > 0:
                    delay = min(delay, wait)
                elif path not in self._left_alone:
                    deduping.archive_conflict_file(self._store, Path(path))
            except (OSError, CcsdError) as error:
                self._left_alone.add(path)
                log.warning("cannot archive a conflict file: %s", describe(error))
        return delay

    def _wait_for(self, session: Session, poll: float) -> float:
        verdict = self._store.conversation_verdict(session)
        retry_in = self._failed.get(session.id, (0, ""))[0] - time.monotonic()
        return (
            retry_in if verdict.liveness == "closed" else max(retry_in, verdict.settles_in or poll)
        )

    def _rejoin(self, sessions: list[Session]) -> list[Change]:
        def rejoin_one(session: Session) -> list[Change]:
            if session.place == "home" and is_in_parts(store, session):
                rejoin(store, session)
            return []

        store = self._store
        with store.changing():
            return [change for session in sessions for change in store.attempt(session, rejoin_one)]

    def _note_failures(self, changes: list[Change]) -> None:
        for change in changes:
            # One that Claude Code has just opened has not failed: it waits like any open one.
            if change.outcome == "refused" and change.liveness == "closed":
                self._failed[change.id] = time.monotonic() + _RETRY_FAILED, change.reason
                log.warning("cannot move %s: %s", change.id, change.reason)
