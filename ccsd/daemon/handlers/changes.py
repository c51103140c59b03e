from collections.abc import Collection
from pathlib import Path

import msgspec

from ccsd import data_folders
from ccsd.catalog import projects
from ccsd.catalog.session import Session
from ccsd.daemon.core import Daemon
from ccsd.daemon.handlers.sync import bring_here
from ccsd.errors import CcsdError
from ccsd.kept import notices
from ccsd.locations import Data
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
    TakeNotice,
    VerifyCopies,
)
from ccsd.protocol.sessions import Scope, SessionRow, State
from ccsd.store import adopting, archiving, deduping, deleting, relocating, renaming, restoring


def _resolve_all(
    daemon: Daemon,
    refs: list[str],
    scope: Scope | None,
    ids_only: bool = False,
    prefer: Collection[State] = (),
) -> list[Session]:
    """All before any is acted on, so that one bad reference changes nothing."""
    if not refs:
        raise CcsdError("name at least one session", "bad_request")
    sessions = (daemon.view.resolve(ref, scope, ids_only=ids_only, prefer=prefer) for ref in refs)
    return list({session.key: session for session in sessions}.values())


def archive(daemon: Daemon, request: Archive) -> list[Change]:
    view, reason = daemon.view, "by request"
    if request.older_than_seconds is None:
        sessions = _resolve_all(daemon, request.refs, request.scope, request.ids_only)
    else:
        reason, in_scope = "past the age that was asked for", view.sessions(request.scope, True)
        sessions = archiving.older_than(daemon.store, in_scope, request.older_than_seconds)
    return archiving.archive(
        daemon.store, sessions, reason, force=request.force, dry_run=request.dry_run
    )


def flush_pending(daemon: Daemon, _request: FlushPending) -> list[Change]:
    sessions = archiving.waiting(daemon.store)
    daemon.store.wait_until_quiet(sessions)
    return archiving.flush_pending(daemon.store, sessions)


def restore(daemon: Daemon, request: Restore) -> list[Change]:
    if request.everything:
        return restoring.restore_everything(daemon.store)
    directory = request.directory and relocating.existing_directory(request.directory)
    restorable: list[State] = ["pending", "archived", "expired", "remote"]
    sessions = _resolve_all(daemon, request.refs, request.scope, prefer=restorable)
    sessions, brought = bring_here(daemon, sessions, directory, request.anyway, force=False)
    done = {change.id for change in brought if directory in (None, change.project)}
    rest = [session for session in sessions if session.id not in done]
    return brought + restoring.restore(daemon.store, rest, directory)


def dedupe(daemon: Daemon, request: Dedupe) -> list[Change]:
    in_scope = daemon.view.sessions(request.scope, exact=True)
    return deduping.dedupe_now(daemon.store, in_scope, request.dry_run)


def delete(daemon: Daemon, request: Delete) -> Deletion:
    if request.refs or request.scope is None:
        sessions = _resolve_all(daemon, request.refs, request.scope)
    elif not (sessions := projects.below(daemon.catalog.sessions(), request.scope)):
        raise CcsdError(f"no session was held in {request.scope.project}", "not_found")
    elsewhere = daemon.sync.other_holders(sessions)
    result = deleting.delete(
        daemon.store,
        sessions,
        force=request.force,
        dry_run=request.dry_run,
        is_project=request.is_project or not request.refs,
    )
    result.may_remain_in += (f"the Claude home of {machine}" for machine in elsewhere)
    daemon.finish_erasing()
    deleted = [change.id for change in result.sessions if change.outcome == "deleted"]

    def held_in(data: Path) -> list[str]:
        return [i for i in deleted if any(data.glob(f"{Data.KEPT}/*/{i}"))]

    homes = data_folders.homes_sharing_projects(daemon.locations)
    result.other_homes = {home: ids for home, data in homes.items() if (ids := held_in(data))}
    if (data := data_folders.store_of_a_container(daemon.locations)) and held_in(data):
        result.may_remain_in.append(f"{data}, a container's store; run `ccsctl delete` there too")
    return result


def relocate(daemon: Daemon, request: Relocate) -> Relocation:
    return relocating.relocate(
        daemon.store, request.old, request.new, force=request.force, dry_run=request.dry_run
    )


def adopt(daemon: Daemon, request: Adopt) -> Adoption:
    user_home, store = daemon.locations.user_home, daemon.store
    places = adopting.ccs_directories(user_home, store.home, request.ccs_directory)
    return adopting.adopt(store, places)


def verify_copies(daemon: Daemon, _request: VerifyCopies) -> list[str]:
    return daemon.copy_worker.verify()


def rename(daemon: Daemon, request: Rename) -> SessionRow:
    session = daemon.view.resolve(request.ref, request.scope)
    return daemon.view.row(renaming.rename(daemon.store, session, request.name, request.dry_run))


def take_notice(daemon: Daemon, _request: TakeNotice) -> str:
    return notices.take_notice(daemon.store.copies) if daemon.can_list.is_set() else ""


def log(daemon: Daemon, request: GetLog) -> list[LogEntry]:
    return [
        msgspec.structs.replace(
            entry, title=s.title if (s := daemon.catalog.get(entry.id)) else None
        )
        for entry in daemon.store.history.last(request.limit)
    ]
