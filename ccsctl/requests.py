"""Typed requests over the socket."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol, cast

import msgspec

from ccsctl.launch.connect import connect, connect_if_running, reply_to
from ccsctl.launch.wire import Connection
from ccsd import __version__
from ccsd.errors import CcsdError, OutOfReach
from ccsd.locations import Locations
from ccsd.protocol.base import R, Reply, Request, result_type
from ccsd.protocol.changes import TakeNotice
from ccsd.protocol.control import Ping


class Ask(Protocol):
    def __call__(self, request: Request[R], /) -> R: ...


class Requester:
    """Thread-safe: each request has its own connection. Starts the daemon if none runs.

    `tell` is given the notice of sessions that have vanished, after the first real request.
    """

    def __init__(self, locations: Locations, tell: Callable[[str], None] | None = None) -> None:
        self._locations, self._tell = locations, tell
        self._knows_version = False

    def ask(self, request: Request[R]) -> R:
        if not self._knows_version:
            self._replace_older_daemon()
            self._knows_version = True
        result = self._exchange(connect(self._locations), request)
        if (tell := self._tell) and not isinstance(request, Ping):
            self._tell = None
            with suppress(CcsdError):
                if notice := exchange(connect(self._locations), TakeNotice()):
                    tell(notice)
        return result

    def ask_if_running(self, request: Request[R]) -> R:
        """For what repeats by itself, which must not undo `ccsctl stop`."""
        if (connection := connect_if_running(self._locations)) is None:
            raise CcsdError("the daemon has stopped", "unavailable")
        return self._exchange(connection, request)

    def _exchange(self, connection: Connection, request: Request[R]) -> R:
        try:
            return exchange(connection, request)
        except CcsdError as error:
            if error.code != OutOfReach.CODE:
                raise
            from ccsd.snapshots.answering import ANSWERS, Snapshots

            if type(request) not in ANSWERS:
                raise
        return cast(R, Snapshots(self._locations.data, self.ask_if_running).answer(request))

    def _replace_older_daemon(self) -> None:
        running = exchange(connect(self._locations), Ping()).version
        if _numbers(running) < _numbers(__version__):
            from ccsctl.daemon_process import stop_daemon

            stop_daemon(self._locations)


def exchange(connection: Connection, request: Request[R]) -> R:
    """Closes the connection."""
    try:
        frames = reply_to(connection, [msgspec.json.encode(request)])
    except UnicodeError:
        raise CcsdError("an argument or the current directory is not valid UTF-8") from None
    except OSError as error:
        raise CcsdError(f"lost the daemon: {error}; try again", "unavailable") from None
    finally:
        connection.close()
    reply = msgspec.json.decode(frames[0], type=cast(Any, Reply)[result_type(type(request))])
    if reply.error:
        raise CcsdError(reply.error.message, reply.error.code)
    return cast(R, reply.result)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdigit()]
