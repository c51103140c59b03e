"""An open tab stays current, and says so when it cannot."""

import re

from playwright.sync_api import expect

from ccsctl.daemon_process import is_locked
from tests.web.showcase import long_session


def begin_call(session, call, name="Bash", **given):
    return session.assistant([{"type": "tool_use", "id": call, "name": name, "input": given}])


def end_call(session, call, result, **fields):
    return session.user([{"type": "tool_result", "tool_use_id": call, "content": result, **fields}])


def test_a_reader_at_the_end_follows_and_one_further_up_is_offered_the_news(page, site):
    session = long_session(site, "avocet")
    page.visit(f"/sessions/{session.id}?end=1")
    expect(page.get_by_text("avocet149x")).to_be_in_viewport()
    session.turn("one more", "a fresh reply")
    expect(page.get_by_text("a fresh reply")).to_be_in_viewport()
    expect(page.locator(".heading .about")).to_contain_text("151 prompts")
    page.get_by_text("avocet140x").scroll_into_view_if_needed()
    before = page.get_by_text("avocet140x").bounding_box()
    session.turn("and another", "the latest reply")
    expect(page.get_by_text("the latest reply")).to_be_attached()
    assert page.get_by_text("avocet140x").bounding_box() == before
    expect(page.get_by_text("a fresh reply")).to_have_count(1)
    page.get_by_role("link", name="New messages").click()
    expect(page.get_by_text("the latest reply")).to_be_in_viewport()
    for number in range(40):  # more than a page at once
        session.turn("go on", f"burst {number}.")
    expect(page.get_by_text("burst 39.")).to_be_in_viewport()


def test_a_running_call_gets_its_result_and_a_subagent_its_steps(page, site):
    session = begin_call(site.session().user("build it"), "c1", command="make all")
    page.visit(f"/sessions/{session.id}")
    page.locator("summary", has_text="no result yet").click()
    expect(page.locator(".panels figure")).to_have_count(1)
    end_call(session, "c1", "no rule to make target", is_error=True)
    expect(page.get_by_text("no rule to make target")).to_be_visible()
    expect(page.locator("summary .tag")).to_have_text("failed")
    expect(page.locator("summary")).to_be_focused()
    begin_call(session, "c2", "Agent", description="Look around", prompt="look into it")
    page.locator("summary", has_text="Look around").click()
    session.subagent("look into it", "found the makefile")
    expect(page.locator(".tool .transcript .reply")).to_contain_text("found the makefile")


def test_a_rewind_and_a_continuation_are_followed(page, site):
    session = site.session().turn("first")
    fork = session.parent
    page.visit(f"/sessions/{session.turn('a wrong turn').id}")
    expect(page.locator(".prompt")).to_have_count(2)
    session.parent = fork
    session.turn("the right turn")
    expect(page.locator(".prompt .prose")).to_have_text(["first", "the right turn"])
    session.continue_in(session.copy()).turn("in the background")
    expect(page.locator(".prompt .prose")).to_have_text(
        ["first", "the right turn", "in the background"]
    )


def test_a_long_rewind_leaves_a_reader_further_up_in_place(page, site):
    session = long_session(site, "stilt")
    fork = session.parent
    for _ in range(4):
        session.turn("a wrong turn")
    page.visit(f"/sessions/{session.id}?end=1")
    page.get_by_text("stilt143x").scroll_into_view_if_needed()
    session.parent = fork
    session.turn("the right turn")
    expect(page.get_by_text("a wrong turn")).to_have_count(0)
    expect(page.get_by_text("the right turn")).to_be_attached()
    expect(page.get_by_text("stilt143x")).to_be_in_viewport()


def test_the_list_follows_and_a_session_that_waits_stands_out(page, site):
    page.visit("/")
    page.locator(".row").first.wait_for()
    session = site.session("/home/dev/brand-new", began=60).turn().name("needs a yes")
    row = page.locator(".result", has_text="needs a yes")
    row.locator(".row").focus()
    expect(page.get_by_label("All projects")).to_contain_text("brand-new")
    process = site.hold(session, status="waiting", waitingFor="permission prompt")
    expect(row.locator(".tag")).to_have_text("waiting for you")
    expect(row.locator(".row")).to_be_focused()
    expect(page).to_have_title("(1) ccsd")
    page.get_by_role("link", name="1 waiting").click()
    expect(page.locator(".heading h1")).to_have_text("needs a yes")
    site.release(process)
    expect(page.locator(".tag.waiting, #waiting a")).to_have_count(0)
    site.run("delete", session.id, "--yes", "--force")
    expect(row).to_have_count(0)
    expect(page.locator("main")).to_contain_text("Not found")


def test_a_stopped_daemon_stays_stopped_and_the_tab_catches_up_later(own_page, home):
    session = home.session().turn()
    own_page.visit(f"/sessions/{session.id}")
    expect(own_page.locator(".row")).to_have_count(1)
    home.stop()
    expect(own_page.locator("#status")).to_contain_text("The daemon has stopped")
    session.turn("meanwhile")
    assert not is_locked(home.locations)
    home.run("start")
    expect(own_page.locator(".prompt").last).to_contain_text("meanwhile")
    expect(own_page.locator("#status")).to_be_empty()


def test_a_restart_asks_for_the_key_and_an_old_address_does_not_take_it_away(own_page, home):
    page, session = own_page, home.session().turn("the gannet")
    page.visit(f"/sessions/{session.id}")
    expect(page.locator(".row")).to_have_count(1)
    home.run("view", "--stop")
    expect(page.locator("#status")).to_contain_text("The viewer has stopped")
    new = home.json("view", "--background", "--port", home.origin.rpartition(":")[2])["url"]
    expect(page.get_by_role("alert")).to_contain_text(re.compile("no valid key.*ccsctl view"))
    other = page.context.new_page()
    other.goto(new)
    expect(page.get_by_role("alert")).to_have_count(0)
    other.goto(f"{home.origin}/snapshots#token={home.token}")
    expect(other.locator("#results")).to_contain_text("No snapshots")
    page.get_by_role("searchbox").fill("gannet")
    expect(page.locator(".snippet mark")).to_have_text("gannet")
    assert (home.data / "cache/viewer/viewer.log").read_text() == ""


def test_a_wait_for_the_archive_is_explained_and_can_be_left(page, site):
    session = site.session().turn("just written")
    page.visit(f"/sessions/{session.id}")
    page.get_by_role("button", name="Archive").wait_for()
    session.quiet_for = 3
    session.turn()
    page.get_by_role("button", name="Archive").click()
    expect(page.locator("#toast")).to_contain_text("up to 10 seconds")
    page.keyboard.press("Escape")
    expect(page.locator("#toast")).to_have_text("Archived.")
    expect(page.locator(".chosen .tag")).to_have_text("archived")
    expect(page.locator("#toast.error")).to_have_count(0)


def test_a_slow_double_click_archives_once(page, site):
    session = site.session().turn("click twice")
    page.visit(f"/sessions/{session.id}")
    posts = []
    page.on("request", lambda asked: asked.method == "POST" and posts.append(asked.url))
    page.get_by_role("button", name="Archive").click()
    # Timed in the page, where a loaded machine delays the button's change as much.
    page.locator("[data-post]").evaluate(
        """async (button) => {
          const pause = (ms) => new Promise((done) => setTimeout(done, ms));
          const { x, y } = button.getBoundingClientRect();
          await pause(900);
          document.elementFromPoint(x + 10, y + 10).click();
        }"""
    )
    expect(page.get_by_role("button", name="Restore")).to_be_visible()
    assert len(posts) == 1 and not session.path.exists()
