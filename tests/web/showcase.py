"""A made-up history that has something for every screen of the viewer.

`python -m tests.web.showcase docs/images/viewer.png` takes the documentation's picture of it.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support import isolation
from tests.support.home import Home
from tests.support.transcripts import DAY, HOUR

DIAGNOSIS = """\
Every client waits exactly **one second**, so they all retry at once and trip the rate limit. \
Exponential backoff with jitter spreads them out:

```python
def delay(attempt: int) -> float:
    return random.uniform(0, min(CAP, 0.5 * 2**attempt))  # full jitter
```"""
OTHERS = [
    ("api", "Paginate the orders endpoint", "Cursors need no backoff when a page is stale.", 0.3),
    ("docs", "整理部署文件", "登入失敗時以指數退避 (backoff) 重試，最多五次。", 1),
    ("billing", "Webhook deliveries arrive twice", "The sender's backoff ends too soon.", 3),
    ("api", "Upgrade to Postgres 17", "The replica is in step again.", 4),
    ("shop", "Dark mode for the checkout", "The colours now come from variables.", 9),
    ("billing", "Invoice rounding is off by a cent", "Round once, after the sum.", 12),
]
ITEMS = [
    {
        "category": "decision",
        "content": "Use **full jitter**, capped at 30 s\n- fixed delays collide",
    },
    {"category": "bug", "content": "登入重試 ignores `Retry-After`", "tags": "auth,http"},
    {"category": "task", "content": "Load-test the new backoff"},
]


def build(home):
    """Returns the main session."""
    for project, title, answer, days in OTHERS:
        other = home.session(f"/home/dev/{project}", began=days * DAY)
        other.name(title).turn(title, answer)
    session = home.session("/home/dev/shop", began=HOUR, gitBranch="fix/login")
    session.name("Login retries overload the gateway")
    session.user("After a deploy, logins fail with 429 for a minute. Find out why and fix it.")
    session.tool("Grep", {"pattern": "retry|sleep"}, "auth/client.py:41: time.sleep(1)")
    session.tool("Agent", {"description": "Survey the callers", "prompt": "Who retries?"}, "Done")
    session.subagent("Who retries?", "Only `auth/client.py`, from the pelican worker.")
    session.assistant(DIAGNOSIS)
    change = {
        "file_path": "/home/dev/shop/auth/client.py",
        "old_string": "except RateLimited:\n    time.sleep(1)",
        "new_string": "except RateLimited:\n    time.sleep(delay(attempt))",
    }
    session.tool("Edit", change, "Updated.")
    session.tool("Bash", {"command": "pytest tests/auth -q"}, "24 passed in 1.31s")
    before, session.parent = session.parent, None
    session.add("system", subtype="compact_boundary", logicalParentUuid=before)
    session.user("Retries now have jitter.", isCompactSummary=True)
    return session.turn("Does it hold under load?", "|Clients|Errors|\n|-|-:|\n|500|0|\n|5,000|2|")


def long_session(home, name):
    session = home.session("/home/dev/long", began=10**7).name(name)
    for number in range(150):
        session.turn(f"question {number}.", f"answer {name}{number}x")
    return session


def save_snapshots(home, session):
    for store, title, items in (("markdown", "Retry plan", ITEMS), ("sqlite", "Next", ITEMS[2:])):
        facts = {"title": title, "session_id": session.id, "context_percentage": 72}
        home.run("ctx", "save", "--store", store, input=json.dumps([i | facts for i in items]))


def build_at_work(home):
    """For the pictures: the main session is busy, and another waits for its user."""
    home.hold(build(home), status="busy")
    other = home.session("/home/dev/billing", began=HOUR / 2).name("Resend failed invoices")
    other.turn("Resend them", "I will use the same backoff as the webhooks.")
    home.hold(other, status="waiting", waitingFor="permission prompt")


def take_picture(path):
    home = Home()
    try:
        build_at_work(home)
        home.run("status", "--wait")
        url = home.json("view", "--background", "--port", "0")["url"]
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1180, "height": 800})
            page.goto(url.replace("/#", "/sessions?q=backoff#"))
            page.locator(".result", has_text="Login retries").locator(".row").click()
            page.locator("summary", has_text="Edit").click()
            page.locator(".diff").wait_for()
            page.locator(".scroller").evaluate("scroller => scroller.scrollTop = 0")
            page.locator("#waiting a").wait_for()
            page.mouse.move(0, 0)
            page.screenshot(path=path)
    finally:
        home.run("view", "--stop")
        home.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        isolation.scrub_environment(Path(folder))
        take_picture(sys.argv[1])
