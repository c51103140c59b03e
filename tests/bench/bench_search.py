"""Full-text search, against ripgrep and, if they are on PATH, agentsview and fast-resume."""

import os
import shutil
import statistics
import subprocess
import threading
import time
import tomllib
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from ccsd.protocol.control import GetStatus
from ccsd.protocol.search import Search
from tests.bench.harness import time_commands
from tests.support.home import CCSCTL
from tests.support.transcripts import line

COMMON = ("the", "self", "error", "的")
# Of ten words each.
QUESTIONS = (
    "why does the socket stay open after a timeout error",
    "where did we change how the parser handles empty lines",
    "when did the thread lock cause a deadlock on exit",
    "which test checks that unicode file names survive a copy",
    "how did we make the cache ignore stale modification times",
)
TYPED = "file descriptor closed"
QUIET_PEERS = {
    "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1",
    "AGENTSVIEW_TELEMETRY_ENABLED": "0",
    "DO_NOT_TRACK": "1",
}


def run(bench):
    _report_ranking(bench)
    for seed in (bench.seed + 1, bench.seed + 2):
        with bench.home(bench.corpus(scale=0.15, seed=seed)) as home:
            _wait(home)
            _report_planted(bench, home, f"small corpus of seed {seed}")
    _report_huge_transcript(bench)
    at_scale_one = None
    if bench.scale > 1:
        with bench.home(bench.corpus(scale=1)) as home:
            _wait(home)
            at_scale_one = time_commands(home, _searches(COMMON + QUESTIONS))
    with bench.home(bench.corpus()) as home:
        seconds, size = _report_indexing(bench, home)
        _report_planted(bench, home, "live")
        _report_rare(bench, home, "live", _ripgreps(home, home.claude))
        _report_common(bench, home, at_scale_one)
        _report_typing(bench, home)
        if bench.scale == 1:
            _report_agentsview(bench, home, seconds, size)
            _report_fast_resume(bench, home)
        _report_appends(bench, home)
        _wait(home)
        moved = home.path / "swept"
        (home.claude / "projects").rename(moved)
        _wait(home)
        _report_planted(bench, home, "expired")
        _report_rare(bench, home, "expired", _ripgreps(home, moved))


def _wait(home):
    subprocess.run([CCSCTL, "status", "--wait"], env=home.env, check=True, capture_output=True)


def _searches(queries):
    return {query: [CCSCTL, "search", query] for query in queries}


def _query(planted):
    return f'"{planted["term"]}"' if planted["kind"] == "phrase" else planted["term"]


def _report_ranking(bench):
    if not (public := os.environ.get("CCSD_TEST_PUBLIC_HOME")):
        return print("ranking is left out: CCSD_TEST_PUBLIC_HOME names no folder")
    labels = tomllib.loads(Path(__file__).with_name("ranking_queries.toml").read_text())
    with bench.home() as home:
        for path in Path(public).glob("projects/*/*.jsonl"):
            home.session().write(path.read_bytes(), home.claude / path.relative_to(public))
        right = [
            any(s.id.startswith(id) for s in home.ask(Search(query, limit=1)).sessions)
            for id, queries in labels.items()
            for query in queries
        ]
    share = 100 * sum(right) / len(right)
    return bench.report(f"right session first, of {len(right)} queries", share, "%", at_least=80)


def _report_huge_transcript(bench):
    with bench.home() as home:
        home.configure("[keep]\nenabled = false")
        session = home.session().turn("first")
        block = line(session.record("progress", data={"output": "x y " * 500})) * 10_000
        for _ in range(2_000_000_000 // len(block) + 1):
            session.write(block)
        session.turn("last")
        seconds, _, peak = _index(home)
        assert home.ids("search", "first last") == [session.id]
        bench.report("2 GB of progress records, complete index", seconds, "s")
        bench.report("2 GB of progress records, peak memory", peak[0] / 1e6, "MB", at_most=150)


def _index(home, pause=0.02):
    """From nothing: the seconds, the indexer's CPU seconds, and the peak of all processes.

    The peak is a pair: their RSS added up, and their PSS, which counts shared libraries once.
    """
    began, peak, cpu = time.perf_counter(), (0, 0), 0
    home.run("start")
    daemon = home.daemon
    while not home.ask(GetStatus()).index.is_current or daemon.children():
        for _ in range(10):
            with suppress(psutil.NoSuchProcess):
                processes = [daemon, *daemon.children()]
                if (resident := sum(p.memory_info().rss for p in processes)) > peak[0]:
                    peak = resident, sum(p.memory_full_info().pss for p in processes)
                cpu = max([cpu, *(sum(p.cpu_times()[:2]) for p in processes[1:])])
            time.sleep(pause)
    return time.perf_counter() - began, cpu, peak


def _report_indexing(bench, home):
    """With the catalog and the kept copies competing for the machine."""
    seconds, cpu, peak = _index(home, 0.02 * bench.scale**0.5)
    if bench.scale == 1:  # sampling the memory takes a share of the cores, so time it again
        home.stop()
        shutil.rmtree(home.data)
        os.sync()
        began = time.perf_counter()
        _wait(home)
        seconds = time.perf_counter() - began
    _wait(home)
    index = home.ask(GetStatus()).index
    bench.report("complete index from nothing", seconds, "s")
    bench.report("the indexer's CPU time", cpu, "s")
    bench.report("index on disk", index.bytes / 1e6, "MB")
    bench.report("peak memory, daemon and indexer, RSS added up", peak[0] / 1e6, "MB")
    bench.report("peak memory, daemon and indexer, PSS", peak[1] / 1e6, "MB", at_most=150)
    return seconds, index.bytes


def _report_planted(bench, home, state):
    terms = home.truth["terms"]
    found = sum(home.ids("search", _query(each)) == [each["session"]] for each in terms)
    bench.report(f"planted terms found, {state}", found, at_least=len(terms))


def _rare(home):
    by_kind = {each["kind"]: each for each in home.truth["terms"]}
    return {kind: by_kind[kind] for kind in ("tool_result", "phrase", "chinese")}


def _ripgreps(home, folder):
    return {kind: ["rg", "-l", "-F", each["term"], folder] for kind, each in _rare(home).items()}


def _report_rare(bench, home, state, ripgreps):
    for kind, each in _rare(home).items():
        commands = {"search": [CCSCTL, "search", _query(each)], "rg": ripgreps[kind]}
        times = time_commands(home, commands, runs=30 if bench.scale == 1 else 10)
        name = f"{kind}, {state}: {times['search']:.1f} ms / ripgrep {times['rg']:.1f} ms"
        bench.report(
            name, times["search"] / times["rg"], at_most=0.5 if bench.scale < 10 else 1 / 15
        )


def _report_common(bench, home, at_scale_one):
    for query, milliseconds in time_commands(home, _searches(COMMON + QUESTIONS)).items():
        bench.report(query, milliseconds, "ms")
        if at_scale_one:
            bench.report("  / the same at scale 1", milliseconds / at_scale_one[query], at_most=3)


def _report_typing(bench, home):
    times = []
    for length in range(1, len(TYPED) + 1):
        began = time.perf_counter()
        home.ask(Search(TYPED[:length], as_you_type=True, limit=30, hits=1))
        times.append((time.perf_counter() - began) * 1000)
    bench.report("a key in the picker, median", statistics.median(times), "ms")
    bench.report("a key in the picker, slowest", max(times), "ms")


def _report_appends(bench, home):
    found, times = [], []

    def write_and_search(number):
        session = home.session(quiet_for=0)
        for turn in range(10):
            session.user(word := f"appended{number}x{turn}")
            found.append([s.id for s in home.ask(Search(word)).sessions] == [session.id])

    writers = [threading.Thread(target=write_and_search, args=(n,)) for n in range(20)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    bench.report("appends found by the very next query", sum(found), at_least=200)
    longest = max(home.json("list", "--all"), key=lambda session: session["bytes"])
    session = home.session(longest["project"], id=longest["id"])
    for turn in range(20):
        session.turn(word := f"appended{turn}").tool("Bash", {"command": "make"}, "ok")
        began = time.perf_counter()
        assert home.ids("search", word) == [session.id]
        times.append((time.perf_counter() - began) * 1000)
    bench.report(
        "search right after an append to the longest session", statistics.median(times), "ms"
    )


@contextmanager
def _agentsview(home):
    home.env |= QUIET_PEERS
    try:
        yield
    finally:
        subprocess.run(["agentsview", "daemon", "stop"], env=home.env, capture_output=True)


def _report_agentsview(bench, home, seconds, size):
    if not shutil.which("agentsview"):
        return print("agentsview is not on PATH")
    with _agentsview(home):
        began = time.perf_counter()
        subprocess.run(["agentsview", "sync"], env=home.env, check=True, capture_output=True)
        theirs = time.perf_counter() - began
        bench.report(f"indexing / agentsview's {theirs:.1f} s", seconds / theirs, at_most=1 / 4)
        disk = sum(path.stat().st_size for path in home.path.glob(".agentsview/sessions.db"))
        bench.report(f"disk / agentsview's {disk / 1e6:.0f} MB", size / disk, at_most=1 / 4)
        for word in COMMON[:3]:
            commands = _searches([word]) | {"": ["agentsview", "session", "search", "--fts", word]}
            times = time_commands(home, commands, runs=15)
            name = f"{word}: {times[word]:.1f} ms / agentsview {times['']:.1f} ms"
            bench.report(name, times[word] / times[""], at_most=1 / 2)
    return None


def _report_fast_resume(bench, home):
    if not shutil.which("fr"):
        return print("fast-resume is not on PATH")

    def output(planted):
        command = ["fr", "--json", planted["term"]]
        return subprocess.run(command, env=home.env, capture_output=True, text=True).stdout

    terms = home.truth["terms"]
    bench.report(
        "planted terms that fast-resume finds", sum(t["session"] in output(t) for t in terms)
    )
    report_question_times(bench, home, QUESTIONS)
    times = time_commands(home, {"fr": ["fr", "--list", terms[0]["term"]]})
    return bench.report("fast-resume, a rare term", times["fr"], "ms")


def report_question_times(bench, home, questions, runs=10):
    commands = {}
    for question in questions:
        commands["ccsd", question] = [CCSCTL, "search", question]
        commands["fr", question] = ["fr", "--list", question]
    times = time_commands(home, commands, runs)
    ours, theirs = (statistics.median(times[who, q] for q in questions) for who in ("ccsd", "fr"))
    name = f"a ten-word question: {ours:.1f} ms / fast-resume {theirs:.1f} ms"
    bench.report(name, ours / theirs, at_most=1)
