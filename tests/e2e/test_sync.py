"""Two homes hand a session of the real Claude Code back and forth."""

import json
import re

import pytest

from tests.support.machines import Machines, clone_of, find_rclone, sync

pytestmark = pytest.mark.real_client


def test_each_request_holds_the_whole_history(make_lab, make_home, tmp_path):
    machines = Machines(make_home, find_rclone(), tmp_path / "target")
    alice, bob = make_lab("alice"), make_lab("bob")
    alice.project = clone_of(alice.home / "src/shop", "git@example.com:us/shop.git")
    bob.project = clone_of(bob.home / "work/store", "https://example.com/us/shop")
    machines.add("laptop", alice.ccsd), machines.add("desk", bob.ccsd)
    said = ["turn-0"]
    session_id = alice.ask("turn-0 [[agent text from the subagent]]")["session_id"]

    def take_over(lab, other, before=lambda: None):
        sync(other.ccsd, lab.ccsd)
        before()
        (change,) = lab.ccsd.json("restore", session_id)
        assert (change["outcome"], change["project"]) == ("restored", str(lab.project))
        said.append(f"turn-{len(said)}")
        assert lab.ask(said[-1], "--resume", session_id)["session_id"] == session_id
        request = json.dumps(lab.turns()[-1]["messages"])
        assert re.findall(r"turn-\d", request) == said and "from the subagent" in request
        assert lab.ccsd.ids("list", "--all", "--headless") == [session_id]

    def look_without_a_turn():
        """A command is the newest record here, though the conversation has gone on elsewhere."""
        term = alice.start("--resume", session_id)
        term.say("/rename looked", until="renamed")
        term.exit()

    take_over(bob, alice)
    assert list(bob.config.glob(f"projects/*/{session_id}/subagents/*.jsonl"))
    take_over(alice, bob, before=look_without_a_turn)
    take_over(bob, alice)
