from ccsd.catalog.session import Session
from ccsd.daemon.core import Daemon
from ccsd.errors import CcsdError
from ccsd.protocol.changes import Change
from ccsd.protocol.sync import (
    GetSyncStatus,
    InitSync,
    JoinSync,
    LeaveSync,
    Membership,
    SyncNow,
    SyncStatus,
)


def set_up(daemon: Daemon, request: InitSync | JoinSync) -> Membership:
    return daemon.sync.set_up(request)


def now(daemon: Daemon, request: SyncNow) -> SyncStatus:
    syncer, policy = daemon.sync.required(), daemon.keeping_policy()
    daemon.wake()
    daemon.copy_worker.flush(policy)
    while daemon.copy_worker.outstanding(policy) and not daemon.keeper.problem:
        if daemon.stopping.wait(0.02):
            raise CcsdError("the daemon is stopping; try again", "unavailable")
    daemon.copy_worker.flush(policy)
    try:
        syncer.now(request.check)
    finally:
        daemon.finish_erasing()
    return daemon.sync.status()


def status(daemon: Daemon, _request: GetSyncStatus) -> SyncStatus:
    return daemon.sync.status()


def leave(daemon: Daemon, request: LeaveSync) -> SyncStatus:
    last = daemon.sync.leave(request.force)
    daemon.finish_erasing()
    return last


def bring_here(
    daemon: Daemon, sessions: list[Session], directory: str | None, anyway: bool, force: bool
) -> tuple[list[Session], list[Change]]:
    """For `open` and `restore`. Returns each session as it is now, and what was brought."""
    if (syncer := daemon.sync.syncer) is None:
        return sessions, []
    from ccsd.sync.handover import bring_here

    return bring_here(daemon.store, syncer, sessions, directory, anyway, force)
