import json

import pytest

from tests.picker.terminal import Terminal

pytestmark = pytest.mark.real_client


def test_from_a_search_in_the_picker_to_the_resumed_conversation(lab):
    for prompt in ("the password is marmalade", "something else"):
        client = lab.start()
        client.say(prompt, until="mock reply")
        client.exit()
    home = lab.ccsd
    home.configure(f"client = {json.dumps(str(lab.client))}")
    (wanted,) = home.ids("search", "marmalade")
    home.run("archive", wanted)

    terminal = Terminal(home, size=(100, 40), env=lab.env)
    try:
        terminal.until("2 sessions")
        terminal.keys("/marmal").until(r"1 found(?s:.*)\[A\]")
        terminal.keys("Enter").until("Claude Code(?s:.*)password is marmalade", absent="1 found")
        terminal.keys("what was it").until("❯.what was it")
        terminal.keys("Enter").until("what was it(?s:.*)mock reply")
        sent = json.dumps(lab.turns()[-1]["messages"])
        assert "marmalade" in sent and "what was it" in sent and "something else" not in sent
        assert home.json("info", wanted)["liveness"] == "open"
        terminal.keys("/exit").until("❯./exit")
        terminal.keys("Enter").until("ended with 0")
    finally:
        terminal.close()
