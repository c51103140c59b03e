import json
import re
import select
import stat
import subprocess
import sys
from pathlib import Path

import msgspec

from ccsctl.subscription import Subscription
from ccsd.protocol.activity import ListOpen
from ccsd.protocol.pinning import Pin
from tests.support.events import Events
from tests.support.home import CCSCTL, wait_for

MANUAL = (Path(__file__).parents[2] / "docs" / "activity.md").read_text()


def test_the_life_of_a_session(home, events):
    session = home.session()
    process = home.hold(session, status="idle", cwd=session.cwd)
    opened = events.until("opened")
    assert (opened.id, opened.title, opened.project) == (session.id, None, session.cwd)
    events.until("idle")
    session.turn("the title", "a private reply")
    assert events.until("appended").title == "the title"
    home.hold(session, process, status="busy")
    events.until("busy")
    home.hold(session, process, status="waiting", waitingFor="permission prompt")
    assert events.until("waiting").waiting_for == "permission prompt"
    session.turn("a private prompt").name("a name")
    assert events.until("renamed").title == "a name"
    home.release(process)
    events.until("closed")
    home.run("archive", session.id)
    assert events.until("archived").state == "archived"
    home.run("restore", session.id)
    events.until("restored")
    home.run("pin", session.id)
    events.until("changed")
    home.settle()
    session.path.unlink()
    assert events.until("lost").state == "expired"
    home.run("restore", session.id)
    events.until("restored")
    home.run("delete", session.id, "--yes")
    assert events.until("deleted").title is None

    assert [kind for kind in events.kinds if kind != "appended"] == [
        *("opened", "idle", "busy", "waiting", "renamed", "closed", "archived", "restored"),
        *("changed", "lost", "restored", "deleted"),
    ]
    assert [event.number for event in events.seen] == list(range(1, len(events.seen) + 1))
    assert b"private" not in msgspec.json.encode(events.seen)


def test_a_killed_process_closes_its_session_without_a_query(home, events):
    process = home.hold(home.session().turn(), status="busy")
    events.until("busy")
    process.kill()
    process.wait()
    events.until("closed", timeout=15)  # the next sweep is minutes away


def test_each_permission_prompt_is_one_event(home, events):
    session, process = home.session().turn(), home.spawn()
    for moment in (1000, 2000):
        home.hold(session, process, status="waiting", statusUpdatedAt=moment)
        events.until("waiting")
        home.hold(session, process, status="waiting", statusUpdatedAt=moment, cwd="/elsewhere")
        home.ask(ListOpen())
    home.release(process)
    events.until("closed")
    assert events.kinds.count("waiting") == 2


def test_what_exists_at_the_start_is_no_event(home):
    session = home.session().turn()
    home.hold(session, status="waiting")
    events = Events(home)
    home.run("pin", session.id)
    assert events.until("changed").number == 1
    events.close()


def test_a_stuck_subscriber_holds_up_nobody_and_sees_its_gap(home):
    home.configure("[keep]\nenabled = false")
    sessions = [home.session().turn("很長" * 100) for _ in range(250)]
    stuck, reading = Events(home), Events(home)
    for _ in range(10):
        for session in sessions:
            session.note("mode")
        for _ in sessions:
            reading.until("appended")
    taken = []
    while batch := stuck.subscription.take(1):
        taken += batch
    assert 0 < len(taken) < len(reading.seen)
    home.ask(Pin([sessions[0].id]))
    assert batch is None or stuck.subscription.take(20) is None
    stuck.until("changed")
    stuck.close()
    reading.close()


def test_a_subscription_outlives_a_daemon_and_starts_none(home, events):
    subscription = events.subscription
    home.stop()
    assert (subscription.take(20), subscription.is_connected) == (None, False)
    assert subscription.take(0) == []
    assert not Path(home.locations.events_socket).exists()
    home.run("status", "--wait")
    assert (subscription.take(20), subscription.is_connected) == (None, True)
    home.session().turn()
    assert events.until("appended").number == 1


def test_a_subscription_tells_of_a_daemon_that_stopped_before_it_began(home):
    subscription = Subscription(home.locations)
    assert (subscription.take(0), subscription.is_connected) == (None, False)
    assert subscription.take(0) == []


def test_the_socket_is_private_also_under_a_long_path(make_home, tmp_path):
    home = make_home(path=tmp_path / ("long" * 20))
    path = Path(home.json("status", "--wait")["events_socket"])
    assert path.parent == Path(home.locations.socket).parent
    assert [stat.S_IMODE(p.stat().st_mode) for p in (path, path.parent)] == [0o600, 0o700]
    subscription = Subscription(home.locations)
    assert (subscription.take(), subscription.is_connected) == (None, True)
    subscription.close()


def first_line(home, process, session):
    """Makes the session wait again and again, since nothing tells when `process` listens."""
    holder, moments = home.spawn(), iter(range(1, 10_000))

    def has_printed():
        fields = {"waitingFor": "input needed", "statusUpdatedAt": next(moments)}
        home.hold(session, holder, status="waiting", **fields)
        return select.select([process.stdout], [], [], 0.2)[0]

    wait_for(has_printed, 60)
    return process.stdout.readline()


def test_the_command_flushes_safe_lines_and_ends_with_its_reader(home):
    session = home.session().turn().name("a\x9b2Jb")
    home.run("start")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    process = home.spawn(CCSCTL, "events", **pipes)
    line = first_line(home, process, session)
    assert "\x9b" not in line
    assert json.loads(line)["title"] == "a\x9b2Jb"
    process.stdout.close()
    session.turn()
    process.wait(20)
    with process.stderr:
        assert process.stderr.read() == ""


def test_the_manuals_subscriber_runs(home):
    script = re.search(r"```python\n(.*?)```", MANUAL, re.S)[1]
    process = home.spawn(sys.executable, "-c", script, stdout=subprocess.PIPE, text=True)
    with process.stdout:
        assert first_line(home, process, home.session().turn("the title")) == "the title\n"
