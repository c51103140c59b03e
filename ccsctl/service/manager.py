"""What systemd and launchd have in common."""

import sys
from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple

from ccsd.locations import Locations


def daemon_command() -> list[str]:
    """The interpreter is not resolved: its link is what leads to the virtual environment."""
    return [sys.executable, "-P", "-m", "ccsd"]


class Obstacle(NamedTuple):
    reason: str
    fix: str


class Manager(ABC):
    """One Claude home's service under one service manager."""

    title: str
    program: str
    name: str
    file: Path

    def __init__(self, locations: Locations) -> None:
        self.locations = locations
        self.command = [*daemon_command(), "--service"]
        self.roots = {*locations.roots, str(Path(locations.data).parent)}  # that lead to our data
        self.stem = "ccsd" if locations.name == "default" else f"ccsd-{locations.name}"

    @property
    def is_installed(self) -> bool:
        """A file of the same name may serve another CCSD_HOME, and is then not ours."""
        return self.file.is_file() and self._serves_our_data(self.file.read_bytes())

    @property
    def is_current(self) -> bool:
        return self.file.is_file() and self.file.read_bytes() == self.render()

    def obstacle(self) -> Obstacle | None:
        """What would keep a service that this manager accepts from running."""
        return None

    @abstractmethod
    def _serves_our_data(self, content: bytes) -> bool: ...

    @abstractmethod
    def render(self) -> bytes: ...

    @abstractmethod
    def check_reachable(self) -> None:
        """Raises CcsdError with the reason if this manager cannot run the service."""

    @abstractmethod
    def activate(self) -> None:
        """Take up the file as it is now, start the service afresh, and start it at each login."""

    @abstractmethod
    def is_enabled(self) -> bool: ...

    @abstractmethod
    def start(self) -> bool:
        """False if the manager would not."""

    @abstractmethod
    def stop(self) -> None:
        """Afterwards the manager restarts nothing. The process may still be on its way out."""

    @abstractmethod
    def remove(self) -> None:
        """Also when the manager cannot be reached."""

    @property
    @abstractmethod
    def where_errors_are(self) -> str: ...
