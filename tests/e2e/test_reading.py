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
    terminal.choose("Up", "Enter")
    terminal.wait_for("Restore conversation")
    terminal.choose("Enter")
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


def test_a_rewind_to_the_first_prompt_stays_out_of_show_and_export(lab):
    terminal = lab.start()
    terminal.say("a wrong turn [[text answer-one]]", until=r"answer-one[\s\S]*answer-one")
    terminal.say("/rewind", until="Rewind")
    terminal.choose("Up", "Enter")
    terminal.wait_for("Restore conversation")
    terminal.choose("Enter")
    wait_for(lambda: terminal.screen().count("answer-one") == 1)
    terminal.keys("C-u")
    terminal.say("the right turn [[text answer-two]]", until=r"answer-two[\s\S]*answer-two")
    terminal.exit()

    (session,) = lab.ccsd.ids("list", "--all")
    lab.ccsd.run("export", session, "-o", lab.home / "shared.json")
    page = lab.ccsd.json("show", session)
    assert page["rewound_prompts"] == 1
    for text in (json.dumps(page["entries"]), (lab.home / "shared.json").read_text()):
        assert "the right turn" in text and "a wrong turn" not in text


def test_what_a_person_types_in_each_way_is_a_prompt_once(lab):
    terminal = lab.start("--settings", json.dumps({"permissions": {"ask": ["Bash(touch:*)"]}}))
    terminal.say('go [[tool Bash {"command":"touch x"}]]', until="Do you want to proceed")
    terminal.choose("Up", "Tab")
    terminal.wait_for("tell Claude what to do")
    terminal.say("use the hazel archive", until="mock reply")
    options = [{"label": label, "description": label} for label in ("Redis", "Disk")]
    question = {"question": "Which store?", "header": "Store", "options": options}
    asking = json.dumps({"questions": [question | {"multiSelect": False}]})
    terminal.say(f"ask [[tool AskUserQuestion {asking}]]", until="Type something")
    terminal.choose("Down", "Down")
    terminal.say('neither, "larch"', until=r"larch[\s\S]*mock reply")
    waiting = json.dumps({"command": "echo >began; until [ -e end ]; do sleep 0.1; done"})
    terminal.say(f"wait [[tool Bash {waiting}]]")
    wait_for((lab.project / "began").exists)
    terminal.say("leave the walnut")
    wait_for(lambda: any(b'"enqueue"' in p.read_bytes() for p in lab.config.rglob("*.jsonl")))
    (lab.project / "end").touch()
    terminal.wait_for(r"walnut[\s\S]*mock reply")
    paste = "\n".join(f"worker {number} timed out" for number in range(60))
    lab.tmux("set-buffer", paste)
    lab.tmux("paste-buffer", "-p", "-t", terminal.name)
    terminal.wait_for("Pasted text")
    terminal.say("why?", until=r"why\?[\s\S]*mock reply")
    terminal.exit()

    (session,) = lab.ccsd.ids("list", "--all")
    entries = lab.ccsd.json("show", session)["entries"]
    prompts = [entry["text"].partition(" [[")[0] for entry in entries if entry["kind"] == "prompt"]
    typed = ["go", "use the hazel archive", "ask", 'neither, "larch"', "wait", "leave the walnut"]
    assert prompts == [*typed, f"{paste}\nwhy?"]
    calls = [entry["tool"] for entry in entries if entry["kind"] == "tool"]
    assert [call.get("refused", False) for call in calls] == [True, False, False]
    assert lab.ccsd.json("info", session)["damage"]["unknown_records"] == {}
