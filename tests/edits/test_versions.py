import shutil
import subprocess
from datetime import UTC, datetime

import pytest

from ccsd.protocol.edits import GetVersion, ListVersions
from tests.support.editing import Editor
from tests.support.home import CCSCTL, tree, wait_for
from tests.support.transcripts import HOUR

BIG = "".join(f"\tline {number} of a large file\n" for number in range(1000))


def known(home, name):
    """The bytes and the fidelity of each version, without the help of the file on disk."""
    path = str(home.project / name)
    versions = home.ask(ListVersions(path)).versions
    return [(home.ask(GetVersion(path, v.version)).content, v.fidelity) for v in versions]


def test_what_claude_overwrote_can_be_shown_after_the_file_is_gone(home):
    (home.project / "a.txt").write_text("mine\n")
    session = Editor.start(home).put("a.txt", "one one").edit("a.txt", "one", "2", everywhere=True)
    (home.project / "a.txt").unlink()
    rows = home.json("versions", "a.txt")
    assert [(row["version"], row["origin"], row["exact"]) for row in rows] == [
        (1, "before", False),
        (2, "write", True),
        (3, "edit", True),
    ]
    assert {row["session"] for row in rows} == {session.id}
    first, last = (home.run("versions", "a.txt", "--show", number) for number in (1, 3))
    assert (first.stdout, last.stdout, last.stderr) == ("mine\n", "2 2", "")
    assert "line endings not recorded" in first.stderr
    assert "1 to 3" in home.run("versions", "a.txt", "--show", 4, code=1).stderr
    assert f"{home.project}/a.txt" in home.run("versions", "moved/a.txt", code=1).stderr


def test_line_endings_come_from_a_backup_or_the_disk_and_are_else_in_doubt(home):
    for name in ("backed-up", "headless"):
        (home.project / name).write_bytes(b"\xef\xbb\xbfa\r\nb\r\n")
    session = Editor.start(home).read("backed-up").snapshot("backed-up", "ab@v1")
    session.edit("backed-up", "b", "c\nd").read("headless").edit("headless", "b", "c\nd")
    before, after = b"\xef\xbb\xbfa\r\nb\r\n", b"\xef\xbb\xbfa\r\nc\r\nd\r\n"
    assert known(home, "backed-up") == [(before, "exact"), (after, "exact")]
    assert known(home, "headless")[1] == (after.replace(b"\r", b""), "text")
    home.run("recover", "headless", "--to", "out")
    assert tree(home.project / "out") == {"headless": after}
    assert [row["exact"] for row in home.json("versions", "headless")] == [False, True]


def test_a_binary_backup_is_printed_byte_for_byte_also_from_a_kept_copy(home):
    (home.project / "data").write_bytes(content := bytes(range(256)))
    session = Editor.start(home).snapshot("data", "ab@v1")
    home.settle()
    shutil.rmtree(home.claude / "file-history")
    session.path.unlink()
    wait_for(lambda: home.state(session) == "expired")
    command = [CCSCTL, "versions", home.project / "data", "--show", "1"]
    assert subprocess.check_output(command, env=home.env) == content


@pytest.mark.parametrize(
    ("between", "fidelity"),
    [
        ("nothing", "exact"),
        ("a command", "likely"),
        ("a prompt", "likely"),
        ("a notice", "guess"),
        ("a hook", "guess"),
        ("another session", "guess"),
    ],
)
def test_a_replay_is_exact_only_if_nothing_else_can_have_changed_the_file(home, between, fidelity):
    path = home.project / "big.txt"
    session = Editor.start(home, began=3 * HOUR).put("big.txt", BIG).read("big.txt", lines=5)
    if between == "a command":
        session.call("Bash", {"command": "make"})
    elif between == "a prompt":
        session.user("go on")
    elif between == "a notice":
        session.add("attachment", attachment={"type": "edited_text_file", "filename": str(path)})
    elif between == "another session":
        session = Editor.start(home)
    session.edit("big.txt", "line 7 ", "LINE 7 ", staleRecovered=between == "a hook")
    after = path.read_bytes()
    assert known(home, "big.txt")[1] == (after, fidelity)
    session.snapshot("big.txt", "ab@v2")
    assert known(home, "big.txt")[1:] == [(after, "exact")]


def test_what_an_export_has_been_through_is_not_exact(home):
    session = Editor.start(home)
    for content in ("cd ~/app\n", "token = [REDACTED]\n"):
        session.call("Write", {"file_path": str(home.project / "a"), "content": content})
    assert [fidelity for _, fidelity in known(home, "a")] == ["likely", "guess"]


def test_what_was_read_of_a_file_that_is_not_utf8_is_only_a_guess(home):
    (home.project / "menu").write_text("caf\ufffd\n")  # as Claude Code reads Latin-1
    Editor.start(home).read("menu")
    (home.project / "menu").write_bytes(b"caf\xe9\n")
    home.run("recover", "menu", "--to", "first")
    assert tree(home.project / "first") == {"menu": b"caf\xe9\n"}
    (home.project / "menu").unlink()
    home.run("recover", "menu", "--to", "second")
    assert list(tree(home.project / "second")) == ["menu.guess"]


def test_an_edit_that_does_not_fit_gives_no_version(home):
    session = Editor.start(home).put("big.txt", BIG)
    (home.project / "big.txt").write_text("a new first line\n" + BIG)
    session.edit("big.txt", "line 7 ", "LINE 7 ")
    assert known(home, "big.txt") == [(BIG.encode(), "exact")]
    assert "1 edit cannot be rebuilt" in home.run("versions", "big.txt").stderr


def test_recover_brings_a_folder_back_and_lists_what_it_cannot(home):
    (source := home.project / "src").mkdir()
    for name in ("read.txt", "unread.txt"):
        (source / name).write_text(BIG)
    session = Editor.start(home).put("src/deep/a.py", "first\n").put("srcs.txt", "not below")
    midway = datetime.fromtimestamp(session.clock + 1, UTC).isoformat()
    session.edit("src/deep/a.py", "first", "second").read("src/read.txt")
    session.edit("src/unread.txt", "line 7 ", "LINE 7 ").put("src/stale.txt", BIG)
    session.edit("src/stale.txt", "line 7 ", "LINE 7 ", staleRecovered=True)
    wanted = tree(source)
    shutil.rmtree(source)
    done = home.json("recover", "src", "--to", "out")
    assert tree(home.project / "out") == {
        "deep/a.py": b"second\n",
        "read.txt": BIG.encode(),
        "stale.txt": BIG.encode(),
        "stale.txt.guess": wanted["stale.txt"],
    }
    assert [each["source"] for each in done["not_rebuilt"]] == [
        str(source / name) for name in ("stale.txt", "unread.txt")
    ]
    assert len(done["written"]) == 4 and not source.exists()
    home.run("recover", "src", "--to", "earlier", "--at", midway)
    assert tree(home.project / "earlier") == {"deep/a.py": b"first\n"}
    assert "no session" in home.run("recover", "nothing", "--to", "x", code=1).stderr


def test_after_a_reset_the_file_on_disk_is_the_base_of_a_guess(home):
    (path := home.project / "big.txt").write_text(BIG)
    Editor.start(home).edit("big.txt", "line 7 ", "LINE 7 ").edit("big.txt", "line 90 ", "")
    lost = path.read_bytes()
    path.write_text(BIG)
    assert "best guess" in home.run("recover", "big.txt", "--to", "out").stderr
    assert tree(home.project / "out") == {"big.txt.guess": lost}


def test_recover_overwrites_nothing_and_stays_in_its_folder(home):
    Editor.start(home).put("src/a", "new").put("src/sub/b", "new").put("src/c", "new")
    out, outside = home.project / "out", home.path / "outside"
    for folder in (out, outside):
        folder.mkdir()
    (out / "a").write_text("mine")
    (out / "sub").symlink_to(outside)
    (out / "c").symlink_to(outside / "c")
    said = home.run("recover", "src", "--to", out, code=1).stderr
    assert said.count("left alone") == 2 and "leads out" in said
    assert (out / "a").read_text() == "mine" and not list(outside.iterdir())
    assert "not a folder" in home.run("recover", "src", "--to", out / "a", code=1).stderr


def test_a_backups_name_cannot_lead_out_of_its_folder(home):
    (home.project / "a.txt").write_text("private")
    Editor.start(home).snapshot("a.txt", "ab@v1").snapshot("b.txt", "../../../app/a.txt")
    assert "no session" in home.run("versions", "b.txt", "--show", 1, code=1).stderr
