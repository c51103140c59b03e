"""What keeping adds while twenty open sessions of 2 MB each get a turn every second."""

import time

from tests.bench.bench_growth import cpu_of


def run(bench):
    shares = {}
    for is_kept in (False, True):
        with bench.home() as home:
            home.configure(f"[keep]\nenabled = {str(is_kept).lower()}")
            sessions = [home.session(quiet_for=0) for _ in range(20)]
            for session in sessions:
                home.hold(session.turn().note("api-request", body="x" * 2_000_000))
                session.subagent().file_history()
            home.settle()

            def write(sessions=sessions):
                for session in sessions * 45:
                    session.turn("word " * 200)
                    time.sleep(0.05)

            began = time.monotonic()
            shares[is_kept] = 100 * cpu_of(home, write) / (time.monotonic() - began)
    bench.report("twenty writing sessions, without copies", shares[False], "% CPU")
    bench.report("what their copies add", shares[True] - shares[False], "% CPU", at_most=3)
