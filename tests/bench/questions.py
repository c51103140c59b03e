"""python -m tests.bench.questions HOME: how often search puts the right session first.

HOME/.claude/projects holds the sessions that the questions are about; see docs/performance.md.
It is copied, not changed. fast-resume answers the same questions if it is on PATH.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from ccsd.protocol.search import Search
from tests.bench.bench_search import QUIET_PEERS, report_question_times
from tests.bench.harness import Bench
from tests.support.isolation import scrub_environment

HALVES = ("tuning", "held_out")


def _first_of_ccsd(home, text):
    return [session.id for session in home.ask(Search(text, limit=1, hits=0)).sessions]


def _first_of_fast_resume(home, text):
    command = ["fr", "--json", "--limit", "1", text]
    done = subprocess.run(command, env=home.env, check=True, capture_output=True)
    return [session["id"] for session in json.loads(done.stdout)["sessions"]]


def _misses(home, questions, first):
    """By kind of question."""
    return Counter(
        question["kind"]
        for question in questions
        if not any(
            id.startswith(tuple(question["sessions"])) for id in first(home, question["text"])
        )
    )


def _report(bench, home, half):
    path = Path(__file__).with_name(f"questions_{half}.toml")
    questions = tomllib.loads(path.read_text())["question"]
    ours = _misses(home, questions, _first_of_ccsd)
    bench.report(f"{half}: right session first, of {len(questions)}", len(questions) - ours.total())
    print(f"  missed: {dict(ours)}")
    if not shutil.which("fr"):
        return print("fast-resume is not on PATH")
    theirs = _misses(home, questions, _first_of_fast_resume)
    bench.report(f"{half}: the same for fast-resume", len(questions) - theirs.total())
    print(f"  missed: {dict(theirs)}")
    bench.report(f"{half}: misses / fast-resume's", ours.total() / theirs.total(), at_most=0.5)
    long = [question["text"] for question in questions if len(question["text"].split()) == 10]
    return report_question_times(bench, home, long[:8], runs=5)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--half", choices=HALVES, help="default: both")
    options = parser.parse_args()
    projects = options.home.resolve() / ".claude" / "projects"
    with tempfile.TemporaryDirectory(prefix="ccsd-") as scratch:
        scrub_environment(Path(scratch))
        bench = Bench(Path(scratch), seed=0, scale=1)
        with bench.home() as home:
            home.env |= QUIET_PEERS
            shutil.copytree(projects, home.claude / "projects", dirs_exist_ok=True)
            home.run("status", "--wait")
            for half in [options.half] if options.half else HALVES:
                _report(bench, home, half)
    return f"missed: {'; '.join(bench.misses)}" if bench.misses else 0


if __name__ == "__main__":
    sys.exit(main())
