from playwright.sync_api import expect

from tests.support.editing import Editor


def test_the_changes_tab_shows_a_diff_and_leads_to_its_turn(page, site):
    session = Editor.start(site, "hello").assistant("hi").user("add <b>markup</b>")
    session.put("<i>page.html", "<script>alert(1)</script>\n").assistant("done")
    page.visit(f"/sessions/{session.id}")
    page.get_by_role("link", name="Changes").click()
    expect(page.locator(".changed h2")).to_contain_text("<i>page.html")
    expect(page.locator(".changed .added")).to_contain_text("+<script>alert(1)</script>")
    expect(page.locator("#toast")).to_be_empty()
    page.reload()
    page.locator(".changed").get_by_role("link", name="add <b>markup</b>").click()
    expect(page.locator(".hit")).to_contain_text("Write")
