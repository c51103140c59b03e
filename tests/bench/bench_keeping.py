"""Making kept copies, and moving sessions."""

import time

from tests.support.home import wait_for


def run(bench):
    with bench.home(bench.corpus()) as home:
        home.configure("dedupe = false\n[keep]\nenabled = false")
        home.run("status", "--wait")
        before, began = sum(home.daemon.cpu_times()[:4]), time.perf_counter()
        home.configure("dedupe = false")
        keeping = home.json("status", "--wait")["keeping"]
        seconds = sum(home.daemon.cpu_times()[:4]) - before
        bench.report("protecting every session, elapsed", time.perf_counter() - began, "s")
        bench.report("protecting every session, CPU", seconds, "s", at_most=4 * bench.scale)
        bench.report("sessions protected", keeping["protected"], at_least=home.truth["sessions"])
        stored = sum(path.stat().st_blocks * 512 for path in (home.data / "kept").rglob("*"))
        bench.report("copies / transcripts, on disk", stored / home.truth["bytes"], at_most=0.3)

        stamps = _stamps(home)
        row = home.json("find")[0]
        home.session(row["project"], id=row["id"]).turn()
        home.run("status", "--wait")
        changed = wait_for(lambda: _stamps(home).items() - stamps.items())
        others = [path for path, _ in changed if row["id"] not in str(path)]
        bench.report("other files rewritten by one append", len(others), at_most=0)

        for name, arguments in (
            ("archive every session", ["archive", "--older-than", "0d", "--all"]),
            ("restore every session", ["restore", "--all"]),
        ):
            began = time.perf_counter()
            count = len(home.json(*arguments))
            bench.report(f"{name} ({count})", time.perf_counter() - began, "s")


def _stamps(home):
    return {path: path.stat().st_mtime_ns for path in home.data.glob("kept/*/*/**/*.*")}
