"""What every benchmark shares: corpora, whole-process timing and the report."""

import json
import os
import pty
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.home import Home
from tests.support.transcripts import DAY, Transcript

MAKE_CORPUS = Path(__file__).parents[1] / "support" / "make_corpus.py"


@dataclass
class Bench:
    folder: Path  # corpora stay here between runs
    seed: int
    scale: float
    misses: list = field(default_factory=list)

    def corpus(self, scale=None, seed=None):
        """The folder of a corpus that no daemon may change, with its truth.json."""
        scale, seed = scale or self.scale, seed or self.seed
        path = self.folder / f"corpus-{scale:g}-{seed}"
        if not (path / "truth.json").exists():
            shutil.rmtree(path, ignore_errors=True)
            arguments = [path, "--scale", str(scale), "--seed", str(seed)]
            subprocess.run([sys.executable, MAKE_CORPUS, *arguments], check=True)
        return path

    def small_sessions(self, count=20_000):
        """The folder of a home with very many short sessions, as automation leaves them."""
        path = self.folder / f"small-{count}-{self.seed}"
        if not (path / "truth.json").exists():
            shutil.rmtree(path, ignore_errors=True)
            rng = random.Random(self.seed)
            words = sorted(set(re.findall(r"[a-z]{3,}", Path(os.__file__).read_text())))
            for number in range(count):
                cwd, began = f"/home/dev/project-{number % 50}", rng.uniform(1, 28) * DAY
                session = Transcript(path / ".claude", cwd, began=began)
                for _ in range(3):
                    session.turn(*(" ".join(rng.choices(words, k=k)) for k in (12, 80)))
                if number % 100 == 0:
                    session.name(f"named-{number}")
            (path / "truth.json").write_text(json.dumps({"sessions": count}))
        return path

    @contextmanager
    def home(self, corpus=None):
        """A fresh Home, with a copy of `corpus` if one is given, and its answers as `truth`."""
        path = self.folder / f"home-{os.getpid()}-{time.monotonic_ns() % 10**6}"
        if corpus:
            shutil.copytree(corpus, path)
            os.sync()
        home = Home(path)
        with suppress(FileNotFoundError):
            home.truth = json.loads((path / "truth.json").read_text())
        try:
            yield home
        finally:
            home.close()
            shutil.rmtree(path)

    def report(self, name, value, unit="", at_most=None, at_least=None):
        verdict = ""
        if at_most is not None or at_least is not None:
            is_met = value <= at_most if at_least is None else value >= at_least
            target = f"at most {at_most:.3g}" if at_least is None else f"at least {at_least:.3g}"
            verdict = f"  ({target}: {'met' if is_met else 'MISSED'})"
            if not is_met:
                self.misses.append(name)
        print(f"{name:<58}{value:>10.4g} {unit}{verdict}", flush=True)


def time_commands(home, commands, runs=30, terminal=False, input=None):
    """Median milliseconds of each whole process. They take turns, so that noise hits all alike.

    `commands` maps a name to a list of arguments or to a line for the shell.
    """
    times = {name: [] for name in commands}
    for _ in range(runs + 1):
        for name, command in commands.items():
            times[name].append(_time_once(home, command, terminal, input))
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def _time_once(home, command, terminal, input):
    reader, writer = pty.openpty() if terminal else os.pipe()
    began = time.perf_counter()
    process = subprocess.Popen(
        command,
        shell=isinstance(command, str),
        env=home.env | {"PAGER": "cat"},
        cwd=home.project,
        stdin=subprocess.DEVNULL if input is None else subprocess.PIPE,
        stdout=writer,
        stderr=subprocess.DEVNULL,
    )
    os.close(writer)
    if input is not None:
        with process.stdin:
            process.stdin.write(input)
    with suppress(OSError):  # how a terminal says that the other side has closed
        while os.read(reader, 1 << 16):
            pass
    code = process.wait()
    elapsed = time.perf_counter() - began
    os.close(reader)
    assert code == 0, f"{command} exited with {code}"
    return elapsed * 1000
