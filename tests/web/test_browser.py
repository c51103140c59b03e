import re
import secrets
from pathlib import Path

import pytest
from playwright.sync_api import expect

from ccsctl.web.instance import Instance
from tests.web.showcase import long_session


def test_a_search_lands_on_the_highlighted_message_and_its_address_leads_back(page, site):
    long_session(site, "heron")
    page.visit("/")
    page.get_by_role("searchbox").wait_for()
    page.keyboard.press("/")
    page.keyboard.type("heron99x\n")
    for _ in range(2):
        expect(page.locator(".hit mark")).to_have_text("heron99x")
        expect(page.locator(".hit mark")).to_be_in_viewport()
        expect(page.locator(".chosen .snippet mark")).to_have_text("heron99x")
        assert site.token not in page.url
        page.reload()
    assert not page.context.cookies()


@pytest.mark.parametrize(
    ("query", "banner"), [("退避", 0), ("pelican worker", 1), ("needle-at-the-end", 0)]
)
def test_hits_in_chinese_in_a_subagent_and_in_a_whole_result(page, query, banner):
    page.visit(f"/sessions?q={query}")
    for snippet in (page.locator(".snippet").first, page.locator(".snippet").last):
        snippet.click()
        expect(page.locator(".hit mark.current")).to_be_in_viewport()
    expect(page.locator(".banner")).to_have_count(banner)


def test_results_show_a_title_a_correction_and_what_is_lacking(page, site):
    site.session().turn().name("Counting cormorants")
    page.visit("/sessions?q=counting cormoratns narwhal")
    expect(page.locator(".count")).to_contain_text("cormorants instead of cormoratns")
    expect(page.locator(".snippet").first).to_have_text("Title Counting cormorants")
    expect(page.locator(".lacks").first).to_have_text("Lacks narwhal")


def test_scrolling_loads_every_step_once_in_both_directions(page, site):
    session = long_session(site, "egret")
    page.visit(f"/sessions/{session.id}?at={session.path.stat().st_size // 2}")
    page.locator(".hit").wait_for()
    for edge in ("[data-earlier]", "[data-more]"):
        while page.locator(edge).count():
            page.evaluate("edge => document.querySelector(edge)?.scrollIntoView()", edge)
            page.wait_for_timeout(50)
    asked = page.locator(".prompt .prose").all_inner_texts()
    assert [text.strip() for text in asked] == [f"question {n}." for n in range(150)]
    page.keyboard.press("G")
    expect(page.get_by_text("egret149x")).to_be_in_viewport()
    page.keyboard.press("g")
    expect(page.get_by_text("egret0x")).to_be_in_viewport()


def test_calls_unfold_into_diffs_and_subagents(page, site):
    page.visit(f"/sessions/{site.main.id}")
    expect(page.locator(".reply pre .t-k").first).to_have_text("def")
    expect(page.locator(".compaction")).to_contain_text("Context compacted")
    page.locator("summary", has_text="Edit").click()
    expect(page.locator(".diff .added")).to_contain_text("delay(attempt)")
    page.locator("summary", has_text="Survey the callers").press("Enter")
    expect(page.locator(".tool .transcript .reply")).to_contain_text("pelican worker")


def test_a_continuation_is_one_row_and_one_conversation(page):
    page.visit("/sessions?project=/home/dev/app")
    page.locator(".row", has_text="Mock title 9").click()
    expect(page.locator(".prompt").first).to_contain_text("walrus")
    expect(page.locator(".prompt").last).to_contain_text("newest work")


def test_filters_keys_and_the_back_button(page):
    page.visit("/")
    page.get_by_label("All projects").select_option(label="billing")
    expect(page.locator(".title")).to_have_text([re.compile("Webhook"), re.compile("Invoice")])
    for title in ("Webhook", "Invoice"):
        page.locator("body").press("j")
        expect(page.locator(".chosen")).to_contain_text(title)
    page.go_back()
    expect(page.locator(".heading h1")).to_contain_text("Webhook")
    page.get_by_label("All states").select_option("archived")
    expect(page.locator("#results")).to_contain_text("None fits these filters")


def test_archive_restore_and_copy(page, site):
    session = site.session().turn("put the ibis away")
    page.visit(f"/sessions/{session.id}?q=ibis")
    page.get_by_role("button", name="Copy resume command").click()
    expect(page.locator("#toast")).to_contain_text("Copied")
    command = page.evaluate("navigator.clipboard.readText()")
    assert command == f"cd {site.project} && claude --resume {session.id}"
    page.get_by_role("button", name="Archive").click()
    expect(page.locator(".chosen .tag")).to_have_text("archived")
    assert not session.path.exists()
    page.get_by_label("All states").select_option("active")
    expect(page.locator("#results")).to_contain_text("No matches")
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_role("button", name="Archive")).to_be_visible()
    assert session.path.exists()


def test_the_export_is_redacted_and_stands_alone(page, site, browser, tmp_path):
    password = secrets.token_hex(12)
    session = site.session().turn(f"use postgres://app:{password}@db.test/app", "**done**")
    page.visit(f"/sessions/{session.id}")
    page.get_by_role("button", name="Export").click()
    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("button", name="HTML").click()
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    assert password not in saved.name + saved.read_text()
    alone = browser.new_page()
    alone.goto(Path(saved).as_uri())
    expect(alone.locator(".prompt")).to_contain_text("REDACTED")
    expect(alone.locator(".prompt")).to_have_css("border-radius", "10px")
    alone.close()


def test_hostile_text_stays_text(page, site):
    text = f"<img src=x onerror=alert(1)> ![x]({site.origin}/image) </pre><script>alert(1)</script>"
    session = site.session(f"/home/dev/{text[:28]}", gitBranch=text).name(text).turn(text, text)
    session.tool(text, {"command": text}, text)
    page.visit(f"/sessions/{session.id}?q=onerror&mark=<img&mark=(")
    page.locator(".tool summary").click()
    expect(page.locator(".panels figure").last).to_contain_text(text)
    expect(page.locator(".heading h1")).to_have_text(text)
    expect(page.locator(".chosen .title")).to_have_text(text)
    expect(page.locator("main img, aside img, body script")).to_have_count(0)


def test_snapshots_of_both_stores_with_filter_and_search(page):
    page.visit("/snapshots")
    expect(page.locator(".row")).to_have_count(2)
    page.get_by_label("All categories").select_option("bug")
    expect(page.locator(".title")).to_have_text(["Retry plan"])
    page.get_by_role("searchbox").fill("重試")
    page.locator(".snippet").click()
    expect(page.locator(".item mark")).to_have_text("重試")
    expect(page.locator(".item strong")).to_have_text("full jitter")
    page.get_by_role("link", name="Read the session").click()
    expect(page.locator(".heading h1")).to_contain_text("Login retries")


def test_charts_count_and_lead_to_their_sessions(page):
    page.visit("/charts")
    expect(page.locator(".categories .bar").first).to_have_text(re.compile(r"Task\s+2"))
    page.locator(".sessions .bar", has_text="billing").click()
    expect(page.locator(".row")).to_have_count(2)


def test_a_phone_shows_one_pane_and_never_scrolls_sideways(page, site):
    page.set_viewport_size({"width": 320, "height": 640})
    process = site.hold(site.main, status="waiting")
    for path in ("/charts", "/snapshots", f"/sessions/{site.main.id}"):
        page.visit(path)
        expect(page.locator("#waiting a")).to_be_attached()
        page.locator(".scroller:visible, .row:visible").first.wait_for()
        too_wide = "all => all.filter(each => each.scrollWidth > 320).length"
        assert page.locator("body, .top, .scroller, #results").evaluate_all(too_wide) == 0
    site.release(process)
    expect(page.locator("aside")).to_be_hidden()
    assert page.locator(".scroller").bounding_box()["y"] < 640 / 5
    page.get_by_role("button", name="Export").click()
    menu, buttons = (page.locator(each).bounding_box() for each in ("#formats", ".actions"))
    assert menu["y"] >= buttons["y"] + buttons["height"] and menu["x"] >= 0
    page.keyboard.press("Escape")
    page.get_by_label("Back to the list").click()
    expect(page.locator(".row").first).to_be_visible()
    expect(page.get_by_role("link", name="ccsd: all sessions")).to_be_visible()


def test_a_path_that_does_not_fit_keeps_its_file_name(page, site):
    session = site.session().tool("Read", {"file_path": "/opt/some/deep" * 5 + "/end.py"}, "")
    page.set_viewport_size({"width": 320, "height": 640})
    page.visit(f"/sessions/{session.id}")
    room, path = (page.locator(each).bounding_box() for each in (".subject", ".subject bdi"))
    assert path["x"] < room["x"]
    assert path["x"] + path["width"] == pytest.approx(room["x"] + room["width"], abs=1)


def test_the_theme_follows_the_system_until_it_is_switched(page):
    page.emulate_media(color_scheme="dark")
    page.visit("/")
    expect(page.locator("body")).to_have_css("background-color", "rgb(23, 24, 28)")
    page.locator("#theme").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(253, 252, 250)")


def test_a_tab_without_the_token_says_what_to_do_and_the_private_file_lets_it_in(browser, site):
    page = browser.new_page()
    page.goto(site.origin)
    expect(page.get_by_role("alert")).to_contain_text("ccsctl view")
    page.goto(Instance(site.locations).leading_to(site.url))
    expect(page.locator(".row").first).to_be_visible()
    page.close()


def test_a_rewound_prompt_is_counted_and_a_click_away(page, site):
    session = site.session(gitBranch="HEAD").turn("first")
    fork = session.parent
    session.turn("a wrong turn").parent = fork
    session.turn("the right turn")
    page.visit(f"/sessions/{session.id}")
    expect(page.locator(".heading .about")).to_contain_text("2 prompts")
    expect(page.locator(".heading .about")).not_to_contain_text("HEAD")
    page.get_by_role("link", name="1 rewound prompt").click()
    expect(page.locator(".transcript")).to_contain_text("a wrong turn")
