"""Costs against the real Claude Code's own figure."""

import json

import pytest

pytestmark = pytest.mark.real_client

WRITES = {"ephemeral_5m_input_tokens": 2000, "ephemeral_1h_input_tokens": 30_000}
CACHED = {"cache_read_input_tokens": 90_000, "cache_creation_input_tokens": 32_000}
USAGE = json.dumps({**CACHED, "cache_creation": WRITES, "output_tokens": 700})


def test_the_cost_is_claude_codes_own(lab):
    parent = lab.ask(f"[[think hmm]] [[usage {USAGE}]] [[agent usage 40000]]")
    fork = lab.ask(f"[[usage {USAGE}]]", "--resume", parent["session_id"], "--fork-session")
    other = lab.ask(f"[[think so]] [[usage {USAGE}]]", "--model", "sonnet")
    lab.ask("[[usage 1]]", "--resume", parent["session_id"])  # so that the parent ends last

    report = lab.ccsd.json("usage", "--by", "session")
    costs = {row["key"]: row["cost_usd"] for row in report["rows"]}
    assert lab.ccsd.json("info", parent["session_id"])["subagents"] == 1
    assert report["total"]["cache_write_tokens"] == 3 * 32_000
    assert len(report["total"]["models"]) == 2
    # A fork's own figure includes its parent's.
    assert costs == {
        parent["session_id"]: pytest.approx(parent["total_cost_usd"], rel=0.001),
        fork["session_id"]: pytest.approx(fork["total_cost_usd"] - parent["total_cost_usd"]),
        other["session_id"]: pytest.approx(other["total_cost_usd"]),
    }
