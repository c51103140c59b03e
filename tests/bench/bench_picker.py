"""The picker on a pseudo-terminal: from its start, or a key, to the bytes that show the answer."""

import fcntl
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import termios
import time
from contextlib import contextmanager

from ccsd.protocol.search import Search
from tests.support.home import CCSCTL

DOWN, PAGE_DOWN, CLEAR = b"\x1b[B", b"\x1b[6~", b"\x15"
MANY = 20_000
WORDS = ("the", "error", "database", "migration", "登录")
_STYLES = re.compile(rb"\x1b\[[\d;]*m")


class Screen:
    def __init__(self, descriptor):
        self._descriptor = descriptor

    def time(self, keys, pattern):
        """Milliseconds from `keys` until the output matches."""
        began, seen = time.perf_counter(), b""
        os.write(self._descriptor, keys)
        while not re.search(pattern.encode(), _STYLES.sub(b"", seen), re.S):
            assert select.select([self._descriptor], [], [], 30)[0], f"no {pattern} in {seen}"
            seen += os.read(self._descriptor, 1 << 16)
        return (time.perf_counter() - began) * 1000

    def rest(self, seconds):
        while select.select([self._descriptor], [], [], seconds)[0]:
            os.read(self._descriptor, 1 << 16)


@contextmanager
def picker(home):
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    env = home.env | {"TERM": "xterm-256color"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen([CCSCTL], env=env, cwd=home.path, **streams)
    try:
        yield Screen(ours)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def run(bench):
    with bench.home(bench.corpus()) as home:
        home.run("status", "--wait")
        is_standard = bench.scale == 1
        usual = _start_and_scroll(
            bench, home, f"scale {bench.scale:g}", 400 if is_standard else None
        )
        times = _type(home)
        limit = 50 if is_standard else None
        bench.report("key to results, median", statistics.median(times), "ms", at_most=limit)
        bench.report("key to results, slowest", max(times), "ms", at_most=limit)
    with bench.home(bench.small_sessions(MANY)) as home:
        home.configure("[keep]\nenabled = false")
        home.run("status", "--wait")
        many = _start_and_scroll(bench, home, f"{MANY:,} sessions", None)
        bench.report(f"scrolling, {MANY:,} sessions / the corpus", many / usual, at_most=1.25)


def _start_and_scroll(bench, home, name, limit):
    starts = []
    for _ in range(7):
        with picker(home) as screen:
            starts.append(screen.time(b"", "❯"))
    bench.report(f"{name}: first rows", statistics.median(starts), "ms", at_most=limit)
    with picker(home) as screen:
        screen.time(b"", "❯")
        screen.rest(0.3)
        steps = []
        for row in range(2, 122):
            steps.append(screen.time(DOWN, f"(?=.* {row}/).*❯"))
            time.sleep(0.03)  # a held key
    bench.report(f"{name}: a step down, median", statistics.median(steps), "ms")
    bench.report(f"{name}: a step down, slowest", max(steps), "ms")
    return statistics.median(steps)


def _type(home):
    """Each key of each word, from an empty field's list or the results of the key before."""
    times = []
    with picker(home) as screen:
        screen.time(b"", "❯")
        screen.time(b"/", "done")
        for word in WORDS:
            shown = None
            for end in range(1, len(word) + 1):
                screen.rest(0.15)
                found = home.ask(Search(word[:end], as_you_type=True, limit=4))
                # The field echoes at once, so look for what only the answer draws.
                rows = [(row.id, row.hits) for row in found.sessions]
                if rows != shown:
                    answer = "❯" if rows else "Nothing matches"
                    times.append(screen.time(word[end - 1].encode(), answer))
                else:
                    screen.time(word[end - 1].encode(), "")
                shown = rows
            screen.time(CLEAR, "sessions")
    return times
