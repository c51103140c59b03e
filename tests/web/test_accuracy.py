"""What the viewer shows is what the transcript, the list and the disk hold."""

import json
import os
import subprocess

import pytest
from playwright.sync_api import expect

from ccsctl import text

ERROR = "AssertionError: assert '1.0.0' == '2.0.0'"


@pytest.mark.parametrize("lines", [100, 4000])  # the second is cut to size
def test_a_hit_opens_at_the_snippets_passage(page, site, lines):
    filler = "\n".join(f"test_{number}.py passed" for number in range(lines))
    output = f"Python 3.12.7, reasserted, 1 of 2\nassert 0\n{filler}\nE   {ERROR}\n{filler}"
    project = f"/home/dev/tests-{lines}"
    site.session(project).turn().tool("Bash", {"command": "pytest"}, output)
    site.settle()
    page.visit(f"/sessions?project={project}")
    page.get_by_role("searchbox").fill(ERROR)
    page.locator(".snippet").first.click()
    expect(page.locator("mark.current")).to_contain_text("Assertion")
    expect(page.locator("mark.current")).to_be_in_viewport()
    inside = "marks => marks.filter(m => /[a-z\\d]$/.test(m.previousSibling?.data ?? '')).length"
    assert page.locator("main mark").evaluate_all(inside) == 0


def test_a_match_is_marked_across_the_colours_of_code(page, site):
    session = site.session().turn("go", "```python\nos.path.join(a)\n```\nparseHttpHeader latest")
    page.visit(f"/sessions/{session.id}?mark=os.path&mark=http&mark=test")
    expect(page.locator("main mark")).to_have_text(["os", ".", "path", "Http"])


def test_text_keeps_what_was_written(page, site):
    pasted = "see https://example.org/a_(b). and:\n\n    if x:\n\n\n        y = `a\n  b`"
    reply = "**注意：**這個很**重要**。Edit src/__init__.py, see https://example.org/x，_now_."
    session = site.session().turn(pasted, reply)
    change = {"file_path": "/a.py", "old_string": "x", "new_string": "y", "replace_all": True}
    session.tool("Edit", change, "Updated.").tool("Agent", {"prompt": "lost"}, "Done")
    page.visit(f"/sessions/{session.id}")
    assert page.locator(".prompt p").inner_text() == pasted
    expect(page.locator(".reply strong")).to_have_text(["注意：", "重要"])
    expect(page.locator(".reply")).to_contain_text("src/__init__.py")
    expect(page.locator(".reply em")).to_have_text("now")
    addresses = page.locator(".prose a").evaluate_all("all => all.map(link => link.href)")
    assert addresses == ["https://example.org/a_(b)", "https://example.org/x"]
    for summary in page.locator("summary").all():
        summary.click()
    expect(page.locator("figcaption").first).to_have_text("/a.py (every occurrence)")
    expect(page.locator(".absent")).to_contain_text("subagent's own transcript")
    expect(page.locator(".heading .about")).to_contain_text("1 prompt 1 reply 2 tool calls")


def test_namesakes_and_earlier_copies_can_be_told_apart(page, site):
    first, second = (site.session("/home/one/twin").turn().name("plover") for _ in range(2))
    site.session("/home/two/twin").turn().name("plover")
    copy = first.continue_in(first.copy()).turn("goes on")
    site.run("archive", copy.id)
    site.settle()
    page.visit("/sessions?q=plover")
    expect(page.locator(".where", has_text="one/twin")).to_have_count(2)
    expect(page.locator(".where", has_text="two/twin")).to_have_count(1)
    expect(page.locator(".row", has_text=second.id[:8])).to_have_count(1)
    page.visit("/sessions?project=/home/one/twin&state=archived")
    expect(page.locator(".row")).to_have_count(2)
    expect(page.locator(".row", has_text="earlier copy")).to_contain_text(first.id[:8])


def test_a_project_with_only_headless_runs_says_so(page, site):
    site.session("/home/dev/cron", entrypoint="sdk-cli").turn("nightly")
    page.visit("/")
    page.get_by_label("All projects").select_option(label="cron")
    expect(page.locator("#results")).to_contain_text("Only headless runs")
    page.get_by_role("link", name="Show them").click()
    expect(page.locator(".title")).to_have_text("nightly")


def test_the_resume_command_goes_through_ccsctl_where_the_plain_one_would_fail(page, site):
    gone, job, moved = site.session("/home/dev/gone").turn(), *(site.session().turn() for _ in "ab")
    site.hold(job, kind="bg", jobId=job.id[:8])
    moved.continue_in(moved.copy()).turn("goes on")
    for session in (gone, job, moved):
        page.visit(f"/sessions/{session.id}")
        page.get_by_role("button", name="Copy resume command").click()
        expect(page.locator("#toast")).to_contain_text("Copied")
        command = page.evaluate("navigator.clipboard.readText()")
        assert command == f"ccsctl open {session.id}"
        assert command in site.run("info", session.id).stdout


def test_a_snapshot_opens_at_the_hit_and_survives_other_filters(page, site):
    (project := site.path / "notes").mkdir()
    contents = [f"dunlin {number} in src/__init__.py" + "\n\nmore" * 9 for number in range(9)]
    items = json.dumps([{"content": content, "title": "Birds"} for content in contents])
    (saved,) = site.json("ctx", "save", "--store", "sqlite", input=items, cwd=project)
    page.visit(f"/snapshots?q=dunlin&store={project}")
    page.locator(".snippet", has_text="dunlin 7").click()
    expect(page.locator(".item:has(mark.current)")).to_contain_text("dunlin 7 in src/__init__.py")
    expect(page.locator("mark.current")).to_be_in_viewport()
    expect(page.locator(".chosen")).to_contain_text("dunlin 7")
    page.get_by_role("searchbox").fill("")
    page.get_by_label("All projects").select_option(label="app")
    page.get_by_label("Both stores").select_option("markdown")
    page.reload()
    expect(page.locator(".title")).to_have_text(["Retry plan"])
    expect(page.locator(".heading .about")).to_contain_text(f"SQLite store {saved['id']}")
    page.get_by_role("button", name="Copy as Markdown").click()
    expect(page.locator("#toast")).to_contain_text("Copied")
    shown = site.run("ctx", "restore", saved["id"], cwd=project).stdout
    assert page.evaluate("navigator.clipboard.readText()").strip() == shown.strip()


def test_charts_agree_with_the_list_with_usage_and_with_du(own_page, home):
    page, tree = own_page, home.path / "app-feature"
    git = ["git", "-C", home.project, "-c", "user.name=a", "-c", "user.email=a@example.org"]
    for words in (["init"], ["commit", "--allow-empty", "-m", "a"], ["worktree", "add", tree]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    (home.project / "src").mkdir()
    folders = (home.project, home.project / "src", home.project / "removed", tree)
    usage = {"input_tokens": 0, "output_tokens": 100_000}
    first, second, *_ = (
        home.session(folder).user("hello").assistant("done", "claude-sonnet-4-5", usage)
        for folder in folders
    )
    first.large_result(os.urandom(300_000).hex())
    home.run("archive", second.id)
    expired = home.session("/home/dev/old").turn("x" * 2_000_000)
    home.run("status", "--wait")
    home.stop()
    expired.path.unlink()
    home.run("status", "--wait")

    def du(name):
        tops = (home.claude / "projects", home.data / "archive/projects", home.data / "kept")
        found = [path for top in tops for path in top.glob(name)]
        return text.size(1024 * int(subprocess.check_output(["du", "-skc", *found]).split()[-2]))

    page.visit("/charts")
    expect(page.locator(".sessions .bar")).to_have_text(["app 4", "old 1"])
    expect(page.locator(".disk .bar")).to_have_text([f"app {du('*-app*')}", f"old {du('*-old')}"])
    assert home.json("usage")["total"]["cost_usd"] == 6
    expect(page.locator(".project-costs .bar")).to_have_text(["app $6.00"])
    expect(page.locator(".model-costs .bar")).to_have_text(["claude-sonnet-4-5 $6.00"])
    expect(page.locator(".cost rect").last).to_contain_text("$6.00")
    expect(page.locator(".activity rect").last).to_contain_text("4 replies")
    page.locator(".sessions .bar").first.click()
    expect(page.locator(".row")).to_have_count(4)
    expect(page.locator("[name=project] option")).to_have_text(["All projects", "app", "old"])
