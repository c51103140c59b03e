import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.home import Home
from tests.web import showcase

expect.set_options(timeout=20_000)


@contextmanager
def viewing(home):
    """Gives `home` the address and the token of its running viewer."""
    try:
        home.url = home.json("view", "--background", "--port", "0")["url"]
        home.origin, home.token = home.url.split("/#token=")
        yield home
    finally:
        home.run("view", "--stop")


@pytest.fixture(scope="module")
def site():
    """One history and one viewer for a whole module; a test that changes a session adds it."""
    home = Home()
    try:
        home.copy_samples()
        home.main = showcase.build(home)
        showcase.save_snapshots(home, home.main)
        home.run("status", "--wait")
        with viewing(home):
            yield home
    finally:
        home.close()


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@contextmanager
def tab(browser, site):
    """A tab that has the token. A script error or a request to another address fails the test."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
    page.on("request", lambda asked: site.origin in asked.url or faults.append(asked.url))
    page.visit = lambda path: page.goto(f"{site.origin}{path}#token={site.token}")
    yield page
    context.close()
    assert not faults


@pytest.fixture
def page(browser, site):
    with tab(browser, site) as page:
        yield page


@pytest.fixture
def own_page(browser, home):
    """On an empty `home`, for a test that stops something or counts everything."""
    with viewing(home), tab(browser, home) as page:
        yield page
