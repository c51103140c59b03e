import msgspec
import pytest
from markdown_it import MarkdownIt

from ccsd.claude.commits import commits_of
from ccsd.claude.events import Result
from tests.support.transcripts import DAY

HERE = "git commit -q -m \"$(cat <<'EOF'\nFix it\n\nBecause.\nEOF\n)\""


@pytest.mark.parametrize(
    ("command", "output", "outcome", "made"),
    [
        (
            "git commit -F x && false",
            "[main (root-commit) 1234abc] Go",
            "failed",
            [("1234abc", "Go")],
        ),
        (f"git add -A && {HERE}", "", "done", [(None, "Fix it")]),
        ("git -C a commit -qF - <<E\nFix it\nE", "abcdef1 Fix it", "done", [("abcdef1", "Fix it")]),
        ("git commit -qam 'One'; git commit -q -m Two", "", "done", [(None, "One"), (None, "Two")]),
        ('git commit -qm "Say \\"hi\\" <<2"', "", "done", [(None, 'Say "hi" <<2')]),
        ("git -c user.name='A B' commit -m Go", "[main 1234abc] Go", "done", [("1234abc", "Go")]),
        ("timeout 99 git commit -m Go", "[main 1234abc] Go", "done", [("1234abc", "Go")]),
        ("git commit -qm x; git log --oneline", "2222222 x\n1111111 x", "done", [("2222222", "x")]),
        (HERE, "hook failed", "failed", []),
        ("git commit -m x | tail -1", "nothing to commit, working tree clean", "done", []),
        ("git commit --dry-run -m x", "", "done", []),
        ("echo 'run git commit -m x'; git log --oneline", "abcdef1 x", "done", []),
    ],
)
def test_the_commits_of_a_call(command, output, outcome, made):
    found = commits_of(command, Result("1", outcome, msgspec.Raw(msgspec.json.encode(output))))
    assert [each[:2] for each in found] == made


def commit(session, subject, options=""):
    command = f"git commit {options} -m '{subject}'"
    return session.tool("Bash", {"command": command}, f"[main {len(subject):07}] {subject}")


def edit(session, name):
    return session.tool("Write", {"file_path": f"{session.cwd}/{name}", "content": ""}, "ok")


def test_a_digest_has_what_was_done_in_its_time(home):
    def spend(session, tokens):
        return session.assistant("done", "claude-haiku-4-5", {"input_tokens": tokens})

    home.session(began=20 * DAY).turn("long ago")
    session = home.session(began=10 * DAY).user("repair the login page").name("login")
    spend(commit(edit(session, "old.py"), "Begin"), 10**6).clock += 8 * DAY
    commit(commit(edit(session, "new.py"), "Retry the logni"), "Retry the login now", "--amend")
    tasks = [{"content": "Test", "status": "pending"}, {"content": "Fix", "status": "completed"}]
    spend(session.tool("TodoWrite", {"todos": tasks}, "ok"), 2 * 10**6)
    agent = home.session(id=session.id, isSidechain=True)
    agent.path = session.side / "subagents" / "agent-a.jsonl"
    edit(agent.user("help"), "helped.py")
    fork = commit(session.copy().turn("try another way"), "Another way")
    spend(home.session("/home/dev/ci", entrypoint="sdk-cli").user("check"), 10**6)

    digest = home.json("digest")
    ours, automated = digest["projects"]
    first, second = ours["sessions"]
    assert (first["id"], first["goal"]) == (session.id, "repair the login page")
    assert (first["files"], first["open_tasks"]) == (["helped.py", "new.py"], ["Test"])
    assert first["commits"] == [{"hash": "0000019", "subject": "Retry the login now"}]
    assert (second["id"], second["files"], len(second["commits"])) == (fork.id, [], 1)
    assert (first["usage"]["cost_usd"], digest["total"]["cost_usd"]) == (2, 3)
    assert (automated["sessions"], automated["headless_runs"]) == ([], 1)
    page = home.run("digest").stdout
    assert "2 sessions, 1 headless run, 2 commits, $3.00\n" in page
    assert "  - Retry the login now (`0000019`)\n- Open tasks:\n  - [ ] Test\n" in page
    assert "Begin" in home.run("digest", "--since", "2w", "-p", ".").stdout
    assert "No sessions since" in home.run("digest", "--since", "1m").stderr


def test_users_text_stays_text(home):
    hostile = "![a](//x.test/a) <img src=x> *b* _c_ `d` snake_case &amp; \x1b[2J"
    edit(commit(home.session(gitBranch="`a`").turn(hostile).name(hostile[1:]), hostile), "`<b>`")
    page = home.run("digest").stdout
    html = MarkdownIt().render(page)
    assert not [tag for tag in ("<img", "<a ", "<em", "<b>", "\x1b") if tag in html]
    assert "*b* _c_ `d` snake_case &amp;amp;" in html
    assert "snake_case" in page
