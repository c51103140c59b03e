import json
import os
import pty
import re
import subprocess
import sys
import termios
from contextlib import suppress

import pytest
from rich.cells import cell_len

from tests.support.home import CCSCTL
from tests.support.transcripts import DAY

LOCAL_RUN = [
    sys.executable,
    "-c",
    "import sys; from ccsctl.app import run_here; sys.exit(run_here(sys.argv[1:]))",
]
HOSTILE = "a\x1b[31mb\x1b]0;title\x07c\x9b2Jd\re\u202ef [bold]g"


def on_terminal(home, command, columns=80, **env):
    reader, writer = pty.openpty()
    termios.tcsetwinsize(writer, (24, columns))
    process = home.spawn(*command, stdout=writer, env=home.env | {"TERM": "xterm", **env})
    os.close(writer)
    output = b""
    with suppress(OSError):
        while chunk := os.read(reader, 4096):
            output += chunk
    os.close(reader)
    assert process.wait() == 0
    return output.decode().replace("\r\n", "\n")


@pytest.mark.parametrize(
    "line",
    [
        "list --all",
        "list",
        "list --all --json",
        "find retry",
        "find -i migration",
        "info 8",
        "log",
        "usage",
        "digest --since 2020-01-01",
        "list --state nonsense",
        "show 818e7e85",
        "search walrus",
    ],
)
def test_the_relay_and_a_local_run_give_the_same_bytes(sample_home, line):
    sample_home.run("status", "--wait")
    env = sample_home.env | {"TZ": "Asia/Taipei"}
    relayed, direct = (
        subprocess.run([*program, *line.split()], env=env, capture_output=True)
        for program in ([CCSCTL], LOCAL_RUN)
    )
    # Only a command that the relay declined loads Typer, as it must to explain wrong usage.
    imports = subprocess.run(
        [CCSCTL, *line.split()], env=env | {"PYTHONPROFILEIMPORTTIME": "1"}, capture_output=True
    ).stderr
    assert bool(re.search(rb"\| +typer$", imports, re.M)) == ("nonsense" in line)
    assert relayed.stdout or relayed.stderr
    assert (relayed.returncode, relayed.stdout, relayed.stderr) == (
        direct.returncode,
        direct.stdout,
        direct.stderr,
    )


def test_a_query_loads_no_library(sample_home):
    sample_home.run("start")
    imports = sample_home.run("find", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    ours = imports[imports.index("| site") :]
    assert "ccsctl.launch.wire" in ours
    assert not re.findall(r"\| +(typer|zmq|msgspec|json|socket|typing)$", ours, re.M)


@pytest.mark.parametrize("columns", [30, 60, 80, 200])
def test_tables_fit_and_align(sample_home, columns):
    sample_home.session().turn("很長的標題😀" * 30)
    command = [CCSCTL, "list", "--all", "--headless"]
    lines = on_terminal(sample_home, command, columns, NO_COLOR="1").splitlines()
    assert len(lines) == 12
    assert max(map(cell_len, lines)) <= columns
    if columns >= 80:
        assert len({cell_len(line) for line in lines}) == 1
    coloured = on_terminal(sample_home, command, columns)
    assert "\x1b[" in coloured
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured).splitlines() == lines


def test_escape_sequences_never_reach_the_terminal(home):
    session = home.session(f"/home/dev/{HOSTILE}", gitBranch=HOSTILE).turn().name(HOSTILE)
    twin = session.copy().note(HOSTILE)
    commands = [("find",), ("info", twin.id), ("info", HOSTILE), ("archive", session.id), ("log",)]
    for command in (*commands, ("find", "--json")):
        done = home.run(*command, code=None)
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", done.stdout + done.stderr)
    assert json.loads(done.stdout)[0]["name"] == HOSTILE
    assert "[bold]g" in home.run("find").stdout


def test_json_has_the_documented_fields(sample_home):
    (row,) = sample_home.json("find", "migration")
    assert row["path"].endswith(f"{row['id']}.jsonl")
    assert row["bytes"] == os.path.getsize(row["path"])
    assert row["updated_at"].startswith("2027-01-02T06:48:")
    assert (row["state"], row["liveness"]) == ("active", "closed")


def test_version_help_and_completion(sample_home):
    assert re.fullmatch(r"ccsctl \d+\.\d+\.\d+\n", sample_home.run("--version").stdout)
    assert "archive" in sample_home.run("-h").stdout
    assert not sample_home.data.exists()
    sample_home.run("start")
    words = {"_CCSCTL_COMPLETE": "complete_bash", "COMP_WORDS": "ccsctl info 80", "COMP_CWORD": "2"}
    assert sample_home.run(env=words).stdout.split() == ["80f58467"]


def test_a_closed_pipe_is_no_error(sample_home):
    sample_home.run("start")
    process = sample_home.spawn(CCSCTL, "find", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.close()
    with process.stderr:
        assert process.stderr.read() == b""


def test_a_terminal_gets_headings_and_a_pipe_no_padding(home):
    home.session().turn("a long title " * 12)
    home.session().turn("short")
    heading = on_terminal(home, [CCSCTL, "list"], NO_COLOR="1").splitlines()[0]
    assert heading.split() == ["ID", "TITLE", "UPDATED", "MSGS"]
    assert re.search(r"^\w{8}  short  \d{4}-", home.run("list").stdout, re.M)


def test_list_since_goes_by_the_last_record(home):
    old, resumed = (home.session(began=10 * DAY).turn() for _ in range(2))
    resumed.clock += 9 * DAY
    resumed.turn()
    assert home.ids("list", "--since", "2d") == [resumed.id]
    assert home.ids("list", "--since", "2w") == [resumed.id, old.id]
    assert "No sessions since " in home.run("list", "--since", "1h").stderr
    assert "--since takes" in home.run("list", "--since", "soon", code=2).stderr
