"""Connecting to the daemon, starting it if need be, and waiting for its reply."""

import os

from ccsctl.launch.wire import Connection
from ccsd.errors import CcsdError, describe
from ccsd.locations import Data, Locations

HANDSHAKE_TIMEOUT = 10.0
_PING_EVERY, _PING_TIMEOUT = 5.0, 15.0


def connect(locations: Locations) -> Connection:
    if locations.other_data_folders():
        from ccsctl.daemon_process import merge_other_stores

        merge_other_stores(locations)
    connection = connect_if_running(locations)
    if connection and os.path.exists(f"{locations.data}/{Data.WELCOMED}"):
        return connection
    from ccsctl.daemon_process import start_daemon, welcome

    if connection:
        welcome(locations)
    return connection or start_daemon(locations)


def connect_if_running(
    locations: Locations, timeout: float = HANDSHAKE_TIMEOUT
) -> Connection | None:
    try:
        if not locations.socket.startswith(locations.data):
            locations.check_socket_folder()
        return Connection(locations.socket, timeout)
    except (FileNotFoundError, ConnectionError):
        return None
    except PermissionError as error:
        raise CcsdError(
            f"may not use the daemon's socket at {locations.socket} ({error.strerror}). "
            "Inside Claude Code's sandbox use the plugin's tools, or run ccsctl outside it",
            "unavailable",
        ) from None
    except (TimeoutError, BlockingIOError):
        raise _no_answer(locations.socket) from None
    except OSError as error:
        raise CcsdError(f"cannot reach the daemon: {describe(error)}", "unavailable") from None


def reply_to(connection: Connection, frames: list[bytes]) -> list[bytes]:
    """A request may rightly take minutes, so it has as long as the daemon still answers pings."""
    connection.send([b"", *frames])
    while True:
        if connection.is_readable(_PING_EVERY):
            if (reply := connection.next_reply()) is not None:
                return reply
        # One that is stopping has removed its socket, and closes this connection shortly.
        elif not (_answers_ping(connection.path) or connection.is_readable(_PING_EVERY)):
            raise _no_answer(connection.path)


def _answers_ping(path: str) -> bool:
    try:
        connection = Connection(path, _PING_TIMEOUT)
        try:
            return bool(connection.request([b'{"request":"ping"}'], _PING_TIMEOUT))
        finally:
            connection.close()
    except OSError:
        return False


def _no_answer(path: str) -> CcsdError:
    return CcsdError(f"the daemon does not answer at {path}; `ccsctl stop` ends it", "unavailable")
