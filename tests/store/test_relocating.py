import json
import shutil

import pytest

from tests.support.home import tree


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


@pytest.mark.parametrize("linked", ["folder", "memory"])
def test_a_new_place_that_is_linked_to_the_old_one_loses_nothing(home, linked):
    session = home.session(home.path / "old").turn("zebrafish")
    old, new = session.path.parent, home.session().path.parent
    session.write(b"notes", old / "memory" / "MEMORY.md")
    if linked == "folder":
        new.symlink_to(old)
    else:
        new.mkdir()
        (new / "memory").symlink_to(old / "memory")
    assert home.ids("relocate", session.cwd, ".") == [session.id]
    assert b"zebrafish" in (new / session.path.name).read_bytes()
    assert (new / "memory" / "MEMORY.md").read_bytes() == b"notes"
    assert home.ids("list") == [session.id]
