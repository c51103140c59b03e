"""The Claude Code plugin, installed by Claude Code itself from a marketplace in our data folder."""

import re
import shlex
import shutil
import sys
from functools import cached_property
from hashlib import sha256
from importlib.metadata import distribution
from os.path import normpath
from pathlib import Path
from typing import TypeVar

import msgspec

from ccsctl.service import shipped
from ccsctl.service.findings import Finding
from ccsctl.service.plugin_limits import FIRST_WITH_ALL, limits
from ccsctl.service.programs import output_of
from ccsd import __version__, files
from ccsd.errors import CcsdError
from ccsd.locations import Data, Locations
from ccsd.settings import load_settings

MARKETPLACE = "ccsd"
PLUGIN = f"ccs@{MARKETPLACE}"
_MARKETPLACE_FILE = ".claude-plugin/marketplace.json"
_SOURCE = "plugins/ccs"
_MANIFEST = f"{_SOURCE}/.claude-plugin/plugin.json"
_MODULE = f"{_SOURCE}/hooks/register.ts"
_WHEREABOUTS = f"{_SOURCE}/scripts/installed.sh"

T = TypeVar("T")


class Listed(msgspec.Struct):
    """A row of `claude plugin list --json`."""

    id: str
    version: str = ""
    scope: str = "user"
    enabled: bool = True


class _Marketplace(msgspec.Struct):
    name: str


class Plugin:
    def __init__(self, locations: Locations) -> None:
        self.folder = Path(locations.data, Data.MARKETPLACE)
        self.paths = [self.folder / _MARKETPLACE_FILE, self.folder / _SOURCE]  # all that we write
        self.claude = load_settings(locations.settings).claude_command
        self._locations = locations

    @property
    def has_claude(self) -> bool:
        return shutil.which(self.claude[0]) is not None

    def listed(self) -> Listed | None:
        rows = self._rows(Listed, "list")
        return next((row for row in rows if row.id == PLUGIN and row.scope == "user"), None)

    @property
    def version(self) -> str:
        """Claude Code renews its cached copy only when this changes, so it follows the content."""
        content = msgspec.msgpack.encode(self._content(), order="sorted")
        return f"{__version__}+{sha256(content).hexdigest()[:12]}"

    @cached_property
    def claude_version(self) -> tuple[int, ...] | None:
        found = re.search(r"(\d+)\.(\d+)\.(\d+)", output_of(*self.claude, "--version"))
        return tuple(map(int, found.groups())) if found else None

    def limits(self) -> list[Finding]:
        """What is off in this Claude Code, and why."""
        return list(limits(Path(self._locations.claude_home), self.claude_version))

    def install(self, enable: bool) -> None:
        self._write_marketplace()
        self._run("marketplace", "add", str(self.folder))
        if enable:
            self._run("install", PLUGIN)
        self._run("update", PLUGIN)

    def uninstall(self) -> bool:
        """False if Claude Code knew nothing of it."""
        if listed := self.listed():
            self._run("uninstall", PLUGIN)
        names = {marketplace.name for marketplace in self._rows(_Marketplace, "marketplace list")}
        if MARKETPLACE in names:
            self._run("marketplace", "remove", MARKETPLACE)
        return listed is not None or MARKETPLACE in names

    def _content(self) -> dict[str, bytes]:
        paths = [shipped.ROOT / _MARKETPLACE_FILE, *files.files_under(shipped.ROOT / _SOURCE)]
        content = {str(p.relative_to(shipped.ROOT)): p.read_bytes() for p in paths if p.is_file()}
        if self.claude_version and self.claude_version < FIRST_WITH_ALL:
            content[_MODULE] = re.sub(rb".*// newer only\n", b"", content[_MODULE])
        # Claude Code's own environment need not have our PATH or lead to our data.
        locations = self._locations
        content[_WHEREABOUTS] = (
            f"ccsctl={shlex.quote(ccsctl_path())}\n"
            f"installed={shlex.quote(str(self.folder))}\n"
            f"export CCSD_HOME={shlex.quote(locations.root)}\n"
            f"export XDG_CONFIG_HOME={shlex.quote(locations.config_home)}\n"
        ).encode(errors="surrogateescape")
        return content

    def _write_marketplace(self) -> None:
        """File by file, because open sessions run the plugin from this very folder."""
        content = self._content()
        manifest = msgspec.json.decode(content[_MANIFEST]) | {"version": self.version}
        content[_MANIFEST] = msgspec.json.format(msgspec.json.encode(manifest))
        for name, data in content.items():
            path = self.folder / name
            if not path.is_file() or path.read_bytes() != data:
                files.write_file(path, data)
            path.chmod(0o700 if data.startswith(b"#!") else 0o600)
        for path in list(files.files_under(self.folder / _SOURCE)):
            if path.is_file() and str(path.relative_to(self.folder)) not in content:
                path.unlink()

    def _run(self, *arguments: str) -> str:
        return output_of(*self.claude, "plugin", *arguments)

    def _rows(self, row: type[T], command: str) -> list[T]:
        try:
            rows = msgspec.json.decode(self._run(*command.split(), "--json"), type=list)
            return [msgspec.convert(each, row) for each in rows]
        except msgspec.DecodeError:
            raise CcsdError(f"cannot read what `claude plugin {command} --json` printed") from None


def ccsctl_path() -> str:
    """From the installer's record, as `pip install --user` puts it far from the interpreter."""
    recorded = (file for file in distribution("ccsd").files or () if file.name == "ccsctl")
    script = next(recorded, None)
    return normpath(str(script.locate())) if script else str(Path(sys.executable).parent / "ccsctl")
