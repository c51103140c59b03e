"""The viewer beside the real Claude Code."""

import json
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.home import wait_for
from tests.web.conftest import browser, tab, viewing  # noqa: F401

pytestmark = pytest.mark.real_client


@pytest.fixture
def page(lab, browser):  # noqa: F811
    with viewing(lab.ccsd), tab(browser, lab.ccsd) as page:
        yield page


def copied_command(page):
    page.get_by_role("button", name="Copy resume command").click()
    expect(page.locator("#toast")).to_contain_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def test_the_viewer_follows_a_running_session(lab, page):
    page.visit("/")
    expect(page.locator("#results")).to_contain_text("No sessions")
    term = lab.start("--permission-mode", "default")
    term.say("begin [[text first reply]]", until="● first reply")
    page.locator(".row").click()
    expect(page.locator(".reply")).to_contain_text("first reply")
    call = json.dumps({"file_path": str(lab.project / "heron.txt"), "content": "egret"})
    term.say(f"write it [[tool Write {call}]]", until="Do you want")
    expect(page.locator(".chosen .tag")).to_have_text("waiting for you")
    page.locator("summary", has_text="no result yet").click()
    term.choose("Enter")
    expect(page.locator(".tool figure").last).to_contain_text("created successfully")
    expect(page.locator(".reply").last).to_contain_text("mock reply")
    term.exit()
    expect(page.locator(".heading .tag, .chosen .tag")).to_have_count(0)


def test_the_copied_command_resumes_also_once_the_folder_is_gone(lab, page):
    (folder := lab.home / "it's here").mkdir()
    session = lab.ask("the password is marmalade", cwd=folder)["session_id"]
    (programs := lab.home / "bin").mkdir()
    (programs / "claude").symlink_to(lab.client)
    env = lab.env | {"PATH": f"{programs}:{lab.env['PATH']}"}
    page.visit(f"/sessions/{session}")
    for start, more in (("cd ", "-p again"), ("ccsctl open ", "-- -p again")):
        page.reload()
        command, asked = copied_command(page), len(lab.turns())
        assert command.startswith(start)
        options = {"env": env, "cwd": lab.project, "stdin": subprocess.DEVNULL, "timeout": 120}
        subprocess.run(f"{command} {more}", shell=True, check=True, **options)
        assert "marmalade" in json.dumps(lab.turns()[asked]["messages"])
        shutil.rmtree(folder, ignore_errors=True)


def test_the_copied_command_attaches_to_a_background_job(lab, page):
    lab.run("--bg", "the first prompt [[text job is done]]")
    (row,) = wait_for(lambda: [row for row in lab.ccsd.json("list") if row["messages"] > 1], 60)
    page.visit(f"/sessions/{row['id']}")
    calls = lab.ccsd.stand_in("claude")
    subprocess.run(
        copied_command(page),
        shell=True,
        check=True,
        env=lab.env | {"PATH": f"{lab.ccsd.path}/stand-ins:{lab.env['PATH']}"},
    )
    lab.start(*calls()[0]["args"], until="● job is done")
    assert calls()[0]["args"][0] == "attach"
    lab.run("stop", row["id"][:8])
