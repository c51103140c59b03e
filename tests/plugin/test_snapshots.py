import json
import socket
import sqlite3
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import pytest

ITEMS = [
    {"category": "decision", "content": "改用 SQLite\nbecause of locks", "tags": ["db"]},
    {"category": "bug", "content": "--all breaks the parser"},
]


def save(call, title, asker=None, **more):
    answer = call("ctx_save", asker, title=title, items=ITEMS, **more)
    assert not answer.get("failed"), answer


@pytest.mark.parametrize("store", ["markdown", "sqlite"])
def test_save_then_list_search_and_restore(home, call, store):
    session = home.session().turn()
    save(call, "storage", session.id, store=store, facts={"context_percent": 72, "model": "m"})
    (row,) = home.json("ctx", "list")
    assert (row["session_id"], row["store"]) == (session.id, store)
    assert (row["context_percentage"], row["model"], row["item_count"]) == (72, "m", 2)
    assert f"Default store: {store}" in call("ctx_facts")["text"]
    assert "storage" in call("/ctx-save", words="list")["text"]
    assert "breaks the parser" in call("/ctx-save", words="search --all")["text"]
    assert row["id"][:8] in call("ctx_find")["text"]
    assert "改用" in call("ctx_find", words="改用")["text"]
    assert "because of locks" in call("ctx_restore", snapshot=row["id"])["text"]
    restored = call("/ctx-save", words="restore storage")
    assert "because of locks" in restored["context"] and "locks" not in restored["text"]


def test_other_words_go_to_the_skill(call):
    for words in ("", "only the decisions", "list the bugs that we found"):
        assert call("/ctx-save", words=words) == {"runs_skill": True}


def test_the_skill_learns_how_full_the_context_is(call):
    assert "49%, so there is no hurry" in call("ctx_facts", facts={"context_percent": 49})["text"]
    assert "50%." in call("ctx_facts", facts={"context_percent": 50})["text"]


def test_the_reminder_follows_the_settings(home, call):
    assert call("status")["reminder"] == {"percent": 70, "seconds": 300}
    home.configure("[context]\nremind_at_percent = 40\nremind_cooldown_seconds = 5")
    assert call("status")["reminder"] == {"percent": 40, "seconds": 5}


def test_restore_offers_snapshots_and_what_was_dropped(home, call):
    session = home.session().turn("the password policy is twelve letters")
    assert "question" not in call("/ctx-save", session.id, words="restore")
    session.add(
        "system", subtype="compact_boundary", parentUuid=None, logicalParentUuid=session.parent
    )
    session.user("a summary", isCompactSummary=True).turn("go on")
    for number in range(5):
        save(call, f"title {number}", store="sqlite")
    question = call("/ctx-save", session.id, words="restore")["question"]
    dropped, snapshot, *_ = question["options"]
    assert all(f"title {number}" in json.dumps(question) for number in range(5))

    def pick(answer):
        input = {"words": "restore", "answer": answer, "shown": question["shown"]}
        return call("/ctx-save", session.id, **input).get("context", "")

    assert "twelve letters" in pick(dropped)
    assert "because of locks" in pick(snapshot)
    assert "title 0" in pick("title 0")
    assert pick("Cancel") == pick("") == pick("no such title") == ""


def test_clean_removes_only_what_was_shown_and_confirmed(home, call):
    def make_old(title, year):
        save(call, title, store="sqlite")
        with closing(sqlite3.connect(home.project / ".ctx-save/context.db")) as db, db:
            db.execute(
                "UPDATE context_saves SET created_at = ? WHERE title = ?",
                [f"{year}-01-01 00:00:00", title],
            )

    def titles():
        return {row["title"] for row in home.json("ctx", "list")}

    make_old("old", 2020)
    save(call, "new")
    assert call("/ctx-save", words="clean --yes")["failed"]
    assert "question" not in call("/ctx-save", words="clean 90000")
    question = call("/ctx-save", words="clean")["question"]
    assert "1 snapshot older than 30 days" in question["text"]
    cancel, remove = question["options"]
    make_old("unseen", 2021)
    for answer in (cancel, "", "no"):
        call("/ctx-save", words="clean", answer=answer, shown=question["shown"])
    assert titles() == {"old", "new", "unseen"}
    call("/ctx-save", words="clean", answer=remove, shown=question["shown"])
    assert titles() == {"new", "unseen"}


def test_the_hook_after_a_compaction_waits_for_the_daemon_to_start(home, call):
    session = home.session().turn()
    save(call, "storage", session.id)
    home.stop()
    given = json.dumps({"session_id": session.id, "source": "compact"})
    output = json.loads(home.run("hook", "SessionStart", "--wait", input=given).stdout)
    assert "because of locks" in output["hookSpecificOutput"]["additionalContext"]
    assert home.run("hook", "SessionStart", "--wait", input="{}").stdout == ""


def test_view_gives_the_address_of_this_projects_snapshots(home, call):
    save(call, "storage")
    try:
        answer = call("/ctx-save", words="view")
        address = urlsplit(answer["text"].split()[0])
        socket.create_connection((address.hostname, address.port)).close()
    finally:
        home.run("view", "--stop")
    assert (address.path, parse_qs(address.query)["store"]) == ("/snapshots", [str(home.project)])
    assert "context" not in answer
