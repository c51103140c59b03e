"""The service as a unit of the user's systemd."""

import os
import re
from pathlib import Path
from string import Template

from ccsctl.service import shipped
from ccsctl.service.manager import Manager
from ccsctl.service.programs import output_of, succeeds
from ccsd.errors import CcsdError
from ccsd.locations import Locations


def _systemctl() -> tuple[str, ...]:
    """After `su`, under cron and in some ssh logins, the manager runs but the variable is unset."""
    runtime = f"/run/user/{os.getuid()}"
    if not os.environ.get("XDG_RUNTIME_DIR") and os.path.isdir(f"{runtime}/systemd"):
        return "/usr/bin/env", f"XDG_RUNTIME_DIR={runtime}", "systemctl", "--user"
    return "systemctl", "--user"


class Systemd(Manager):
    title, program = "systemd", "systemctl"

    def __init__(self, locations: Locations) -> None:
        super().__init__(locations)
        self.name = f"{self.stem}.service"
        self.file = Path(locations.config_home, "systemd", "user", self.name)
        self.drop_ins = self.file.with_name(f"{self.name}.d")

    def _serves_our_data(self, content: bytes) -> bool:
        lines = content.splitlines()
        return any(os.fsencode(_assignment("CCSD_HOME", root)) in lines for root in self.roots)

    def render(self) -> bytes:
        command = self.command
        if re.search(r"""["'\\]""", command[0]):  # systemd allows these only in arguments
            command = ["/usr/bin/env", *command]
        variables = self.locations.environment().items()
        template = Template((shipped.ROOT / "systemd" / "ccsd.service").read_text("utf-8"))
        return template.substitute(
            name=self.name,
            command=" ".join(map(_quoted, command)),
            environment="\n".join(_assignment(name, value) for name, value in variables),
        ).encode()

    def check_reachable(self) -> None:
        try:
            variables = output_of(*_systemctl(), "show-environment")
        except CcsdError as error:
            if os.path.isdir("/run/systemd/system"):  # the test of sd_booted(3)
                fix = "`loginctl enable-linger` starts your systemd outside a login"
                raise CcsdError(f"{error}; {fix}") from None
            raise
        # Under another HOME, a unit of the same name would replace the real home's.
        if home := re.search("^HOME=(/.*)", variables, re.M):
            if os.path.realpath(home[1]) != os.path.realpath(self.locations.user_home):
                raise CcsdError("the systemd that runs here has another home folder")

    def activate(self) -> None:
        # By path: the manager does not see an XDG_CONFIG_HOME that only the shell sets.
        output_of(*_systemctl(), "enable", "--force", str(self.file))
        output_of(*_systemctl(), "daemon-reload")
        succeeds(*_systemctl(), "reset-failed", self.name)  # earlier starts count towards the limit
        output_of(*_systemctl(), "restart", self.name)

    def is_enabled(self) -> bool:
        return succeeds(*_systemctl(), "is-enabled", "--quiet", self.name)

    def start(self) -> bool:
        return succeeds(*_systemctl(), "start", self.name)

    def stop(self) -> None:
        succeeds(*_systemctl(), "stop", "--no-block", self.name)

    def remove(self) -> None:
        succeeds(*_systemctl(), "disable", "--now", self.name)
        wants = self.file.parent / "default.target.wants"
        (wants / self.name).unlink(missing_ok=True)
        self.file.unlink(missing_ok=True)
        from ccsd import files  # late, as it loads msgspec, and each start of the daemon waits

        files.remove_empty_folders([wants, self.drop_ins])
        succeeds(*_systemctl(), "daemon-reload")
        succeeds(*_systemctl(), "reset-failed", self.name)

    @property
    def where_errors_are(self) -> str:
        return f"`journalctl --user -u {self.name}`"


def _assignment(name: str, value: str) -> str:
    return f"Environment={_quoted(f'{name}={value}')}"


def _quoted(word: str) -> str:
    """By systemd.syntax(7). `$` needs nothing, as the unit's `:` turns its expansion off."""
    if re.search("[\x00-\x1f\x7f\ud800-\udfff]", word):
        raise CcsdError(f"systemd cannot use {word!a}: it has control characters or is not UTF-8")
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'
