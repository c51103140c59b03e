import pytest

from tests.support.home import wait_for


@pytest.fixture
def calls(home):
    return home.stand_in("claude")


def test_a_closed_session_is_restored_and_resumed_in_its_own_directory(home, calls):
    session = home.session().turn().name("demo")
    home.run("archive", "demo")
    home.run("open", "demo", "--", "--model", "x y", cwd="/")
    assert calls() == [{"args": ["--resume", session.id, "--model", "x y"], "cwd": session.cwd}]
    assert session.path.exists()


def test_a_setting_names_the_client(home):
    calls, session = home.stand_in("wrapper"), home.session().turn()
    assert "cannot find `claude`" in home.run("open", session.id, code=1).stderr
    home.configure("client = \"wrapper --profile 'a b'\"")
    home.run("open", session.id)
    assert calls()[0]["args"] == ["--profile", "a b", "--resume", session.id]


def test_a_session_open_elsewhere_is_only_pointed_to(home, calls):
    session = home.session().turn()
    process = home.hold(session)
    assert f"process {process.pid}" in home.run("open", session.id).stdout
    assert calls() == []


def test_a_chain_opens_at_its_running_member_or_its_head(home, calls):
    original = home.session().turn()
    stub = original.continue_in(home.session().name("stub"))
    home.run("open", stub.id)
    home.hold(original, parkedJobId=stub.id[:8])
    home.hold(stub, kind="bg", jobId="1234abcd")
    home.run("open", original.id)
    assert [call["args"] for call in calls()] == [["--resume", original.id], ["attach", "1234abcd"]]


def test_unknown_liveness_asks(home, calls):
    session = home.session().turn().job("crashed")
    assert "is crashed" in home.run("open", session.id, input="n\n", code=1).stderr
    assert "--force" in home.run("open", session.id, code=1).stderr
    assert calls() == []
    home.run("open", session.id, input="y\n")
    assert len(calls()) == 1


def test_a_pending_session_stays_in_place_under_the_process_that_opens_it(home):
    # It registers nowhere, and is no `claude` in the process table.
    script = (
        "import subprocess, time; subprocess.run(['ccsctl', 'archive', sys.argv[2]]); "
        "time.sleep(2); print(os.path.exists(os.environ['TRANSCRIPT']))"
    )
    home.stand_in("wrapper", script)
    home.configure('client = "wrapper"')
    session = home.session(quiet_for=0).turn()
    holder = home.hold(session)
    home.run("archive", session.id)
    home.release(holder)
    assert home.run("open", session.id, env={"TRANSCRIPT": str(session.path)}).stdout.endswith(
        "True\n"
    )
    wait_for(lambda: home.state(session) == "archived")
