import time

import msgspec

from ccsd.catalog import projects
from ccsd.catalog.session import Session
from ccsd.daemon.core import Daemon
from ccsd.errors import CcsdError
from ccsd.protocol.changes import (
    Adopt,
    Adoption,
    Archive,
    Change,
    Dedupe,
    Delete,
    Deletion,
    FlushPending,
    GetLog,
    LogEntry,
    Relocate,
    Relocation,
    Rename,
    Restore,
    VerifyCopies,
)
from ccsd.protocol.sessions import Scope, SessionRow
from ccsd.store import adopting, archiving, deleting, relocating, renaming, restoring


def _resolve_all(
    daemon: Daemon, refs: list[str], scope: Scope | None, ids_only: bool = False
) -> list[Session]:
    """All before any is acted on, so that one bad reference changes nothing."""
    if not refs:
        raise CcsdError("name at least one session", "bad_request")
    sessions = (daemon.view.resolve(ref, scope, ids_only=ids_only) for ref in refs)
    return list({session.key: session for session in sessions}.values())


def archive(daemon: Daemon, request: Archive) -> list[Change]:
    view, reason = daemon.view, "by request"
    if request.older_than_seconds is None:
        sessions = _resolve_all(daemon, request.refs, request.scope, request.ids_only)
    else:
        cutoff = time.time() - request.older_than_seconds
        reason = "past the age that was asked for"
        sessions = [
            session
            for session in view.conversations(view.sessions(request.scope, exact=True), ["active"])
            if view.verdict(session).liveness != "open"
            and all(
                m.updated_at.timestamp() < cutoff
                for m in daemon.catalog.conversation(session)
                if m.summary.messages
            )
        ]
    changes = archiving.archive(
        daemon.store, sessions, reason, force=request.force, dry_run=request.dry_run
    )
    daemon.wake()  # a pending mark changes no file that is watched
    return changes


def flush_pending(daemon: Daemon, _request: FlushPending) -> list[Change]:
    sessions = archiving.waiting(daemon.store)
    daemon.store.wait_until_quiet(sessions)
    return archiving.flush_pending(daemon.store, sessions)


def restore(daemon: Daemon, request: Restore) -> list[Change]:
    if request.everything:
        return restoring.restore_everything(daemon.store)
    directory = request.directory and relocating.existing_directory(request.directory)
    sessions = _resolve_all(daemon, request.refs, request.scope)
    return restoring.restore(daemon.store, sessions, directory)


def dedupe(daemon: Daemon, request: Dedupe) -> list[Change]:
    store = daemon.store
    in_scope = {session.key for session in daemon.view.sessions(request.scope, exact=True)}
    sessions = [session for session in archiving.duplicates(store) if session.key in in_scope]
    if not request.dry_run:
        store.wait_until_quiet(sessions)
    changes = archiving.dedupe(store, sessions, request.dry_run)
    # The daemon may have got there first while this request waited.
    reported = {change.id for change in changes}
    taken = [s for s in sessions if s.id not in reported and store.current(s).place == "archive"]
    reasons = daemon.catalog.lineage().redundant
    return changes + [store.report(s, "archived", reasons.get(s.id, "")) for s in taken]


def delete(daemon: Daemon, request: Delete) -> Deletion:
    if request.refs or request.scope is None:
        sessions = _resolve_all(daemon, request.refs, request.scope)
    elif not (sessions := projects.below(daemon.catalog.sessions(), request.scope)):
        raise CcsdError(f"no session was held in {request.scope.project}", "not_found")
    return deleting.delete(
        daemon.store,
        sessions,
        force=request.force,
        dry_run=request.dry_run,
        is_project=request.is_project or not request.refs,
    )


def relocate(daemon: Daemon, request: Relocate) -> Relocation:
    return relocating.relocate(
        daemon.store, request.old, request.new, force=request.force, dry_run=request.dry_run
    )


def adopt(daemon: Daemon, request: Adopt) -> Adoption:
    user_home, store = daemon.locations.user_home, daemon.store
    result = adopting.adopt(
        store, adopting.ccs_directories(user_home, store.home, request.ccs_directory)
    )
    daemon.wake()
    return result


def verify_copies(daemon: Daemon, _request: VerifyCopies) -> list[str]:
    return daemon.copy_worker.verify()


def rename(daemon: Daemon, request: Rename) -> SessionRow:
    session = daemon.view.resolve(request.ref, request.scope)
    head = daemon.catalog.conversation(session)[0]
    if head is not session and head.place != "kept":  # lists show the head's name
        renaming.rename(daemon.store, head, request.name)
    return daemon.view.row(renaming.rename(daemon.store, session, request.name))


def log(daemon: Daemon, request: GetLog) -> list[LogEntry]:
    return [
        msgspec.structs.replace(
            entry, title=s.title if (s := daemon.catalog.get(entry.id)) else None
        )
        for entry in daemon.store.history.last(request.limit)
    ]
