import os
import shutil
import threading
from unittest.mock import patch

import pytest

from ccsd.catalog.feed import Feed
from ccsd.catalog.view import View
from ccsd.edits.cache import EditCache
from tests.support.editing import Editor, commit, git
from tests.support.home import holding, wait_for
from tests.support.transcripts import DAY, HOUR, line

CODE = """\
def upload(path, attempts):
    for attempt in range(attempts):
        if send_to_the_server(path, timeout=30, verify=True):
            return

    raise UploadFailed(f"gave up on {path}")
"""
HAND = "value_written_by_a_person = compute_it()\n"


def authors(home, target, **options):
    return [row["session"] for row in home.json("blame", target, **options)]


def test_each_line_has_its_session_prompt_and_position(home):
    first = Editor.start(home, "write the upload", began=3 * HOUR).put("up.py", CODE)
    second = Editor.start(home, "hello").assistant("hi").user("be more patient")
    second.edit("up.py", "timeout=30", "timeout=90")
    with (home.project / "up.py").open("a") as file:
        file.write(HAND)
    assert authors(home, "up.py") == [first.id] * 2 + [second.id] + [first.id] * 3 + [None]
    (row,) = home.json("blame", "up.py:3")
    assert (row["line"], row["prompt"]) == (3, "be more patient") and "timeout=90" in row["text"]
    shown = home.run("show", row["session"], "--around", row["position"], "--tools").stdout
    assert "timeout=90" in shown
    text = home.run("blame", "up.py:2-3").stdout.split("\n")
    assert text[1].startswith(row["position"]) and "be more patient" in text[1]
    assert text[1].endswith(f"3) {row['text']}") and not text[2]


def test_a_rewrite_takes_only_the_lines_that_it_changed(home):
    (home.project / "up.py").write_text(HAND)
    first = Editor.start(home, began=3 * HOUR).put("up.py", HAND + CODE)
    indented = "".join(f"  {each}" for each in CODE.splitlines(True))
    second = Editor.start(home).put("up.py", f"{HAND}class UploadingService:\n{indented}")
    assert authors(home, "up.py") == [None, second.id] + [first.id] * 6


def test_failed_refused_and_unfinished_edits_do_not_count(home):
    (path := home.project / "up.py").write_text(CODE)
    session, given = Editor.start(home), {"file_path": str(path), "content": CODE}
    session.call("Write", given, result="File has not been read yet", is_error=True)
    refusal = "The user doesn't want to proceed with this tool use."
    session.call("Write", given, result=refusal, is_error=True)
    session.assistant([{"type": "tool_use", "id": "late", "name": "Write", "input": given}])
    assert authors(home, "up.py") == [None] * 6
    home.stop()
    session.user([{"type": "tool_result", "tool_use_id": "late", "content": "done"}])
    assert authors(home, "up.py") == [session.id] * 6


def test_common_lines_need_their_neighbours(home):
    check = "    if err != nil {\n        return err\n    }\n"
    (home.project / "a.go").write_text(f"    openTheDatabase()\n{check}    closeItAgain()\n")
    added = f"    migrateTheSchema()\n{check}"
    session = Editor.start(home).edit("a.go", "    closeItAgain", f"{added}    closeItAgain")
    assert authors(home, "a.go") == [None] * 4 + [session.id] * 4 + [None]
    (home.project / "a.go").write_text("func main() {\n        return err\n\n}\n")
    assert authors(home, "a.go") == [None] * 4


def test_of_two_equal_blocks_neither_is_named(home):
    block = "".join(f"a_line_of_the_block_{number} = 1\n" for number in range(20_000))
    Editor.start(home).put("twice.py", block)
    (home.project / "twice.py").write_text(HAND + block + block)
    assert set(authors(home, "twice.py")) == {None}


@pytest.mark.parametrize(
    "reformat",
    [
        lambda code: code.replace("    ", "\t").replace('"', "'").replace("\n", "\r\n"),
        lambda code: code.replace(
            "(path, timeout=30, verify=True)", "(\npath,\ntimeout=30,\nverify=True,\n)"
        ),
        lambda code: code.replace("(path, attempts)", "(\n    path, attempts\n)"),
        lambda code: code.replace(":\n            return", ": return"),
        lambda code: "\ufeff" + code.rstrip(),
    ],
)
def test_reformatting_changes_no_author(home, reformat):
    session = Editor.start(home).put("up.py", CODE)
    (home.project / "up.py").write_bytes(reformat(CODE).encode())
    assert set(authors(home, "up.py")) == {session.id}


def test_a_renamed_file_and_a_moved_project_are_followed_but_a_namesake_is_not(home):
    old, new, other = (home.path / name for name in ("old", "new", "other"))
    session = Editor.start(home, cwd=old).put("up.py", CODE)
    other.mkdir()
    (other / "up.py").write_text(CODE)
    assert set(authors(home, other / "up.py")) == {None}
    old.rename(new)
    assert set(authors(home, new / "up.py")) == {session.id}
    (new / "up.py").rename(new / "sending.py")
    assert set(authors(home, new / "sending.py")) == {session.id}
    own = "".join(f"another_persons_line_{n} = {n}\n" for n in range(9))
    (other / "up.py").write_text(CODE.splitlines(True)[0] + own)
    assert set(authors(home, other / "up.py")) == {None}


def test_worktrees_and_clones_hold_the_same_file(home):
    git(home.project, "init", "-q")
    (home.project / "up.py").write_text(HAND)
    commit(home.project)
    wanted = [None]
    for number, tree in enumerate([home.path / "beside", home.project / ".claude/worktrees/w"]):
        git(home.project, "worktree", "add", "-q", tree)
        added = f"from_a_worktree_{number} = True\n"
        wanted.append(Editor.start(home, cwd=tree).edit("up.py", HAND, HAND + added).id)
        with (home.project / "up.py").open("a") as file:
            file.write(added)
    git(home.project, "worktree", "remove", "--force", tree)
    assert authors(home, "up.py") == wanted
    session = Editor.start(home).put("new.py", CODE)
    commit(home.project)
    git(home.path, "clone", "-q", home.project, "second")
    assert set(authors(home, home.path / "second/new.py")) == {session.id}


def test_a_subagents_edit_leads_to_the_persons_prompt_also_when_archived_or_expired(home):
    session = Editor.start(home, "delegate the upload")
    session.launch("write up.py").put("up.py", CODE)
    session.user("something later")

    def check():
        (row,) = home.json("blame", "up.py:1")
        assert (row["session"], row["prompt"]) == (session.id, "delegate the upload")
        assert "write up.py" in home.run("show", session.id, "--around", row["position"]).stdout

    check()
    home.run("archive", session.id)
    check()
    home.run("restore", session.id)
    home.settle()
    session.path.unlink()
    shutil.rmtree(session.side)
    wait_for(lambda: home.state(session) == "expired")
    check()


def test_a_fork_does_not_take_its_parents_lines(home):
    parent = Editor.start(home).put("up.py", CODE)
    fork = parent.copy()
    marked = b'{"forkedFrom":{"sessionId":"%s"},"parentUuid"' % parent.id.encode()
    fork.path.write_bytes(fork.path.read_bytes().replace(b'{"parentUuid"', marked))
    parent.turn("the parent goes on for longer")
    assert set(authors(home, "up.py")) == {parent.id}
    assert len(home.json("versions", "up.py")) == 1


def test_a_rewritten_transcript_and_a_damaged_cache_are_read_again(home):
    session = Editor.start(home, "the prompt").put("up.py", CODE)
    assert set(authors(home, "up.py")) == {session.id}
    session.path.write_bytes(line({"type": "tag", "tag": "moves all"}) + session.path.read_bytes())
    assert home.json("blame", "up.py:1")[0]["prompt"] == "the prompt"
    home.stop()
    (home.data / "cache/edits.db").write_bytes(b"not a database" * 1000)
    assert set(authors(home, "up.py")) == {session.id}


def test_a_scan_that_fails_is_done_again(home, tmp_path):
    Editor.start(home).put("up.py", CODE)
    catalog = View.of(home.claude, tmp_path, Feed(lambda: None)).catalog
    catalog.refresh(everything=True)
    cache = EditCache(tmp_path / "edits.db", catalog, threading.Event())
    with patch("ccsd.edits.cache.Scan", side_effect=MemoryError), pytest.raises(MemoryError):
        cache.read(lambda _: None)
    path = cache.read(lambda database: database.execute("SELECT max(path) FROM steps").get)
    assert path == str(home.project / "up.py")


def test_the_first_question_needs_no_scan_of_a_long_history(home):
    for _ in range(3):
        home.session(home.path / "unrelated").turn("filler", "x " * 2_000_000)
    elsewhere = Editor.start(home, cwd=home.path / "elsewhere").put(home.project / "up.py", CODE)
    renamed = CODE.replace("upload", "download").replace("attempt", "retry").replace("path", "url")
    moved = Editor.start(home, cwd=home.path / "gone").put("old_name.py", renamed)
    (home.path / "gone/old_name.py").rename(home.project / "down.py")
    home.settle()
    assert not (home.data / "cache/edits.db").exists()
    assert set(authors(home, "up.py")) == {elsewhere.id}
    home.settle()
    assert set(authors(home, "down.py")) == {moved.id}


@pytest.mark.parametrize(
    ("name", "has_index"),
    [("getUser.test.ts", True), ("Übersicht 登录.md", True), ("_", True), ("up.py", False)],
)
def test_the_first_question_finds_a_file_that_was_edited_from_elsewhere(home, name, has_index):
    home.session(home.path / "unrelated").turn("filler", "x " * 4_500_000)
    elsewhere = Editor.start(home, cwd=home.path / "elsewhere").put(home.project / name, CODE)
    moved = Editor.start(home, cwd=home.path / "gone").put(f"moved{name}", HAND)
    (home.path / f"gone/moved{name}").rename(home.project / f"moved{name}")
    if has_index:
        home.settle()
    else:
        (home.data / "cache" / "search.db").mkdir(parents=True)
    assert set(authors(home, name)) == {elsewhere.id}
    assert authors(home, f"moved{name}") == [moved.id]


def test_delete_leaves_nothing_in_the_cache(home):
    gone = Editor.start(home).put("telltale-name.py", CODE)
    stays = Editor.start(home).put("other.py", HAND)
    assert set(authors(home, "telltale-name.py")) == {gone.id}
    assert holding(home.data / "cache", b"telltale-name")
    home.stop()
    home.run("delete", gone.id, "--yes")
    for _ in ("while the cache is unlinked", "once it is rewritten"):
        assert holding(home.data / "cache", b"telltale-name") == []
        assert set(authors(home, "telltale-name.py")) == {None}
        assert authors(home, "other.py") == [stays.id]
        home.stop()
        assert holding(home.data / "cache", b"other.py")


def test_bad_targets_get_clear_errors(home):
    (home.project / "binary").write_bytes(b"\x89PNG\0\0")
    (home.project / "two.txt").write_text("one\ntwo\n")
    (home.project / "odd:7").write_bytes(b"caf\xe9 \x1b[31mred\n")
    (home.project / "empty").touch()
    (home.project / "huge").touch()
    os.truncate(home.project / "huge", 1 << 30)
    os.mkfifo(home.project / "pipe")
    for target, code, words in [
        ("binary", 1, "binary file"),
        ("huge", 1, "over 10 MB"),
        ("nothing.py", 1, "there is no file"),
        (".", 1, "is a folder"),
        ("pipe", 1, "not a regular file"),
        ("two.txt:3", 1, "only 2 lines"),
        ("two.txt:2-9", 1, "only 2 lines"),
        ("two.txt:0", 2, "count from 1"),
        ("two.txt:2-1", 2, "upwards"),
        ("two.txt:2-0", 2, "upwards"),
    ]:
        assert words in home.run("blame", target, code=code).stderr
    assert "either" in home.run("blame", code=2).stderr
    assert home.json("blame", "empty") == []
    assert home.run("blame", "odd:7").stdout == "(1) caf\ufffd red\n"


def test_a_squashed_commit_names_its_sessions_with_their_shares(home):
    git(home.project, "init", "-q")
    name = 'dir/ünï "code".py'
    major = Editor.start(home, began=3 * HOUR).put(name, CODE)
    minor = Editor.start(home).edit(name, "timeout=30", "timeout=90")
    (home.project / "own.py").write_text(HAND * 5)
    commit(home.project)
    found = home.json("blame", "--commit", "HEAD", cwd=home.project / "dir")
    assert [(s["id"], s["lines"], s["share"]) for s in found] == [
        (major.id, 4, 0.4),
        (minor.id, 1, 0.1),
    ]
    assert "40%" in home.run("blame", "--commit", ":/work").stdout
    remover = Editor.start(home, began=HOUR).edit("own.py", HAND, "", everywhere=True)
    assert home.ids("blame", "--commit", commit(home.project)) == [remover.id]
    (home.project / name).write_text((home.project / name).read_text().replace("    ", "\t"))
    assert home.ids("blame", "--commit", commit(home.project)) == []


def test_an_edit_after_a_commit_is_not_behind_it(home):
    git(home.project, "init", "-q")
    session = Editor.start(home).put("up.py", CODE)
    assert home.ids("blame", "--commit", commit(home.project, at=session.clock - DAY)) == []


def test_the_session_that_committed_is_known_by_the_hash_or_by_subject_and_date(home):
    git(home.project, "init", "-q")
    loud, quiet = Editor.start(home), Editor.start(home, began=5 * HOUR)
    printed = commit(home.project, "Bump it")
    loud.call("Bash", {"command": "git commit -F m"}, result=f"[main {printed[:8]}] Bump it")
    quiet.call("Bash", {"command": "git add -A && git commit -qm 'Tidy up'"})
    (found,) = home.json("blame", "--commit", printed)
    assert (found["id"], found["committed"], found["lines"]) == (loud.id, True, 0)
    for subject, at, wanted in [("Tidy up", -5, [quiet.id]), ("Tidy up", -60, []), ("No", -5, [])]:
        made = commit(home.project, subject, at=quiet.clock + at)
        assert home.ids("blame", "--commit", made) == wanted


def test_search_finds_the_committer_by_any_length_of_the_hash(home):
    whole = "3fa91c07" + "5be2" * 8
    maker, reader = Editor.start(home, began=9 * HOUR), Editor.start(home, f"see {whole[:8]}")
    maker.call("Bash", {"command": "git commit -m Fix"}, result=f"[main {whole[:8]}] Fix")
    reader.call("Bash", {"command": "git log --oneline"}, result=f"{whole[:8]} Fix")
    home.settle()
    for length in (4, 7, 8, 12, 40):
        assert home.ids("search", whole[:length]) == [maker.id, reader.id]
    assert home.ids("search", whole[:7] + "f" * 33) == []


def test_a_short_hash_that_looks_like_a_word_counts_if_no_session_has_the_word(home):
    maker = Editor.start(home)
    maker.call("Bash", {"command": "git commit -m Fix"}, result="[main 8080963] Fix")
    assert home.ids("search", "8080") == [maker.id]
    other = Editor.start(home, "listen on port 8080")
    assert home.ids("search", "8080")[0] == other.id


def test_older_commits_in_a_log_are_not_the_sessions(home):
    git(home.project, "init", "-q")
    session, subjects = Editor.start(home), ["Fix the tests", "Fix", "Fix the tests"]
    made = [commit(home.project, subject, at=session.clock - DAY) for subject in subjects]
    command = "git commit -qm 'Fix the tests' && git log --oneline"
    session.call("Bash", {"command": command}, result=git(home.project, "log", "--oneline"))
    assert [home.ids("blame", "--commit", each) for each in made] == [[], [], [session.id]]


def test_a_kept_side_file_whose_name_is_not_utf8_does_no_harm(home):
    session = Editor.start(home).put("up.py", CODE)
    try:
        session.write(b"{}\n", session.side / "subagents" / os.fsdecode(b"agent-\xff.jsonl"))
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    home.settle()
    assert set(authors(home, "up.py")) == {session.id}
    assert home.json("usage")["problems"] == []
    assert home.ids("search", "upload") == [session.id]


def test_bad_revisions_get_clear_errors(home):
    assert "not a git repository" in home.run("blame", "--commit", "HEAD", code=1).stderr
    git(home.project, "init", "-q")
    commit(home.project)
    for revision in ("nope", "--output=made", "HEAD^{tree}", "^HEAD", "HEAD..HEAD", "$(id)", ""):
        assert "is no commit" in home.run("blame", f"--commit={revision}", code=1).stderr
    assert os.listdir(home.project) == [".git"]
