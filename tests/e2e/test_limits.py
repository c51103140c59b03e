"""The plugin in an old Claude Code and under an organisation's managed settings."""

import json
import shutil
import subprocess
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

pytestmark = pytest.mark.real_client

MODS_ONLY = {"cc-plugin-sec-default@builtin": {"options": {"allowManagedModsOnly": True}}}


@pytest.fixture
def manage(lab, tmp_path):
    """Writes managed settings into an /etc that only the lab's mount namespace has."""
    etc = tmp_path / "etc"
    (etc / "claude-code").mkdir(parents=True)
    for name in ("passwd", "group", "hosts", "machine-id", "ld.so.cache"):
        if Path("/etc", name).exists():
            shutil.copy(Path("/etc", name), etc)
    subprocess.run(["mount", "--no-mtab", "--bind", etc, "/etc"], check=True)
    yield lambda **settings: (etc / "claude-code/managed-settings.json").write_text(
        json.dumps(settings)
    )
    subprocess.run(["umount", "--no-mtab", "--lazy", "/etc"], check=True)


def assert_install_and_doctor_say(lab, reason):
    assert reason in install(lab)
    assert reason in lab.ccsd.run("doctor").stdout


def offered_tools(lab):
    return "mcp__ccs__" in json.dumps(lab.turns()[-1])


def test_an_old_claude_code_loses_only_sharing(make_lab):
    lab = make_lab(variable="CCSD_TEST_OLD_CLIENT")
    assert_install_and_doctor_say(lab, "session-share is off, because Claude Code 2.1.287 is older")
    other, session = lab.ccsd.session().turn("fix the deploy").name("zanzibar"), str(uuid.uuid4())
    term = lab.start("--session-id", session)
    term.say("/archive list", until=rf"{other.id[:8]} +zanzibar")
    term.say("/session-share", until="needs Claude Code 2.1.326")
    term.say(f"{usage(71)} [[text above the line]]", until=REMINDER)
    assert "zanzibar" not in last_request(lab) and "mcp__ccs__export" not in last_request(lab)
    term.exit()
    lab.ccsd.run("status", "--wait")
    lab.ccsd.run("export", session, "--output", file := lab.home / "shared.json")
    assert "above the line" in file.read_text() and "zanzibar" not in file.read_text()
    assert lab.ccsd.ids("search", "zanzibar") == [other.id]
    lab.ask(f"/ctx-save {tool('ctx_save', title='t', items=[{'category': 'bug', 'content': 'x'}])}")
    assert "Default store" in last_request(lab) and "Saved 1 item" in last_request(lab)
    assert saved_items_come_back(lab)


def test_under_the_guard_a_refusal_is_explained_and_the_rest_works(lab, manage):
    manage(cleanupPeriodDays=90)
    assert_install_and_doctor_say(lab, "turn on your organisation's guard")
    items = [{"category": "change", "content": "edited ~/.claude/settings.json"}]
    lab.ask(tool("ctx_facts") + tool("ctx_save", title="t", items=items))
    facts, refusal = tool_results(lab)
    assert "Default store: markdown" in facts
    assert "organisation's guard" in refusal and "did not answer" not in refusal
    assert not (lab.project / ".ctx-save").exists()
    file = lab.home / "shared.json"
    lab.ask(tool("export", output=str(file)))
    assert not file.exists()
    lab.ask(f"/session-share {tool('export', output=str(file))}")
    assert file.exists()
    lab.start().say(f"{usage(71)} [[text above the line]]", until=REMINDER)
    assert saved_items_come_back(lab)


def test_with_an_allowlist_of_servers_the_skills_say_why_they_are_off(lab, manage):
    manage(allowedMcpServers=[{"serverName": "ccs"}])
    assert_install_and_doctor_say(lab, "your organisation set allowedMcpServers")
    for skill in ("/ctx-save", "/find-session x", "/session-share"):
        done = lab.run("-p", skill)
        assert done.returncode == 1 and "allowedMcpServers" in done.stdout + done.stderr
    assert lab.ccsd.session().turn().id[:8] in succeed(lab.run("-p", "/archive list"))
    assert not lab.api.bodies


@pytest.mark.parametrize(
    ("settings", "name", "has_hooks"),
    [
        ({"allowManagedHooksOnly": True}, "allowManagedHooksOnly", False),
        ({"pluginConfigs": MODS_ONLY}, "allowManagedModsOnly", True),
    ],
)
def test_a_policy_that_keeps_the_module_out_is_named(lab, manage, settings, name, has_hooks):
    manage(**settings)
    assert_install_and_doctor_say(lab, f"your organisation set {name}")
    assert saved_items_come_back(lab) == has_hooks
    assert not offered_tools(lab)
