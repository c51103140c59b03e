"""Sync as the daemon holds it. Until it is set up, none of the rest is even imported."""

import math
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from ccsd.catalog.session import Session
from ccsd.errors import CcsdError, describe
from ccsd.kept.policy import Policy
from ccsd.locations import Data, Locations
from ccsd.protocol.sync import InitSync, JoinSync, Membership, SyncStatus
from ccsd.store.store import Store

if TYPE_CHECKING:
    from ccsd.sync.syncer import Syncer


class Sync:
    def __init__(
        self,
        store: Store,
        locations: Locations,
        policy: Callable[[], Policy],
        wake: Callable[[], None],
    ) -> None:
        self.syncer: Syncer | None = None
        self._store, self._locations, self._policy, self._wake = store, locations, policy, wake
        self._broken: str | None = None
        self._switching = threading.Lock()
        store.before_erasing.append(self._note_erasure)

    @property
    def is_set_up(self) -> bool:
        names = Data.SYNC_SETTINGS, Data.SYNC_KEY
        return any((self._store.data / name).exists() for name in names)

    def load(self, cached: list[Session]) -> None:
        """A fault here must not keep the rest of ccsd from working."""
        self._broken = None
        if self.is_set_up:
            from ccsd.sync.syncer import Syncer

            try:
                self.syncer = Syncer(self._store, self._locations, self._policy, cached)
            except (OSError, CcsdError) as error:
                self._broken = describe(error)

    def required(self) -> "Syncer":
        if self.syncer is None:
            advice = "sync is not set up; `ccsctl sync init` or `ccsctl sync join` does that"
            raise CcsdError(self._broken or advice, "refused")
        return self.syncer

    def run(self) -> float:
        return syncer.run() if (syncer := self.syncer) else math.inf

    def stop(self) -> None:
        if syncer := self.syncer:
            syncer.stop()

    def status(self) -> SyncStatus:
        if syncer := self.syncer:
            return syncer.status()
        return SyncStatus(failure=self._broken, has_stopped=bool(self._broken))

    def other_holders(self, sessions: list[Session]) -> list[str]:
        return syncer.receiver.other_holders(sessions) if (syncer := self.syncer) else []

    def set_up(self, request: InitSync | JoinSync) -> Membership:
        from ccsd.sync import joining

        with self._switching:
            if self.syncer:
                target = self.syncer.settings.shown_target
                raise CcsdError(f"this machine syncs with {target} already", "refused")
            membership = joining.set_up(self._locations, request)
            self.load([])
        self._wake()
        return membership

    def leave(self, force: bool) -> SyncStatus:
        from ccsd.sync import joining

        with self._switching:
            last = self.status()
            if not self._broken:
                self.required().leave(force)
            self.syncer = self._broken = None
            joining.forget(self._store.data)
        return last

    def _note_erasure(self, session: Session, is_by_request: bool) -> None:
        if syncer := self.syncer:
            syncer.note_erasure(session, is_by_request)
        elif self._broken:  # or the session would come back once sync works again
            from ccsd.sync import erasures

            erasures.record(self._store, session, is_by_request)
