import os
from datetime import UTC, datetime, timedelta

from ccsctl.text import width_of
from tests.support.transcripts import DAY


def test_it_prints_who_said_it_when_and_where(home):
    session = home.session().user("Why is the \x1b]0;title\x07 walrus\nslow?").name("Zoo")
    heading, snippet, origin = home.run("search", "walrus").stdout.splitlines()
    assert heading.split()[:3] == [session.id[:8], "Zoo", "~/app"]
    assert snippet.endswith("walrus slow?") and snippet.isprintable()
    assert origin.startswith("    you, 20") and origin.endswith(f", {session.id[:8]}:0")
    (row,) = home.json("search", "walrus")
    assert row.keys() == home.json("list")[0].keys() | {"hits", "missing"}


def test_a_narrow_terminal_still_shows_the_match(home):
    home.session().user("很長的句子" * 40 + " walrus " + "tail " * 80)
    lines = home.run("search", "walrus", env={"COLUMNS": "50"}).stdout.splitlines()
    assert "walrus" in lines[1]
    assert max(map(width_of, lines)) <= 50


def test_a_minus_word_is_an_exclusion_and_no_option(home):
    python, shell = (home.session().user(f"deploy {word}") for word in ("python", "shell"))
    assert home.ids("search", "deploy", "-python") == [shell.id]
    assert home.ids("search", "-shell", "deploy", "-p", ".", "-n", "5") == [python.id]
    assert home.ids("search", "--python deploy") == [python.id]
    assert home.ids("search", "deploy", "--exclude", python.id[:8]) == [shell.id]
    assert len(home.ids("search", "deploy", "--exclude", "0" * 8)) == 2
    assert "--sinse" in home.run("search", "deploy", "--sinse", "3d", code=2).stderr


def test_times_kinds_files_and_the_limit(home):
    old = home.session(began=10 * DAY).turn("walrus")
    new = home.session().turn("hello", "walrus")
    new.tool("Edit", {"file_path": f"{home.project}/a.py"}, "ok")
    elsewhere = home.session().turn().tool("Edit", {"file_path": "/other/a.py"}, "ok")
    day = datetime.fromtimestamp(old.clock - 10, UTC).date()
    utc = {"env": {"TZ": "UTC"}}
    assert home.ids("search", "walrus", "--since", "3d") == [new.id]
    assert home.ids("search", "walrus", "--since", "yesterday") == [new.id]
    assert home.ids("search", "walrus", "--until", day, **utc) == [old.id]
    assert home.ids("search", "walrus", "--until", f"{day - timedelta(1)} 23:59", **utc) == []
    assert home.ids("search", "walrus", "--in", "reply") == [new.id]
    assert set(home.ids("search", "--file", "a.py")) == {new.id, elsewhere.id}
    (home.project / "a.py").touch()
    assert home.ids("search", "--file", "a.py") == [new.id]
    assert "1 more session" in home.run("search", "walrus", "--limit", 1).stderr
    assert "--since takes 3d" in home.run("search", "x", "--since", "31/12", code=2).stderr
    assert "give words" in home.run("search", code=2).stderr
    assert home.run("search", "narwhal").stderr == "No session matches.\n"


def test_the_relay_and_the_client_print_the_same(home):
    home.session().turn("the walrus", "a walrus")
    in_client = home.run("search", "walrus", os.fsdecode(b"-\xc3\xa9"), env={"TZ": "<+00>0"})
    assert in_client.stdout == home.run("search", "walrus", env={"TZ": "UTC"}).stdout != ""


def test_display_only_output_is_never_found(home):
    output = "<local-command-stdout>token {}</local-command-stdout>"
    session = home.session().turn().user(output.format("shown"))
    session.user(output.format("hidden"), isDisplayOnly=True)
    assert home.ids("search", "shown") == [session.id]
    assert home.ids("search", "hidden") == []


def test_it_tells_what_was_corrected_and_what_is_lacking(home):
    session = home.session().turn("the walrus sleeps")
    done = home.run("search", "where", "does", "the", "walrsu", "sleep", "tonight")
    assert done.stderr.endswith("Searched for walrus instead of walrsu.\n")
    assert done.stdout.splitlines()[-1] == "  lacks: tonight"
    (row,) = home.json("search", "walrus sleeps tonight")
    assert (row["id"], row["missing"]) == (session.id, ["tonight"])
    for strict in (["--all-words"], ["--limit", "0"]):
        assert home.ids("search", "walrus sleeps tonight", *strict) == []


def test_a_time_needs_no_words(home):
    both = home.session(began=70 * DAY).turn("long ago")
    old = home.session(began=70 * DAY).turn("also long ago")
    month = f"{datetime.fromtimestamp(old.clock, UTC):%Y-%m}"
    both.clock += 70 * DAY - 3600
    both.turn("lately")
    (row,) = home.json("search", "--since", "last week")
    assert (row["id"], row["hits"][0]["snippet"]) == (both.id, "lately")
    assert home.ids("search", "--until", month, env={"TZ": "UTC"}) == [both.id, old.id]
    assert home.ids("search", "--since", "30d", "--until", "20d") == []
    assert "--since takes" in home.run("search", "--since", "2026-13", code=2).stderr


def test_a_pasted_error_is_quoted_first_with_its_whole_words_marked(home):
    error = "AssertionError: assert '1.0.0' == '2.0.0'"
    home.session().turn("why?", "I assert that 2.0.0 follows 1.0.0, or an AssertionError").tool(
        "Bash", {"command": "pytest"}, f"E  {error}"
    )
    hit = home.json("search", error)[0]["hits"][0]
    assert error in hit["snippet"]
    assert hit["snippet"][slice(*hit["highlights"][0])] == "AssertionError"
