from ccsd.protocol.sessions import GetInfo
from tests.support.transcripts import line

RENAMED = "<local-command-stdout>Session renamed to: {}</local-command-stdout>"


def test_each_source_of_a_title_beats_the_one_before(home):
    session = home.session()

    def title():
        info = home.ask(GetInfo(session.id))
        return info.title, info.name

    session.user("Caveat", isMeta=True).user("<command-name>/model</command-name>")
    assert title() == ("/model", None)
    session.user("a task ended", origin={"kind": "task-notification"})
    session.user([{"type": "text", "text": t} for t in ("<ide_selection>x", "fix\n the  bug")])
    session.turn("a later prompt")
    assert title() == ("fix the bug", None)
    session.note("ai-title", aiTitle="By the model").note("summary", summary="of another file")
    assert title() == ("By the model", None)
    session.user(RENAMED.format("oldest client"))
    assert title() == ("oldest client",) * 2
    session.add("system", subtype="local_command", content=RENAMED.format("old client"))
    assert title() == ("old client",) * 2
    session.write(b'{"customTitle":"from the file"}', session.side / "custom-title.json")
    assert title() == ("from the file",) * 2
    session.name("first").name("last").turn("x" * 500_000)
    assert title() == ("last",) * 2


def test_the_rename_text_inside_a_message_is_no_name(home):
    text = RENAMED.format("fake")
    session = home.session().turn("Session renamed to: fake", text).tool("Bash", {"c": text}, text)
    session.user(text, origin={"kind": "human"}).user(f"why {text}?")
    session.tool("Bash", {}, line({"type": "custom-title", "customTitle": "fake"}).decode())
    assert home.json("info", session.id)["name"] is None
    assert home.ids("find") == []


def test_files_without_messages_are_not_listed(home):
    home.session().name("only a title")
    home.session().write(b"")
    listed = home.session().turn()
    listed.write(listed.path.read_bytes(), listed.path.with_name("agent-1.jsonl"))
    assert home.ids("list", "--all", "--headless") == [listed.id]


def test_damage_is_counted_and_repeated_messages_are_not(home):
    session = home.session().turn()
    session.write(session.path.read_bytes()).write(b"\0\0junk\n").note("novelty").turn()
    info = home.json("info", session.write(b'{"type":"us').id)
    assert info["messages"] == 4
    assert info["damage"]["damaged_lines"] == 2
    assert info["damage"]["unknown_records"] == {"novelty": 1}
    assert "2 damaged lines" in home.run("info", session.id).stdout


def test_a_prompt_that_points_back_keeps_its_command(home):
    session = home.session().user("<bash-input>make lint</bash-input>").turn("please fix these")
    brief = home.json("brief", session.id)
    assert brief["session"]["title"] == "please fix these (! make lint)"
    assert brief["goal"] == "! make lint, then: please fix these"


def test_a_goal_that_is_set_by_command_is_the_title(home):
    echo = "<command-name>/goal</command-name>\n<command-args>{}</command-args>"
    session = home.session().user(echo.format("clear")).turn(echo.format("simplify this repo"))
    brief = home.json("brief", session.queued("leave the docs").id)
    assert brief["session"]["title"] == brief["goal"] == "/goal simplify this repo"
