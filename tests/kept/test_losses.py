"""What becomes of a copy when its transcript vanishes, is purged or is rewritten."""

import json
import signal
import subprocess

import pytest

from tests.support.home import holding, wait_for
from tests.support.losses import mark_purged, pass_time, purge, remove, sweep
from tests.support.mounts import start_with_mounts
from tests.support.transcripts import DAY, age, line


def sed(path, old, new):
    subprocess.run(["sed", "-i.bak", f"s/{old}/{new}/", path], check=True)
    path.with_name(f"{path.name}.bak").unlink()
    age(path, 100)


@pytest.mark.parametrize("command", [["list"], ["export", "other", "-o", "other.json"]])
def test_a_loss_is_logged_and_the_next_command_tells_of_it_once(home, command):
    session = home.session().turn("zebrafish plans")
    home.session().turn().name("other")
    home.settle()
    remove(home, session)
    notice = home.run(*command).stderr
    assert all(words in notice for words in (session.id[:8], "zebrafish", "restore", "delete"))
    assert home.ids("search", "zebrafish") == [session.id]
    home.stop()
    assert session.id[:8] not in home.run("list").stderr
    assert [(entry["action"], entry["id"]) for entry in home.json("log")] == [
        ("expired", session.id)
    ]


def test_a_loss_without_a_copy_is_logged_too_but_a_deletion_of_ours_is_none(home):
    home.configure("[keep]\nenabled = false")
    lost, deleted = home.session().turn(), home.session().turn()
    home.run("delete", deleted.id, "--yes")
    remove(home, lost)
    assert [(entry["action"], entry["id"]) for entry in home.json("log")] == [
        ("deleted", deleted.id),
        ("lost", lost.id),
    ]


def test_a_purge_during_the_first_copy_sticks(home, zygote):
    session = home.session().turn("zebrafish").large_result("more")
    zygote.start(home, pause_at=("open", "b1.txt"), thread="keeping")
    home.wait_until_paused()
    purge(home, session)
    home.daemon.send_signal(signal.SIGCONT)
    home.settle()
    assert home.ids("search", "zebrafish") == home.ids("list") == []
    assert home.state(session) == "trashed"


@pytest.mark.parametrize("daemon", ["running", "stopped", "keeping nothing"])
def test_a_purge_takes_the_projects_archived_and_expired_sessions(home, daemon):
    archived, expired, active = (home.session().turn("zebrafish").subagent() for _ in range(3))
    elsewhere, files = home.session(home.path / "other").turn("zebrafish"), archived.files()
    if daemon == "keeping nothing":
        home.configure("[keep]\nenabled = false")
    home.settle()
    home.run("archive", archived.id, elsewhere.id)
    sweep(home, expired)
    home.settle()
    if daemon == "stopped":
        home.stop()
    purge(home, active)
    assert home.state(archived) == "trashed"
    home.settle()
    assert home.ids("search", "zebrafish") == [elsewhere.id]
    home.run("restore", archived.id)
    assert archived.files() == files
    home.run("archive", archived.id)
    pass_time(home, 8)
    home.settle()
    assert home.state(archived) == "archived"
    assert {path.name for path in home.data.glob("kept/*/*")} <= {archived.id, elsewhere.id}


def test_one_marked_transcript_among_others_is_no_purge_of_the_project(home):
    archived, marked, _ = (home.session().turn() for _ in range(3))
    home.run("archive", archived.id)
    home.settle()
    mark_purged(home, marked.path)
    remove(home, marked)
    assert (home.state(marked), home.state(archived)) == ("trashed", "archived")


def test_a_purged_session_that_is_still_open_does_not_come_back(home):
    session = home.session().turn("zebrafish")
    holder = home.hold(session)
    home.settle()
    purge(home, session)
    session.turn("afterwards")
    home.release(holder)
    home.settle()
    assert home.ids("search", "zebrafish") == []
    assert b"zebrafish" not in session.path.read_bytes()


@pytest.mark.parametrize("new", ["x", "hunter3", "a-longer-replacement"])
@pytest.mark.parametrize("file", ["transcript", "subagent", "result"])
def test_the_version_from_before_an_edit_goes_to_the_trash(home, file, new):
    words = {kind: "hunter2" if kind == file else "plain" for kind in (file, "transcript")}
    session = home.session().turn(words["transcript"]).file_history(b"only kept")
    session.subagent(words.get("subagent", "plain"))
    session.large_result(f"one\n{words.get('result')}\nthree\n")
    home.settle()
    next(home.claude.glob("file-history/*/*")).unlink()
    (name,) = holding(home.claude, b"hunter2")
    sed(home.claude / name, "hunter2", new)
    home.settle()
    assert home.ids("search", "hunter2") == []
    assert len(home.ids("list", "--state", "trashed")) == 1
    sweep(home, session)
    home.run("restore", session.id)
    assert holding(home.claude, b"hunter2") == []
    assert holding(home.claude, b"only kept")
    pass_time(home, 8)
    home.settle()
    assert [path.name for path in home.data.glob("kept/*/*")] == [session.id]
    assert not list(home.data.rglob("*.earlier"))
    assert holding(home.path, b"hunter2") == []


def test_earlier_turns_of_a_cut_subagent_stay_searchable(home):
    session = home.session().turn().subagent("zebrafish")
    home.settle()
    next(session.side.rglob("agent-*")).unlink()
    session.subagent("later")
    home.settle()
    assert home.ids("search", "zebrafish") == home.ids("search", "later") == [session.id]


CONFLICTS = [
    ".sync-conflict-20270102-101112-ABCDEFG.jsonl",
    " (laptop's conflicted copy 2027-01-02).jsonl",
    " 2.jsonl",
]


def conflict_file(session, ending):
    path = session.path.with_name(session.id + ending)
    turn = session.record("user", message={"role": "user", "content": "zebrafish over there"})
    session.write(session.path.read_bytes() + line(turn), path)
    return path


@pytest.mark.parametrize("ending", CONFLICTS)
def test_a_conflict_file_is_searched_kept_and_named_by_delete(home, ending):
    session = home.session().turn()
    home.settle()
    path = conflict_file(session, ending)
    files = session.files()
    home.settle()
    (row,) = home.json("search", "--in", "prompt", "zebrafish")
    assert (
        "over there" in home.run("show", row["id"], "--around", row["hits"][0]["position"]).stdout
    )
    sweep(home, session)
    home.run("restore", session.id)
    assert session.files() == files
    assert path.name in home.run("delete", session.id, "--dry-run").stdout


def test_a_conflict_file_without_its_transcript_becomes_an_archived_session(home):
    session = home.session().turn()
    content = conflict_file(session, CONFLICTS[2]).read_bytes()
    session.path.unlink()
    home.settle()
    (id,) = home.ids("search", "zebrafish")
    home.run("restore", id)
    assert session.path.with_stem(id).read_bytes() == content


@pytest.mark.parametrize("file", ["managed-settings.json", "managed-settings.d/10-keep.json"])
def test_no_copy_outlives_an_organisations_retention(home, tmp_path, file):
    old, young = (home.session(quiet_for=days * DAY).turn() for days in (100, 50))
    home.settle()
    home.stop()
    (home.claude / "settings.json").write_text('{"cleanupPeriodDays": 999}')
    policy = tmp_path / "claude-code" / file
    policy.parent.mkdir(parents=True)
    policy.write_text(json.dumps({"cleanupPeriodDays": 90}))
    start_with_mounts(home, etc=tmp_path)
    home.settle()
    sweep(home, old)
    remove(home, young)
    wait_for(lambda: home.ids("list") == [young.id])
    assert [path.name for path in home.data.glob("kept/*/*")] == [young.id]
    policy.write_text(json.dumps({"cleanupPeriodDays": 7}))
    assert "organisation" in home.json("status", "--wait")["keeping"]["off_because"]
    assert not list(home.data.glob("kept/*/*"))


@pytest.mark.parametrize("is_open", [True, False])
def test_what_was_cut_off_a_transcripts_start_is_never_put_back_unasked(home, is_open):
    session = home.session().turn("hunter2").turn().turn()
    holder = is_open and home.hold(session)
    home.settle()
    rest = session.path.read_bytes().partition(b"\n")[2]
    session.path.unlink()
    session.write(rest)
    if holder:
        home.release(holder)
    wait_for(lambda: home.json("info", session.id)["liveness"] == "closed")
    home.settle()
    assert session.path.read_bytes() == rest
    assert "fuller copy" in home.json("info", session.id)["kept"]


@pytest.mark.parametrize("seen", [0, 1, 2])
def test_an_edit_that_is_seen_half_written_is_an_edit_once_it_is_done(home, seen):
    session = home.session().name("first").turn("hunter2").turn()
    home.hold(session)
    home.settle()
    lines = session.path.read_bytes().replace(b"hunter2", b"x").splitlines(keepends=True)
    session.path.write_bytes(b"".join(lines[:seen]))
    home.settle()
    session.write(b"".join(lines[seen:]))
    home.settle()
    assert home.ids("search", "hunter2") == []
    assert home.ids("list") == [session.id]


def test_a_purge_is_followed_though_the_transcript_was_recreated_unseen(home):
    archived, session = home.session().turn(), home.session().turn("zebrafish")
    home.run("archive", archived.id)
    home.settle()
    home.stop()
    purge(home, session)
    session.turn("afterwards")
    home.settle()
    assert home.state(archived) == "trashed"
    assert home.ids("search", "zebrafish") == []
