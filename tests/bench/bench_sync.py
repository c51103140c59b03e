"""Sync to a folder, against rclone by itself, and search in another machine's history."""

import os
import shutil
import subprocess
import time
from functools import partial

import psutil

from tests.bench.bench_search import _report_common, _report_planted, _report_rare, _ripgreps
from tests.support.machines import Machines, sync


def run(bench):
    if not (rclone := os.environ.get("CCSD_TEST_RCLONE") or shutil.which("rclone")):
        return print("rclone is not on PATH")
    with bench.home(bench.corpus()) as laptop, bench.home() as desk:
        laptop.configure("dedupe = false")
        laptop.settle(timeout=600)
        machines = _report_first_push(bench, laptop, rclone)
        before = machines.files()
        row = laptop.json("find")[0]
        laptop.session(row["project"], id=row["id"]).turn()
        sync(laptop)
        new = [size for path, (size, _) in machines.files().items() if path not in before]
        bench.report("files sent after one append, with the index", len(new), at_most=2)
        bench.report("the smaller of them", min(new) / 1000, "kB")

        machines.add("desk", desk, script='echo "$@" >> "$HOME/calls"')
        bench.report("fetching the whole history", _seconds(lambda: sync(desk)), "s")
        desk.settle(timeout=600)
        (desk.path / "calls").unlink()
        bench.report("a sync with nothing to do", _seconds(lambda: sync(desk)), "s")
        calls = (desk.path / "calls").read_text().splitlines()
        is_one_listing = len(set(calls)) == 1 and "--max-depth=2" in calls[0]
        bench.report("it only lists each machine's folder", is_one_listing, at_least=1)

        laptop.stop()
        desk.truth = laptop.truth
        _report_planted(bench, desk, "remote")
        _report_rare(bench, desk, "remote", _ripgreps(desk, laptop.claude))
        _report_common(bench, desk, None)
    return None


def _report_first_push(bench, home, rclone):
    """The best of three each, in turns."""
    ours, bare = [], []
    for attempt in range(3):
        if attempt:
            home.run("sync", "leave")
        target, copy = home.path / "target", home.path / "copy"
        for folder in (target, copy):
            shutil.rmtree(folder, ignore_errors=True)
        os.sync()
        machines = Machines(None, rclone, target)
        machines.add("laptop", home)
        cpu = _cpu(home.daemon)
        ours.append((_seconds(lambda: sync(home)), _cpu(home.daemon) - cpu))
        os.sync()
        command = [rclone, "-q", "copy", home.data / "kept", copy]
        cpu = _cpu(psutil.Process())
        bare.append(
            (_seconds(partial(subprocess.check_call, command)), _cpu(psutil.Process()) - cpu)
        )
    for n, (kind, target) in enumerate((("elapsed", 1.5), ("CPU", None))):
        a, b = (min(times[n] for times in each) for each in (ours, bare))
        bench.report(
            f"first push, {kind}: {a:.2f} s / rclone copy {b:.2f} s", a / b, at_most=target
        )
    return machines


def _cpu(process):
    return sum(process.cpu_times()[:4])


def _seconds(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began
