"""delete, relocate and adopt."""

import json
import shutil

from tests.support.home import tree, wait_for


def holders_of(word, home):
    return [name for name, content in tree(home.path).items() if word in content]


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
    assert holders_of(b"zebrafish", home) == []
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
    assert home.ids("delete", "-p", "gon", "--yes") == []
    assert set(home.ids("delete", "-p", "gone", "--yes")) == {archived.id, expired.id}
    assert holders_of(b"zebrafish", home) == []
    assert [path.name for path in home.data.glob("kept/*/*")] == [other.id]


def test_relocate_moves_sessions_and_memory_as_cd_does(home):
    old, new = home.path / "old", home.path / "新 place"
    (new / "sub").mkdir(parents=True)
    session, below = home.session(old).turn().subagent(), home.session(old / "sub").turn()
    archived = home.session(old).turn()
    session.write(b"facts", session.path.parent / "memory" / "MEMORY.md")
    session.write(b"theirs", session.path.parent / "memory" / "clash.md")
    target = home.session(new, id=session.id)
    target.write(b"ours", target.path.parent / "memory" / "clash.md")
    home.run("archive", archived.id)
    before = tree(home.claude)
    assert len(home.ids("relocate", old, new, "--dry-run")) == 3
    assert tree(home.claude) == before

    notes = home.run("relocate", old, new).stderr
    assert "rewound" in notes
    assert "clash.md stays" in notes
    assert json.loads(target.path.read_bytes().splitlines()[-1])["relocatedCwd"] == str(new)
    assert (target.side / "subagents").is_dir()
    assert tree(target.path.parent / "memory") == {"MEMORY.md": b"facts", "clash.md": b"ours"}
    assert tree(session.path.parent) == {"memory/clash.md": b"theirs"}
    assert home.ids("list", "-p", new / "sub") == [below.id]
    assert home.ids("list", "-p", new, "--state", "archived") == [archived.id]
    assert home.json("status", "--wait")["problems"] == []


def test_projects_that_share_a_folder_name_stay_apart(home):
    moving, staying = home.session(home.path / "a.b").turn(), home.session(home.path / "a_b").turn()
    assert moving.path.parent == staying.path.parent
    staying.write(b"facts", staying.path.parent / "memory" / "MEMORY.md")
    assert home.ids("relocate", moving.cwd, home.project) == [moving.id]
    assert set(tree(staying.path.parent)) == {staying.path.name, "memory/MEMORY.md"}


def test_relocate_leaves_an_open_session(home):
    session = home.session(home.path / "old").turn()
    home.hold(session)
    assert "open in process" in home.run("relocate", session.cwd, ".", code=1).stderr
    assert session.path.exists()
    assert "not a directory" in home.run("relocate", session.cwd, "nowhere", code=1).stderr


def test_restore_into_another_project(home):
    session = home.session(home.path / "old").turn()
    home.settle()
    shutil.rmtree(session.path.parent)
    home.run("restore", session.id, "--project", ".")
    assert [(s["id"], s["state"]) for s in home.json("list")] == [(session.id, "active")]
    assert home.session(id=session.id).path.exists()


def test_adopt_takes_the_archive_and_the_marks_of_ccs(home):
    ccs = home.path / "their data"
    archived = home.session().turn().with_every_kind_of_file()
    files, folder = archived.files(), ccs / archived.path.parent.name
    folder.mkdir(parents=True)
    for path in (archived.path, archived.side):
        path.rename(folder / path.name)
    pending, by_hand = home.session().turn(), home.session().turn()
    by_hand.continue_in(by_hand.copy()).turn()
    for kind, session in ((".pending", pending), (".keep", by_hand)):
        (ccs / kind).mkdir()
        (ccs / kind / session.id).write_text(str(session.path.parent))
    (ccs / "notes.txt").write_text("not ours")
    client = home.hold(pending)
    home.configure("dedupe = false")
    home.env["CCS_DIR"] = str(ccs)
    assert "ccsctl adopt" in home.run("status", "--wait").stdout

    assert set(home.ids("adopt")) == {archived.id, pending.id}
    assert list(tree(ccs)) == ["notes.txt"]
    assert "adopt" not in home.run("status").stdout
    assert archived.files(home.data / "archive") == files
    assert home.ids("dedupe") == []
    home.release(client)
    wait_for(lambda: home.state(pending) == "archived")
