"""Where this program came from, and what installed it.

The name `ccsd` in the package index is someone else's, so no command here installs by name.
"""

import sys
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

import msgspec

from ccsd.errors import CcsdError

Installer = Literal["pip", "uv pip", "uv tool", "pipx"]


class _Vcs(msgspec.Struct):
    vcs: str
    commit_id: str
    requested_revision: str | None = None


class _Directory(msgspec.Struct):
    editable: bool = False


class InstallSource(msgspec.Struct):
    """direct_url.json, by PEP 610."""

    url: str
    subdirectory: str | None = None
    vcs_info: _Vcs | None = None
    dir_info: _Directory | None = None

    @property
    def local_path(self) -> Path | None:
        parts = urlsplit(self.url)
        return Path(unquote(parts.path)) if parts.scheme == "file" else None

    @property
    def requirement(self) -> list[str]:
        url = self.url
        if vcs := self.vcs_info:
            revision = f"@{vcs.requested_revision}" if vcs.requested_revision else ""
            url = f"{vcs.vcs}+{url}{revision}"
        if self.subdirectory:
            url += f"#subdirectory={self.subdirectory}"
        return ["--editable", url] if self.dir_info and self.dir_info.editable else [url]


@dataclass
class Provenance:
    installer: Installer
    source: InstallSource | None
    version: str
    prefix: Path

    @classmethod
    def read(cls) -> "Provenance":
        package, prefix = distribution("ccsd"), Path(sys.prefix)
        installer: Installer = "pip"
        # In another tool's environment, upgrading or removing the tool would hit that one.
        if prefix.name.startswith("ccsd") and (prefix / "uv-receipt.toml").exists():
            installer = "uv tool"
        elif prefix.name.startswith("ccsd") and (prefix / "pipx_metadata.json").exists():
            installer = "pipx"
        elif (package.read_text("INSTALLER") or "").strip() == "uv":
            installer = "uv pip"
        recorded = package.read_text("direct_url.json")
        source = msgspec.json.decode(recorded, type=InstallSource) if recorded else None
        return cls(installer, source, package.version, prefix)

    @property
    def release(self) -> str:
        vcs = self.source and self.source.vcs_info
        return f"{self.version} ({vcs.commit_id[:7]})" if vcs else self.version

    @property
    def environment(self) -> dict[str, str]:
        """Leads the installer to this very installation."""
        if self.installer == "uv tool":
            return {"UV_TOOL_DIR": str(self.prefix.parent)}
        return {"PIPX_HOME": str(self.prefix.parents[1])} if self.installer == "pipx" else {}

    def upgrade_commands(self) -> list[list[str]]:
        if self.source is None:
            raise CcsdError(
                "this installation does not record its source, and `ccsd` in the package index "
                "is another project. Install again from the repository, then run `ccsctl install`"
            )
        if (path := self.source.local_path) and not path.exists():
            raise CcsdError(
                f"ccsd was installed from {path}, which is gone. "
                "Install again from the repository, then run `ccsctl install`"
            )
        requirement, tool = self.source.requirement, self.prefix.name
        # pip brings new dependencies, but keeps our old code unless its version has changed.
        forced = ["install", "--force-reinstall", "--no-deps", *requirement]
        afresh = ["--reinstall-package", "ccsd"]
        match self.installer:
            case "uv tool":
                return [["uv", "tool", "upgrade", *afresh, tool]]
            case "pipx":
                return [["pipx", "upgrade", tool], ["pipx", "runpip", tool, *forced]]
            case "uv pip":
                afresh += ["--upgrade-package", "ccsd"]
                return [["uv", "pip", "install", "--python", sys.executable, *afresh, *requirement]]
            case "pip":
                pip = [sys.executable, "-m", "pip"]
                return [[*pip, "install", *requirement], [*pip, *forced]]

    def removal_command(self) -> list[str]:
        return {
            "uv tool": ["uv", "tool", "uninstall", self.prefix.name],
            "pipx": ["pipx", "uninstall", self.prefix.name],
            "uv pip": ["uv", "pip", "uninstall", "--python", sys.executable, "ccsd"],
            "pip": [sys.executable, "-m", "pip", "uninstall", "ccsd"],
        }[self.installer]
