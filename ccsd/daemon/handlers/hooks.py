from ccsd.claude.hooks import AddedContext, HookInput, HookOutput
from ccsd.claude.layout import SESSION_ID
from ccsd.claude.reader import decode
from ccsd.daemon.core import Daemon
from ccsd.daemon.handlers import snapshots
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
        if text := snapshots.recall(daemon, RecallItems(given.session_id)).text:
            return HookOutput(AddedContext(request.event, text))
    return None


def is_pending(daemon: Daemon, request: IsPending) -> bool:
    return archiving.is_pending(daemon.store, request.session_id)


def set_pending(daemon: Daemon, request: SetPending) -> bool:
    return archiving.set_pending(daemon.store, request.session_id, request.pending)
