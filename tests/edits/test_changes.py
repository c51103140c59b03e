import subprocess

import pytest

from tests.edits.test_versions import BIG
from tests.support.editing import Editor
from tests.support.home import tree


def applied(home, session, files):
    """What git makes of `files` with the session's diff."""
    (folder := home.path / "copy").mkdir()
    for name, content in files.items():
        (folder / name).write_text(content)
    diff = home.run("changes", session.id).stdout
    subprocess.run(["git", "apply"], input=diff, text=True, cwd=folder, check=True)
    return tree(folder)


def test_a_sessions_edits_are_one_diff_a_file_that_git_can_apply(home):
    files = {"big.txt": BIG, "end.txt": "a\n\fb", "same.txt": "same\n"}
    for name, content in files.items():
        (home.project / name).write_text(content)
    session = Editor.start(home, "first").read("big.txt").edit("big.txt", "line 7 ", "LINE 7 ")
    session.edit("same.txt", "same", "other").edit("same.txt", "other", "same")
    session.user("second").edit("big.txt", "LINE 7 ", "LINE SEVEN ").put("end.txt", "a\n\fc")
    session.launch("help").put("sub/new.txt", "new\n")
    assert applied(home, session, files) == tree(home.project)
    big, end, new = home.json("changes", session.id)
    assert (big["name"], big["added"], big["removed"], big["incomplete"]) == ("big.txt", 1, 1, None)
    assert [edit["prompt"] for edit in big["edits"]] == ["first", "second"]
    assert "No newline" in end["diff"] and new["diff"].startswith("--- /dev/null")


def test_what_others_changed_is_left_out_or_splits_the_diff(home):
    (path := home.project / "a.txt").write_text("a\nb\nc\n")
    session = Editor.start(home).edit("a.txt", "a", "A")
    path.write_text("A\nby hand\nc\n")
    session.edit("a.txt", "c", "C")
    assert applied(home, session, {"a.txt": "a\nb\nc\n"}) == {"a.txt": b"A\nb\nC\n"}
    session.edit("a.txt", "by hand", "by Claude")
    diff = home.run("changes", session.id).stdout
    assert diff.startswith("# a.txt is incomplete") and "\n+by hand" not in diff


def test_without_the_whole_file_the_recorded_hunks_are_shown_and_marked(home):
    (home.project / "big.txt").write_text(BIG)
    session = Editor.start(home).edit("big.txt", "line 70 ", "LINE 70 ")
    (file,) = home.json("changes", session.id)
    assert "not on record" in file["incomplete"]
    assert "@@ -68,7 +68,7 @@" in file["diff"] and "+  LINE 70 " in file["diff"]


@pytest.mark.parametrize(
    ("is_rewound", "is_restored"), [(True, True), (True, False), (False, True)]
)
def test_edits_are_dropped_only_if_a_rewind_undid_them(home, is_rewound, is_restored):
    session = Editor.start(home).put("a.txt", "one\n").assistant("done")
    fork = session.parent
    session.snapshot("a.txt", "ab@v2").user("go wrong").edit("a.txt", "one", "two")
    if is_restored:
        (home.project / "a.txt").write_text("one\n")
    session.parent = fork if is_rewound else session.parent
    session.snapshot("a.txt", "ab@v2" if is_restored else "ab@v3").turn("something else")
    (file,) = home.json("changes", session.id)
    assert file["diff"].endswith("+one\n" if is_rewound and is_restored else "+two\n")
    home.run("recover", "a.txt", "--to", "out")
    assert (home.project / "out/a.txt").read_text() == (home.project / "a.txt").read_text()
