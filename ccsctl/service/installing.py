"""`ccsctl install`. Each part is tried whatever became of the others."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from ccsctl.daemon_process import stop_daemon
from ccsctl.launch.connect import connect_if_running
from ccsctl.requests import Ask, exchange
from ccsctl.service.manager import Manager
from ccsctl.service.managers import installed_service, reachable_manager
from ccsctl.service.plugin import PLUGIN, Plugin
from ccsctl.service.reports import Report
from ccsd import __version__, files
from ccsd.errors import CcsdError, describe
from ccsd.locations import Locations
from ccsd.protocol.control import GetStatus
from ccsd.protocol.service import GetOrigin

_ANSWER_TIMEOUT = 45.0


@dataclass
class Installation:
    locations: Locations
    ask: Ask
    dry_run: bool
    refresh: bool  # after an update: restart, renew what is installed, and add nothing

    def run(self, service: bool, plugin: bool) -> Iterator[Report]:
        parts: list[tuple[str, bool, Callable[[], Report]]] = [
            ("service", service, self._service),
            ("daemon", True, self._daemon),
            ("plugin", plugin, self._plugin),
        ]
        if self.refresh and not self.dry_run:
            stop_daemon(self.locations)
        for part, is_wanted, install in parts:
            try:
                if is_wanted:
                    yield install()
            except (CcsdError, OSError) as error:
                yield Report(part, "failed", describe(error))

    def _service(self) -> Report:
        if self.refresh and not installed_service(self.locations):
            return Report("service", "skipped", "not installed; the daemon starts on demand")
        try:
            manager = reachable_manager(self.locations)
        except CcsdError as error:
            detail = f"no service manager, so the daemon will start on demand ({error})"
            return Report("service", "skipped", detail)
        if obstacle := manager.obstacle():
            detail = f"the daemon will start on demand, as {obstacle.reason}.\nFix: {obstacle.fix}."
            return Report("service", "skipped", detail)
        content = manager.render()
        if self.dry_run:
            detail = f"would write {manager.file}, and have {manager.title} start it"
            return Report("service", "planned", detail)
        if not (manager.is_current and manager.is_enabled() and self._service_answers()):
            self.locations.create()
            files.write_file(manager.file, content)
            manager.activate()
            self._wait_for(manager)
        return Report("service", "done", f"{manager.title} starts {manager.file} at each login")

    def _service_answers(self) -> bool:
        with suppress(CcsdError):
            if connection := connect_if_running(self.locations, timeout=2):
                origin = exchange(connection, GetOrigin())
                return origin.is_service and origin.version == __version__
        return False

    def _wait_for(self, manager: Manager) -> None:
        deadline = time.monotonic() + _ANSWER_TIMEOUT
        while not self._service_answers():
            if time.monotonic() > deadline:
                raise CcsdError(f"{manager.name} does not answer; see {manager.where_errors_are}")
            time.sleep(0.05)

    def _daemon(self) -> Report:
        if self.dry_run:
            return Report("daemon", "planned", f"would look after {self.locations.claude_home}")
        status = self.ask(GetStatus())
        detail = f"ccsd {status.version} looks after {status.claude_home} as process {status.pid}"
        return Report("daemon", "done", detail)

    def _plugin(self) -> Report:
        plugin = Plugin(self.locations)
        if not plugin.has_claude:
            detail = (
                f"`{plugin.claude[0]}` was not found; put it on PATH or set `client` in "
                f"{self.locations.settings}, then run `ccsctl install` again"
            )
            return Report("plugin", "skipped", detail)
        if self.refresh and not (plugin.folder.is_dir() and plugin.listed()):
            return Report("plugin", "skipped", "`ccsctl install` has not installed it")
        if self.dry_run:
            detail = f"would write {plugin.folder}, and run `claude plugin install {PLUGIN}`"
            return Report("plugin", "planned", detail)
        self.locations.create()
        plugin.install(enable=not self.refresh)
        lines = [f"{PLUGIN} is installed; in open sessions, /reload-plugins"]
        lines += [f"But {limit.detail}. Fix: {limit.fix}." for limit in plugin.limits()]
        return Report("plugin", "done", "\n".join(lines))
