import json
import re

import pytest

from tests.support.home import wait_for

pytestmark = pytest.mark.real_client


def test_show_keeps_parallel_calls_and_leaves_out_what_the_client_rewound(lab):
    calls = " ".join(f'[[tool Bash {{"command":"echo out-$(({n}*11))"}}]]' for n in (1, 2, 3))
    session = lab.ask(f"run three {calls}", "--allowedTools", "Bash")["session_id"]
    terminal = lab.start("--resume", session)
    terminal.say("a wrong turn [[text answer-one]]", until=r"answer-one[\s\S]*answer-one")
    terminal.say("/rewind", until="Rewind")
    terminal.keys("Up", "Enter")
    terminal.wait_for("Restore conversation")
    terminal.keys("Enter")
    wait_for(lambda: terminal.screen().count("answer-one") == 1)
    terminal.keys("C-u")
    terminal.say("the right turn [[text answer-two]]", until=r"answer-two[\s\S]*answer-two")
    terminal.exit()

    assert "a wrong turn" not in json.dumps(lab.turns()[-1]["messages"])
    text = lab.ccsd.run("show", session, "--tools").stdout
    assert re.findall(r"^out-\d+", text, re.M) == ["out-11", "out-22", "out-33"]
    assert "the right turn" in text and "a wrong turn" not in text
    (match,) = lab.ccsd.json("search", '"a wrong turn"')
    branch = lab.ccsd.run("show", session, "--around", match["hits"][0]["position"]).stdout
    assert "rewound" in branch and "answer-one" in branch
