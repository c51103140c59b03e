"""Back, reload and Esc return to where the user was, and the keys go on from there."""

import pytest
from playwright.sync_api import expect

from tests.support.transcripts import HOUR


@pytest.fixture(scope="module")
def worked(site):
    session = site.session("/home/dev/worked", began=10**6).name("much work")
    for number in range(60):
        session.user(f"question {number}.").tool("Bash", {"command": f"run {number}."}, "ran")
        session.assistant(f"answer {number}.")
    return session


def press_until(page, key, focused):
    page.keyboard.press(key)
    expect(page.locator(":focus")).to_contain_text(focused)
    expect(page.locator(":focus")).to_be_in_viewport()


def test_reload_esc_and_back_keep_the_place_and_the_unfolded_calls(page, worked):
    page.visit("/sessions?project=/home/dev/worked")
    page.locator(".row").click()
    page.locator(".entry").first.wait_for()
    for number in range(31):  # past the first pages
        press_until(page, "]", f"question {number}.")
    call = page.locator(".tool", has_text="run 30.")
    call.locator("summary").click()
    expect(call.locator("figure")).to_have_count(2)
    place = call.bounding_box()["y"]

    def expect_same_place():
        expect(call.locator("figure").last).to_be_in_viewport()
        assert call.bounding_box()["y"] == pytest.approx(place, abs=2)

    page.reload()
    expect_same_place()
    page.keyboard.press("Escape")
    expect(page.locator(".chosen .row")).to_be_focused()
    page.keyboard.press("Enter")
    expect_same_place()
    page.keyboard.press("g")
    expect(page.get_by_text("question 0.")).to_be_in_viewport()
    page.get_by_role("link", name="Charts").click()
    page.go_back()
    expect(page.get_by_text("question 0.")).to_be_in_viewport()
    page.go_back()
    page.go_back()
    expect_same_place()


def test_back_undoes_one_filter_and_a_whole_query(page):
    page.visit("/")
    page.get_by_label("All projects").select_option(label="billing")
    page.get_by_label("All states").select_option("archived")
    expect(page.locator("#results")).to_contain_text("None fits")
    page.go_back()
    expect(page.locator(".row")).to_have_count(2)
    expect(page.get_by_label("All states")).to_have_value("")
    page.get_by_role("searchbox").press_sequentially("webh")
    expect(page.locator(".row")).to_have_count(1)
    page.go_back()
    expect(page.locator(".row")).to_have_count(2)
    expect(page.get_by_role("searchbox")).to_have_value("")


def test_keys_go_on_from_what_is_on_the_screen(page, worked):
    page.visit(f"/sessions/{worked.id}")
    page.locator(".entry").first.wait_for()
    for key, focused in (("J", "question 0."), ("J", "run 0."), ("J", "answer 0."), ("K", "run 0")):
        press_until(page, key, focused)
    page.keyboard.press("Enter")
    expect(page.locator("details[open] figure")).to_have_count(2)
    for key in ("Tab", "Shift+Tab", "J"):
        top = page.locator(".scroller").evaluate("box => box.scrollTop += 900")
        page.keyboard.press(key)
        expect(page.locator(".entry:focus-within")).to_be_in_viewport()
        assert abs(page.locator(".scroller").evaluate("box => box.scrollTop") - top) < 200


def test_after_archiving_a_row_j_goes_on_from_its_place(page, site):
    for number in range(4):
        site.session("/home/dev/queue", began=(2 + number) * HOUR).turn(f"row {number}")
    page.visit("/sessions?project=/home/dev/queue&state=active")
    page.locator(".row", has_text="row 2").click()
    page.get_by_role("button", name="Archive").click()
    expect(page.locator(".row")).to_have_count(3)
    page.keyboard.press("j")
    expect(page.locator(".heading h1")).to_have_text("row 3")


def test_a_long_list_keeps_its_length_and_its_chosen_row(page, site):
    for number in range(70):
        site.session("/home/dev/many", began=(100 + number) * HOUR).turn(f"number {number}.")
    page.visit("/sessions?project=/home/dev/many")
    page.locator(".row", has_text="number 59.").click()
    expect(page.locator(".chosen")).to_contain_text("number 59.")
    page.keyboard.press("j")
    expect(page.locator(".heading h1")).to_have_text("number 60.")
    page.keyboard.press("Escape")
    page.reload()
    expect(page.locator(".chosen")).to_contain_text("number 60.")
    expect(page.locator(".chosen")).to_be_in_viewport()
