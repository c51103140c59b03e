"""`usage` and `digest`, against ccusage and agentsview if they are on PATH."""

import shutil
import subprocess
import time

from tests.bench.bench_search import QUIET_PEERS
from tests.bench.harness import time_commands
from tests.support.home import CCSCTL

PEERS = {
    "ccusage": (["ccusage", "claude", "daily", "--offline"], 1 / 10),
    "agentsview": (["agentsview", "usage", "daily", "--all", "--offline"], 1 / 4),
}


def run(bench):
    with bench.home(bench.corpus()) as home:
        home.env |= QUIET_PEERS
        home.run("start")
        began = time.perf_counter()
        total = home.json("usage")["total"]
        bench.report(f"first usage, {total['replies']:,} replies", time.perf_counter() - began, "s")
        home.settle(600)
        bench.report("cache on disk", (home.data / "cache/usage.db").stat().st_size / 1e6, "MB")
        peers = {name: peer for name, peer in PEERS.items() if shutil.which(name)}
        print(f"peers on PATH: {', '.join(peers) or 'none'}")
        lines = ["usage", *(f"usage --by {by}" for by in ("project", "model", "session"))]
        lines += ["usage --since 3d --json", f"info {home.ids('find')[0][:8]}", "find"]
        commands = {line: [CCSCTL, *line.split()] for line in lines}
        try:
            if "agentsview" in peers:
                _output(home, ["agentsview", "sync"])
            times = time_commands(home, commands | {n: c for n, (c, _) in peers.items()}, runs=9)
        finally:
            if "agentsview" in peers:
                _output(home, ["agentsview", "daemon", "stop"])
        for name, milliseconds in times.items():
            bench.report(name, milliseconds, "ms")
        for name, (_, target) in peers.items():
            bench.report(f"usage / {name}", times["usage"] / times[name], at_most=target)
        began = time.perf_counter()
        count = sum(len(project["sessions"]) for project in home.json("digest")["projects"])
        bench.report(f"digest of {count} sessions", time.perf_counter() - began, "s")


def _output(home, command):
    return subprocess.run(command, env=home.env, check=True, capture_output=True).stdout
