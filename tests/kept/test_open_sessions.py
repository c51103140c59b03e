"""Copies of sessions that are still being written, and of what lies beside a transcript."""

import os
import shutil
import time

import pytest

from tests.support.home import tree, wait_for
from tests.support.losses import remove, sweep
from tests.support.mounts import start_with_mounts


def stored(home, session):
    return next(home.data.glob(f"kept/*/{session.id}/{session.id}.jsonl.zst"), None)


def test_an_open_session_is_kept_by_appending_with_no_command_to_prompt_it(home):
    session = home.session(quiet_for=0).turn(os.urandom(600_000).hex())
    home.hold(session)
    home.run("start")
    copy = wait_for(lambda: stored(home, session))
    inode, before = copy.stat().st_ino, copy.read_bytes()
    files = session.turn("newest").files()
    wait_for(lambda: copy.stat().st_size > len(before), timeout=60)
    home.stop()
    assert copy.stat().st_ino == inode and copy.read_bytes().startswith(before[:-100])
    shutil.rmtree(home.claude / "projects")
    home.run("restore", session.id)
    assert session.files() == files


@pytest.mark.parametrize("cut", [1, 30, 300])
def test_an_append_that_a_crash_cut_short_loses_nothing_from_before_it(home, cut):
    session = home.session().turn("zebrafish")
    home.hold(session)
    home.settle()
    copy, finished = stored(home, session), session.path.read_bytes()
    manifest = (copy.parent / "manifest.json").read_bytes()
    session.turn(os.urandom(2000).hex())
    home.settle()
    home.kill()
    (copy.parent / "manifest.json").write_bytes(manifest)
    os.truncate(copy, copy.stat().st_size - cut)
    remove(home, session)
    assert home.ids("search", "zebrafish") == [session.id]
    home.run("restore", session.id)
    assert session.path.read_bytes().startswith(finished)


@pytest.mark.parametrize("is_loss_seen", [True, False])
def test_a_recreated_transcript_is_joined_to_its_lost_start(home, is_loss_seen):
    session = home.session().turn("zebrafish").subagent().large_result("whole")
    holder, files = home.hold(session), session.files()
    start = session.path.read_bytes()
    home.settle()
    shutil.rmtree(home.claude / "projects")
    if is_loss_seen:
        assert home.state(session) == "expired"
    rest = session.turn("afterwards " * 500).path.read_bytes()
    assert len(home.ids("search", "zebrafish")) == len(home.ids("search", "afterwards")) == 1
    home.release(holder)
    wait_for(lambda: home.ids("list") == [session.id])
    files[str(session.path.relative_to(home.claude))] = start + rest
    home.settle()
    assert session.files() == files
    assert home.ids("list", "--state", "trashed") == []
    sweep(home, session)
    home.run("restore", session.id)
    assert session.files() == files


def test_an_edit_in_place_while_it_is_open_is_found_once_it_closes(home):
    session = home.session().turn("x" * 1000).turn("hunter2").turn("x" * 1000)
    holder = home.hold(session)
    home.settle()
    with session.path.open("r+b") as file:
        file.seek(session.path.read_bytes().index(b"hunter2"))
        file.write(b"*******")
    session.turn("more")
    home.settle()
    home.release(holder)
    wait_for(lambda: home.ids("list", "--state", "trashed"))
    home.settle()
    sweep(home, session)
    home.run("restore", session.id)
    assert b"*******" in session.path.read_bytes()


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_copy_is_never_passed_off_as_whole_after_the_daemon_ended(home, ending):
    session = home.session().turn()
    home.settle()
    home.hold(session)
    session.turn("copied")
    home.settle()
    whole = session.turn("x" * 39_000).path.read_bytes()
    assert home.json("info", session.id)["bytes"] == len(whole)
    getattr(home, ending)()
    remove(home, session)
    said = home.run("restore", session.id).stdout
    assert session.path.read_bytes() == whole if ending == "stop" else "lacks" in said


def test_a_plan_and_a_task_list_come_back_and_overwrite_nothing(home):
    session = home.session(slug="lucky-flurry").turn()
    plan, tasks = home.claude / "plans" / "lucky-flurry.md", home.claude / "tasks" / session.id
    session.write(b"the plan", plan).write(b"1", tasks / "1.json").write(b"2", tasks / "2.json")
    home.settle()
    (tasks / "1.json").unlink()
    session.turn("that task is dropped")
    home.run("archive", session.id)
    home.settle()
    plan.unlink()
    home.run("restore", session.id)
    assert plan.read_bytes() == b"the plan"
    home.settle()
    sweep(home, session)
    plan.write_bytes(b"a newer plan")
    home.run("restore", session.id)
    assert (plan.read_bytes(), tree(tasks)) == (b"a newer plan", {"2.json": b"2"})


def test_side_files_that_do_not_fit_never_fill_the_disk(home):
    session = home.session().turn()
    for number in range(8):
        session.write(os.urandom(1 << 20), session.side / "tool-results" / f"{number}.png")
    root = start_with_mounts(home, small=home.data / "kept", size="4m")
    assert "disk is nearly full" in home.run("status", "--wait").stdout
    kept = root / home.data.relative_to("/") / "kept"
    assert {path.name for path in kept.glob("*/*/*")} == {
        "manifest.json",
        f"{session.id}.jsonl.zst",
    }


@pytest.mark.parametrize("damage", ["empty", "zeros"])
def test_an_archived_file_that_a_power_cut_damaged_comes_back_from_its_copy(home, damage):
    session = home.session().turn().subagent().name("precious")
    files = session.files()
    home.settle()
    home.run("archive", session.id)
    home.stop()
    for path in (home.data / "archive").rglob("*.jsonl"):
        status = path.stat()
        path.write_bytes(b"" if damage == "empty" else bytes(status.st_size))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    home.run("restore", "precious")
    assert session.files() == files
    assert home.ids("list") == [session.id]


def test_a_writer_without_a_registry_entry_costs_no_reading_of_the_whole_file(home):
    if not hasattr(home.run("start") and home.daemon, "io_counters"):
        pytest.skip("needs I/O counters")
    session = home.session(quiet_for=0).turn().note("api-request", body="x" * 20_000_000)
    home.settle()
    before = home.daemon.io_counters().read_chars
    for _ in range(10):
        session.turn()
        home.settle()
    assert home.daemon.io_counters().read_chars - before < 100_000_000
    manifest = stored(home, session).with_name("manifest.json")
    wait_for(lambda: b'"is_final": true' in manifest.read_bytes(), timeout=40)


def test_a_subagent_that_writes_while_its_session_is_silent_is_kept(home):
    session = home.session(quiet_for=0).turn().subagent()
    home.hold(session)
    home.settle()
    time.sleep(1.5)  # until no event is left that would make the daemon look
    session.subagent(agent="later")
    wait_for(lambda: list(home.data.rglob("agent-later.jsonl.zst")), timeout=60)
