import json
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ccsd.reading import markup
from ccsd.reading.clipping import LONGEST_GAP, clip
from ccsd.reading.document import Document
from ccsd.reading.html import render_html
from ccsd.reading.markdown import render_markdown
from ccsd.reading.markup import prose

HOSTILE = [
    *("<script>alert(1)</script>", "<img src=x onerror=alert(1)>", '"><b onclick="x">', "\n"),
    *("![a](http://example.test/a.png)", "[a](javascript:alert(1))", "[a](/logout)", "```", "`"),
    *('[a](http://example.test/" onclick="x)', "```html\n<script>", "|a|\n|-:|\n|b|", "&lt;"),
]


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))


def records(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def conversation(*contents):
    return [
        {"type": type, "uuid": str(n + 1), "parentUuid": n and str(n), "message": {"content": said}}
        for n, (type, said) in enumerate(contents)
    ]


def call(name, given, result="ok"):
    use = {"type": "tool_use", "id": name, "name": name, "input": given}
    answer = {"type": "tool_result", "tool_use_id": name, "content": result}
    return ("assistant", [use]), ("user", [answer])


@given(st.lists(st.sampled_from(HOSTILE), min_size=1, max_size=5).map("".join))
def test_users_text_stays_text_in_html(text):
    said = conversation(("user", text), ("assistant", text), *call(text, {text: text}, text))
    for tag, attributes in Tags(render_html(Document.of(text, [(text, text)], said))).tags:
        assert tag not in ("script", "img", "iframe", "link", "form")
        assert not any(name.startswith("on") or name in ("src", "style") for name in attributes)
        assert attributes.get("href", "http://").startswith("http://")


@given(st.lists(st.sampled_from(["```", "````", "~~~", "`", "\n", "a"])).map("".join))
def test_no_message_swallows_the_next_in_markdown(text):
    said = conversation(
        ("assistant", text), *call("Bash", {"command": text}, text), ("user", "end")
    )
    html = MarkdownIt().render(render_markdown(Document.of("title", [], said)))
    assert html.endswith("<h2>User</h2>\n<p>end</p>\n")


def test_markdown_code_and_edits_are_rendered():
    change = {"file_path": "a.py", "old_string": "same\nold", "new_string": "same\nnew"}
    said = conversation(
        ("assistant", "**bold**\n```python\ndef f(): ...\n```"), *call("Edit", change)
    )
    document = Document.of("title", [], said)
    html = render_html(document)
    assert "<strong>bold</strong>" in html and '<span class="t-k">def</span>' in html
    assert '<span class="removed">-old\n</span><span class="added">+new\n</span>' in html
    assert "```diff\n same\n-old\n+new\n```" in render_markdown(document)
    assert '<td class="right">' in prose("|a|\n|-:|\n|b|")


def test_subagents_appear_inside_their_call_once(home):
    session = home.session().user("go").tool("Agent", {"prompt": "look"}, "launched")
    session.tool("Agent", {"prompt": "look"}, "launched").subagent("look", "a pelican")
    agents = {path.name: records(path) for path in session.side.glob("subagents/*")}
    document = Document.of("title", [], records(session.path), agents)
    assert render_markdown(document).count("> a pelican") == 1
    assert render_html(document).count("a pelican") == 1


@given(st.integers(0, 3000), st.integers(0, 3000), st.integers(100, 1000))
def test_a_clipped_text_is_bounded_and_keeps_the_focus(before, after, longest):
    clipped = clip("a" * before + "Needle" + "a" * after, longest, ["needle"])
    assert "Needle" in clipped and len(clipped) <= longest + 2 * LONGEST_GAP


@pytest.mark.parametrize(
    "text",
    ["![" * 24_000, "[" * 48_000, "|a" * 200 + "\n" + "|-" * 200 + "\n" + "a\n" * 200],
    ids=range(3),
)
def test_markdown_that_would_take_long_is_shown_plain_and_whole(text):
    assert prose(text) == f'<div class="plain">{text}</div>'


def test_long_ordinary_markdown_is_rendered():
    part = "## Step\n\n- Run `make`, then read **the log** at [the site](https://a.test).\n\n"
    table = "| name | size |\n|-|-|\n" + "| parser | 12 |\n" * 500
    html = prose((part + "Some plain words follow it. " * 8 + "\n\n") * 100 + table)
    assert html.count("<h2>") == 100 and html.count("<td") == 1000


def test_only_common_languages_are_highlighted():
    assert all("<span" in prose(f"```{name}\nx = 1\n```") for name in ("py", "JS", "sh", "c++"))
    assert "<span" not in prose("```sml\nval x = 1\n```")


def test_code_that_takes_too_long_to_colour_is_shown_plain(monkeypatch):
    monkeypatch.setattr(markup, "_SECONDS_TO_COLOUR", -1)
    assert markup.code("a < 1", "go") == "<pre><code>a &lt; 1</code></pre>"
