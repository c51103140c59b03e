"""The one table of requests, and the envelope around their answers."""

import logging
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Union

import msgspec

from ccsd.claude.reader import UNDECODABLE
from ccsd.daemon.core import Daemon
from ccsd.daemon.handlers import changes, control, sessions
from ccsd.errors import CcsdError, describe
from ccsd.protocol import changes as change_requests
from ccsd.protocol import control as control_requests
from ccsd.protocol import sessions as session_requests
from ccsd.protocol.base import PROTOCOL, Failure, R, Reply, Request

HANDLERS: dict[type[Request[Any]], Callable[[Daemon, Any], Any]] = {
    control_requests.Ping: control.ping,
    control_requests.Stop: control.stop,
    control_requests.GetStatus: control.status,
    session_requests.ListSessions: sessions.list_sessions,
    session_requests.FindSessions: sessions.find,
    session_requests.GetInfo: sessions.info,
    session_requests.PrepareOpen: sessions.prepare_open,
    change_requests.Archive: changes.archive,
    change_requests.FlushPending: changes.flush_pending,
    change_requests.Restore: changes.restore,
    change_requests.Dedupe: changes.dedupe,
    change_requests.Delete: changes.delete,
    change_requests.Relocate: changes.relocate,
    change_requests.Adopt: changes.adopt,
    change_requests.VerifyCopies: changes.verify_copies,
    change_requests.Rename: changes.rename,
    change_requests.GetLog: changes.log,
}

for _name in ("search", "reading", "sharing", "snapshots", "hooks", "service"):
    if find_spec(_module := f"ccsd.daemon.handlers.{_name}"):
        HANDLERS |= import_module(_module).HANDLERS

# Answered in any protocol version, before the catalog is read, whatever the settings say.
_ALWAYS = (control_requests.Ping, control_requests.Stop)
_DECODER: msgspec.json.Decoder[Request[Any]] = msgspec.json.Decoder(Union[*HANDLERS])

log = logging.getLogger(__name__)


class _Version(msgspec.Struct):
    protocol: int = PROTOCOL
    request: str = ""


def answer(daemon: Daemon, request: Request[R]) -> R:
    try:
        if not isinstance(request, _ALWAYS):
            daemon.settings()
            daemon.catch_up()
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
