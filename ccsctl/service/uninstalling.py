"""`ccsctl uninstall`. Nothing is removed until every archived session is back."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ccsctl import text
from ccsctl.daemon_process import daemon_held_off, merge_other_stores
from ccsctl.requests import Ask
from ccsctl.service import data_inventory
from ccsctl.service.managers import installed_service
from ccsctl.service.plugin import MARKETPLACE, PLUGIN, Plugin
from ccsctl.service.reports import Report
from ccsctl.service.systemd import Systemd
from ccsd import data_folders
from ccsd.errors import CcsdError, describe
from ccsd.locations import Data, Locations
from ccsd.protocol.changes import Change, Restore
from ccsd.protocol.sessions import ListSessions
from ccsd.protocol.sync import SyncNow

# Dedupe can archive a session between the restore and the stop, but never a restored one.
_ROUNDS = 4


@dataclass
class Removal:
    locations: Locations
    ask: Ask
    restore_expired: bool
    erase_copies: bool
    confirm: Callable[[str], bool]

    def __post_init__(self) -> None:
        self._data, self._home = Path(self.locations.data), Path(self.locations.claude_home)
        self._plugin = Plugin(self.locations)

    def plan(self) -> Iterator[Report]:
        """From the files alone, since starting a daemon could move something."""
        data = self._data
        copies = data_inventory.sort_copies(data, [self._home, data / Data.ARCHIVE])
        restored = len(data_inventory.archived(data))
        if self.restore_expired:
            restored, copies.expired = restored + len(copies.expired), []
        counts = _counts(restored, len(data_inventory.pending(data)))
        yield Report("sessions", "planned", "would restore {} and cancel {}".format(*counts))
        if self._plugin.folder.is_dir() or (self._plugin.has_claude and self._plugin.listed()):
            yield Report("plugin", "planned", f"would run `claude plugin uninstall {PLUGIN}`")
        if service := installed_service(self.locations):
            yield Report("service", "planned", f"would stop and remove {service.file}")
        yield Report("data", "planned", f"would remove the caches, logs and spare copies in {data}")
        if self.erase_copies and copies.only:
            yield Report("copies", "planned", f"would erase {_described(copies)}")
        yield from self._what_stays(data_inventory.SortedCopies() if self.erase_copies else copies)

    def run(self) -> Iterator[Report]:
        if self.locations.other_data_folders():
            merge_other_stores(self.locations)
        if self._owes_deletions():
            with suppress(CcsdError):
                self.ask(SyncNow())
        changes = self._restore_expired() if self.restore_expired else []
        for _ in range(_ROUNDS):
            if self._not_back():
                changes += self.ask(Restore(everything=True))
            _stop_if_refused(changes)
            with daemon_held_off(self.locations):
                if not self._not_back():
                    outcomes = [change.outcome for change in changes]
                    counts = _counts(outcomes.count("restored"), outcomes.count("cancelled"))
                    yield Report("sessions", "done", "restored {} and cancelled {}".format(*counts))
                    yield from self._remove()
                    return
        raise CcsdError(
            f"nothing was removed, because {self._not_back()[0]} did not go back; "
            "`ccsctl doctor` may say why"
        )

    def _owes_deletions(self) -> bool:
        return any(self._data.glob(f"{Data.SYNC_ERASURES}/[!.]*"))

    def _not_back(self) -> list[Path]:
        data = self._data
        return [
            *data_inventory.unsettled_moves(data),
            *data_inventory.archived(data),
            *data_inventory.pending(data),
        ]

    def _restore_expired(self) -> list[Change]:
        expired = self.ask(ListSessions(states=["expired"], headless=True))
        return self.ask(Restore([session.id for session in expired])) if expired else []

    def _remove(self) -> Iterator[Report]:
        doomed, erased = [], None
        if self.erase_copies and (copies := self._sort_copies()).only:
            if not self.confirm(f"Erase {_described(copies)}? There is no other copy."):
                raise CcsdError("nothing was removed", "refused")
            doomed, erased = copies.only, _described(copies)
        try:
            if self._remove_plugin():
                yield Report(
                    "plugin", "done", f"removed {PLUGIN}; in open sessions, /reload-plugins"
                )
            doomed += self._plugin.paths
        except CcsdError as error:
            fix = f"run `claude plugin marketplace remove {MARKETPLACE}`, then remove"
            yield Report("plugin", "failed", f"{describe(error)}; {fix} {self._plugin.folder}")
        if service := installed_service(self.locations):
            service.remove()
            yield Report("service", "done", f"removed {service.file}")
        data_inventory.remove(doomed)
        copies = self._sort_copies()  # only now: Claude Code's cleanup may have run meanwhile
        data_inventory.erase(self.locations, copies.spare)
        yield Report("data", "done", f"removed the caches, logs and spare copies in {self._data}")
        if erased:
            yield Report("copies", "done", f"erased {erased}")
        yield from self._what_stays(copies)

    def _sort_copies(self) -> data_inventory.SortedCopies:
        return data_inventory.sort_copies(self._data, [self._home])

    def _remove_plugin(self) -> bool:
        plugin = self._plugin
        return (plugin.has_claude or plugin.folder.is_dir()) and plugin.uninstall()

    def _what_stays(self, copies: data_inventory.SortedCopies) -> Iterator[Report]:
        if copies.only:
            yield Report(
                "copies",
                "left",
                f"{self._data / Data.KEPT} has the only copy of {_described(copies)}. "
                "`zstd -d` opens the files; `ccsctl uninstall` takes "
                f"{'--restore-expired or ' if copies.expired else ''}--erase-copies",
            )
        if (key := self._data / Data.SYNC_KEY).exists():
            yield Report("sync", "left", f"the backup, and its key in {key}")
        if self._owes_deletions():
            yield Report("sync", "left", "deleted sessions in the backup, until `ccsctl sync now`")
        for path in data_inventory.strangers(self._data, self._plugin.paths):
            yield Report("file", "left", str(path))
        for home, data in data_folders.other_homes(self.locations).items():
            if archived := data_inventory.archived(data):
                what = text.count(len(archived), "archived session")
                yield Report("data", "left", f"{data} has {what} of the folder that was at {home}")
        if container := data_folders.store_of_a_container(self.locations):
            yield Report("data", "left", f"{container} is a container's; run uninstall there too")
        if Path(self.locations.settings).exists():
            yield Report("settings", "left", self.locations.settings)
        if any((drop_ins := Systemd(self.locations).drop_ins).glob("*")):
            detail = f"{drop_ins} has your changes to the unit; a later install would use them"
            yield Report("settings", "left", detail)


def _stop_if_refused(changes: list[Change]) -> None:
    if refused := [f"{c.id[:8]}: {c.reason}" for c in changes if c.outcome == "refused"]:
        heading = f"nothing was removed, because {text.count(len(refused), 'session')}"
        raise CcsdError("\n  ".join([f"{heading} cannot go back:", *refused]), "refused")


def _counts(restored: int, cancelled: int) -> tuple[str, str]:
    return text.count(restored, "session"), text.count(cancelled, "pending archive")


def _described(copies: data_inventory.SortedCopies) -> str:
    kinds = (
        ("{}", copies.expired, "expired session"),
        ("{}", copies.trashed, "trashed session"),
        ("lost or earlier files of {}", copies.fuller, "session"),
        ("{} that ccsd cannot read", copies.unreadable, "session"),
    )
    return ", ".join(form.format(text.count(len(n), noun)) for form, n, noun in kinds if n)
