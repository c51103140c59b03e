"""The one table of requests, and the envelope around their answers."""

import logging
from collections.abc import Callable
from typing import Any, Union

import msgspec

from ccsd.claude.reader import UNDECODABLE
from ccsd.daemon.core import Daemon
from ccsd.daemon.handlers import (
    activity,
    changes,
    control,
    edits,
    hooks,
    open,
    picker,
    pinning,
    projects,
    reading,
    search,
    service,
    sessions,
    sharing,
    snapshots,
    sync,
    usage,
)
from ccsd.errors import CcsdError, describe
from ccsd.protocol.activity import ListOpen
from ccsd.protocol.base import PROTOCOL, Failure, R, Reply, Request
from ccsd.protocol.changes import (
    Adopt,
    Archive,
    Dedupe,
    Delete,
    FlushPending,
    GetLog,
    Relocate,
    Rename,
    Restore,
    TakeNotice,
    VerifyCopies,
)
from ccsd.protocol.control import GetStatus, Ping, Stop
from ccsd.protocol.edits import (
    Blame,
    BlameCommit,
    GetChanges,
    GetVersion,
    ListKnownFiles,
    ListVersions,
    Rebuild,
)
from ccsd.protocol.hooks import Hook, IsPending, SetPending
from ccsd.protocol.open import PrepareOpen
from ccsd.protocol.picker import Browse
from ccsd.protocol.pinning import Pin
from ccsd.protocol.projects import ListProjects
from ccsd.protocol.reading import GetBrief, GetDropped, ReadConversation
from ccsd.protocol.search import Search
from ccsd.protocol.service import Diagnose, GetOrigin
from ccsd.protocol.sessions import FindSessions, GetInfo, ListSessions
from ccsd.protocol.sharing import FinishImport, GetShareSource, PrepareImport
from ccsd.protocol.snapshots import (
    GetContextSettings,
    GetPlaces,
)
from ccsd.protocol.sync import GetSyncStatus, InitSync, JoinSync, LeaveSync, SyncNow
from ccsd.protocol.usage import GetDigest, GetUsage
from ccsd.snapshots.answering import ANSWERS

HANDLERS: dict[type[Request[Any]], Callable[[Daemon, Any], Any]] = {
    Ping: control.ping,
    Stop: control.stop,
    GetStatus: control.status,
    ListSessions: sessions.list_sessions,
    FindSessions: sessions.find,
    GetInfo: sessions.info,
    PrepareOpen: open.prepare_open,
    Browse: picker.browse,
    ListProjects: projects.list_projects,
    ListOpen: activity.list_open,
    Pin: pinning.pin,
    GetUsage: usage.usage,
    GetDigest: usage.digest,
    Archive: changes.archive,
    FlushPending: changes.flush_pending,
    Restore: changes.restore,
    Dedupe: changes.dedupe,
    Delete: changes.delete,
    Relocate: changes.relocate,
    Adopt: changes.adopt,
    VerifyCopies: changes.verify_copies,
    Rename: changes.rename,
    TakeNotice: changes.take_notice,
    GetLog: changes.log,
    Search: search.search,
    ReadConversation: reading.read,
    GetBrief: reading.brief,
    GetDropped: reading.dropped,
    Blame: edits.blame,
    BlameCommit: edits.blame_commit,
    GetChanges: edits.changes,
    ListVersions: edits.list_versions,
    GetVersion: edits.get_version,
    ListKnownFiles: edits.known_files,
    Rebuild: edits.rebuild,
    GetShareSource: sharing.share_source,
    PrepareImport: sharing.prepare_import,
    FinishImport: sharing.finish_import,
    **dict.fromkeys(ANSWERS, snapshots.answer),
    GetPlaces: snapshots.places,
    GetContextSettings: snapshots.settings,
    InitSync: sync.set_up,
    JoinSync: sync.set_up,
    SyncNow: sync.now,
    GetSyncStatus: sync.status,
    LeaveSync: sync.leave,
    Hook: hooks.hook,
    IsPending: hooks.is_pending,
    SetPending: hooks.set_pending,
    GetOrigin: service.origin,
    Diagnose: service.diagnose,
}

# Answered before the catalog is read, whatever the settings say.
_ALWAYS = (Ping, Stop, TakeNotice)
# Answered from the catalog alone.
_LISTS = (ListSessions, FindSessions, Browse)
_DECODER: msgspec.json.Decoder[Request[Any]] = msgspec.json.Decoder(Union[*HANDLERS])

log = logging.getLogger(__name__)


class _Version(msgspec.Struct):
    protocol: int = PROTOCOL
    request: str = ""


def answer(daemon: Daemon, request: Request[R]) -> R:
    try:
        if not isinstance(request, _ALWAYS):
            daemon.settings()
            (daemon.catch_up_to_list if isinstance(request, _LISTS) else daemon.catch_up)()
        result: R = HANDLERS[type(request)](daemon, request)
    except OSError as error:
        raise CcsdError(describe(error)) from error
    return result


def reply_to(daemon: Daemon, message: bytes) -> bytes:
    try:
        return msgspec.json.encode({"ok": True, "result": answer(daemon, _decode(message))})
    except CcsdError as error:
        return failure(error.code, str(error))
    except Exception as error:
        log.exception("a request failed")
        return failure("internal", f"{type(error).__name__}; see {daemon.locations.log}")


def failure(code: str, message: str) -> bytes:
    printable = message.encode(errors="replace").decode()
    return msgspec.json.encode(Reply(False, error=Failure(code, printable)))


def _decode(message: bytes) -> Request[Any]:
    try:
        head = msgspec.json.decode(message, type=_Version)
        if head.protocol != PROTOCOL and head.request not in ("ping", "stop"):
            wanted = head.protocol
            raise CcsdError(f"this daemon speaks protocol {PROTOCOL}, not {wanted}", "protocol")
        return _DECODER.decode(message)
    except UNDECODABLE as error:
        raise CcsdError(f"bad request: {str(error)[:300]}", "bad_request") from None
