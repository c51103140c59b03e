import os
from contextlib import suppress

from ccsd import project_files
from ccsd.catalog import git
from ccsd.claude.hooks import HookInput, HookOutput
from ccsd.claude.layout import SESSION_ID
from ccsd.claude.reader import decode
from ccsd.daemon.core import Daemon
from ccsd.daemon.handlers import snapshots
from ccsd.errors import OutOfReach
from ccsd.protocol.hooks import Hook, IsPending, SetPending
from ccsd.protocol.snapshots import RecallItems
from ccsd.store import archiving


def hook(daemon: Daemon, request: Hook) -> HookOutput | None:
    given = decode(request.input.encode(), HookInput)
    if given is None or not SESSION_ID.fullmatch(given.session_id):
        return None
    # At SessionEnd too: the process has dropped its registry entry, but writes once more.
    if request.pid:
        daemon.view.presence.claim(request.pid, given.session_id)
    if request.event == "SessionStart" and given.source == "compact":
        return HookOutput.adding(snapshots.answer(daemon, RecallItems(given.session_id)).text)
    if request.event == "SessionStart" and os.path.isabs(given.cwd):
        _learn_repository(given.cwd)
    return None


def _learn_repository(directory: str) -> None:
    """For background work, which cannot ask ccsctl about a folder that the daemon may not read."""
    with suppress(OutOfReach):
        if project_files.is_dir(directory) and (repository := git.repository_of(directory)):
            git.config(repository)


def is_pending(daemon: Daemon, request: IsPending) -> bool:
    return archiving.is_pending(daemon.store, request.session_id)


def set_pending(daemon: Daemon, request: SetPending) -> bool:
    return archiving.set_pending(daemon.store, request.session_id, request.pending)
