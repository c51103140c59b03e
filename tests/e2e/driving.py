"""Scripting the mock API, and reading what Claude Code sent to it."""

import json
import os

WINDOW = 300_000  # where Claude Code compacts, which is far short of the model's own window
REMINDER = "/ctx-save keeps what matters"


def install(lab):
    """As users have it: set up by `ccsctl install`, and with no ccsctl on Claude Code's PATH."""
    lab.ccsd.configure(f'client = "{lab.client}"')
    succeed(lab.run("--version"))  # the lab writes its settings before the install adds to them
    said = lab.ccsd.run("install").stdout
    lab.env["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = str(WINDOW)
    lab.env["PATH"] = os.environ["PATH"].partition(os.pathsep)[2]
    return said


def succeed(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def tool(name, **input):
    return f"[[tool mcp__ccs__{name} {json.dumps(input, ensure_ascii=False)}]]"


def usage(percent):
    return f"[[usage {WINDOW * percent // 100}]]"


def last_request(lab):
    return json.dumps(lab.turns()[-1]["messages"], ensure_ascii=False)


def tool_results(lab):
    """Of the last request, in the order of the calls."""
    messages = (m["content"] for m in lab.turns()[-1]["messages"] if isinstance(m["content"], list))
    blocks = [block for content in messages for block in content]
    results = {b["tool_use_id"]: b for b in blocks if b["type"] == "tool_result"}
    calls = (block["id"] for block in blocks if block["type"] == "tool_use")
    return [json.dumps(results[call], ensure_ascii=False) for call in calls]


def saved_items_come_back(lab):
    """After a compaction, though the daemon was stopped."""
    session = lab.ask("hello")["session_id"]
    lab.ccsd.run("ctx", "save", "--session", session, input='[{"content": "a saved point"}]')
    lab.ccsd.stop()
    lab.ask("/compact", "--resume", session)
    lab.ask("go on", "--resume", session)
    return last_request(lab).count("a saved point") == 1
