import json
import os
import random
from collections import Counter
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from ccsd.protocol.usage import GetUsage
from tests.cli.test_output import on_terminal
from tests.support.home import CCSCTL, wait_for
from tests.support.transcripts import line

MODEL = "claude-haiku-4-5"  # $1 for a million input tokens, and $5 for output


def reply(session, tokens, model=MODEL, at=None, **fields):
    if at:
        session.clock = datetime.fromisoformat(at).timestamp() - 10
    return session.assistant("done", model, {"input_tokens": tokens}, **fields)


def inputs(home, *arguments, **options):
    report = home.json("usage", *arguments, **options)
    assert report["total"]["input_tokens"] == sum(row["input_tokens"] for row in report["rows"])
    return {row["key"]: row["input_tokens"] for row in report["rows"]}


def test_each_reply_counts_once_with_its_final_numbers(home):
    session = home.session().user("hello")
    message = {"id": "msg_1", "model": MODEL, "content": "part"}
    for output in (1, 1, 400_000):
        usage = {"input_tokens": 10**6, "output_tokens": output}
        session.add("assistant", message=message | {"usage": usage})
        assert home.json("usage")["total"]["output_tokens"] == output
    reply(session, 5, "<synthetic>")
    total = home.json("usage")["total"]
    assert (total["replies"], total["cost_usd"], total["models"]) == (1, 3.0, [MODEL])
    assert "$3.00 at the API's list prices" in home.run("info", session.id).stdout


def test_forks_continuations_subagents_and_headless_runs(home):
    parent = home.session().user("hello")
    reply(parent, 1, session_id=parent.id)
    fork = reply(parent.copy(), 10)
    reply(parent, 100).clock += 100
    agent = home.session(id=parent.id, isSidechain=True)
    agent.path = parent.side / "subagents" / "agent-a.jsonl"
    reply(agent, 1000)
    head = reply(parent.continue_in(parent.copy()), 10_000)
    headless = reply(home.session(entrypoint="sdk-cli").user("hi"), 100_000)
    assert home.json("info", fork.id)["usage"]["input_tokens"] == 10
    assert inputs(home, "--by", "session") == {head.id: 11_101, fork.id: 10, headless.id: 100_000}
    home.run("delete", head.id, "--yes")
    assert inputs(home, "--by", "session") == {fork.id: 11, headless.id: 100_000}


def test_subagents_whose_session_has_no_transcript(home):
    reply(home.session().user("hello"), 1)
    assert inputs(home, "--by", "model") == {MODEL: 1}
    agent = home.session(isSidechain=True)
    agent.path = agent.path.with_name("agent-1234.jsonl")
    reply(agent, 10)
    assert inputs(home, "--by", "project", "-p", ".") == {agent.cwd: 11}
    agent.path.unlink()
    assert inputs(home, "--by", "model") == {MODEL: 1}


def test_archived_and_expired_sessions_count_also_in_a_cache_made_anew(home):
    archived, expired, edited = (reply(home.session().user("hi"), n) for n in (1, 10, 100))
    home.configure("dedupe = false")
    home.settle()
    home.run("archive", archived.id)
    expired.path.unlink()
    wait_for(lambda: home.state(expired) == "expired")
    reply(edited, 1000)
    for damage in (None, b"not a database" * 1000):
        assert inputs(home, "--by", "model") == {MODEL: 1111}
        home.stop()
        if damage:
            (home.data / "cache" / "usage.db").write_bytes(damage)
    assert inputs(home, "--by", "model") == {MODEL: 1111}


def test_a_rewritten_transcript_is_read_again(home):
    home.configure("[keep]\nenabled = false")
    session = reply(home.session().user("hello"), 1)
    assert inputs(home, "--by", "model") == {MODEL: 1}
    session.path.write_bytes(b"")
    reply(session.user("something longer than before"), 20)
    assert inputs(home, "--by", "model") == {MODEL: 20}


def test_periods_are_local(home):
    session = home.session().user("hello")
    for tokens, at in ((1, "05-31T18:14:59"), (10, "05-31T18:15:00"), (100, "06-08T01:00:00")):
        reply(session, tokens, at=f"2026-{at}Z")
    nepal = {"env": {"TZ": "Asia/Kathmandu"}}
    assert inputs(home, **nepal) == {"2026-05-31": 1, "2026-06-01": 10, "2026-06-08": 100}
    assert inputs(home, "--by", "month", **nepal) == {"2026-05": 1, "2026-06": 110}
    assert inputs(home, "--by", "week", env={"TZ": "UTC+3"}) == {
        "2026-05-25": 11,
        "2026-06-01": 100,
    }
    one_day = ("--since", "2026-06-01", "--until", "2026-06-01")
    assert inputs(home, *one_day, **nepal) == {"2026-06-01": 10}
    assert inputs(home, "--since", "2026-06-09", "--until", "2026-01-01", "--by", "model") == {}


def test_any_range_adds_up_like_the_replies_in_it(home):
    rng, zone = random.Random(3), ZoneInfo("America/Santiago")  # its clocks change at midnight
    start = int(datetime(2026, 4, 3, tzinfo=UTC).timestamp())
    sessions, replies = [home.session().user("hello") for _ in range(3)], []
    for _ in range(300):
        moment = datetime.fromtimestamp(start + rng.randrange(4 * 86_400), UTC)
        replies.append((moment, rng.randrange(1, 1000)))
        reply(rng.choice(sessions), replies[-1][1], at=moment.isoformat())
    for _ in range(60):
        since, until = sorted(moment for moment, _ in rng.choices(replies, k=2))
        expected = Counter()
        for moment, tokens in replies:
            expected[str(moment.astimezone(zone).date())] += tokens * (since <= moment <= until)
        rows = home.ask(GetUsage("day", None, since, until, zone.key)).rows
        assert {row.key: row.input_tokens for row in rows} == +expected


def test_an_unknown_model_is_unpriced_and_never_free(home):
    session = reply(reply(home.session().user("hello"), 10**6), 7, "home-made\x1b[2J")
    report = home.json("usage", "--by", "model")
    assert [row["cost_usd"] for row in report["rows"]] == [1.0, None]
    assert report["total"]["unpriced_models"] == ["home-made\x1b[2J"]
    done = home.run("usage", "--by", "model")
    assert [row.split()[1] for row in done.stdout.splitlines()] == ["$1.00", "unpriced", "$1.00+"]
    assert "left out of the costs: home-made." in done.stderr
    assert done.stderr.count("list price") == 1
    assert "home-made (unpriced)" in home.run("info", session.id).stdout
    screen = on_terminal(home, [CCSCTL, "usage", "--by", "model"], NO_COLOR="1")
    assert screen.startswith("MODEL ")
    assert "█" in screen
    assert "█" not in done.stdout


@pytest.mark.parametrize("timestamp", ["", "9999-12-31T23:59:59Z", "0001-01-01T00:00:00Z"])
def test_odd_numbers_and_times_do_no_harm(home, timestamp):
    session = home.session().user("hello")
    odd = {"input_tokens": 3, "output_tokens": -5, "cache_read_input_tokens": 10**30, "speed": 1}
    session.assistant("done", MODEL, odd, timestamp=timestamp).assistant("done", None, "none")
    session.write(line({"type": "assistant", "message": {"usage": {"input_tokens": "7"}}}))
    total = home.json("usage")["total"]
    assert (total["input_tokens"], total["output_tokens"], total["replies"]) == (3, 0, 1)


def test_a_worktree_counts_for_its_repository_and_ps_knows_the_window(home):
    (home.project / ".git").mkdir()
    (home.project / "src").mkdir()
    for cwd in (home.project / "src", home.project / ".claude/worktrees/gone", "/home/dev/other"):
        session = reply(home.session(cwd).user("hello"), 50_000)
    assert inputs(home, "--by", "project") == {str(home.project): 100_000, session.cwd: 50_000}
    assert inputs(home, "--by", "model", "-p", "other") == {MODEL: 50_000}
    home.hold(session)
    assert "50k 25%" in home.run("ps").stdout


def test_an_empty_history(home):
    assert json.loads(home.run("usage", "--json").stdout)["total"]["cost_usd"] == 0
    assert home.run("usage").stderr == "No usage is recorded.\n"


def test_prices_that_cannot_be_loaded_are_an_error_and_spare_the_rest(make_home, tmp_path):
    (broken := tmp_path / "genai_prices.py").write_text("raise ImportError('half installed')")
    home = make_home(PYTHONPATH=str(tmp_path), PYTHONDONTWRITEBYTECODE="1")
    session = reply(home.session().user("hello"), 10**6)
    assert "half installed" in home.run("usage", code=1).stderr
    assert home.json("info", session.id)["usage"] is None
    assert "cannot load the prices" in home.run("status", "--wait").stdout
    broken.unlink()
    assert home.json("usage")["total"]["cost_usd"] == 1


def test_a_session_that_cannot_be_read_is_named(home):
    lost, _ = (reply(home.session().user("hello " * 2000), n) for n in (1, 10))
    home.settle()
    lost.path.unlink()
    wait_for(lambda: home.state(lost) == "expired")
    home.stop()
    (copy,) = home.data.glob(f"kept/*/{lost.id}/**/{lost.id}.jsonl.zst")
    status, content = copy.stat(), bytearray(copy.read_bytes())
    content[40] ^= 0xFF
    copy.write_bytes(content)
    os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
    for path in home.data.glob("cache/usage.db*"):
        path.unlink()
    report = home.json("usage")
    assert report["total"]["input_tokens"] == 10
    assert report["problems"][0].startswith(f"{lost.id[:8]} is not counted in full")
