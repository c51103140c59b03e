"""The Markdown and HTML forms show all that the JSON holds, as text."""

import html
import json
import re
import shutil

import pytest
from markdown_it import MarkdownIt

from tests.share.test_exporting import export
from tests.support.home import SAMPLES


def on_screen(text, format):
    """What a browser shows, with every fold open."""
    page = MarkdownIt("gfm-like", {"linkify": False}).render(text) if format == "md" else text
    page = re.sub(r"(?s)<!--.*?-->|<(style|script)>.*?</\1>", "", page)
    return html.unescape(re.sub(r"<[^>]*>", "", page))


def export_case(home, name, ref, **options):
    shutil.copytree(SAMPLES / "cases" / name, home.claude / "projects", dirs_exist_ok=True)
    return export(home, ref, **options)


@pytest.mark.parametrize("format", ["md", "html"])
def test_every_text_of_the_file_can_be_seen(sender, format):
    session = sender.session(gitBranch="zebra1").name("<b>zebra2</b>")
    session.user("<command-message>x</command-message>\n<command-name>/x</command-name>")
    session.user("zebra3 <!-- zebra4 -->", isMeta=True)
    session.user("<ide_selection>zebra5</ide_selection>").user("<style>zebra6</style>")
    session.user("<task-notification><summary>s</summary><note>zebra7</note></task-notification>")
    session.user(
        f"<command-name>/model</command-name><command-args>{'x ' * 200}zebra8</command-args>"
    )
    session.assistant('[a](http://example.test "zebra9")').assistant("|a|\n|-|\n|b|zebra10|")
    session.assistant("[zebra11]: http://example.test").assistant("```sh zebra12\nls\n```")
    session.tool("Bash", {"command": "ls", "description": "zebra13", "note": "zebra14"}, "ok")
    session.tool("Bash", {"command": "ls"}, f"{'x ' * 600_000}zebra15{' x' * 300_000}")
    session.tool("Bash", {"command": "ls"}, "\x1b]8;;http://zebra16.test\x07link")
    todo = {"content": "a", "status": "pending", "activeForm": "zebra17"}
    session.tool("TodoWrite", {"todos": [todo]}, "ok").large_result("zebra18")
    session.tool("Agent", {"prompt": "look"}, "ok").subagent("look", "zebra19")
    session.user([{"type": "tool_result", "content": "zebra20"}], toolUseResult={"agentId": "a2"})
    session.subagent("zebra21", "zebra22", "a2").assistant("done", model="zebra23")
    notes = {"agentType": "zebra24", "description": "zebra25"}
    session.write(json.dumps(notes).encode(), session.side / "subagents" / "agent-a2.meta.json")

    def zebras(text):
        return {int(number) for number in re.findall(r"zebra(\d+)", text)}

    assert zebras(export(sender, session)[1]) == set(range(1, 26))
    assert zebras(on_screen(export(sender, session, format=format)[1], format)) == set(range(1, 26))


def test_an_ordinary_conversation_has_no_extra_entries(sender):
    session = sender.session().turn("fix `a.py`", "**Done.**\n\n```python\nx = 1\n```")
    session.tool("Edit", {"file_path": "a.py", "old_string": "a\n b", "new_string": "a\n-c"}, "ok")
    session.tool("Bash", {"command": "make", "description": "Build"}, "\x1b[32mok\x1b[0m\nfine")
    text = export(sender, session, format="md")[1]
    assert "Also in" not in text and "\n**Done.**\n\n```python\nx = 1\n```\n" in text


def test_a_prompts_html_stays_text_in_markdown(sender):
    page = MarkdownIt().render(export_case(sender, "markdown-export", "1111", format="md")[1])
    assert "&lt;style&gt;" in page and "&lt;script&gt;" in page
    assert "<style" not in page and "<script" not in page


def test_the_names_of_go_tests_are_no_passwords(sender):
    report, text = export_case(sender, "go-test-pass", "1111", format="md")
    assert report.redacted == {} and text.count("TestE2E_Checkout") == 2


@pytest.mark.parametrize("ref", ["1111", "2222"])
def test_a_windows_users_name_leaves_paths(sender, ref):
    text = export_case(sender, "windows", ref)[1]
    assert not re.search(r"\bpat\b", text) and "code" in text
