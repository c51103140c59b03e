import pytest

from tests.support.transcripts import Transcript


def compact(session, summary):
    before, session.parent = session.parent, None
    session.add("system", subtype="compact_boundary", logicalParentUuid=before)
    return session.user(summary, isCompactSummary=True)


def edit(session, name):
    return session.tool("Edit", {"file_path": f"{session.cwd}/{name}"}, "updated")


def test_a_brief_has_the_goal_the_summary_the_files_and_the_end(home):
    session = home.session().turn("! ls").turn("migrate the billing tables")
    compact(edit(session, "old.py"), "so far: the schema")
    for number in range(8):
        session.turn(f"step {number}", f"did {number}")
    todos = [
        {"content": "backfill", "status": "pending"},
        {"content": "plan", "status": "completed"},
    ]
    edit(session.tool("TodoWrite", {"todos": todos}, "ok"), "new.py")
    session.assistant(
        [{"type": "tool_use", "id": "t", "name": "Write", "input": {"file_path": "no"}}]
    )
    session.user([{"type": "tool_result", "tool_use_id": "t", "content": "no", "is_error": True}])
    brief = home.json("brief", session.id)
    assert brief == {
        "session": brief["session"],
        "goal": "migrate the billing tables",
        "prompts": [f"step {number}" for number in range(3, 8)],
        "earlier_prompts": 3,
        "summary": "so far: the schema",
        "files": ["new.py", "old.py"],
        "more_files": 0,
        "open_tasks": ["backfill"],
        "last_reply": "did 7",
        "stopped": "The last step was a call of Write (no), which failed.",
    }
    assert "## Files changed\n\n- new.py\n- old.py\n" in home.run("brief", session.id).stdout


def test_files_that_a_subagent_changed_count(home):
    session = home.session().user("go").tool("Agent", {"prompt": "tidy up"}, "done")
    agent = Transcript(home.claude, home.project, id=session.id, isSidechain=True)
    agent.path = session.side / "subagents" / "agent-a1.jsonl"
    edit(agent.user("tidy up"), "tidied.py")
    assert home.json("brief", session.id)["files"] == ["tidied.py"]


@pytest.mark.parametrize("options", [[], ["--before-compaction"]])
def test_the_size_is_bounded_and_the_newest_prompt_stays(home, options):
    session = home.session()
    for number in range(60):
        edit(session.turn(f"ask-{number} " + "line\n" * 900, "words " * 900), f"file-{number}.py")
    compact(session, "summary " * 5000)
    for limit in (1000, 8000):
        text = home.run("brief", session.id, "--max-chars", limit, *options).stdout
        assert limit / 2 < len(text) <= limit
        assert "ask-0 " in text and "ask-59 " in text


def test_before_compaction_gives_what_the_last_one_dropped(home):
    session = compact(home.session().turn("long ago"), "first summary").turn("lost", "also lost")
    compact(session, "second summary").turn("still there")
    entries = home.json("brief", session.id, "--before-compaction")["entries"]
    assert [entry["text"] for entry in entries] == ["first summary", "lost", "also lost"]


def test_before_compaction_reaches_into_the_predecessor(sample_home):
    text = sample_home.run("brief", "5af0b08e", "--before-compaction").stdout
    assert "walrus" in text and "newest work" not in text
    refusal = sample_home.run("brief", "80f58467", "--before-compaction", code=1)
    assert "never compacted" in refusal.stderr and not refusal.stdout
