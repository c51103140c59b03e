import json
import re
import shutil
import subprocess
import time

import psutil
import pytest

from tests.support.home import CCSCTL, wait_for


def ago(seconds):
    return (time.time() - seconds) * 1000


def test_those_that_wait_come_first(home):
    kinds = [("idle", 5), ("busy", 5), ("waiting", 70), ("waiting", 7300), (None, 1), ("new", 1)]
    sessions = [home.session(f"/home/dev/{n}").turn(f"task {n}") for n in range(len(kinds))]
    home.session().turn("closed")
    for session, (status, seconds) in zip(sessions, kinds, strict=True):
        fields = {"status": status, "waitingFor": "input needed", "statusUpdatedAt": ago(seconds)}
        home.hold(session, **fields, startedAt=ago(len(status or "")))
    rows = home.json("ps")
    assert [row["id"] for row in rows] == [sessions[n].id for n in (3, 2, 1, 0, 4, 5)]
    assert [(row["activity"], row["waiting_for"]) for row in rows[1:]] == [
        *(("waiting", "input needed"), ("busy", None), ("idle", None), (None, None), (None, None))
    ]
    first = f"waiting: input needed +2h +{sessions[3].id[:8]} +task 3 +/home/dev/3 +main +task 3"
    assert re.fullmatch(first, home.run("ps").stdout.splitlines()[0])
    assert home.ids("ps", "-p", "/home/dev/1") == [sessions[1].id]
    marks = sorted(line.split()[0] for line in home.run("list", "--all").stdout.splitlines())
    assert marks[:6] == ["*", "*", "*", "*busy", "*waiting", "*waiting"]
    assert "waiting: input needed" in home.run("info", sessions[2].id).stdout


def test_the_last_prompt_and_the_context_follow_the_transcript(home):
    def latest():
        (row,) = home.json("ps")
        return row["last_prompt"], row["context_tokens"]

    usage = {"input_tokens": 2, "cache_read_input_tokens": 40_000, "output_tokens": 900}
    session = home.session().turn("first").user("the\nsecond")
    for _ in range(6):  # far from the end of the file
        session.tool("Read", {}, "x" * 300_000)
    session.assistant("done", usage=usage | {"cache_creation_input_tokens": 98})
    session.assistant("of a subagent", usage={"input_tokens": 5}, isSidechain=True)
    home.hold(session, status="idle")
    assert latest() == ("the second", 40_100)
    session.queued("typed meanwhile").user("a summary", isCompactSummary=True)
    assert latest() == ("typed meanwhile", None)
    session.path.unlink()
    session.user("anew").assistant("done", usage=usage)
    assert latest() == ("anew", 40_002)


def test_a_new_session_is_listed_and_a_spare_worker_is_not(home):
    new = home.session()
    home.hold(new, status="idle", cwd=new.cwd, statusUpdatedAt=1e300)
    home.hold(home.session(), status="idle", kind="bg", spare=True)
    (row,) = home.json("ps")
    assert (row["id"], row["project"], row["activity"]) == (new.id, new.cwd, "idle")


def test_a_conversation_has_one_row(home):
    original = home.session().turn()
    stub = original.continue_in(home.session().name("stub"))
    home.hold(original, status="waiting", parkedJobId=stub.id[:8])
    home.hold(stub, kind="bg", jobId=stub.id[:8], status="busy")
    assert [(row["id"], row["activity"]) for row in home.json("ps")] == [(original.id, "busy")]
    assert home.json("list")[0]["activity"] == "busy"


def test_of_two_processes_the_waiting_one_counts(home):
    session = home.session().turn()
    for status in ("idle", "waiting", "busy"):
        home.hold(session, status=status)
    (row,) = home.json("ps")
    assert (row["activity"], len(row["holders"])) == ("waiting", 3)


def test_fields_of_odd_types_leave_a_session_open(home):
    home.hold(home.session().turn(), status=3, waitingFor={}, cwd=None, spare="no")
    assert [(row["liveness"], row["activity"]) for row in home.json("ps")] == [("open", None)]


def test_watch_follows_and_leaves_a_stopped_daemon_alone(home):
    session = home.session().turn()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    process = home.spawn(CCSCTL, "ps", "--watch", "--json", **pipes)
    with process.stdout, process.stderr:
        assert process.stdout.readline() == "[]\n"
        home.hold(session, status="waiting")
        assert json.loads(process.stdout.readline())[0]["activity"] == "waiting"
        home.stop()
        assert any("has stopped" in line for line in process.stderr)
        assert home.json("status") == {"running": False}


@pytest.fixture
def tmux(home):
    if not shutil.which("tmux"):
        pytest.skip("needs tmux")

    def run(*arguments, server="tmux"):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", home.path / server, *arguments]
        env = home.env | {"SHELL": "/bin/sh", "TERM": "xterm"}
        return subprocess.run(command, env=env, capture_output=True, text=True).stdout.strip()

    yield run
    run("kill-server")
    run("kill-server", server="outer")


def test_watch_redraws_a_terminal(home, tmux):
    session = home.session().turn("the task")
    process = home.hold(session, status="waiting", waitingFor="input needed")
    tmux("new-session", "-d", "-x", "80", "ccsctl ps --watch")
    wait_for(lambda: re.match(r"STATUS.*\nwaiting: input.*the task", tmux("capture-pane", "-p")))
    home.release(process)
    wait_for(lambda: tmux("capture-pane", "-p") == "No session is open.")


@pytest.mark.parametrize("place", ["inside", "outside"])
def test_open_goes_to_the_tmux_pane(home, tmux, place):
    session = home.session().turn()
    tmux("new-session", "-d", "-s", "my work", "cat")
    facts = tmux("new-window", "-dP", "-t", "my work:", "-F", "#{pane_pid} #{pane_id}", "exec cat")
    pid, pane = facts.split()
    wait_for(lambda: psutil.Process(int(pid)).name() == "cat")
    home.hold(session, psutil.Process(int(pid)))
    command = f"ccsctl open {session.id}"
    if place == "inside":
        command = f"tmux -S {home.path}/tmux new-session '{command}; cat'"
    # A second server only provides the user's terminal.
    tmux("new-session", "-d", f"env -u TMUX {command}", server="outer")
    wait_for(lambda: tmux("list-clients", "-F", "#{pane_id}") == pane, 40)
    assert "in tmux pane my work:1.0" in home.run("open", session.id).stdout
