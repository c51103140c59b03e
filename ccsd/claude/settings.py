"""What ccsd needs from Claude Code's own settings: the user's, and an organisation's."""

import getpass
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from ccsd import system
from ccsd.claude.reader import decode

DEFAULT_RETENTION_DAYS = 30


class _Settings(msgspec.Struct, rename="camel"):
    disable_all_hooks: bool = False
    cleanup_period_days: float | None = None


class Retention(NamedTuple):
    """How long Claude Code keeps a transcript after its last change."""

    days: float = DEFAULT_RETENTION_DAYS
    is_managed: bool = False  # set by an organisation, which the user cannot override


def disables_hooks(home: str) -> bool:
    return _read(Path(home, "settings.json")).disable_all_hooks


def retention(home: Path) -> Retention:
    for path in _managed_files(home):
        if (days := _read(path).cleanup_period_days) is not None and days >= 1:
            return Retention(days, is_managed=True)
    days = _read(home / "settings.json").cleanup_period_days
    return Retention() if days is None else Retention(days)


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


def _read(path: Path) -> _Settings:
    with suppress(OSError, ValueError):
        content = path.read_bytes()
        if path.suffix == ".plist":
            import plistlib

            return msgspec.convert(plistlib.loads(content), _Settings)
        return decode(content, _Settings) or _Settings()
    return _Settings()
