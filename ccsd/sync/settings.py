"""What `sync init` and `sync join` record on this machine, and the key."""

import base64
import hashlib
import re
import secrets
from pathlib import Path

import msgspec

from ccsd import files
from ccsd.errors import CcsdError
from ccsd.locations import Data

_KEY = re.compile(r"[a-z2-7]{32}")
_OPTIONS = re.compile(r"""^(:?[^/:,]+),(?:"[^"]*"|'[^']*'|[^:])*""")


class SyncSettings(msgspec.Struct, kw_only=True):
    format: int = 1
    target: str
    name: str
    rclone: str
    env: dict[str, str]
    umask: int = 0o077  # the user's, since a shared folder may serve other accounts of theirs

    @property
    def shown_target(self) -> str:
        """Without the options of a connection string, which can hold a password."""
        return _OPTIONS.sub(r"\1", self.target)


def save(data: Path, settings: SyncSettings, key: str) -> None:
    files.write_file(data / Data.SYNC_KEY, f"{key}\n".encode())
    files.write_json(data / Data.SYNC_SETTINGS, settings)


def load(data: Path) -> tuple[SyncSettings, str]:
    try:
        settings = msgspec.json.decode((data / Data.SYNC_SETTINGS).read_bytes(), type=SyncSettings)
        if settings.format == 1:
            return settings, parse_key((data / Data.SYNC_KEY).read_text())
    except (OSError, ValueError, CcsdError):
        pass
    raise CcsdError(
        f"cannot read the settings or the key in {data / Data.SYNC}; run `ccsctl sync join` again"
    )


def new_key() -> str:
    return parse_key(base64.b32encode(secrets.token_bytes(20)).decode())


def parse_key(typed: str) -> str:
    """In the spelling that rclone gets, however it was copied."""
    letters = re.sub(r"[\W_]", "", typed).lower()
    if not _KEY.fullmatch(letters):
        raise CcsdError("that is not a key; one has eight groups of four characters", "refused")
    return "-".join(letters[start : start + 4] for start in range(0, len(letters), 4))


def key_digest(key: str) -> str:
    return hashlib.sha256(f"ccsd sync key {key}".encode()).hexdigest()[:16]
