"""show, brief, and the viewer's first screen, on the largest session and on extreme ones."""

import shutil
import statistics
import time

from playwright.sync_api import sync_playwright

from tests.bench.harness import time_commands
from tests.support.home import CCSCTL
from tests.support.transcripts import line

FIRST_SCREEN = """
new MutationObserver(() => {
  if (document.querySelector(".entry")) {
    requestAnimationFrame(() => setTimeout(() => (window.shownAt ??= performance.now())));
  }
}).observe(document, { childList: true, subtree: true });
"""


def run(bench):
    with bench.home(bench.corpus()) as home:
        home.run("status", "--wait")
        sessions = sorted(home.json("list", "--all"), key=lambda session: -session["bytes"])
        largest, usual = sessions[0], sessions[len(sessions) // 2]
        bench.report("the largest session", largest["bytes"] / 1e6, "MB")
        _report_viewer(bench, home, sessions[:5])
        home.stop()
        home.run("status", "--wait")
        began = time.perf_counter()
        home.run("show", largest["id"], "--last", "3")
        bench.report("show --last 3, largest, unread", (time.perf_counter() - began) * 1000, "ms")
        commands = {
            "show, median session": [CCSCTL, "show", usual["id"]],
            "show, largest": [CCSCTL, "show", largest["id"]],
            "show --around, largest": [CCSCTL, "show", largest["id"], "--around", "1000000"],
            "brief, largest": [CCSCTL, "brief", largest["id"]],
        }
        for name, milliseconds in time_commands(home, commands, runs=10).items():
            bench.report(name, milliseconds, "ms")
    with bench.home() as home:
        _report_progress_records(bench, home)


def _load(page, url):
    """The network is never idle, since the page keeps a stream of events open."""
    with page.expect_response("**/api/waiting"):  # among the last that it asks for
        page.goto(url)
    page.wait_for_timeout(500)


def _report_viewer(bench, home, sessions):
    """From the start of navigation to the paint, each session unread by the daemon."""
    origin, token = home.json("view", "--background", "--port", "0")["url"].split("/#")
    times = []
    try:
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.add_init_script(FIRST_SCREEN)
            _load(page, f"{origin}/#{token}")
            for session in sessions:
                _load(page, f"{origin}/sessions/{session['id']}")
                times.append(page.wait_for_function("window.shownAt").json_value())
    finally:
        home.run("view", "--stop")
    bench.report("viewer's first screen, largest", times[0], "ms", at_most=300)
    bench.report("viewer's first screen, median of the 5 largest", statistics.median(times), "ms")


def _report_progress_records(bench, home):
    home.configure("[keep]\nenabled = false")
    session = home.session().turn("before the flood")
    for _ in range(200):
        session.write(
            b"".join(line(session.record("progress", data="x" * 9700)) for _ in range(1000))
        )
    session.turn("after the flood")
    home.run("status", "--wait")
    before, began = home.daemon.memory_info().rss, time.perf_counter()
    assert home.run("show", session.id).stdout.count("\n## User") == 2
    bench.report("show, 2 GB of progress records", time.perf_counter() - began, "s")
    grown = (home.daemon.memory_info().rss - before) / 1e6
    bench.report("  the daemon grew by", grown, "MB", at_most=20)
