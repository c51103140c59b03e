import shutil

import pytest

from ccsd.protocol.reading import GetBrief, ReadConversation
from ccsd.protocol.search import Search
from ccsd.protocol.sessions import ListSessions
from tests.catalog.test_projects import git
from tests.support.home import SAMPLES

# Each step's kind, and the start of its text.
STEPS = {
    "api-error-retry": [
        *("prompt Why is the invoice", "tool total.py", "reply Rounding happened"),
        *("prompt Good, add a test", "reply Test added."),
    ],
    "ask-user": [
        *("prompt Add a cache", "tool Which store?", "prompt neither, use the larch service"),
        *("reply Going", "tool # Cache plan", "reply Starting."),
    ],
    "hook-stop": ["prompt Ship it", "notice Operation stopped", "prompt Ship it", "reply Shipped."],
    "pasted-content": ["prompt 2026-12-20 worker 0", "reply The pool"],
    "queued-only": [
        *("prompt Run the migration", "tool make migrate"),
        *("prompt Leave the walnut table alone", "reply Understood"),
    ],
    "rejection-feedback": [
        *("prompt Clean up", "tool psql"),
        *("prompt Never delete; move them to the hazel archive", "reply Will do."),
    ],
    "reminder-prefix": ["prompt Why does the saffron", "reply A", "prompt thanks", "reply Welcome"],
    "second-root": [
        *("prompt Plan how", "reply Use a tap", "tool # Publish", "notice Interrupted"),
        *("prompt Implement the following plan", "reply Published."),
    ],
    "teammate": [
        *("prompt Split the audit", "reply Started", "agent Audit finished", "reply Noted."),
        *('agent {"type":"idle', "reply Writer is idle."),
    ],
}


def load(home, case):
    shutil.copytree(SAMPLES / "cases" / case, home.claude / "projects", dirs_exist_ok=True)
    return home


def titles(home):
    return {row.id[:4]: row.title for row in home.ask(ListSessions())}


def hits(home, query, *kinds):
    found = home.ask(Search(query, kinds=list(kinds), hits=5)).sessions
    return [hit for match in found for hit in match.hits]


@pytest.mark.parametrize("case", STEPS)
def test_show_has_each_step_once_under_its_speaker(home, case):
    page = load(home, case).ask(ReadConversation("1111"))
    steps = [f"{entry.kind} {entry.text}" for entry in page.entries]
    assert [s[: len(start)] for s, start in zip(steps, STEPS[case], strict=True)] == STEPS[case]
    assert "<" not in "".join(steps)
    assert page.rewound_prompts == 0


@pytest.mark.parametrize(
    ("case", "word"),
    [("ask-user", "larch"), ("queued-only", "walnut"), ("rejection-feedback", "hazel")],
)
def test_typed_words_are_the_users_everywhere(home, case, word):
    (hit,) = hits(load(home, case), word)
    assert (hit.kind, hit.speaker) == ("prompt", "user")
    page = home.ask(ReadConversation("1111", around=hit.position))
    assert [(e.kind, word in e.text) for e in page.entries if e.hit] == [("prompt", True)]
    assert word in home.ask(GetBrief("1111")).prompts[-1]
    home.run("export", "1111", "-o", "e.md")
    text = (home.project / "e.md").read_text()
    assert text.count(word) == 1
    assert word in text.rpartition("## User")[2].partition("\n## ")[0]


def test_a_brief_has_the_question_with_its_answer(home):
    prompts = load(home, "ask-user").ask(GetBrief("1111")).prompts
    assert prompts == ["(asked: Which store?)\nneither, use the larch service"]


def test_a_refused_call_did_not_fail(home):
    text = load(home, "rejection-feedback").run("show", "1111").stdout
    assert "(refused)" in text and "failed" not in text


def test_a_turn_beside_a_retried_error_is_in_the_brief_and_the_export(home):
    assert load(home, "api-error-retry").ask(GetBrief("1111")).files == ["total.py"]
    home.run("export", "1111", "-o", "e.md")
    assert "marigold" in (home.project / "e.md").read_text()


def test_a_teammate_is_not_the_user(home):
    assert titles(load(home, "teammate"))["2222"] == "Audit the payment code."
    assert home.ask(GetBrief("2222")).goal == "Audit the payment code."
    assert home.ask(GetBrief("1111")).prompts == []
    assert [(hit.kind, hit.speaker) for hit in hits(home, "bucket")] == [("reply", "subagent")]
    assert "## Agent `auditor`" in home.run("show", "1111").stdout


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("pasted-content", {"1111": "why does this fail?"}),
        ("reminder-prefix", {"1111": "Why does the saffron export hang?"}),
        ("second-root", {"1111": "Plan how to publish the quince package"}),
    ],
)
def test_the_title_and_the_goal_are_what_was_asked(home, case, expected):
    assert titles(load(home, case)) == expected
    assert home.ask(GetBrief("1111")).goal.endswith(expected["1111"])
    assert hits(home, expected["1111"], "prompt")


def test_a_bare_command_is_no_title_and_a_number_is_no_goal(home):
    assert titles(load(home, "title-command")) == {
        "1111": "Fix the race in the checkout lock",
        "2222": "Fix the rounding of refunds",
    }
    assert home.ask(GetBrief("1111")).goal == "/review, then: Fix the race in the checkout lock"


def test_only_a_sessions_own_summary_is_its_title(home):
    expected = {"5555": "Stale tax cache fix", "6666": "Speed up the search page"}
    assert titles(load(home, "title-summary")) == expected
    assert hits(home, "stale fix", "title")
    assert not hits(home, "kites")


def test_a_brief_has_the_open_tasks(home):
    assert load(home, "task-tools").ask(GetBrief("1111")).open_tasks == ["Write notes", "Tag it"]


def test_a_brief_has_the_edits_of_a_workflows_agents(home):
    assert load(home, "workflow-agents").ask(GetBrief("1111")).files == ["cart.py"]


@pytest.mark.parametrize("file", ["main.py", "src/main.py", r"src\main.py"])
def test_an_edit_with_a_windows_path_is_found(home, file):
    assert [id[:4] for id in load(home, "windows").ids("search", "--file", file)] == ["1111"]
    assert home.ids("search", "--file", "ain.py") == []


def test_doctor_advises_an_update_only_for_a_newer_claude_code(home):
    def finding():
        return next(f for f in home.json("doctor", code=None) if f["check"] == "records")

    load(home, "pr-link").session().turn().note("bridge-session").note("declined-call")
    assert "all understood" in finding()["detail"]
    home.session(version="1.0.5").turn().note("relic")
    assert "relic" in finding()["detail"] and "update" not in finding()["fix"]
    home.session(version="9.0.0").turn().note("novelty")
    assert "ccsctl update" in finding()["fix"]


@pytest.mark.parametrize("has_seen_it", [True, False])
def test_a_project_keeps_the_sessions_of_a_removed_worktree(home, has_seen_it):
    git("init", cwd=home.project)
    git("commit", "--allow-empty", "-m", "first", cwd=home.project)
    git("worktree", "add", "../app.worktrees/gone", cwd=home.project)
    for path in load(home, "worktree-removed").claude.rglob("*.jsonl"):
        path.write_text(path.read_text().replace("/tmp/wt-case", str(home.path)))
    if has_seen_it:
        assert len(home.ids("list")) == 2
    git("worktree", "remove", "../app.worktrees/gone", cwd=home.project)
    assert len(home.ids("list")) == len(home.ids("search", "work", "-p", ".")) == 2
