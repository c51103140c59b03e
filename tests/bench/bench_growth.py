"""How the daemon's CPU time, watches and memory grow with the size of a job."""

from pathlib import Path


def cpu_of(home, work):
    before = sum(home.daemon.cpu_times()[:4])
    work()
    return sum(home.daemon.cpu_times()[:4]) - before


def run(bench):
    for name, measure, sizes in (
        ("sessions", _bulk, (100, 1000)),
        ("result files", _results, (1000, 10_000)),
    ):
        small, large = (measure(bench, size) for size in sizes)
        for job in small:
            bench.report(f"{job}, {sizes[1]:,} {name}: CPU", large[job], "s")
            bench.report(f"the same / {sizes[0]:,} {name}", large[job] / small[job], at_most=12)


def _bulk(bench, count):
    with bench.home() as home:
        for _ in range(count):
            home.session().turn().subagent().large_result("whole")
        home.settle(timeout=600)
        descriptors = Path(f"/proc/{home.daemon.pid}/fdinfo").iterdir()
        watches = sum(path.read_text().count("inotify wd:") for path in descriptors)
        bench.report(f"inotify watches for {count:,} sessions in one project", watches, at_most=3)
        archive = cpu_of(home, lambda: home.run("archive", "--older-than", "0d"))
        home.run("restore", "--all")
        home.settle(timeout=600)
        delete = cpu_of(home, lambda: home.run("delete", "-p", ".", "--yes", "--force"))
        return {"archive": archive, "delete -p": delete}


def _results(bench, count):
    with bench.home() as home:
        home.settle()
        home.stop()
        session = home.session().turn()
        for number in range(count):
            session.write(b"result %d" % number, session.side / "tool-results" / f"{number}.txt")
        home.run("start")
        return {"first copy and index": cpu_of(home, lambda: home.settle(timeout=600))}
