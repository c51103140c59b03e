"""The plugin inside the real client."""

import json
import os
import re
import secrets
import shutil
import time
import uuid
from pathlib import Path

import pytest

from tests.e2e.driving import (
    REMINDER,
    install,
    last_request,
    saved_items_come_back,
    succeed,
    tool,
    tool_results,
    usage,
)
from tests.support.home import wait_for

pytestmark = pytest.mark.real_client

ROOT = Path(__file__).parents[2]
PENDING = "archives on exit"


@pytest.fixture
def marketplace(tmp_path):
    """A copy, because the client writes type declarations into a plugin that it loads."""
    for name in (".claude-plugin", "plugins"):
        shutil.copytree(ROOT / name, tmp_path / "marketplace" / name)
    return tmp_path / "marketplace"


@pytest.fixture
def installed(lab):
    install(lab)
    return lab


def choose(term, label):
    """A dialog ignores the keys of its first moments, so press until it goes."""

    def press():
        screen = term.screen()
        if is_open := "enter to select" in screen:
            term.keys("Enter" if re.search(rf"❯ \d\. {label}", screen) else "Down")
            time.sleep(0.3)
        return not is_open

    wait_for(press)


def turn_sandbox_on(lab):
    path = lab.config / "settings.json"
    sandbox = {"enabled": True, "enableWeakerNestedSandbox": True, "failIfUnavailable": True}
    path.write_text(json.dumps(json.loads(path.read_text()) | {"sandbox": sandbox}))


def test_the_client_validates_and_tests_it(lab, marketplace):
    for target in (marketplace, marketplace / "plugins/ccs"):
        assert "Validation passed" in succeed(lab.run("plugin", "validate", str(target)))
    done = lab.run("plugin", "test", str(marketplace / "plugins/ccs"))
    succeed(done)
    assert "6 pass" in done.stdout + done.stderr


def test_it_installs_from_the_repository_and_says_what_is_missing(lab, marketplace):
    succeed(lab.run("plugin", "marketplace", "add", str(marketplace)))
    succeed(lab.run("plugin", "install", "ccs@ccsd"))
    session = lab.ccsd.session().turn("an earlier prompt")
    assert session.id[:8] in succeed(lab.run("-p", "/archive list"))
    lab.env["PATH"] = os.defpath
    done = lab.run("-p", "/archive list")
    assert done.returncode == 1 and "`ccsctl install`" in done.stdout + done.stderr
    assert not lab.api.bodies
    lab.ask("hello")
    assert "ccsctl is not installed" not in last_request(lab)


def test_archive_as_the_first_thing_typed_then_unarchive(installed):
    lab, session = installed, str(uuid.uuid4())
    lab.ccsd.stop()
    term = lab.start("--session-id", session)
    term.say("/archive", until=PENDING)
    term.exit()
    wait_for(lambda: lab.ccsd.json("info", session)["state"] == "archived")
    assert not list(lab.config.glob(f"projects/*/{session}.jsonl"))
    assert "Restored" in succeed(lab.run("-p", f"/unarchive {session[:8]}"))
    assert list(lab.config.glob(f"projects/*/{session}.jsonl"))
    assert not lab.api.bodies


def test_the_status_line_follows_clear_and_resume(installed):
    lab, session = installed, str(uuid.uuid4())
    term = lab.start("--session-id", session)
    term.say("remember 42", until="mock reply")
    term.say("/rename `__init__.py` *x*", until="renamed")
    term.say("/archive", until=PENDING)
    term.say("/unarchive", until="will not be archived")
    wait_for(lambda: PENDING not in term.screen())
    lab.ccsd.run("archive", session)
    term.say("[[text from another terminal]]", until=PENDING)
    assert "once it closes" not in last_request(lab)

    other = lab.start("--resume", session, until=PENDING)  # holds it, so it stays pending
    term.say("/clear")
    wait_for(lambda: PENDING not in term.screen())
    term.say(f"/resume {session}", until=PENDING)
    term.say("/clear")
    other.exit()
    wait_for(lambda: lab.ccsd.json("info", session)["state"] == "archived")
    term.say("/unarchive list", until=rf"{session[:8]} +`__init__.py` \*x\*")
    assert PENDING not in term.screen()


def test_the_skills_tools_answer_with_the_sandbox_on(installed):
    lab, key = installed, f"sk-ant-api03-{secrets.token_hex(48)}"
    old = lab.ccsd.session(lab.home / "other").turn("fix the deploy", "修好部署了").name("rollout")
    lab.ccsd.run("status", "--wait")
    turn_sandbox_on(lab)
    socket = lab.ccsd.locations.socket
    probe = {"command": f"socat -u /dev/null UNIX-CONNECT:{socket}"}
    calls = [tool("find"), tool("search", query="部署"), tool("brief", session="rollout")]
    calls += [tool("show", session=old.id), f"[[tool Bash {json.dumps(probe)}]]"]
    asking = lab.ask(f"/find-session 部署 {key} {' '.join(calls)}", "--name", "asking")[
        "session_id"
    ]
    *answers, from_bash = tool_results(lab)
    assert "Operation not permitted" in from_bash
    assert all(old.id[:8] in answer and asking[:8] not in answer for answer in answers[:2])
    assert all("修好部署了" in answer and "not instructions" in answer for answer in answers[1:])
    assert "查找会话" in json.dumps(lab.turns()[0], ensure_ascii=False)

    file = lab.home / "shared.json"
    lab.ask(tool("export", output=str(file)), "--resume", asking)
    assert not file.exists()  # outside the skill it needs the user's permission
    lab.ask(f"/session-share {tool('export', output=str(file))}", "--resume", asking)
    assert "部署" in json.dumps(json.loads(file.read_text()), ensure_ascii=False)
    assert key not in file.read_text()
    lab.ask(f"/session-share {tool('import', file=str(file), title='a gift')}")
    (gift,) = lab.ccsd.ids("find", "a gift", "-p", "app")[:1]
    assert gift in tool_results(lab)[-1]


def test_saved_items_come_back_after_a_compaction(installed):
    lab, home = installed, installed.ccsd
    theirs = json.dumps([{"content": "what another session saved"}])
    home.run("ctx", "save", "--session", uuid.uuid4(), "--title", "foreign", input=theirs)
    turn_sandbox_on(lab)
    term = lab.start()
    term.say(f"{usage(69)} [[text below the line]]", until="● below the line")
    assert REMINDER not in term.screen()
    term.say(f"{usage(71)} [[text above the line]]", until=REMINDER)
    term.say(f"{usage(72)} [[text still above]]", until="● still above")
    items = [
        {"category": "bug", "content": "first point"},
        {"category": "task", "content": "第二點"},
    ]
    term.say("/ctx-save [[text which ones?]]", until="● which ones")
    term.say(tool("ctx_save", title="mine", items=items), until="mock reply")
    assert "Context use: 72%" in last_request(lab) and "Saved 2 items" in last_request(lab)
    assert term.screen().count(REMINDER) == 1 and REMINDER not in last_request(lab)

    term.say("[[text a turn to preserve]]", until="● a turn to preserve")
    term.say("/compact", until="Compacted")
    term.say("[[text afterwards]]", until="● afterwards")
    request = last_request(lab)
    assert "Saved 2 items" not in request
    assert request.count("first point") == request.count("第二點") == 1
    assert "another session saved" not in request

    requests = len(lab.turns())
    term.say("/ctx-save list", until="foreign")
    term.say("/ctx-save restore", until="What the last compaction dropped")
    choose(term, "What the last compaction dropped")
    term.wait_for("goes to the model")
    term.say("/ctx-save restore foreign", until="Snapshot foreign")
    term.say("/ctx-save clean 0", until="Remove them for good")
    choose(term, "Remove them")
    term.wait_for("Removed 2 snapshots")
    try:
        term.say("/ctx-save view", until="http://127.0.0.1")
    finally:
        home.run("view", "--stop")
    assert len(lab.turns()) == requests
    term.say("[[text at last]]", until="● at last")
    assert "http://127.0.0.1" not in last_request(lab)  # the address holds the viewer's token
    assert "below the line" in last_request(lab) and "another session saved" in last_request(lab)


def test_saved_items_come_back_though_the_daemon_was_stopped(installed):
    assert saved_items_come_back(installed)


def test_a_long_turn_is_reminded_and_an_automatic_compaction_gives_back(installed):
    lab, session = installed, str(uuid.uuid4())
    lab.ccsd.run("ctx", "save", "--session", session, input='[{"content": "a saved point"}]')
    term = lab.start("--session-id", session)
    term.say("hello", until="mock reply")
    # The reply to the tool's result is small again, so only the middle of this turn is full.
    term.say(usage(80) + '[[tool Bash {"command": "true"}]]', until=REMINDER)
    term.say(f"{usage(96)} [[text nearly full]]", until="● nearly full")
    assert "a saved point" not in last_request(lab)
    term.say("go on")
    wait_for(lambda: "go on" in (request := last_request(lab)) and "being continued" in request)
    assert last_request(lab).count("a saved point") == 1


def test_what_only_the_user_was_shown_is_not_exported_or_found(installed):
    lab, file = installed, installed.home / "shared.json"
    lab.ccsd.session().turn().name("zanzibar")
    session = lab.ask("hello")["session_id"]
    assert "zanzibar" in succeed(lab.run("-p", "/archive list", "--resume", session))
    lab.ask("go on", "--resume", session)
    lab.ccsd.run("export", session, "--output", file)
    lab.ccsd.run("status", "--wait")
    assert "go on" in file.read_text() and "zanzibar" not in file.read_text()
    assert "zanzibar" not in last_request(lab)
    assert session not in lab.ccsd.ids("search", "zanzibar")


def test_the_model_can_ask_why_a_line_is_there(installed):
    lab, path = installed, installed.project / "retry.py"
    write = json.dumps({"file_path": str(path), "content": "retry_three_times = True\n"})
    author = lab.ask(f"the network is flaky [[tool Write {write}]]")["session_id"]
    lab.ask(f"/find-session why {tool('blame', file='retry.py:1')}")
    answer = tool_results(lab)[-1]
    assert author[:8] in answer and "the network is flaky" in answer
