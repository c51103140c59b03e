"""The first answer after a start, and the daemon's memory, on long histories.

CCSD_TEST_RELEASED may name the `ccsctl` of version 0.1.0, which then takes turns with this one.
"""

import os
import shutil
import subprocess
import time
from contextlib import ExitStack

from tests.support.home import CCSCTL

RUNS = 5


def run(bench):
    _compare(bench, f"scale {bench.scale:g}", bench.corpus(), is_long=bench.scale >= 10)
    if bench.scale == 1:
        _compare(bench, "20,000 small", bench.small_sessions(), is_long=True, most_memory=100)


def _compare(bench, name, corpus, is_long, most_memory=None):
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


def _report_starts(bench, label, homes, most_ratio, is_fresh=False):
    times = {program: [] for program in homes}
    for _ in range(RUNS):
        for program, home in homes.items():
            times[program].append(_seconds(program, home, "find"))
            _seconds(program, home, "stop")
            if is_fresh:
                shutil.rmtree(home.data)
    ours, *released = map(min, times.values())
    bench.report(label, ours, "s")
    for seconds in released:
        bench.report("the same / 0.1.0", ours / seconds, at_most=most_ratio or None)


def _seconds(program, home, *arguments):
    began = time.perf_counter()
    command = [program, *arguments]
    subprocess.run(command, env=home.env, cwd=home.project, capture_output=True, check=True)
    return time.perf_counter() - began
