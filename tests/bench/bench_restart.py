"""The first answer after a start, the daemon's memory and `delete`, on long histories.

CCSD_TEST_RELEASED may name the `ccsctl` of version 0.1.0, which then takes turns with this one.
"""

import os
import shutil
import statistics
import subprocess
import time
from contextlib import ExitStack

from tests.support.home import CCSCTL

RUNS = 5


def run(bench):
    name, is_long = f"scale {bench.scale:g}", bench.scale >= 10
    # The target for `delete` is 0.2 s, on a machine where 0.1.0 took 7 s or 0.8 s.
    _compare(bench, name, bench.corpus(), is_long, most_for_delete=0.2 / (7 if is_long else 0.8))
    if bench.scale == 1:
        _compare(bench, "20,000 small", bench.small_sessions(), is_long=True, most_memory=100)


def _compare(bench, name, corpus, is_long, most_memory=None, most_for_delete=None):
    programs = [CCSCTL, *filter(None, [os.environ.get("CCSD_TEST_RELEASED")])]
    with ExitStack() as stack:
        homes = {program: stack.enter_context(bench.home(corpus)) for program in programs}
        _report_starts(bench, f"{name}: first answer from nothing", homes, None, is_fresh=True)
        for program, home in homes.items():
            _seconds(program, home, "status", "--wait")
            memory, is_ours = home.daemon.memory_info().rss / 1e6, program == CCSCTL
            label = f"{name}: settled memory{'' if is_ours else ' of 0.1.0'}"
            bench.report(label, memory, "MB", at_most=most_memory if is_ours else None)
            _seconds(program, home, "stop")
        _report_starts(bench, f"{name}: first answer after a restart", homes, is_long and 0.4)
        _report_deletes(bench, f"{name}: delete", homes, most_for_delete)


def _report_starts(bench, label, homes, most_ratio, is_fresh=False):
    times = {program: [] for program in homes}
    for _ in range(RUNS):
        for program, home in homes.items():
            times[program].append(_seconds(program, home, "find"))
            _seconds(program, home, "stop")
            if is_fresh:
                shutil.rmtree(home.data)
    _report(bench, label, map(min, times.values()), most_ratio)


def _report_deletes(bench, label, homes, most_ratio):
    sessions = sorted(homes[CCSCTL].json("list", "--all"), key=lambda session: session["bytes"])
    times = {program: [] for program in homes}
    for program, home in homes.items():
        _seconds(program, home, "status", "--wait")
    for session in sessions[len(sessions) // 2 :][:RUNS]:
        for program, home in homes.items():
            command = "delete", "--yes", "--force", session["id"]
            times[program].append(_seconds(program, home, *command))
            _seconds(program, home, "status", "--wait")  # or it would slow the other down
    _report(bench, label, map(statistics.median, times.values()), most_ratio)


def _report(bench, label, times, most_ratio):
    ours, *released = times
    bench.report(label, ours, "s")
    for seconds in released:
        bench.report("the same / 0.1.0", ours / seconds, at_most=most_ratio or None)


def _seconds(program, home, *arguments):
    began = time.perf_counter()
    command = [program, *arguments]
    subprocess.run(command, env=home.env, cwd=home.project, capture_output=True, check=True)
    return time.perf_counter() - began
