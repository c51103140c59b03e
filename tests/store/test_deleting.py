import json

import pytest

from tests.support.home import holding, tree
from tests.support.losses import mark_purged, sweep
from tests.support.transcripts import line


def test_delete_asks_and_then_erases_everywhere(home):
    session = home.session().turn("zebrafish").subagent("zebrafish").file_history(b"zebrafish")
    copy = session.continue_in(session.copy()).turn("zebrafish again").job()
    other = home.session().turn()
    (home.claude / "history.jsonl").touch()
    home.settle()
    assert home.state(session) == "archived"
    assert "--yes" in home.run("delete", copy.id, code=1).stderr
    home.run("delete", copy.id, input="n\n", code=1)
    assert copy.path.exists()

    assert "history.jsonl" in home.run("delete", copy.id, input="y\n").stderr
    assert holding(home.path, b"zebrafish") == []
    assert [name for name in tree(home.path) if copy.id[:8] in name or session.id in name] == []
    home.stop()
    assert home.ids("list", "--state", "active", "--state", "trashed", "--state", "expired") == [
        other.id
    ]


def test_delete_names_forks_and_refuses_an_open_session(home):
    session = home.session().turn()
    fork = session.copy().turn()
    home.hold(fork)
    assert "open in process" in home.run("delete", "--yes", "--force", fork.id, code=1).stderr
    assert fork.id[:8] in home.run("delete", "--yes", session.id).stderr
    assert home.ids("list") == [fork.id]


def test_delete_of_a_project_reaches_archived_and_expired_sessions(home):
    gone = home.path / "gone"
    archived, expired = home.session(gone).turn("zebrafish"), home.session(gone).turn("zebrafish")
    other = home.session(home.path / "gone-not").turn()
    home.settle()
    home.run("archive", archived.id)
    expired.path.unlink()
    home.run("delete", "-p", "gon", "--yes", code=1)
    assert set(home.ids("delete", "-p", "gone", "--yes")) == {archived.id, expired.id}
    assert holding(home.path, b"zebrafish") == []
    assert [path.name for path in home.data.glob("kept/*/*")] == [other.id]


def test_a_namesake_in_another_folder_is_another_session(home):
    one = home.session().turn("zebrafish").file_history()
    other = home.session(home.path / "other", id=one.id).turn("different work")
    home.settle()
    assert str(one.path) in home.run("delete", one.id, "--yes", code=1).stderr
    home.run("delete", one.path, "--yes")
    assert holding(home.path, b"zebrafish") == []
    assert len(other.files()) == 2
    assert [row["title"] for row in home.json("search", "different")] == ["different work"]


def test_a_subfolder_never_stands_for_its_repository(home):
    for folder in (".git", "scratch", "app/docs"):
        (home.path / folder).mkdir()
    main, scratch = home.session().turn(), home.session(home.path / "scratch").turn()
    home.session(home.path / "other" / "docs").turn()
    assert "could be any of these" in home.run("delete", "-p", "docs", "--yes", code=1).stderr
    assert home.ids("delete", "-p", "scratch", "--yes") == [scratch.id]
    assert main.path.exists()


def test_deleting_a_project_takes_its_empty_files_and_stray_subagents(home):
    session = home.session().turn()
    home.session().note("summary", summary="zebrafish")
    session.write(
        line({"sessionId": "gone", "text": "zebrafish"}), session.path.parent / "agent-1.jsonl"
    )
    session.write(b"notes", session.path.parent / "memory" / "MEMORY.md")
    assert "memory" in home.run("delete", "-p", ".", input="y\n").stderr
    assert list(tree(session.path.parent)) == ["memory/MEMORY.md"]


def test_a_shared_tool_result_goes_with_its_last_user(home):
    session = home.session().turn().large_result("zebrafish")
    fork = session.copy().turn()
    home.run("archive", fork.id)
    assert "another session uses" in home.run("delete", session.id, "--yes").stderr
    assert holding(home.claude, b"zebrafish")
    home.run("delete", fork.id, "--yes")
    assert holding(home.path, b"zebrafish") == []


def test_a_bulk_delete_takes_conflict_files_and_spares_a_result_that_a_fork_uses(home):
    sessions = [home.session().turn().subagent() for _ in range(25)]
    conflict = sessions[-1].path.with_name(f"{sessions[-1].id} 2.jsonl")
    conflict.write_bytes(sessions[-1].path.read_bytes())
    sessions[0].large_result("whole")
    fork = home.session(home.path / "other")
    fork.write(sessions[0].path.read_bytes().replace(b'/app"', b'/other"'))
    home.run("delete", "-p", ".", "--yes", "--force")
    left = tree(home.claude / "projects")
    assert [content for name, content in left.items() if fork.id not in name] == [b"whole"]
    assert home.ids("list", "--all") == [fork.id]


def test_a_job_that_went_on_with_another_session_is_named_and_never_copied(home):
    first, second = home.session().turn(), home.session().turn()
    state = {"intent": "first prompt", "sessionId": first.id, "resumeSessionId": second.id}
    first.write(json.dumps(state).encode(), home.claude / "jobs" / first.id[:8] / "state.json")
    home.settle()
    assert f"jobs/{first.id[:8]}" in home.run("delete", first.id, "--yes").stderr
    assert not list(home.data.glob("kept/*/*/jobs"))


def test_emptying_the_trash_spares_the_original_of_a_continuation(home):
    home.configure("dedupe = false")
    original = home.session().turn()
    copy = original.continue_in(original.copy()).turn()
    home.settle()
    mark_purged(home, copy.path)
    copy.path.unlink()
    assert home.json("info", original.id)["conversation"] == [original.id]
    assert home.ids("delete", copy.id, "--yes") == [copy.id]
    assert original.path.exists()


@pytest.mark.parametrize("was_restored", [False, True])
def test_an_earlier_copy_goes_with_its_session_unless_it_was_restored(home, was_restored):
    session = home.session().turn("long history")
    home.settle()
    session.path.unlink()
    home.session(id=session.id).turn("replacement")
    home.settle()
    if was_restored:
        (id,) = home.ids("restore", session.id)
        went_on = home.session(id=id).turn("weeks of new work")
        home.settle()
        sweep(home, went_on)
    home.run("delete", session.id, "--yes")
    assert [row["title"] for row in home.json("list")] == ["long history"] * was_restored


def test_delete_takes_uploads_images_and_tasks(home):
    session = home.session().turn()
    for area in ("uploads", "image-cache", "tasks"):
        session.write(b"zebrafish", home.claude / area / session.id / "1")
    home.settle()
    home.run("delete", session.id, "--yes")
    assert holding(home.path, b"zebrafish") == []
