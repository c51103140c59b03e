"""Starts real daemons quickly, by fork, and can SIGKILL one at its nth change to the disk."""

import json
import os
import signal
import subprocess
import sys
import threading

_CHANGES = {"os.link", "os.symlink", "os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.utime"}


class Zygote:
    def __init__(self):
        pipe = subprocess.PIPE
        self._process = subprocess.Popen([sys.executable, __file__], stdin=pipe, stdout=pipe)

    def start(self, home, kill_at=None, thread="request", pause_at=None):
        """Returns once the daemon listens or has died. Only `thread`'s changes are counted.

        `pause_at` is an audit event and the end of a path. At the first such, it gets SIGSTOP.
        """
        from ccsctl.launch.connect import connect_if_running
        from tests.support.home import wait_for

        self._process.stdin.write(
            json.dumps([home.env, kill_at, thread, pause_at]).encode() + b"\n"
        )
        self._process.stdin.flush()
        pid = int(self._process.stdout.readline())

        def is_up_or_dead():
            if connection := connect_if_running(home.locations):
                connection.close()
            return connection or not _exists(pid)

        wait_for(is_up_or_dead)

    def close(self):
        self._process.communicate()


def _exists(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def _die_at(step, thread):
    def count(event, arguments):
        nonlocal step
        is_change = event in _CHANGES or (
            event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        )
        if is_change and threading.current_thread().name == thread:
            step -= 1
            if step < 0:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(count)


def _pause_at(wanted, ending, thread):
    def look(event, arguments):
        nonlocal ending
        if ending and event == wanted and str(arguments[0]).endswith(ending):
            if threading.current_thread().name == thread:
                ending = None
                signal.raise_signal(signal.SIGSTOP)

    sys.addaudithook(look)


def _serve():
    import ccsctl.relay_server  # noqa: F401
    import ccsd.daemon.requests
    import ccsd.daemon.server  # noqa: F401
    from ccsd.daemon.main import main

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    for line in sys.stdin:
        env, kill_at, thread, pause_at = json.loads(line)
        if pid := os.fork():
            print(pid, flush=True)
            continue
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDWR), 1)
        os.environ.clear()
        os.environ.update(env)
        if kill_at is not None:
            _die_at(kill_at, thread)
        if pause_at:
            _pause_at(*pause_at, thread)
        main()


if __name__ == "__main__":
    _serve()
