"""blame beside git blame, and what the cache of edits costs.

With CCSD_TEST_REAL_HISTORY, also how often `blame --commit` is right. It names a home with
repositories, their sessions and a commits.json of `{repo, sha, sessions}`.
"""

import json
import os
import random
import time
from pathlib import Path

from tests.bench.harness import time_commands
from tests.support.editing import Editor, commit, git
from tests.support.home import CCSCTL, Home
from tests.support.transcripts import HOUR


def run(bench):
    with bench.home(bench.corpus()) as home:
        last = _write_history(home, random.Random(bench.seed))
        index_seconds = _seconds(home, "status", "--wait")
        bench.report("the search index", index_seconds, "s")
        bench.report("the first blame", _seconds(home, "blame", "module.py") * 1000, "ms")
        bench.report(
            "scanning the rest, in the background", _seconds(home, "status", "--wait"), "s"
        )
        commands = {
            "git blame": ["git", "blame", "module.py"],
            "blame": [CCSCTL, "blame", "module.py"],
            "blame --json": [CCSCTL, "blame", "module.py", "--json"],
            "blame, one line": [CCSCTL, "blame", "module.py:500"],
            "blame --commit": [CCSCTL, "blame", "--commit", "HEAD"],
            "changes": [CCSCTL, "changes", last.id],
            "versions": [CCSCTL, "versions", "module.py"],
        }
        times = time_commands(home, commands, runs=15)
        allowed = max(2 * times["git blame"], 30) * (2 if bench.scale >= 10 else 1)
        for name, milliseconds in times.items():
            bench.report(name, milliseconds, "ms", at_most=allowed if name == "blame" else None)
        home.stop()
        edits, index = ((home.data / f"cache/{n}.db").stat().st_size for n in ("edits", "search"))
        bench.report("the cache of edits, as a share of the index", edits / index, at_most=0.15)
    if real := os.environ.get("CCSD_TEST_REAL_HISTORY"):
        _report_accuracy(bench, Path(real))


def _seconds(home, *arguments):
    began = time.perf_counter()
    home.run(*arguments)
    return time.perf_counter() - began


def _write_history(home, rng):
    """A file of 1,000 lines, which 20 sessions edit five times each."""

    def lines(count):
        return [f"    total_{rng.getrandbits(40):x} = weigh(items, {n})\n" for n in range(count)]

    git(home.project, "init", "-q")
    text = lines(1000)
    session = Editor.start(home, began=30 * HOUR).put("module.py", "".join(text))
    for number in range(20):
        commit(home.project)
        session = Editor.start(home, began=(25 - number) * HOUR)
        for _ in range(5):
            start, new = rng.randrange(995), lines(5)
            old, text[start : start + 5] = text[start : start + 5], new
            session.user(f"change line {start}").edit("module.py", "".join(old), "".join(new))
    commit(home.project)
    return session


def _report_accuracy(bench, path):
    home, commits = Home(path), json.loads((path / "commits.json").read_text())
    try:
        answers = [home.ids("blame", "--commit", c["sha"], cwd=path / c["repo"]) for c in commits]
    finally:
        home.close()
    right = sum(a[0] in c["sessions"] for a, c in zip(answers, commits, strict=True) if a)
    answered = sum(map(bool, answers))
    bench.report(f"right, of {answered} commits answered", right / answered, at_least=0.97)
    bench.report(f"right, of all {len(commits)} commits", right / len(commits), at_least=0.9)
