"""Finding named sessions, against the ripgrep pipeline that find-session runs."""

import shlex
import sys
import time

from tests.bench.harness import time_commands
from tests.support.home import CCSCTL

JQ = "[.sessionId, .timestamp, .cwd, .content] | @tsv"
IDLE_SECONDS = 300  # from one look at every file to the next


def ripgrep_pipeline(home):
    projects = shlex.quote(str(home.claude / "projects"))
    return (
        f"rg --no-filename 'Session renamed to:' {projects} | jq -r '{JQ}' | sort -k2,2r"
        " | awk '!seen[$1]++'"
    )


def run(bench):
    with bench.home(bench.corpus()) as home:
        began = time.perf_counter()
        found = {session["id"]: session["name"] for session in home.json("find")}
        limit = max(1, bench.scale)
        bench.report("first answer from nothing", time.perf_counter() - began, "s", at_most=limit)
        names = home.truth["names"]
        right = sum(found.get(id) == name for id, name in names.items())
        bench.report("names found", right, at_least=len(names))
        home.run("status", "--wait")

        commands = {"python -c pass": [sys.executable, "-c", "pass"], "find": [CCSCTL, "find"]}
        commands["ripgrep pipeline"] = ripgrep_pipeline(home)
        for where, terminal in (("piped", False), ("terminal", True)):
            times = time_commands(home, commands, terminal=terminal)
            for name, milliseconds in times.items():
                bench.report(f"{name}, {where}", milliseconds, "ms")
            ratio = times["find"] / times["ripgrep pipeline"]
            bench.report(f"find / ripgrep, {where}", ratio, at_most=None if terminal else 1 / 3)

        sessions, seen = home.json("find")[:20], 0
        for number, session in enumerate(sessions):
            home.session(session["project"], id=session["id"]).name(f"renamed-{number}-now")
            seen += home.ids("find", f"renamed-{number}-now") == [session["id"]]
        bench.report("renames seen by the very next query", seen, at_least=len(sessions))

        home.run("status", "--wait")
        _report_idle(bench, home)


def _report_idle(bench, home):
    time.sleep(15)
    daemon = home.daemon
    before = sum(daemon.cpu_times()[:4])
    time.sleep(IDLE_SECONDS)
    share = (sum(daemon.cpu_times()[:4]) - before) / IDLE_SECONDS * 100
    memory = sum(p.memory_info().rss for p in (daemon, *daemon.children(recursive=True))) / 1e6
    is_standard = bench.scale == 1
    bench.report("idle CPU", share, "%", at_most=0.02 if is_standard else None)
    bench.report("idle memory", memory, "MB", at_most=70 if is_standard else None)
