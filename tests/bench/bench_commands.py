"""Every command, through the command line and the socket, on homes of each size.

CCSD_TEST_REAL_HISTORY may name one more home to copy and time.
"""

import os
import shutil
import statistics
import time

import zmq

from tests.bench.harness import time_commands
from tests.support.home import CCSCTL
from tests.support.transcripts import HOUR, age

_OF_A_SESSION = ("info", "show", "brief", "changes", "pin", "unpin", "archive", "restore")


def run(bench):
    homes = {"empty": None, f"scale {bench.scale:g}": bench.corpus()}
    if bench.scale == 1:
        homes["20,000 small"] = bench.small_sessions()
        if real := os.environ.get("CCSD_TEST_REAL_HISTORY"):
            homes["real"] = bench.folder / "real"
            shutil.copytree(f"{real}/.claude", homes["real"] / ".claude", dirs_exist_ok=True)
            age(homes["real"], HOUR)
    for name, corpus in homes.items():
        with bench.home(corpus) as home:
            _time_home(bench, name, home)


def _time_home(bench, name, home):
    def once(label, *arguments, code=0):
        began = time.perf_counter()
        home.run(*arguments, code=code)
        bench.report(f"{name}: {label}", (time.perf_counter() - began) * 1000, "ms")

    once("first answer", "find")
    began = time.perf_counter()
    home.settle(timeout=1800)
    bench.report(f"{name}: index and copies done", time.perf_counter() - began, "s")
    home.stop()
    once("first answer after a restart", "find")
    home.settle()

    lines = ["list", "list --all", "find", "find fix", "search the", "search zygomorph", "log"]
    lines += ["status", "dedupe --dry-run", "ctx list", "--version", "ps", "usage", "digest"]
    sessions = sorted(home.json("list", "--all"), key=lambda session: session["bytes"])
    id = sessions[len(sessions) // 2]["id"][:8] if sessions else None
    if id:
        lines += [f"{command} {id}" for command in _OF_A_SESSION]
        lines.append(f"rename {id} timed")
        home.run("changes", id)  # starts the cache of edits
        home.settle(timeout=1800)
    bench.report(f"{name}: daemon's memory", home.daemon.memory_info().rss / 1e6, "MB")
    times = time_commands(home, {line: [CCSCTL, *line.split()] for line in lines}, runs=9)
    for line, milliseconds in times.items():
        bench.report(f"{name}: {line.replace(id or 'REF', 'REF')}", milliseconds, "ms")
    _time_socket(bench, name, home, id)
    bench.report(f"{name}: its memory after those", home.daemon.memory_info().rss / 1e6, "MB")

    once("doctor", "doctor", code=None)
    if id:
        home.run("export", id, "--dry-run")  # compiles the scanner's rules
        once("export REF", "export", id, "--output", "shared.json")
        once("import", "import", "shared.json", "--no-start")
        once("delete REF", "delete", "--yes", "--force", id)


def _time_socket(bench, name, home, id):
    requests = [{"request": "find"}, {"request": "search", "query": "the"}]
    requests += [{"request": "info", "ref": id}] if id else []
    with zmq.Context() as context, context.socket(zmq.REQ) as socket:
        socket.connect(f"ipc://{home.locations.socket}")
        for request in requests:
            times = []
            for _ in range(21):
                began = time.perf_counter()
                socket.send_json(request)
                assert socket.recv_json()["ok"]
                times.append((time.perf_counter() - began) * 1000)
            bench.report(f"{name}: socket {request['request']}", statistics.median(times), "ms")
