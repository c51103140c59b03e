import json
import os
import pty
import re
import subprocess
import sys

import pytest

from tests.support.home import CCSCTL, wait_for
from tests.support.transcripts import DAY, age, line


def show(home, session, *options, **more):
    return home.run("show", getattr(session, "id", session), *options, **more).stdout


def position(session, words, path=None):
    content = (path or session.path).read_bytes()
    offset = content.rfind(b"\n", 0, content.index(words.encode())) + 1
    return f"{session.id[:8]}{f'/{path.name}' if path else ''}:{offset}"


def long_session(home, turns=40):
    session = home.session()
    for number in range(turns):
        session.turn(f"prompt-{number:02}", f"reply-{number:02} " + "words " * 30)
    return session


def test_every_kind_of_entry_reads_as_markdown(home):
    session = home.session().name("Retries").turn("fix the *retry* 重试", "On it.")
    session.tool("Bash", {"command": "make\ntest"}, "\x1b[31mtwo failures\x1b[0m")
    session.queued("and the docs").user("<system-reminder>hidden</system-reminder>", isMeta=True)
    session.assistant([{"type": "thinking", "thinking": "pondering"}]).assistant("```\nleft open")
    session.user([{"type": "text", "text": "see this"}, {"type": "image", "source": {}}])
    text = re.sub(r" · \d{4}-.*", "", show(home, "Retries"))
    assert text.startswith(f"# Retries\n\n- Session: {session.id}\n")
    assert text.endswith(
        "\n## User\n\nfix the *retry* 重试\n\n## Claude\n\nOn it.\n\n- **Bash** `make test`\n"
        "\n## User\n\nand the docs\n\n## Claude\n\n```\nleft open\n```\n"
        "\n## User\n\nsee this\n[image]\n"
    )
    unfolded = show(home, session, "--tools", "--thinking")
    assert "```bash\nmake\ntest\n```\n\n```\ntwo failures\n```" in unfolded
    assert "pondering" in unfolded


def test_a_continuation_is_stitched_even_to_an_archived_predecessor(home):
    home.copy_samples()
    home.settle()
    wait_for(lambda: home.json("info", "818e7e85")["state"] == "archived")
    text = show(home, "5af0b08e")
    said = ["walrus", "write docs", "## Compacted", "continue after compaction", "newest work"]
    assert re.findall("|".join(said), text) == said
    assert "**▶ 818e7e85:" in show(home, "5af0b08e", "--around", "818e7e85:0")


def test_an_expired_session_is_read_from_its_copy(home):
    session = home.session().turn("the old question").subagent(reply="a pelican")
    age(home.claude, 40 * DAY)
    home.settle()
    home.stop()
    session.path.unlink()
    (session.side / "subagents" / "agent-a1.jsonl").unlink()
    wait_for(lambda: home.run("info", session.id, code=None).stdout.count("expired"))
    assert "the old question" in show(home, session)
    assert "a pelican" in show(home, session, "--around", f"{session.id[:8]}/agent-a1.jsonl:0")


def test_a_rewound_turn_shows_only_when_a_position_names_it(home):
    session = home.session().turn("first")
    fork = session.parent
    session.turn("a wrong turn", "a wrong answer").parent = fork
    session.turn("the right turn")
    assert "wrong" not in show(home, session)
    assert f"1 prompt left out; `--around {position(session, 'a wrong turn')}`" in show(
        home, session
    )
    text = show(home, session, "--around", position(session, "a wrong turn"))
    assert "a wrong answer" in text and "rewound" in text and "the right turn" not in text


def test_around_and_last(home):
    session = long_session(home)
    place = position(session, "prompt-20")
    text = show(home, session, "--around", place)
    assert re.findall(r"\nprompt-(\d+)", text) == [str(n) for n in range(17, 24)]
    assert f"**▶ {place}**\n\nprompt-20" in text
    assert re.findall(r"\nprompt-(\d+)", show(home, session, "--last", 2)) == ["38", "39"]


def test_a_position_in_a_result_unfolds_its_call(home):
    session = home.session().turn().tool("Read", {"file_path": "/a"}, "the needle")
    session.tool("Read", {"file_path": "/b"}, "only hay")
    text = show(home, session, "--around", position(session, "the needle"))
    assert "the needle" in text and "only hay" not in text


def test_text_that_is_usually_hidden_shows_at_its_position(home):
    session = home.session().user("/init").user("the text of a skill", isMeta=True).assistant("ok")
    assert "a skill" not in show(home, session)
    assert "a skill" in show(home, session, "--around", position(session, "a skill"))


def test_a_position_in_a_whole_result_shows_that_part_with_its_call(home):
    session = home.session().turn("build it").large_result("hay\n" * 50_000 + "needle\n" * 2)
    path = session.side / "tool-results" / "b1.txt"
    text = show(home, session, "--around", position(session, "needle", path))
    assert "needle" in text and "build it" in text and len(text) < 20_000
    session.write(b"an orphan", path.with_name("b2.txt"))
    home.stop()
    assert "an orphan" in show(home, session, "--around", f"{session.id[:8]}/b2.txt:0")


def test_a_subagent_is_named_by_its_call_and_can_be_read(sample_home):
    (place,) = re.findall(r"subagent at (\S+)\)", show(sample_home, "61651a05"))
    assert "## Task" in (text := show(sample_home, "61651a05", "--around", place))
    assert "subagent found a pelican" in text and "Survey" not in text


@pytest.mark.parametrize(
    ("place", "code", "complaint"),
    [("here", 2, "not a position"), ("0000aaaa:0", 1, "not in the conv"), ("9999999", 1, "past")],
)
def test_a_bad_position_is_refused(home, place, code, complaint):
    session = home.session().turn()
    assert complaint in home.run("show", session.id, "--around", place, code=code).stderr


def test_bounded_outputs_read_on_without_a_gap(home):
    session, seen, start = long_session(home, 12), [], ["0"]
    while start:
        text = show(home, session, "--max-chars", 1500, "--from", start[0])
        assert len(text) <= 1500
        seen += re.findall(r"^(?:prompt|reply)-\d+", text, re.M)
        start = re.findall(r"--from (\d+)", text)
    assert seen == [f"{kind}-{n:02}" for n in range(12) for kind in ("prompt", "reply")]
    assert "reply-11" in show(home, session, "--max-chars", 1000, "--last", 10)


def test_a_cut_text_keeps_the_match(home):
    session = home.session().turn("hay " * 9000 + "Needle " + "hay " * 9000)
    options = "--around", "0", "--max-chars", 1000
    assert "Needle" not in show(home, session, *options)
    assert "Needle" in show(home, session, *options, "--match", '"needle"')


def test_output_past_one_page_is_whole(home):
    session = home.session()
    for number in range(7):
        session.turn(f"prompt-{number}", "x" * 900_000)
    assert re.findall(r"^prompt-(\d)", show(home, session), re.M) == list("0123456")
    page = home.json("show", session.id)
    assert (page["start"], page["stop"], page["total"], len(page["entries"])) == (0, 14, 14, 14)


def test_a_50_mb_line_prints_a_bounded_text(home):
    session = home.session().turn("begin " + "x" * 50_000_000 + " end", "after it")
    text = show(home, session)
    assert len(text) < 1_010_000
    assert all(words in text for words in ("begin", "characters left out", " end", "after it"))


def test_appended_replaced_and_damaged_files_are_followed(home):
    session = home.session().turn("one")
    assert "two" not in show(home, session)
    session.write(line(session.record("user"))[:40] + b"\n").turn("two")
    assert re.findall("^(one|two)$", show(home, session), re.M) == ["one", "two"]
    assert "1 line not fully readable" in show(home, session)
    session.path.unlink()
    session.parent = None
    session.turn("three").turn("four").turn("five")
    assert re.findall("^(one|three)$", show(home, session), re.M) == ["three"]


def test_a_terminal_gets_the_pager_and_no_escape_from_the_transcript(home):
    session = long_session(home).turn("\x1b]0;title\x07evil\x1b[2J")
    paged, (reader, writer) = home.path / "paged", pty.openpty()
    env = home.env | {"PAGER": f"cat > {paged}", "TERM": "xterm"}
    subprocess.run([CCSCTL, "show", session.id], env=env, stdout=writer, check=True)
    os.close(reader), os.close(writer)
    assert "\x1b[36m## User" in (text := paged.read_text())
    assert "\nevil\n" in text


def test_the_client_prints_what_the_relay_does(sample_home):
    script = "import sys; from ccsctl.app import run_here; run_here(sys.argv[1:])"
    for command in (["show", "066a3da6", "--tools"], ["brief", "5af0b08e"]):
        direct = subprocess.check_output(
            [sys.executable, "-c", script, *command], env=sample_home.env
        )
        assert direct.decode() == sample_home.run(*command).stdout


def test_json_has_positions_that_lead_back(sample_home):
    entries = json.loads(show(sample_home, "80f58467", "--json", "--tools"))["entries"]
    write = next(entry for entry in entries if entry["kind"] == "tool")
    assert write["tool"]["input"]["content"] == "DELAY = 1"
    again = sample_home.json("show", "80f58467", "--around", write["position"])["entries"]
    assert [entry for entry in again if entry.get("hit")] == [write | {"hit": True}]


def test_a_pager_that_cannot_run_is_an_error(home):
    ours, theirs = pty.openpty()
    command, env = [CCSCTL, "show", long_session(home).id], home.env | {"PAGER": "no-such-pager"}
    done = subprocess.run(command, env=env, stdout=theirs, stderr=subprocess.PIPE, text=True)
    os.close(ours)
    os.close(theirs)
    assert done.returncode == 1 and "cannot run the pager `no-such-pager`" in done.stderr


def test_output_that_was_for_the_screen_alone_is_never_shown(home):
    session, output = home.session().turn(), "<local-command-stdout>{}</local-command-stdout>"
    session.add("system", subtype="local_command", content=output.format("ordinary"))
    hidden = {"content": output.format("token-1"), "isDisplayOnly": True}
    session.add("system", subtype="local_command", **hidden)
    session.user(output.format("token-2"), isDisplayOnly=True).turn()
    for options in (["--tools"], *(["--around", position(session, f"token-{n}")] for n in (1, 2))):
        text = show(home, session, *options)
        assert "ordinary" in text and "token-" not in text
