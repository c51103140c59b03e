"""What a hook costs the client, and how long the plugin's calls take."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from ccsctl.daemon_process import is_locked
from tests.bench.harness import time_commands
from tests.support.home import CCSCTL, wait_for

SCRIPT = str(Path(__file__).parents[2] / "plugins" / "ccs" / "scripts" / "ccsctl")
HOOK = [CCSCTL, "hook", "SessionStart"]
LIMIT_MS = 300


def run(bench):
    with bench.home(bench.corpus()) as home:
        home.run("status", "--wait")
        session = home.json("find")[0]
        home.env["CLAUDE_PID"] = str(home.spawn().pid)
        given = {"session_id": session["id"], "cwd": session["project"], "source": "startup"}
        stdin = json.dumps(given).encode()

        commands = {"python -c pass": [sys.executable, "-c", "pass"], "hook": HOOK}
        commands["hook through the plugin's script"] = [SCRIPT, *HOOK[1:]]
        times = time_commands(home, commands, runs=100, input=stdin)
        for name, milliseconds in times.items():
            bench.report(name, milliseconds, "ms")
        for name in list(commands)[1:]:
            bench.report(f"{name} / python", times[name] / times["python -c pass"], at_most=1.4)

        _report_calls(bench, home, session["id"])
        _report_archiving(bench, home)
        _report_troubles(bench, home, stdin)


def _report_calls(bench, home, session_id):
    item = {"category": "task", "content": "a point to keep"}
    calls = {
        "status": {},
        "/archive": {"words": "list"},
        "find": {},
        "search": {"query": "error"},
        "brief": {"session": session_id},
        "show": {"session": session_id},
        "ctx_save": {"title": "benchmark", "items": [item]},
    }
    for name, input in calls.items():
        message = json.dumps({"name": name, "session": session_id, "input": input})
        assert "failed" not in json.loads(home.run("plugin", input=message).stdout)
        times = time_commands(home, {name: [SCRIPT, "plugin"]}, runs=10, input=message.encode())
        bench.report(f"plugin call {name}", times[name], "ms")


def _report_archiving(bench, home):
    session = home.session(quiet_for=0).turn()
    client = home.hold(session)
    home.run("plugin", input=json.dumps({"name": "/archive", "session": session.id}))
    session.turn()
    home.release(client)
    began = time.perf_counter()
    wait_for(lambda: not session.path.exists())
    bench.report("from the exit to the archive", time.perf_counter() - began, "s", at_most=3)


def _report_troubles(bench, home, stdin):
    def once(is_closed=True):
        began = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen([SCRIPT, *HOOK[1:]], env=home.env, **pipes) as process:
            os.write(process.stdin.fileno(), stdin)
            if is_closed:
                process.stdin.close()
            assert (process.stdout.read(), process.wait()) == (b"", 0)
        return (time.perf_counter() - began) * 1000

    def report_worst(name, **options):
        bench.report(name, max(once(**options) for _ in range(5)), "ms", at_most=LIMIT_MS)

    report_worst("hook, stdin never closed", is_closed=False)
    home.daemon.send_signal(signal.SIGSTOP)
    try:
        report_worst("hook, daemon hung")
        report_worst("hook, daemon hung and stdin never closed", is_closed=False)
    finally:
        home.daemon.send_signal(signal.SIGCONT)
    home.stop()
    bench.report("hook, no daemon", once(), "ms", at_most=LIMIT_MS)
    wait_for(lambda: is_locked(home.locations))
    home.run("status")
