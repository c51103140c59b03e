"""`ccsctl doctor`. A check that fails never keeps the others from running."""

import os
import platform
import stat
from collections.abc import Iterator
from dataclasses import dataclass

from ccsctl.launch.connect import connect_if_running
from ccsctl.requests import Ask
from ccsctl.service import health
from ccsctl.service.findings import Finding, note, ok, problem
from ccsctl.service.managers import installed_service, reachable_manager
from ccsctl.service.plugin import PLUGIN, Plugin
from ccsctl.service.privacy import impersonal
from ccsctl.service.provenance import Provenance
from ccsd import __version__
from ccsd.errors import CcsdError, describe
from ccsd.locations import Locations
from ccsd.protocol.changes import VerifyCopies
from ccsd.protocol.control import GetStatus
from ccsd.protocol.service import Diagnose, GetOrigin
from ccsd.settings import load_settings

_PATIENCE = 3.0
_INSTALL = "`ccsctl install`"


@dataclass
class Doctor:
    locations: Locations
    ask: Ask
    ccs_directory: str | None
    _daemon_answers: bool = False
    _has_settings: bool = False

    def examine(self) -> Iterator[Finding]:
        restart = "`ccsctl stop`, then `ccsctl start`; <data>/daemon.log may say more"
        checks = (
            ("program", self._program, "install ccsd again"),
            ("settings", self._settings, "correct or remove that file"),
            ("daemon", self._daemon, restart),
            ("socket", self._socket, "make <data> a folder of your own, with mode 700"),
            ("service", self._service, _INSTALL),
            ("plugin", self._plugin, "see that `claude plugin list` works, then " + _INSTALL),
            ("daemon", self._health, restart),
        )
        for name, check, fix in checks:
            try:
                yield from map(self._impersonal, check())
            except (CcsdError, OSError) as error:
                yield self._impersonal(problem(name, describe(error), fix))

    def _impersonal(self, finding: Finding) -> Finding:
        finding.detail = impersonal(finding.detail, self.locations)
        finding.fix = finding.fix and impersonal(finding.fix, self.locations)
        return finding

    def _program(self) -> Iterator[Finding]:
        provenance = Provenance.read()
        system = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
        yield ok("program", f"ccsd {provenance.release} by {provenance.installer}; {system}")

    def _settings(self) -> Iterator[Finding]:
        try:
            load_settings(self.locations.settings)
        except CcsdError:  # its message can quote the file
            raise CcsdError("cannot use <settings>; `ccsctl list` says why") from None
        self._has_settings = True
        yield ok("settings", "valid" if os.path.exists(self.locations.settings) else "the defaults")

    def _daemon(self) -> Iterator[Finding]:
        # Other requests wait without a limit, so a hung daemon must be found out first.
        if connection := connect_if_running(self.locations, _PATIENCE):
            try:
                connection.request([b'{"request":"ping"}'], _PATIENCE)
            except TimeoutError:
                raise CcsdError(f"the daemon does not answer within {_PATIENCE:g} s") from None
            finally:
                connection.close()
        if not self._has_settings:
            yield problem("daemon", "refuses requests", "see the settings above")
            return
        origin = self.ask(GetOrigin())
        self._daemon_answers = True
        if origin.version == __version__:
            yield ok("daemon", "answers" if connection else "was not running, and has started")
        else:
            detail = f"is ccsd {origin.version}, and this ccsctl is {__version__}"
            yield note("daemon", detail, "remove the older installation, then " + _INSTALL)

    def _socket(self) -> Iterator[Finding]:
        socket, is_private = self.locations.socket, True
        places = {os.path.dirname(socket): "the socket's folder", self.locations.data: "<data>"}
        places |= {socket: "<socket>", self.locations.events_socket: "the events socket"}
        for path, name in places.items():
            if not os.path.exists(path):
                continue
            status = os.stat(path)
            if status.st_uid != os.getuid():
                is_private = False
                yield problem("socket", f"{name} belongs to another user", "`chown` it to you")
            elif (mode := stat.S_IMODE(status.st_mode)) & 0o077:
                is_private = False
                fix = "`ccsctl stop`, then `ccsctl start`, which makes it private"
                yield problem("socket", f"{name} is open to other users (mode {mode:o})", fix)
        if is_private and os.path.exists(socket):
            yield ok("socket", "only you can use it")

    def _service(self) -> Iterator[Finding]:
        service = installed_service(self.locations)
        try:
            manager = reachable_manager(self.locations)
        except CcsdError as error:
            if service:
                detail = f"installed, but {service.title} is out of reach: {error}"
                yield note("service", detail, "run `ccsctl doctor` in a login session")
            else:
                yield ok("service", "no service manager, so the daemon starts on demand")
            return
        if obstacle := manager.obstacle():
            yield note("service", f"cannot be installed, as {obstacle.reason}", obstacle.fix)
        elif service is None:
            yield note("service", "not installed, so the daemon starts only on demand", _INSTALL)
        elif not service.is_current:
            yield problem("service", "was written by another installation, or edited", _INSTALL)
        elif not service.is_enabled():
            yield problem("service", f"{service.title} has it disabled or unloaded", _INSTALL)
        elif self._daemon_answers and not self.ask(GetOrigin()).is_service:
            detail = "is not running; this daemon started on demand"
            yield problem("service", detail, f"{_INSTALL}; see {service.where_errors_are}")
        else:
            yield ok("service", f"{service.title} has {service.name} enabled")

    def _plugin(self) -> Iterator[Finding]:
        if not self._has_settings:
            return
        plugin = Plugin(self.locations)
        if not plugin.has_claude:
            fix = "put `claude` on PATH, or set `client` in <settings>"
            yield note("plugin", "Claude Code was not found", fix)
            return
        try:
            listed, limits = plugin.listed(), plugin.limits()
        except CcsdError:  # its message has the `client` setting, which may carry a token
            raise CcsdError("Claude Code does not list its plugins") from None
        if listed is None:
            yield note("plugin", "not installed", _INSTALL)
        elif not listed.enabled:
            yield note("plugin", "disabled", f"`claude plugin enable {PLUGIN}`")
        elif not plugin.folder.is_dir():
            detail = (
                "installed from elsewhere, so it needs ccsctl on PATH and a current Claude Code"
            )
            yield note("plugin", detail, _INSTALL)
        elif listed.version != plugin.version:
            detail = "was installed by another version or copy of ccsd, or for another Claude Code"
            yield problem("plugin", detail, _INSTALL)
        else:
            yield ok("plugin", f"{PLUGIN} is enabled and current")
        if listed and listed.enabled:
            yield from limits

    def _health(self) -> Iterator[Finding]:
        if not self._daemon_answers:
            return
        damaged = self.ask(VerifyCopies())
        status, diagnosis = self.ask(GetStatus(self.ccs_directory)), self.ask(Diagnose())
        yield health.watches(status)
        yield from health.registry(status, diagnosis)
        yield from health.projects(diagnosis)
        yield health.retention(status, diagnosis)
        yield from health.store(status, diagnosis, damaged)
        yield from health.index(status)
        yield from health.sync(status.sync)
        yield from health.records(diagnosis)
        yield from health.remaining(status, diagnosis)
