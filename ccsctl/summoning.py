"""Connecting to the daemon, and starting it if need be. The launcher imports this module."""

import os

from ccsctl.connecting import connect_if_running
from ccsctl.wire import Connection
from ccsd.locations import Locations


def connect(locations: Locations) -> Connection:
    connection = connect_if_running(locations)
    if connection and os.path.exists(f"{locations.data}/welcomed"):
        return connection
    from ccsctl.starting import start_daemon, welcome

    if connection:
        welcome(locations)
    return connection or start_daemon(locations)
