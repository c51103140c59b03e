"""The service as a launch agent on macOS."""

import os
import sys
import time
from pathlib import Path

from ccsctl.service import shipped
from ccsctl.service.manager import Manager, Obstacle
from ccsctl.service.programs import output_of, succeeds
from ccsd import system
from ccsd.errors import CcsdError
from ccsd.locations import Data, Locations

# launchd refuses a label for some seconds after `bootout` has returned.
_RELEASE_TIMEOUT = 20.0


class Launchd(Manager):
    title, program = "launchd", "launchctl"

    def __init__(self, locations: Locations) -> None:
        super().__init__(locations)
        self.name = f"local.{self.stem}"
        self.file = Path(locations.user_home, "Library", "LaunchAgents", f"{self.name}.plist")
        self._domain = f"gui/{os.getuid()}"
        self._target = f"{self._domain}/{self.name}"
        self._errors = f"{locations.data}/{Data.START_LOG}"

    def obstacle(self) -> Obstacle | None:
        locations = self.locations
        elsewhere = "install ccsd elsewhere, such as by `uv tool install .`, then `ccsctl install`"
        for what, paths, fix in (
            ("the program", (sys.prefix, sys.executable, __file__), elsewhere),
            ("the Claude home", (locations.claude_home,), "move it, then `ccsctl install`"),
            ("ccsd's data", (locations.data,), "move it, then `ccsctl install`"),
        ):
            home = os.path.realpath(locations.user_home)
            if any(system.is_guarded_by_macos(os.path.realpath(path), home) for path in paths):
                where = "a folder that macOS keeps launch agents out of, such as Documents"
                return Obstacle(f"{what} lies in {where}", fix)
        return None

    def _serves_our_data(self, content: bytes) -> bool:
        from html import escape

        roots = (escape(root, quote=False) for root in self.roots)
        return any(os.fsencode(f"<string>{root}</string>") in content for root in roots)

    def render(self) -> bytes:
        import plistlib

        agent = plistlib.loads((shipped.ROOT / "launchd" / "ccsd.plist").read_bytes())
        agent["Label"] = self.name
        agent["ProgramArguments"] = self.command
        agent["EnvironmentVariables"] = self.locations.environment()
        agent["StandardErrorPath"] = self._errors
        try:
            return plistlib.dumps(agent)
        except ValueError:
            raise CcsdError(
                "launchd cannot use a path that has control characters or is not UTF-8"
            ) from None

    def check_reachable(self) -> None:
        if not succeeds("launchctl", "print", self._domain):
            raise CcsdError("launchd runs agents only while you are logged in at the screen")

    def activate(self) -> None:
        self.stop()  # launchd reads the file only when it loads it
        output_of("launchctl", "enable", self._target)
        deadline = time.monotonic() + _RELEASE_TIMEOUT
        while True:
            try:
                return self._load()
            except CcsdError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.5)

    def _load(self) -> None:
        output_of("launchctl", "bootstrap", self._domain, str(self.file))
        succeeds("launchctl", "kickstart", self._target)  # RunAtLoad alone may be put off

    def is_enabled(self) -> bool:
        return succeeds("launchctl", "print", self._target)

    def start(self) -> bool:
        try:
            if not succeeds("launchctl", "kickstart", self._target):
                self._load()
        except CcsdError:
            return False
        return True

    def stop(self) -> None:
        # `kill` would leave KeepAlive in force. The file is loaded again at the next login.
        succeeds("launchctl", "bootout", self._target)

    def remove(self) -> None:
        self.stop()
        self.file.unlink()

    @property
    def where_errors_are(self) -> str:
        return self._errors
