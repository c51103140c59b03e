import json
import os
import shutil
import time

import pytest

from tests.support.home import tree, wait_for
from tests.support.mounts import start_with_mounts
from tests.support.transcripts import DAY, HOUR, line


def test_archive_takes_every_file_and_restore_returns_them_fresh(home):
    session = home.session(quiet_for=40 * DAY).turn().with_every_kind_of_file()
    folder = session.path.parent
    flat = session.record("user", isSidechain=True, message={"role": "user", "content": "x"})
    session.write(line(flat), folder / "agent-0ld.jsonl")
    session.write(b"[]", home.claude / "todos" / f"{session.id}-agent-1.json")
    session.write(b"older", folder / f"{session.id}.orphaned-1.jsonl")
    session.write(b"remember", folder / "memory" / "MEMORY.md")
    before = tree(home.claude)

    assert home.run("archive", session.id[:8]).stdout == f"Archived {session.id[:8]}  hello\n"
    assert list(tree(home.claude)) == [f"projects/{folder.name}/memory/MEMORY.md"]
    assert not session.side.exists()
    assert not list((home.claude / "jobs").iterdir())
    assert home.ids("list") == []
    assert "[A]" in home.run("list", "--state", "archived").stdout

    home.run("restore", session.id[:8])
    assert tree(home.claude) == before
    assert tree(home.data / "archive") == {}
    for name in before:
        if "memory" not in name:
            assert time.time() - (home.claude / name).stat().st_mtime < HOUR
    assert [entry["action"] for entry in home.json("log")] == ["archived", "restored"]
    began = time.monotonic()
    home.run("archive", session.id)
    assert home.state(session) == "archived"
    assert time.monotonic() - began < 9, "our own writes were taken for a client's"


def test_an_open_session_waits_through_a_restart_and_moves_when_its_holder_dies(home):
    session = home.session().turn()
    first, second = home.hold(session), home.hold(session)
    (change,) = home.json("archive", "--force", session.id)
    assert (change["state"], change["liveness"]) == ("pending", "open")
    assert "*[P]" in home.run("list").stdout
    home.kill()
    home.release(first)
    home.run("archive", "--pending")
    assert home.state(session) == "pending"
    second.kill()  # not reaped, so a zombie, and its entry stays
    wait_for(lambda: not session.path.exists())
    assert home.state(session) == "archived"


def test_a_holder_that_moves_on_lets_go(home):
    session, following = home.session().turn(), home.session().turn()
    client = home.hold(session)
    home.run("archive", session.id)
    home.hold(following, client)
    wait_for(lambda: not session.path.exists())
    assert home.json("info", following.id)["liveness"] == "open"


def test_restore_cancels_a_pending_archive(home):
    session = home.session().turn()
    client = home.hold(session)
    home.run("archive", session.id)
    assert home.json("restore", session.id)[0]["outcome"] == "cancelled"
    home.release(client)
    assert home.json("archive", "--pending") == []
    assert home.state(session) == "active"


def test_unknown_liveness_moves_nothing_until_forced(home):
    session = home.session().turn()
    (home.claude / "sessions").rmdir()
    refusal = home.run("archive", session.id, code=1).stderr
    assert "sessions is missing" in refusal
    assert "--force" in refusal
    assert session.path.exists()
    home.run("archive", "-f", session.id)
    assert not session.path.exists()


def test_archive_sits_out_a_recent_write(home):
    session = home.session(quiet_for=8.5).turn()
    home.run("archive", session.id)
    assert time.time() - os.stat(home.json("info", session.id)["path"]).st_mtime >= 10


def test_one_bad_reference_changes_nothing(home):
    first, second = home.session().turn().name("twin"), home.session().turn().name("Twin")
    other = home.session().turn()
    candidates = home.run("archive", other.id, "twin", code=1).stderr
    assert first.id in candidates
    assert second.id in candidates
    home.run("archive", other.id, "twi", code=1)
    assert len(home.ids("list")) == 3


def test_older_than_goes_by_records_and_stays_in_the_project(home):
    old, young = home.session(began=40 * DAY).turn(), home.session(quiet_for=40 * DAY).turn()
    elsewhere = home.session(home.path / "other", began=40 * DAY).turn()
    still_open = home.session(began=40 * DAY).turn()
    home.hold(still_open)
    assert home.ids("archive", "--older-than", "30d", "--dry-run") == [old.id]
    assert old.path.exists()
    assert home.ids("archive", "--older-than", "30d") == [old.id]
    assert home.ids("archive", "--older-than", "4w", "--all") == [elsewhere.id]
    assert {home.state(young), home.state(still_open)} == {"active"}
    assert "30d" in home.run("archive", "--older-than", "soon", code=2).stderr
    assert set(home.ids("restore", "--all")) == {old.id, elsewhere.id}


def test_a_tool_result_that_a_fork_names_is_copied(home):
    session = home.session().turn().large_result("shared", "a.txt")
    session.copy().turn()
    session.large_result("mine alone", "b.txt")
    files = session.files()
    home.run("archive", session.id)
    assert list(session.files().values()) == [b"shared"]
    assert session.files(home.data / "archive") == files
    home.run("restore", session.id)
    assert session.files() == files


def test_a_chain_goes_and_comes_back_whole(sample_home):
    before = tree(sample_home.claude)
    moved = sample_home.ids("archive", "migration", "d2b75aa5")
    assert {id[:8] for id in moved} == {"5dfdf41a", "c7744c8e", "d2b75aa5", "882d2324"}
    assert not [name for name in tree(sample_home.claude) if any(id[:8] in name for id in moved)]
    assert len(sample_home.ids("list", "--all", "--state", "archived")) == 3  # less the stub
    sample_home.run("restore", "migration", "d2b75aa5")
    assert tree(sample_home.claude) == before


def test_restore_overwrites_nothing(home):
    session = home.session().turn().file_history(b"ours")
    home.run("archive", session.id)
    session.file_history(b"another")
    assert "exists and differs" in home.run("restore", session.id, code=1).stderr
    assert list(session.files().values()) == [b"another"]
    assert len(session.files(home.data / "archive")) == 2


def test_a_recreated_transcript_is_joined_once_it_closes(home):
    session = home.session().turn("first part").subagent()
    old = session.path.read_bytes()
    home.run("archive", session.id)
    client = home.hold(session)
    new = session.turn("second part").path.read_bytes()
    assert "open in process" in home.run("restore", session.id, code=1).stderr
    home.release(client)
    wait_for(lambda: tree(home.data / "archive") == {})
    assert session.path.read_bytes() == old + new
    assert home.json("info", session.id)["subagents"] == 1


def test_last_notes_of_a_closing_client_follow_the_session_into_the_archive(home):
    session = home.session().turn()
    old = session.path.read_bytes()
    home.run("archive", session.id)
    new = session.note("last-prompt", lastPrompt="hello").path.read_bytes()
    wait_for(lambda: not session.path.exists())
    assert list(session.files(home.data / "archive").values()) == [old + new]


def test_a_new_conversation_under_an_archived_id_stays_separate(home):
    session = home.session().turn("the old one").with_every_kind_of_file()
    old = session.path.read_bytes()
    home.settle()
    home.run("archive", session.id)
    home.session(id=session.id).turn("the new one")
    home.run("restore", "--all")
    home.settle()
    rows = {row["title"]: row for row in home.json("list")}
    assert set(rows) == {"the old one", "the new one"}
    assert len(home.ids("list")) == 2
    assert rows["the new one"]["id"] == session.id
    assert session.path.with_stem(rows["the old one"]["id"]).read_bytes() == old


def test_mv_brings_an_archived_session_back(home):
    session = home.session().turn()
    home.run("archive", session.id)
    shutil.move(home.json("info", session.id)["path"], session.path)
    assert home.state(session) == "active"


@pytest.mark.parametrize("trouble", ["full", "read-only archive", "read-only project"])
def test_a_full_or_read_only_disk_loses_nothing(home, trouble):
    session = home.session().turn("x" * 2_000_000).with_every_kind_of_file()
    files, archive = session.files(), home.data / "archive"
    mounts = {
        "full": {"small": archive},
        "read-only archive": {"read_only": archive},
        "read-only project": {"read_only": session.path.parent},
    }
    root = start_with_mounts(home, **mounts[trouble])
    error = home.run("archive", session.id, code=1).stderr.lower()
    assert ("no space left" if trouble == "full" else "read-only") in error
    assert session.files() == files
    assert tree(root / archive.relative_to("/")) == {}
    assert home.state(session) == "active"


def test_rename_appends_a_title_and_leaves_the_mtime(home):
    session = home.session().turn().write(b'{"type":"user","torn')
    session.write(b'{"customTitle":"stale","by":"user"}', session.side / "custom-title.json")
    before, mtime = session.path.read_bytes(), session.path.stat().st_mtime_ns
    assert home.json("rename", session.id, "新 name")["name"] == "新 name"
    kept, added = session.path.read_bytes().splitlines()[-2:]
    assert before.endswith(kept)
    assert json.loads(added) == {
        "type": "custom-title",
        "customTitle": "新 name",
        "sessionId": session.id,
    }
    assert json.loads((session.side / "custom-title.json").read_text())["customTitle"] == "新 name"
    assert session.path.stat().st_mtime_ns == mtime
    home.run("archive", "新 name")
    home.run("rename", session.id, "archived too")
    assert home.ids("find", "too") == [session.id]
    home.run("rename", session.id, " ", code=2)


def test_the_desktop_apps_sessions_move_only_when_forced(home):
    session = home.session(began=40 * DAY, entrypoint="claude-desktop").turn()
    original = home.session().turn().user("now in the app", entrypoint="claude-desktop")
    original.continue_in(original.copy()).turn()
    home.settle()
    assert home.ids("archive", "--older-than", "30d", "--force") == home.ids("dedupe") == []
    assert "desktop app" in home.run("archive", session.id, code=1).stderr
    assert "desktop app" in home.run("relocate", home.project, home.path, code=1).stderr
    assert session.path.exists() and original.path.exists()
    assert home.json("archive", session.id, "--force")[0]["state"] == "archived"
