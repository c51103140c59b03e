"""Setting this machine up for a new or an existing backup, and undoing that."""

import os
import shutil
import socket
from contextlib import suppress
from pathlib import Path

from ccsd import files
from ccsd.errors import CcsdError
from ccsd.locations import Data, Locations
from ccsd.protocol.sync import InitSync, JoinSync, Membership
from ccsd.sync import settings
from ccsd.sync.settings import SyncSettings
from ccsd.sync.target import Target

_LONGEST_NAME = 40


def set_up(locations: Locations, request: InitSync | JoinSync) -> Membership:
    """Changes nothing here unless the target works."""
    name = " ".join((request.name or socket.gethostname().partition(".")[0] or "unnamed").split())
    if request.name is not None and not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise CcsdError(f"a machine's name needs 1 to {_LONGEST_NAME} characters", "bad_request")
    chosen = SyncSettings(
        target=request.target,
        name=name,
        rclone=request.rclone,
        env=request.env,
        umask=request.umask,
    )
    _require_place(locations, request.target)
    key = settings.parse_key(request.key) if isinstance(request, JoinSync) else settings.new_key()
    target, data = Target(locations, chosen, key), Path(locations.data)
    _require_no_other_key(data, key)
    try:
        if isinstance(request, JoinSync):
            target.require_backup()
        else:
            target.require_no_backup()
    finally:
        (data / Data.RCLONE_LOCK).unlink(missing_ok=True)
    _clear(data)
    try:
        settings.save(data, chosen, key)  # first, so that no backup is made whose key is nowhere
        if isinstance(request, InitSync):
            target.create()
    except (OSError, CcsdError):
        _clear(data)
        raise
    return Membership(chosen.shown_target, name, key if isinstance(request, InitSync) else None)


def _require_place(locations: Locations, target: str) -> None:
    if not os.path.isabs(target):
        if ":" not in target:
            raise CcsdError("a target is an absolute path or an rclone remote", "bad_request")
    elif not os.path.isdir(os.path.dirname(target)):
        raise CcsdError(f"{os.path.dirname(target)} is not a folder; is it connected?", "not_found")
    elif Path(target).resolve().is_relative_to(Path(locations.data).resolve()):
        raise CcsdError("a backup cannot lie in ccsd's own data folder", "refused")


def _require_no_other_key(data: Path, key: str) -> None:
    path, present = data / Data.SYNC_KEY, key
    with suppress(FileNotFoundError, ValueError, CcsdError):
        present = settings.parse_key(path.read_text())
    if present != key:
        advice = "join that one, or keep the key and run `ccsctl sync leave`"
        raise CcsdError(f"{path} is the key of another backup; {advice}", "refused")


def _clear(data: Path) -> None:
    """All but the deletions that have yet to reach the backup."""
    for name in (Data.SYNC_SETTINGS, Data.SYNC_KEY, Data.SYNC_STATE, Data.SYNCED, Data.RCLONE_LOCK):
        (data / name).unlink(missing_ok=True)
    shutil.rmtree(data / Data.SYNC_MACHINES, ignore_errors=True)
    files.remove_empty_folders([data / Data.SYNC])


def forget(data: Path) -> None:
    _clear(data)
    shutil.rmtree(data / Data.SYNC, ignore_errors=True)
