"""How soon an event arrives, and what twenty writing sessions cost."""

import random
import statistics
import threading
import time
from contextlib import closing, contextmanager

from tests.bench.harness import time_commands
from tests.support.events import Events
from tests.support.home import CCSCTL

WRITERS = 20
ROUNDS = 15
USAGE = {"input_tokens": 10, "output_tokens": 10}


def run(bench):
    with bench.home() as home:
        sessions = [home.session(quiet_for=0).turn() for _ in range(WRITERS)]
        for session in sessions:
            home.hold(session.assistant("done", "claude-haiku-4-5", USAGE), status="busy")
        with closing(Events(home)) as events:
            _report_delays(bench, home, events, "quiet")
            with writing(sessions):
                _report_delays(bench, home, events, f"{WRITERS} writers")
        with closing(Events(home)), writing(sessions):  # a subscriber that never reads
            bench.report(f"daemon's CPU, {WRITERS} writers", cpu_share(home, 5), "%")
        times = time_commands(home, {name: [CCSCTL, name] for name in ("ps", "find")}, runs=15)
        for name, milliseconds in times.items():
            bench.report(f"{name}, {WRITERS} open sessions", milliseconds, "ms")


@contextmanager
def writing(sessions):
    """Each session appends twice a second."""
    done = threading.Event()

    def write():
        while not done.wait(0.025):
            random.choice(sessions).assistant("some words " * 50, "claude-haiku-4-5", USAGE)

    thread = threading.Thread(target=write)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def cpu_share(home, seconds):
    before = sum(home.daemon.cpu_times()[:2])
    time.sleep(seconds)
    return (sum(home.daemon.cpu_times()[:2]) - before) / seconds * 100


def _report_delays(bench, home, events, load):
    delays = {}

    def measure(kind, session, cause):
        time.sleep(random.uniform(0, 0.05))
        cause()
        began = time.perf_counter()
        while events.until(kind).id != session.id:
            pass
        delays.setdefault(kind, []).append((time.perf_counter() - began) * 1000)

    for _ in range(ROUNDS):
        session, process = home.session(quiet_for=0), home.spawn()
        measure("waiting", session, lambda s=session, p=process: home.hold(s, p, status="waiting"))
        measure("appended", session, session.turn)
        measure("closed", session, lambda p=process: (p.kill(), p.wait()))
        home.registry_entry(process).unlink()
    for kind, each in delays.items():
        name = f"{kind}, {load}: median {statistics.median(each):.0f} ms, slowest"
        bench.report(name, max(each), "ms", at_most=100)
