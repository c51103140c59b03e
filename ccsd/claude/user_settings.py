"""What in Claude Code's own settings keeps a plugin from loading."""

from pathlib import Path

import msgspec

from ccsd.claude.reader import decode


class _Settings(msgspec.Struct, rename="camel"):
    disable_all_hooks: bool = False


def disables_hooks(home: str) -> bool:
    try:
        settings = decode(Path(home, "settings.json").read_bytes(), _Settings)
    except OSError:
        return False
    return bool(settings and settings.disable_all_hooks)
