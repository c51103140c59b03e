"""Export and import of one large session, and what redaction takes from real transcripts."""

import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from tests.share.fake_secrets import make_secrets
from tests.support import make_corpus
from tests.support.home import CCSCTL
from tests.support.transcripts import HOUR, line

MB = 1_000_000
RUNS = 3
SHORT_RECORDS = 67_000
NOT_SECRETS = {"home folder", "user name"}
# A child's peak memory counts that of the process that forked it, so a small one goes between.
PEAK = (
    "import resource, subprocess, sys, time; began = time.perf_counter();"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "usage = resource.getrusage(resource.RUSAGE_CHILDREN);"
    "print(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)"
)


def measure(home, *arguments):
    """Seconds, CPU seconds and peak megabytes of the median run."""
    runs = []
    for _ in range(RUNS):
        home.run("status", "--wait")
        command = [sys.executable, "-c", PEAK, CCSCTL, *arguments]
        output = subprocess.check_output(command, env=home.env, cwd=home.project)
        runs.append([float(word) for word in output.split()])
    seconds, cpu, peak = sorted(runs)[RUNS // 2]
    return seconds, cpu, peak / (MB if sys.platform == "darwin" else 1000)


def write_session(home, text, size, secrets=()):
    session = make_corpus.Transcript(text, text.uuid(), str(home.project), time.time() - 99 * HOUR)
    for number, secret in enumerate(secrets, 1):
        session.fill(size * number // len(secrets))
        session.bash("cat .env", secret.text)
    session.fill(size)
    session.save(home.path)
    return session.id


def run(bench):
    text, secrets, times = make_corpus.Text(random.Random(bench.seed)), make_secrets(bench.seed), {}
    for size in (0, 25, 250):
        with bench.home() as home:
            session_id = write_session(home, text, size * MB, secrets if size else ())
            export = ["export", session_id, "--output", "shared.json", "--overwrite"]
            began = time.perf_counter()
            home.run(*export)
            if not size:
                bench.report("first export, compiling the rules", time.perf_counter() - began, "s")
            results = {"export": measure(home, *export)}
            results["import"] = measure(home, "import", "shared.json", "--again")
            shared = home.project / "shared.json"
            sizes = {"export": size, "import": shared.stat().st_size / MB}
            times[size] = results
            for name, (seconds, cpu, peak) in results.items():
                label = f"{name} of {size} MB" if size else f"{name} of one turn"
                limit = {"export": 2, "import": 1}[name] if size == 25 else None
                bench.report(label, seconds, "s", at_most=limit)
                bench.report(f"{label}, CPU", cpu, "s")
                bench.report(f"{label}, peak memory", peak, "MB")
                if size:
                    ratio = (peak - times[0][name][2]) / sizes[name]
                    bench.report(f"{label}, added memory / file", ratio, at_most=3)
            if size == 25:
                exported = shared.read_text()
                survivors = sum(secret.survives_in(exported) for secret in secrets)
                bench.report(f"survivors of {len(secrets)} kinds of secret", survivors, at_most=0)
    for name in ("export", "import"):
        bench.report(
            f"{name}, 250 MB / 25 MB", times[250][name][0] / times[25][name][0], at_most=10
        )
    report_short_records(bench, times[0])
    if public_home := os.environ.get("CCSD_TEST_PUBLIC_HOME"):
        report_false_positives(bench, Path(public_home))


def report_short_records(bench, floors):
    """Here the objects that stand for records weigh more than their text."""
    with bench.home() as home:
        session = home.session()
        records = []
        for number in range(SHORT_RECORDS):
            role = ("user", "assistant")[number % 2]
            message = {"role": role, "content": f"line {number}"}
            records.append(line(session.record(role, message=message)))
        session.write(b"".join(records))
        export = ["export", session.id, "--output", "shared.json", "--overwrite"]
        home.run(*export)
        shared = home.project / "shared.json"
        for command, path in ((export, session.path), (["import", shared, "--again"], shared)):
            seconds, _, peak = measure(home, *command)
            label = f"{command[0]} of {SHORT_RECORDS:,} short records"
            ratio = (peak - floors[command[0]][2]) / (path.stat().st_size / MB)
            bench.report(label, seconds, "s")
            bench.report(f"{label}, added memory / file", ratio, at_most=3)


def report_false_positives(bench, public_home):
    """These hold no secret, so whatever is taken for one counts."""
    with bench.home() as home:
        shutil.copytree(public_home / "projects", home.claude / "projects", dirs_exist_ok=True)
        found, exported = Counter(), 0
        for session_id in home.ids("list", "--all", "--headless"):
            report = home.json("export", session_id, "--dry-run", "--include-thinking")
            found.update({k: n for k, n in report["redacted"].items() if k not in NOT_SECRETS})
            exported += 1
        bench.report(f"false positives in {exported} public sessions", found.total())
