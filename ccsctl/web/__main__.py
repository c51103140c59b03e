"""The viewer in the background. Its one argument is the descriptor of a listening socket."""

import os
import socket
import sys

from ccsctl.web.instance import Instance
from ccsctl.web.serving import prepare
from ccsd.locations import Locations

if __name__ == "__main__":
    locations = Locations(os.environ)
    instance, listener = Instance(locations), socket.socket(fileno=int(sys.argv[1]))
    server = prepare(locations, instance.claim(listener).token, instance.state)
    print("ready", flush=True)
    server.run([listener])
