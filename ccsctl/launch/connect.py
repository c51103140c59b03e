"""Connecting to the daemon, and starting it if need be."""

import os

from ccsctl.launch.wire import Connection
from ccsd.errors import CcsdError, describe
from ccsd.locations import Data, Locations

HANDSHAKE_TIMEOUT = 10.0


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
        raise CcsdError(
            f"the daemon does not answer at {locations.socket}; `ccsctl stop` ends it",
            "unavailable",
        ) from None
    except OSError as error:
        raise CcsdError(f"cannot reach the daemon: {describe(error)}", "unavailable") from None
