"""This machine's index, and how much of it has reached the target."""

import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from ccsd import files
from ccsd.locations import Data, Locations
from ccsd.sync import index
from ccsd.sync.index import Index
from ccsd.sync.target import IndexFile


class State(msgspec.Struct, kw_only=True):
    format: int = index.FORMAT
    index: Index
    disk: str  # tells a copy of this file from the original
    sent: int = 0  # the number of the last index that is known to have arrived
    written: list[str] = []  # the paths of that index and of the attempts since
    stale: list[str] = []  # what that index lists as superseded; the next one removes it
    is_changed: bool = True  # since that index
    audited_at: float = 0  # reset by a deletion, whose files the audit removes

    @property
    def owes_audit(self) -> bool:
        return not self.audited_at

    def has_twin(self, listed: list[IndexFile]) -> bool:
        """Whether another machine writes under our id, as a clone of the whole disk would."""
        ours = (file for file in listed if file.machine == self.index.machine)
        return any(file.number >= self.sent and file.path not in self.written for file in ours)


class StateFiles:
    def __init__(self, locations: Locations, name: str) -> None:
        self._data, self._home, self._name = Path(locations.data), locations.user_home, name

    def load(self) -> State:
        state = index.read(self._data / Data.SYNC_STATE, State)
        return state if state and state.disk == self._disk() else self.begin_anew(state)

    def begin_anew(self, earlier: State | None) -> State:
        """As a new machine. What the earlier one wrote stays, as any other machine's does."""
        own = Index(
            machine=secrets.token_hex(8),
            name=self._name,
            home=os.path.realpath(self._home),
            joined_at=time.time(),
            deletions=earlier.index.deletions if earlier else [],
        )
        self.save(state := State(index=own, disk=self._disk(), audited_at=time.time()))
        return state

    def save(self, state: State) -> None:
        files.write_file(self._data / Data.SYNC_STATE, index.encode(state))

    def _disk(self) -> str:
        system_id = ""
        with suppress(OSError):
            system_id = Path("/etc/machine-id").read_text(errors="replace").strip()
        folder = self._data / Data.SYNC
        return f"{system_id} {folder.stat().st_ino} {os.path.realpath(folder)!a}"
