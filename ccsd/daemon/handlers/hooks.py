from ccsd.claude.hooks import AddedContext, HookInput, HookOutput
from ccsd.claude.layout import SESSION_ID
from ccsd.claude.reader import decode
from ccsd.daemon.core import Daemon
from ccsd.daemon.handlers import changes, snapshots
from ccsd.errors import CcsdError
from ccsd.protocol.changes import Restore
from ccsd.protocol.hooks import Hook, IsPending, SetPending
from ccsd.protocol.snapshots import RecallItems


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
    session = daemon.catalog.get(request.session_id)
    if session is None:
        return request.session_id in daemon.store.pending
    return daemon.view.state(session) == "pending"


def set_pending(daemon: Daemon, request: SetPending) -> bool:
    store, session_id = daemon.store, request.session_id
    if is_pending(daemon, IsPending(session_id)) == request.pending:
        return False
    if not request.pending and daemon.catalog.get(session_id):
        for change in changes.restore(daemon, Restore([session_id])):
            if change.outcome == "refused":
                raise CcsdError(change.reason, "refused")
        return True
    with store.changing():
        (store.pending.add if request.pending else store.pending.discard)(session_id)
        action = "pending" if request.pending else "cancelled"
        store.history.add(action, session_id, "by request, from inside the session")
    daemon.wake()
    return True
