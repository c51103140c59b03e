import http.client
import json
import socket
import stat
import subprocess
from datetime import date
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import psutil
import pytest

from ccsctl.web.charts import over_time
from ccsctl.web.visit import project_labels
from tests.snapshots.ctx_save import write_database
from tests.support.home import CCSCTL, wait_for


def fetch(url, path, method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def key(url):
    return {"Authorization": f"Bearer {url.partition('#token=')[2]}"}


@pytest.fixture
def viewer(home):
    yield lambda *options, **more: home.json("view", "--background", *options, **more)
    home.run("view", "--stop")


def test_without_the_token_there_is_nothing_of_the_users(site):
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Cookie": f"token={site.token}"}):
        for path in ("/api/results/sessions", f"/api/results/sessions?token={site.token}"):
            assert fetch(site.url, path, **headers).status == 401
    shell = fetch(site.url, f"/sessions/{site.main.id}")
    assert shell.status == 200 and "Login" not in shell.text and site.token not in shell.text
    assert "Login" in fetch(site.url, "/api/results/sessions", **key(site.url)).text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.test"},
        {"Host": "127.0.0.1.rebound.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_another_host_or_origin_is_refused_even_with_the_token(site, headers):
    path = f"/api/archive/{site.main.id}"
    assert fetch(site.url, path, "POST", **key(site.url), **headers).status == 403
    assert fetch(site.url, "/", **headers).status == 403
    assert site.state(site.main) == "active"


def test_only_a_post_changes_anything(site):
    assert fetch(site.url, f"/api/archive/{site.main.id}", **key(site.url)).status == 405
    assert site.state(site.main) == "active"


def test_every_answer_has_the_policy_and_no_cookie(site):
    for path in ("/", "/api/main/charts", "/nowhere"):
        response = fetch(site.url, path, **key(site.url))
        policy = response.getheader("Content-Security-Policy")
        assert "default-src 'none'" in policy and "unsafe" not in policy
        assert response.getheader("Set-Cookie") is None


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/main/sessions/ffffffff", 404, "no session matches"),
        ("/main/sessions/80f58467?at=<b>", 400, "not a position"),
        ("/steps/80f58467?start=-1", 400, "must be a number"),
        ("/results/sessions?state=odd", 400, "no state"),
        ("/results/snapshots?db=/nowhere", 404, "no database"),
    ],
)
def test_bad_input_gets_a_plain_explanation(site, path, status, words):
    response = fetch(site.url, f"/api{path}", **key(site.url))
    assert (response.status, response.headers.get_content_type()) == (status, "text/plain")
    assert words in response.text


def test_a_background_viewer_is_private_reused_and_stopped(home, viewer):
    first = viewer("--port", 0, env={"CLAUDE_CODE_MESSAGING_TOKEN": "private"})
    process, token = psutil.Process(first["pid"]), first["url"].partition("#token=")[2]
    assert [c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"] == ["127.0.0.1"]
    assert token not in str([process.cmdline(), process.environ()])
    assert "CLAUDE_CODE_MESSAGING_TOKEN" not in process.environ()
    assert viewer() == first
    other_port = first["port"] - 1
    assert "--stop" in home.run("view", "--port", other_port, code=1).stderr
    assert home.run("view", "--stop").stdout == "Stopped the viewer.\n"
    assert home.run("view", "--stop").stdout == "No viewer is running.\n"
    second = viewer("--port", first["port"])
    assert fetch(second["url"], "/api/main/charts", **key(first["url"])).status == 401
    assert "No sessions yet" in fetch(second["url"], "/api/main/charts", **key(second["url"])).text
    psutil.Process(second["pid"]).kill()
    assert wait_for(lambda: viewer("--port", 0)["pid"] != second["pid"])


def test_a_port_that_is_taken_is_named(home):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        assert f"port {port}: Address" in home.run("view", "--port", port, code=1).stderr


def test_in_the_foreground_it_opens_the_browser_without_telling_it_the_token(home):
    calls = home.stand_in("browser")
    command = CCSCTL, "view", "--port", "0", "--open"
    process = home.spawn(*command, env=home.env | {"BROWSER": "browser"}, stdout=subprocess.PIPE)
    url = process.stdout.readline().decode().strip()
    assert fetch(url, "/api/results/sessions", **key(url)).status == 200
    (address,) = wait_for(calls)[0]["args"]
    redirect = Path(urlsplit(address).path)
    assert url in redirect.read_text() and stat.S_IMODE(redirect.stat().st_mode) == 0o600
    home.run("view", "--stop")
    assert process.wait(20) == 0


def test_snapshots_are_found_upward_or_in_a_named_database(home, viewer):
    items = json.dumps([{"content": "an item", "title": "Saved here"}])
    home.run("ctx", "save", "--store", "sqlite", input=items)
    (below := home.project / "src" / "deep").mkdir(parents=True)
    database = home.project / ".ctx-save" / "context.db"
    for options, query in (
        (["--snapshots"], {"store": [str(home.project)]}),
        (["--db", "../../.ctx-save/context.db"], {"db": [str(database)]}),
    ):
        url = viewer("--port", 0, *options, cwd=below)["url"]
        assert parse_qs(urlsplit(url).query) == query
        path = f"/api/results/snapshots?{urlsplit(url).query}"
        assert "Saved here" in fetch(url, path, **key(url)).text
    assert "no database" in home.run("view", "--db", "missing.db", code=1).stderr


def test_activity_is_counted_in_periods_that_suit_its_span():
    today = date(2030, 6, 30)
    unit, bars = over_time({today: 2, date(2030, 6, 28): 1, date(1970, 1, 1): 1}, today, str)
    assert (unit, len(bars), [bar.value for bar in bars[-3:]]) == ("day", 30, [1, 0, 2])
    unit, bars = over_time({today: 1, date(2030, 6, 1): 2, date(2028, 7, 31): 1}, today, str)
    assert (unit, len(bars), bars[0].label, bars[-1].shown) == ("month", 24, "Jul 2028", "3")


def test_projects_of_one_name_are_told_apart():
    labels = project_labels(["/a/x/api", "/b/x/api", "/api", "/a/web", ""])
    assert list(labels.values()) == ["(no project)", "/api", "a/x/api", "b/x/api", "web"]


def test_looking_upward_finds_the_shared_database_of_version_3(home, viewer):
    rows = [{"title": "Shared", "content": "a", "project_path": str(home.project)}]
    write_database(home.path / ".ctx-save" / "context.db", rows, ", deleted_at")
    url = viewer("--port", "0", "--snapshots")["url"]
    assert "Shared" in fetch(url, f"/api/results/snapshots?{urlsplit(url).query}", **key(url)).text
