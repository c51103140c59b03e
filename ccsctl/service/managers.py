"""Which service manager there is. That is told by the programs on PATH, not by the platform."""

import shutil

from ccsctl.service.launchd import Launchd
from ccsctl.service.manager import Manager
from ccsctl.service.systemd import Systemd
from ccsd.errors import CcsdError
from ccsd.locations import Locations

_KINDS = (Launchd, Systemd)


def installed_service(locations: Locations) -> Manager | None:
    managers = (kind(locations) for kind in _KINDS)
    return next((manager for manager in managers if manager.is_installed), None)


def reachable_manager(locations: Locations) -> Manager:
    """Raises CcsdError with the reason if there is none."""
    for kind in _KINDS:
        if shutil.which(kind.program):
            manager = kind(locations)
            manager.check_reachable()
            return manager
    raise CcsdError("found neither systemctl nor launchctl")
