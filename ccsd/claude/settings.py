"""What ccsd needs from Claude Code's own settings: the user's, and an organisation's."""

import getpass
from collections import ChainMap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from ccsd import system
from ccsd.claude.reader import decode

DEFAULT_RETENTION_DAYS = 30
_GUARD = "cc-plugin-sec-default@builtin"

T = TypeVar("T")


class _Settings(msgspec.Struct, rename="camel"):
    cleanup_period_days: float | None = None


class Retention(NamedTuple):
    """How long Claude Code keeps a transcript after its last change."""

    days: float = DEFAULT_RETENTION_DAYS
    is_managed: bool = False  # set by an organisation, which the user cannot override


class PluginRules(msgspec.Struct, rename="camel"):
    """The settings that turn parts of a user's plugin off."""

    disable_all_hooks: bool = False
    allow_managed_hooks_only: bool = False
    allowed_mcp_servers: list[Any] | None = None
    denied_mcp_servers: list[dict[str, Any]] = msgspec.field(default_factory=list)
    plugin_configs: dict[str, dict[str, Any]] = msgspec.field(default_factory=dict)

    @property
    def allows_managed_mods_only(self) -> bool:
        match self.plugin_configs.get(_GUARD):
            case {"options": {"allowManagedModsOnly": value}}:
                return value is not False
        return False

    def denies_server(self, name: str) -> bool:
        return any(entry.get("serverName") == name for entry in self.denied_mcp_servers)


def user_plugin_rules(home: Path) -> PluginRules:
    return _converted(_read(home / "settings.json"), PluginRules)


def managed_plugin_rules(home: Path) -> PluginRules | None:
    """None if no organisation manages this Claude Code."""
    merged = dict(ChainMap(*map(_read, _managed_files(home))))
    return _converted(merged, PluginRules) if merged else None


def retention(home: Path) -> Retention:
    for path in _managed_files(home):
        if (days := _retention_days(path)) is not None and days >= 1:
            return Retention(days, is_managed=True)
    days = _retention_days(home / "settings.json")
    return Retention() if days is None else Retention(days)


def _retention_days(path: Path) -> float | None:
    return _converted(_read(path), _Settings).cleanup_period_days


def _managed_files(home: Path) -> Iterator[Path]:
    """The one with the highest precedence first."""
    yield home / "remote-settings.json"  # the copy of what the organisation's server sent
    folder = Path("/etc/claude-code")
    if system.IS_MACOS:
        folder = Path("/Library/Application Support/ClaudeCode")
        for user in (getpass.getuser(), ""):
            yield Path("/Library/Managed Preferences", user, "com.anthropic.claudecode.plist")
    yield from sorted(folder.glob("managed-settings.d/[!.]*.json"), reverse=True)
    yield folder / "managed-settings.json"


def _read(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        content = path.read_bytes()
        if path.suffix == ".plist":
            import plistlib

            return msgspec.convert(plistlib.loads(content), dict[str, Any])
        return decode(content, dict[str, Any]) or {}
    return {}


def _converted(settings: dict[str, Any], kind: type[T]) -> T:
    try:
        return msgspec.convert(settings, kind)
    except msgspec.ValidationError:
        return kind()
