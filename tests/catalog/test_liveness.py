import json
import shutil
import time

import pytest

from ccsd.protocol.sessions import GetInfo
from tests.support.home import wait_for
from tests.support.transcripts import DAY, age


@pytest.fixture
def session(home):
    return home.session().turn()


def liveness(home, session):
    return home.ask(GetInfo(session.id)).liveness


def test_a_reused_pid_holds_nothing(home, session):
    process = home.hold(session, procStart="1")
    assert liveness(home, session) == "closed"
    home.hold(session, process, procStart=None, startedAt=(time.time() - DAY) * 1000)
    assert liveness(home, session) == "closed"
    home.hold(session, process, procStart=None, startedAt=time.time() * 1000)
    assert liveness(home, session) == "open"


def test_an_entry_that_vanishes_holds_until_its_process_is_dead(home, session):
    process = home.hold(session)
    assert liveness(home, session) == "open"
    home.registry_entry(process).unlink()
    assert liveness(home, session) == "open"
    process.kill()
    wait_for(lambda: liveness(home, session) == "closed", timeout=5)


def test_an_unreadable_entry_casts_doubt_only_while_its_process_lives(home, session):
    process = home.spawn()
    home.registry_entry(process).write_text('{"pid": 1')
    assert liveness(home, session) == "unknown"
    process.kill()
    process.wait()
    assert liveness(home, session) == "closed"


def test_another_pid_domain_and_a_crashed_job_cast_doubt_on_one_session(home, session):
    crashed, other = home.session().turn().job("crashed"), home.session().turn().job("stopped")
    home.hold(session, pidDomain="linux:0:pid:[1]")
    assert [liveness(home, s) for s in (session, crashed, other)] == ["unknown"] * 2 + ["closed"]


def test_an_unregistered_client_casts_doubt_on_its_project(home, session):
    elsewhere = home.session(home.path / "other").turn()
    client = home.path / "claude"
    client.symlink_to(shutil.which("sleep"))
    process = home.spawn(client, "600")
    assert f"process {process.pid}" in home.run("archive", session.id, code=1).stderr
    assert liveness(home, elsewhere) == "closed"
    home.hold(elsewhere, process)
    assert liveness(home, session) == "closed"


def test_a_recent_write_to_any_of_its_files_keeps_it_from_being_closed(home, session):
    session.quiet_for = 0
    session.subagent()
    assert liveness(home, session) == "unknown"


def test_a_write_from_the_future_is_not_recent_for_ever(home):
    session = home.session(quiet_for=-DAY).turn()
    assert liveness(home, session) == "unknown"
    home.run("archive", session.id)
    assert home.state(session) == "archived"


def test_a_job_whose_state_is_torn_casts_doubt(home, session):
    (home.claude / "jobs" / session.job().id[:8] / "state.json").write_text('{"state":"cra')
    assert liveness(home, session) == "unknown"


def test_an_entry_from_before_its_pid_was_reused_casts_no_doubt(home, session):
    process = home.spawn()
    home.registry_entry(process).touch()
    assert liveness(home, session) == "closed"
    home.registry_entry(process).write_bytes(b"\0" * 300)
    age(home.registry_entry(process), DAY)
    assert liveness(home, session) == "closed"


@pytest.mark.parametrize("flag", ["--chrome-native-host", "--claude-in-chrome-mcp"])
def test_the_chrome_helpers_block_nothing(home, session, flag):
    home.unregistered_claude(flag)
    home.run("archive", session.id)


def test_another_claude_home_blocks_only_if_it_shares_the_projects(home, session):
    other = home.path / "work-claude"
    other.mkdir()
    home.unregistered_claude(env=home.env | {"CLAUDE_CONFIG_DIR": str(other)})
    assert liveness(home, session) == "closed"
    (other / "projects").symlink_to(home.claude / "projects")
    assert liveness(home, session) == "unknown"


def test_a_job_without_a_turn_holds_its_original(home, session):
    calls, job = home.stand_in("claude"), home.session().job("working")
    state = home.claude / "jobs" / job.id[:8] / "state.json"
    state.write_text(json.dumps(json.loads(state.read_text()) | {"movedFromSessionId": session.id}))
    home.hold(job, kind="bg", jobId=job.id[:8])
    assert liveness(home, session) == "open"
    assert home.json("archive", session.id)[0]["state"] == "pending"
    home.run("restore", session.id)
    home.run("open", session.id)
    assert calls()[0]["args"] == ["attach", job.id[:8]]
    job.turn("its own turn")
    wait_for(lambda: liveness(home, session) == "closed")
