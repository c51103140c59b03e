"""Archive, restore, dedupe and kept copies against the real client."""

import json
import os
import re
import shutil
import signal
import time
from pathlib import Path

import pytest

from tests.support.home import CCSCTL, wait_for
from tests.support.transcripts import DAY, age

pytestmark = pytest.mark.real_client


def picker(lab, cwd=None):
    term = lab.start("--resume", cwd=cwd, until=r"enter to resume|No sessions")
    screen = term.screen()
    lab.tmux("kill-session", "-t", term.name)
    wait_for(lambda: not list((lab.config / "sessions").glob("*.json")))
    return screen


def history_after_resume(lab, id):
    lab.ask("what came before?", "--resume", id)
    return json.dumps(lab.turns()[-1]["messages"])


def state(lab, id):
    return lab.ccsd.json("info", id)["state"]


def sweep(lab, cwd=None):
    """The client sweeps 5 s into a headless run."""
    stamp = lab.config / ".last-cleanup"
    stamp.unlink(missing_ok=True)
    lab.ask("[[slow 8]]", cwd=cwd)
    assert stamp.exists()


@pytest.mark.parametrize("ending", ["exit", "kill -9", "clear"])
def test_a_session_archived_while_open_leaves_the_picker_and_comes_back_whole(lab, ending):
    ccsd = lab.ccsd
    term = lab.start()
    term.say("remember the heron [[text first answer]]", until="● first answer")
    term.say("/rename bird-notes", until="renamed to")
    (row,) = wait_for(lambda: ccsd.json("find", "bird-notes"))
    assert (row["name"], row["liveness"]) == ("bird-notes", "open")
    assert re.search(rf"process {term.pid} on /dev/pts", ccsd.run("open", "bird-notes").stdout)
    assert ccsd.json("archive", "bird-notes")[0]["state"] == "pending"
    term.say("and the egret [[text second answer]]", until="● second answer")
    wait_for(lambda: b"second answer" in Path(row["path"]).read_bytes())

    if ending == "kill -9":
        time.sleep(1)
        os.kill(term.pid, signal.SIGKILL)
    elif ending == "exit":
        term.exit()
    else:
        term.say("/clear")
    wait_for(lambda: state(lab, row["id"]) == "archived", timeout=8)
    if ending == "clear":
        term.say("/rename another", until="renamed to")
        term.exit()
    for entry in (lab.config / "sessions").glob("*.json"):  # what kill -9 leaves
        entry.unlink()
    assert not list(lab.config.rglob(f"{row['id']}*"))
    assert "bird-notes" not in picker(lab)

    ccsd.run("restore", row["id"])
    assert "bird-notes" in picker(lab)
    history = history_after_resume(lab, row["id"])
    assert all(words in history for words in ("heron", "first answer", "egret", "second answer"))


def test_dedupe_leaves_the_continuation_that_has_the_newest_turn(lab):
    ccsd = lab.ccsd
    term = lab.start()
    term.say("before the move [[text noted]]", until="● noted")
    (original,) = wait_for(lambda: ccsd.ids("list"))
    term.say("/background")
    (copy,) = wait_for(lambda: ccsd.json("info", original)["continued_in"])
    wait_for(lambda: term.pid is None)
    attached = lab.start("attach", copy[:8], until="● noted")
    attached.say("after the move [[text newest turn]]", until="● newest turn")
    wait_for(lambda: ccsd.ids("list") == [copy])
    assert state(lab, original) == "active"
    lab.tmux("kill-session", "-t", attached.name)
    lab.run("stop", copy[:8])
    wait_for(lambda: state(lab, original) == "archived", timeout=30)
    history = history_after_resume(lab, copy)
    assert all(words in history for words in ("before the move", "newest turn"))


def test_an_archived_background_job_is_not_run_again(lab):
    ccsd = lab.ccsd
    lab.run("--bg", "the first prompt [[text job is done]]")
    (row,) = wait_for(lambda: [row for row in ccsd.json("list") if row["messages"] > 1])
    job = row["id"][:8]
    calls = ccsd.stand_in("claude")
    ccsd.run("open", job)
    assert calls()[0]["args"] == ["attach", job]
    lab.run("stop", job)
    ccsd.run("archive", job)
    wait_for(lambda: state(lab, job) == "archived")
    requests = len(lab.turns())

    term = lab.start("attach", job, until="")
    wait_for(lambda: term.pid is None)
    assert len(lab.turns()) == requests
    assert not list(lab.config.rglob(f"{job}*.jsonl"))

    ccsd.run("restore", job)
    lab.start("attach", job, until="● job is done")
    assert len(lab.turns()) == requests


def test_a_swept_session_is_found_and_opened_whole(lab):
    ccsd = lab.ccsd
    output = json.dumps({"command": "seq 1 20000; echo quokka$((6*7))"})
    id = lab.ask(f"count [[tool Bash {output}]]")["session_id"]
    lab.ask("delegate [[agent text pelican]]", "--resume", id)
    (transcript,) = lab.config.glob(f"projects/*/{id}.jsonl")
    side = transcript.with_suffix("")
    assert {"subagents", "tool-results"} <= {path.name for path in side.iterdir()}
    age(transcript.parent, 40 * DAY)
    ccsd.run("status", "--wait")

    sweep(lab)
    assert not transcript.exists()
    assert not side.exists()
    (found,) = ccsd.json("search", "quokka42")
    assert (found["id"], found["state"]) == (id, "expired")

    calls = ccsd.stand_in("claude")
    ccsd.run("open", id)
    lab.ask("what came before?", *calls()[0]["args"])
    history = json.dumps(lab.turns()[-1]["messages"])
    assert all(words in history for words in ("count", "delegate", "pelican", "seq 1 20000"))
    sweep(lab)
    assert state(lab, id) == "active"
    assert b"quokka42" in next((side / "tool-results").iterdir()).read_bytes()


def test_a_short_retention_elsewhere_expires_and_a_purge_trashes(lab):
    ccsd = lab.ccsd
    hasty, doomed = lab.home / "hasty", lab.home / "doomed"
    (hasty / ".claude").mkdir(parents=True)
    doomed.mkdir()
    (hasty / ".claude" / "settings.json").write_text('{"cleanupPeriodDays": 1}')
    swept, purged = (lab.ask("hello", cwd=cwd)["session_id"] for cwd in (lab.project, doomed))
    age(next(lab.config.glob(f"projects/*/{swept}.jsonl")), 3 * DAY)
    archived = lab.ask("hello", cwd=doomed)["session_id"]
    ccsd.run("archive", archived)
    ccsd.run("status", "--wait")
    sweep(lab, cwd=hasty)
    wait_for(lambda: state(lab, swept) == "expired")
    assert lab.run("purge", "--yes", str(doomed)).returncode == 0
    assert state(lab, purged) == state(lab, archived) == "trashed"


def test_a_relocated_project_has_its_sessions_in_the_picker(lab):
    old, new = lab.home / "old", lab.home / ("新 😀 " + "n" * 200)
    old.mkdir()
    term = lab.start("--name", "travelling", cwd=old)
    term.say("pack the bags [[text packed]]", until="● packed")
    lab.ccsd.run("start")
    term.exit()
    old.rename(new)
    assert "travelling" not in picker(lab, cwd=new)
    (id,) = lab.ccsd.ids("relocate", old, new)
    assert "travelling" in picker(lab, cwd=new)
    assert "pack the bags" in history_after_resume(lab, id)


def test_a_plan_and_tasks_come_back_after_the_cleanup(lab):
    lab.env |= {"CLAUDE_CODE_ENABLE_TASKS": "1", "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"}
    term = lab.start("--permission-mode", "plan")
    term.say("think [[text ready]]", until="● ready")
    plan = Path(re.search(r"[/\w.-]*/plans/[\w-]+\.md", json.dumps(lab.turns()[-1]))[0])
    write = json.dumps({"file_path": str(plan), "content": "feed the heron"})
    term.say(f"[[tool Write {write}]]", until="Updated plan[^❯]*mock reply")
    term.say('[[tool TaskCreate {"subject": "buy fish", "description": "-"}]]')
    (task,) = wait_for(lambda: list(lab.config.glob("tasks/*/*.json")))
    term.exit()
    (id,) = lab.ccsd.ids("list")
    for area in ("projects", "plans", "tasks"):
        age(lab.config / area, 40 * DAY)
    lab.ccsd.run("status", "--wait")
    sweep(lab)
    assert not plan.exists() and not task.exists()
    lab.ccsd.run("restore", id)
    assert "buy fish" in task.read_text()
    lab.start("--resume", id, "--permission-mode", "plan").say(
        "/plan", until=r"Current plan[^❯]*feed the heron"
    )
    assert plan.read_text() == "feed the heron"


@pytest.mark.parametrize("is_copy_behind", [False, True])
def test_an_open_session_survives_the_removal_of_all_projects(lab, is_copy_behind):
    ccsd = lab.ccsd
    term = lab.start()
    term.say("remember the heron [[text first answer]]", until="● first answer")
    (row,) = wait_for(lambda: [row for row in ccsd.json("list") if row["messages"] > 1])
    ccsd.run("status", "--wait")
    if is_copy_behind:
        ccsd.kill()
        term.say("this is lost [[text for good]]", until="● for good")
        time.sleep(6)  # Claude Code itself bridges a gap of under 5 s
    shutil.rmtree(lab.config / "projects")
    term.say("and the egret [[text second answer]]", until="● second answer")
    wait_for(lambda: ccsd.json("search", "egret") and ccsd.json("search", "heron"))
    term.exit()
    wait_for(lambda: b"first answer" in Path(row["path"]).read_bytes())
    assert ccsd.ids("list") == [row["id"]]
    history = history_after_resume(lab, row["id"])
    assert all(words in history for words in ("heron", "first answer", "egret", "second answer"))


def test_open_straight_after_a_pending_session_exits_finds_its_transcript(lab):
    ccsd = lab.ccsd
    ccsd.configure(f'client = "{lab.client}"')
    term = lab.start()
    term.say("remember the heron [[text first answer]]", until="● first answer")
    (row,) = wait_for(lambda: ccsd.json("list"))
    lab.client, client = Path(CCSCTL), lab.client
    for _ in range(4):
        assert ccsd.json("archive", row["id"])[0]["state"] == "pending"
        term.exit()
        term = lab.start("open", row["id"], until="● first answer")
        time.sleep(1.5)
        assert b"heron" in Path(row["path"]).read_bytes()
    lab.client = client


@pytest.mark.parametrize("has_marker", [True, False])
def test_a_job_that_has_no_prompt_yet_holds_its_original(lab, has_marker):
    ccsd = lab.ccsd
    term = lab.start()
    term.say("before the move [[text noted]]", until="● noted")
    (row,) = wait_for(lambda: ccsd.json("list"))
    term.say("/background")
    wait_for(lambda: term.pid is None)
    (job,) = wait_for(lambda: list(lab.config.glob("jobs/*/state.json")))
    if not has_marker:  # it is not always written
        lines = Path(row["path"]).read_bytes().splitlines(keepends=True)
        Path(row["path"]).write_bytes(b"".join(x for x in lines if b'"continued-in"' not in x))
    wait_for(lambda: ccsd.json("info", row["id"])["liveness"] == "open")
    assert ccsd.json("archive", row["id"])[0]["state"] == "pending"
    calls = ccsd.stand_in("claude")
    ccsd.run("open", row["id"])
    assert calls()[0]["args"] == ["attach", job.parent.name]
    lab.start("attach", job.parent.name, until="● noted")
