import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ccsctl.daemon_process import is_locked
from ccsd.protocol.sessions import GetInfo
from tests.support.home import CCSCTL, wait_for

# Not the hook's limit, which the benchmark measures: only proof that it does not wait for ever.
PATIENCE = 8


def hook(home, event, session, source="startup", **env):
    given = {"session_id": session.id, "hook_event_name": event, "source": source}
    done = home.run("hook", event, input=json.dumps(given), env=env)
    assert done.stderr == ""
    return done.stdout


def holders(home, session):
    return [holder.pid for holder in home.ask(GetInfo(session.id)).holders]


def test_it_tells_the_daemon_which_process_holds_the_session(home):
    session, client = home.session().turn(), home.spawn()
    assert holders(home, session) == []
    assert hook(home, "SessionStart", session, CLAUDE_PID=str(client.pid)) == ""
    assert wait_for(lambda: holders(home, session)) == [client.pid]
    client.kill()
    client.wait()
    assert holders(home, session) == []


def test_it_wakes_the_daemon_without_the_clients_environment_and_keeps_the_welcome(home):
    session, client = home.session().turn(), home.spawn()
    env = {"CLAUDE_PID": str(client.pid), "CLAUDE_CODE_MESSAGING_TOKEN": "private"}
    assert hook(home, "SessionStart", session, **env) == ""
    wait_for(lambda: Path(home.locations.socket).exists())
    assert wait_for(lambda: holders(home, session)) == [client.pid]
    assert not env.keys() & home.daemon.environ().keys()
    assert "ccsd now looks after" in home.run("list").stderr


def test_stdin_that_is_never_closed(home):
    session, client = home.session().turn(), home.spawn()
    home.run("start")
    env = home.env | {"CLAUDE_PID": str(client.pid)}
    process = home.spawn(CCSCTL, "hook", "SessionEnd", stdin=subprocess.PIPE, env=env)
    with process.stdin:
        os.write(process.stdin.fileno(), json.dumps({"session_id": session.id}).encode())
        assert process.wait(PATIENCE) == 0
    assert wait_for(lambda: holders(home, session)) == [client.pid]


def test_a_hung_daemon(home):
    home.run("start")
    home.daemon.send_signal(signal.SIGSTOP)
    try:
        command = [CCSCTL, "hook", "SessionStart"]
        done = subprocess.run(
            command, input=b"{}", env=home.env, capture_output=True, timeout=PATIENCE
        )
    finally:
        home.daemon.send_signal(signal.SIGCONT)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_bad_input_is_passed_over_in_silence(home):
    home.run("start")
    daemon = home.daemon
    inputs = ["", "not json", "[1]", '{"session_id": 7}', '{"session_id": "../x"', "[" * 100_000]
    inputs += ['null, "request": "stop"', "x" * 3_000_000]
    for event, given in [*(("SessionStart", given) for given in inputs), ('a"b', "{}")]:
        done = home.run("hook", event, input=given, env={"CLAUDE_PID": "²"})
        assert (done.stdout, done.stderr) == ("", "")
    assert home.json("status")["pid"] == daemon.pid
    assert "Traceback" not in Path(home.locations.log).read_text()


def test_a_title_cut_inside_an_emoji_does_not_hide_the_session(home):
    session, client = home.session().turn(), home.spawn()
    home.run("start")
    given = json.dumps({"session_title": "cut \ud83d", "session_id": session.id})
    home.run("hook", "SessionStart", input=given, env={"CLAUDE_PID": str(client.pid)})
    assert wait_for(lambda: holders(home, session)) == [client.pid]


@pytest.mark.parametrize("trouble", ["settings", "data"])
def test_a_daemon_that_cannot_work(home, trouble):
    env = {}
    if trouble == "settings":
        home.run("start")
        home.configure("nonsense")
    else:
        env["CCSD_HOME"] = os.devnull
    assert hook(home, "SessionStart", home.session(), "compact", **env) == ""


def test_only_a_compaction_gets_this_sessions_items_back(home):
    mine, other = home.session().turn(), home.session().turn()
    for session, content in ((mine, 'mine: "引號"\n第二行'), (other, "theirs")):
        home.run("ctx", "save", "--session", session.id, input=json.dumps([{"content": content}]))
    output = json.loads(wait_for(lambda: hook(home, "SessionStart", mine, "compact")))
    assert output["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    context = output["hookSpecificOutput"]["additionalContext"]
    assert '"引號"' in context and "第二行" in context and "theirs" not in context
    assert hook(home, "SessionStart", mine, "resume") == ""
    assert hook(home, "SessionStart", home.session().turn(), "compact") == ""


def test_it_imports_nothing_but_built_in_modules_and_the_launcher(home):
    def imported(*arguments):
        command = [sys.executable, "-X", "importtime", *arguments]
        done = subprocess.run(command, input="{}", env=home.env, capture_output=True, text=True)
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    home.run("start")
    program = "from ccsctl.launch.main import main; main()"
    added = imported("-c", program, "hook", "SessionStart") - imported("-c", "pass")
    assert "ccsctl.launch.hook" in added
    assert {name for name in added if not name.startswith(("ccsctl", "ccsd"))} <= {"_socket"}


def test_refreshing_the_status_line_starts_no_daemon(home):
    home.run("plugin", "--if-running", input="{}", code=1)
    assert not is_locked(home.locations)
