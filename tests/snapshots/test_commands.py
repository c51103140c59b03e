import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

from ccsd.protocol.sessions import Scope
from ccsd.protocol.snapshots import NewItem, SaveSnapshot
from tests.snapshots.ctx_save import (
    ITEMS,
    MARKDOWN,
    days_ago,
    query,
    write_database,
    write_markdown,
)
from tests.support.home import tree
from tests.support.transcripts import DAY, age

both_stores = pytest.mark.parametrize("store", ["markdown", "sqlite"])
NESTED = "第一行\n\n- nested\n  - 更深\n```py\n# code\n```"


def save(home, *options, items=({"content": "note"},), **run):
    return home.json("ctx", "save", *options, input=json.dumps(items), **run)[0]


def titles(home, *arguments, **run):
    return [row["title"] for row in home.json("ctx", *arguments, **run)]


def git(directory, *arguments):
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments]
    return subprocess.run(command, cwd=directory, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def database(home):
    """A project with both of ctx-save's stores."""
    write_markdown(home.project)
    recent = days_ago(2)
    rows = [
        {"title": "Old", "content": "stale 快取", "created_at": "2020-01-02 03:04:05"},
        {"title": "Cache", "content": "快取失效的原因", "created_at": recent, "tags": "redis, ttl"},
        {"title": "Fix", "content": "100% of_it", "created_at": recent, "category": "bug"},
    ]
    return write_database(home.project / ".ctx-save" / "context.db", rows)


def test_both_stores_are_read_together_and_left_unchanged(home, database):
    before = tree(home.project)
    assert titles(home, "list") == ["Cache · Fix", "Checkout 重構", "Old"]
    assert titles(home, "list", "--category", "decision") == ["Checkout 重構"]
    assert re.search(r"Checkout 重構 +4 +72% +📋🏗️🐛", home.run("ctx", "list").stdout)
    for words, expected in {
        "快取": ["Cache", "Old"],
        "結帳": ["Checkout 重構"],
        "REDIS": ["Cache", "Checkout 重構"],
        "redis 失效": ["Cache"],
        "%": ["Fix"],
        "' OR 1=1": [],
    }.items():
        assert titles(home, "search", words) == expected
    restored = home.json("ctx", "restore", "checkout")
    assert [(item["category"], item["content"]) for item in restored["items"]] == ITEMS
    assert home.json("ctx", "restore", restored["id"][:5]) == restored
    assert home.json("ctx", "restore", Path(restored["path"]).name) == restored
    assert "- **Fix**: 100% of_it" in home.run("ctx", "restore").stdout
    assert "matches 2" in home.run("ctx", "restore", "c", code=1).stderr
    assert tree(home.project) == before


def test_clean_shows_asks_and_removes_only_the_old(home, database):
    unreadable = write_markdown(home.project, "my own notes", "2020-01-01_0000-notes.md")
    before = tree(home.project)
    assert "Old" in home.run("ctx", "clean", input="n\n", code=1).stdout
    assert "--yes" in home.run("ctx", "clean", code=1).stderr
    assert titles(home, "clean", "--dry-run") == ["Checkout 重構", "Old"]
    assert tree(home.project) == before
    assert "Removed 2 snapshots with 5 items" in home.run("ctx", "clean", input="y\n").stdout
    assert titles(home, "list") == ["Cache · Fix"]
    assert b"stale" not in database.read_bytes() and unreadable.exists()
    assert titles(home, "clean", "1", "--yes", "--only", "another") == []
    assert titles(home, "clean", "1", "--yes") == ["Cache · Fix"]


def test_an_unreadable_snapshot_is_named_and_the_rest_listed(home):
    write_markdown(home.project)
    write_markdown(home.project, b"\xff\xfe\x00", "broken.md")
    (home.project / ".ctx-save" / "context.db").write_bytes(b"not a database" * 100)
    done = home.run("ctx", "list")
    assert "Checkout" in done.stdout
    assert "broken.md" in done.stderr and "context.db" in done.stderr
    assert "broken.md" in home.run("ctx", "restore").stderr


def test_an_edit_shows_in_the_next_answer(home):
    for word in ("AAAA", "BBBB", "CCCC"):
        write_markdown(home.project, MARKDOWN.replace("Checkout", word))
        assert titles(home, "list") == titles(home, "list") == [f"{word} 重構"]


def test_version_3_database(home):
    rows = [
        {"title": "Dump", "content": "a", "category": "auto-dump", "project_path": "/a"},
        {"title": "Gone", "content": "b", "deleted_at": days_ago(0), "project_path": "/a"},
        {"title": "Other", "content": "c", "created_at": days_ago(50), "project_path": "/b"},
    ]
    path = write_database(home.path / ".ctx-save" / "context.db", rows, ", deleted_at, pinned")
    found = home.json("ctx", "list", "--db", "~/.ctx-save/context.db")
    assert [(row["title"], row["project"]) for row in found] == [("Dump", "/a"), ("Other", "/b")]
    assert "Auto-dump" in home.run("ctx", "restore", "--db", path).stdout
    assert titles(home, "list") == titles(home, "clean", "0", "-y", cwd=home.path) == []
    assert titles(home, "clean", "--db", path, "--yes") == ["Other"]
    assert query(path, "SELECT title FROM context_saves WHERE deleted_at IS NULL") == [("Dump",)]
    assert "no database" in home.run("ctx", "list", "--db", "missing.db", code=1).stderr


@both_stores
def test_round_trip_in_the_format_of_ctx_save(home, store):
    item = {"category": "finding", "content": NESTED, "title": "Root Cause: 快取", "tags": "a,b"}
    item |= {"session_id": "s9", "context_percentage": 71, "model": "m", "project_path": "/no"}
    path = Path(save(home, "--store", store, items=[item])["path"])
    assert home.json("ctx", "restore")["items"] == [
        {"category": "finding", "content": NESTED, "title": "", "tags": ["a", "b"]}
    ]
    if store == "sqlite":
        ((_, session, time, *rest),) = query(path, "SELECT * FROM context_saves")
        assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", time) and session == "s9"
        assert rest == [str(home.project), 71, item["title"], "finding", NESTED, "a,b", "m"]
    else:
        assert re.fullmatch(r"\d{4}-\d\d-\d\d_\d{4}-root-cause-快取\.md", path.name)
        _, front, body = path.read_text().split("---\n")
        assert list(yaml.safe_load(front)) == list(yaml.safe_load(MARKDOWN.split("---\n")[1]))
        assert body.startswith("\n# 對話快照：Root Cause: 快取\n\n## 🔍 發現與結論\n\n- 第一行\n")
    assert save(home)["store"] == home.json("ctx", "settings")["store"] == store


@both_stores
def test_parallel_saves_with_one_title_all_survive(home, store):
    def save_one(number):
        item = NewItem(f"note {number}", session_id=f"s{number % 3}")
        return home.ask(SaveSnapshot([item], Scope(str(home.project)), store, "Same"))[0].id

    home.run("start")
    with ThreadPoolExecutor(12) as pool:
        ids = list(pool.map(save_one, range(24)))
    hits = home.json("ctx", "search", "note")
    assert {h["snapshot"]: h["content"] for h in hits} == {
        i: f"note {n}" for n, i in enumerate(ids)
    }
    assert len(hits) == 24


def test_a_repository_has_one_ignored_folder(home):
    git(home.project, "init")
    (home.project / ".gitignore").write_bytes(b"build\r\n*.log")
    git(home.project, "add", ".")
    git(home.project, "commit", "-m", "first")
    git(home.project, "worktree", "add", home.path / "tree")
    (home.project / "src").mkdir()
    for cwd in (home.project / "src", home.path / "tree"):
        assert save(home, "--store", "sqlite", cwd=cwd)["project"] == str(home.project)
    assert save(home, "--store", "markdown", "--title", "../../../x/\\y")["path"].endswith(
        "-x-y.md"
    )
    assert git(home.project, "status", "--porcelain") == ""
    assert len(titles(home, "list", cwd=home.path / "tree")) == 3


def test_projects_by_path_name_and_variable(home):
    other = home.path / "shop"
    other.mkdir()
    save(home, "--title", "there", env={"CTX_PROJECT": str(other)})
    write_markdown(home.project)
    home.session().turn()
    assert titles(home, "list", "-p", "shop") == titles(home, "list", "-p", other) == ["there"]
    assert titles(home, "list", "--all") == ["there", "Checkout 重構"]
    assert titles(home, "search", "note", "--all") == ["there"]
    home.run("ctx", "clean", "0", "--yes", "-p", "sho", code=1)
    git(home.project, "init")
    (home.project / "shop").mkdir()
    assert save(home, "-p", "shop")["project"] == str(other)
    assert titles(home, "clean", "0", "--yes", "-p", "shop") == ["note", "there"]
    home.run("ctx", "save", "-p", "nowhere", input='[{"content": "x"}]', code=1)


@pytest.mark.parametrize(
    ("link", "store"),
    [("", "markdown"), ("", "sqlite"), ("sessions", "markdown"), ("context.db", "sqlite")],
)
def test_links_are_not_followed(home, link, store):
    outside = home.path / "outside"
    write_markdown(outside)
    write_database(outside / ".ctx-save" / "context.db", [{"content": "private"}])
    before, place = tree(outside), home.project / ".ctx-save" / link
    place.parent.mkdir(exist_ok=True)
    place.symlink_to(outside / ".ctx-save" / link)
    refusal = home.run("ctx", "save", "--store", store, input='[{"content": "x"}]', code=1)
    assert "symbolic link" in refusal.stderr
    assert titles(home, "list") == titles(home, "clean", "0", "--yes") == []
    assert tree(outside) == before


def test_a_linked_file_is_not_read(home):
    write_markdown(home.project).with_name("link.md").symlink_to(write_markdown(home.path / "out"))
    assert titles(home, "list") == ["Checkout 重構"]


def test_bad_input_is_refused_with_its_cause(home):
    for given, cause in {
        "": "no JSON array",
        "[]": "no items",
        '[{"content": "ok"}, {"title": "x"}]': "`content` - at `$[1]`",
        '[{"content": "ok"}, {"content": " "}]': "item 2 has no content",
        '[{"content": "x", "category": "todo"}]': "not one of task, finding",
        '[{"content": "\\ud83d"}]': "not UTF-8",
        "[" * 100_000: "no JSON array",
        " " * (9 << 20): "over 8 MiB",
    }.items():
        done = home.run("ctx", "save", input=given, code=None)
        assert done.returncode and cause in done.stderr
    assert not (home.project / ".ctx-save").exists()
    home.run("ctx", "save", input='\ufeff{"content": "one\\r\\nobject \\u001b[2J"}\r\n')
    assert home.run("ctx", "restore").stdout.endswith("- one\n  object \n")


def test_the_reminder_is_configurable(home):
    assert "at 70%, at most every 300 s" in home.run("ctx", "settings").stdout
    home.configure("[context]\nremind_at_percent = 55\nremind_cooldown_seconds = 60")
    assert "at 55%, at most every 60 s" in home.run("ctx", "settings").stdout
    home.configure("[context]\nremind_at_percent = 170")
    assert "remind_at_percent" in home.run("ctx", "settings", code=1).stderr


def test_clean_in_a_subfolder_spares_its_siblings(home):
    git(home.project, "init")
    git(home.project, "commit", "--allow-empty", "-m", "first")
    git(home.project, "worktree", "add", home.path / "tree")
    places = {name: home.project / name for name in ("", "api", "api/v2", "web")}
    for name, place in (places | {"tree": home.path / "tree"}).items():
        write_markdown(place, MARKDOWN.replace("Checkout 重構", f"in /{name}"))
        home.session(place).turn()
    (home.project / "api" / "src").mkdir()

    def doomed(*options, **run):
        return sorted(titles(home, "clean", "--dry-run", *options, **run))

    assert doomed(cwd=places["api"]) == doomed("-p", "api") == ["in /api", "in /api/v2"]
    assert doomed("-p", "api/src") == ["in /api"]
    assert doomed(cwd=home.path / "tree") == ["in /tree"]
    assert doomed() == ["in /", "in /api", "in /api/v2", "in /web"]


def test_clean_spares_notes_that_only_share_a_heading(home):
    notes = write_markdown(home.project, "# Plans\n\n## Tasks\n\n- ship it\n", "TODO.md")
    age(notes, 90 * DAY)
    assert "TODO.md" in home.run("ctx", "clean", "--yes").stderr
    assert notes.exists()


def test_a_clean_that_fails_half_way_says_what_went(home, database):
    refusal = "SELECT RAISE(ABORT, 'pinned')"
    query(database, f"CREATE TRIGGER t BEFORE DELETE ON context_saves BEGIN {refusal}; END")
    assert "pinned; 1 of 2 were removed" in home.run("ctx", "clean", "--yes", code=1).stderr
    assert titles(home, "list") == ["Cache · Fix", "Old"]


def test_a_database_with_its_own_search_index_takes_saves_and_cleans(home, database):
    query(database, "CREATE VIRTUAL TABLE words USING fts5(content)")
    for event, action in {
        "INSERT": "INSERT INTO words VALUES (new.content)",
        "DELETE": "DELETE FROM words WHERE content = old.content",
    }.items():
        trigger = f"CREATE TRIGGER on_{event} AFTER {event} ON context_saves BEGIN {action}; END"
        query(database, trigger)
    save(home)
    assert query(database, "SELECT * FROM words") == [("note",)]
    assert titles(home, "clean", "--yes") == ["Checkout 重構", "Old"]


def test_an_absurd_time_does_not_make_a_snapshot_old(home):
    name = f"{days_ago(1)[:10]}_1200-typo.md"
    write_markdown(home.project, MARKDOWN.replace("at: 2026", "at: 0226"), name)
    rows = [{"content": "milliseconds", "created_at": 1701011231212}]
    write_database(home.project / ".ctx-save" / "context.db", rows)
    assert titles(home, "clean", "--yes") == []
    assert titles(home, "list") == ["Checkout 重構"]


def test_a_category_ignores_case_and_a_wrong_one_is_named(home, database):
    assert titles(home, "list", "-c", "Decision") == ["Checkout 重構"]
    assert "tsk; the usual ones are task," in home.run("ctx", "search", "a", "-c", "tsk").stderr
