"""`ps`, events and `open` against the real Claude Code."""

import json
from contextlib import closing

import pytest

from tests.support.events import Events
from tests.support.home import wait_for

pytestmark = pytest.mark.real_client


def test_a_permission_prompt_shows_in_ps_and_as_an_event(lab):
    ccsd = lab.ccsd
    with closing(Events(ccsd)) as events:
        term = lab.start("--permission-mode", "default")
        events.until("opened")
        call = json.dumps({"file_path": str(lab.project / "heron.txt"), "content": "egret"})
        term.say(f"write it [[slow 1]] [[tool Write {call}]]", until="Do you want")
        events.until("busy")
        waiting = events.until("waiting")
        assert waiting.waiting_for == "permission prompt"
        (row,) = wait_for(lambda: [row for row in ccsd.json("ps") if row["context_tokens"]])
        assert (row["id"], row["activity"]) == (waiting.id, "waiting")
        assert (row["waiting_for"], row["context_tokens"]) == ("permission prompt", 1000)
        assert row["last_prompt"].startswith("write it")
        inside = {"TMUX": f"{lab.runtime}/tmux,0,0"}
        assert f"tmux pane {term.name}:" in ccsd.run("open", row["id"], env=inside).stdout
        term.choose("Enter")
        events.until("idle")
        term.exit()
        events.until("closed")
        assert ccsd.json("ps") == []
        assert events.kinds.count("waiting") == 1
