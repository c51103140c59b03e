from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccsd.protocol.snapshots import CATEGORIES, NewItem
from ccsd.snapshots.drafts import drafts_from
from ccsd.snapshots.folders import Folder
from tests.snapshots.ctx_save import ITEMS, MARKDOWN, write_markdown

NOW = datetime(2026, 3, 4, 7, 30, 12, tzinfo=UTC)
PIECES = ["\n", "\n\n", "\r\n", "- ", "  ", "\t", "## ", "# ", "---", "```", "1. ", "中文", "a"]
PIECES += ["## 📋 任務進度", '<!-- item {"title":"x"} -->', "-->", "\u2028", ": ", "[", "&a ", "*a"]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12).map("".join)
new_items = st.builds(
    NewItem,
    content=texts.filter(str.strip),
    category=st.sampled_from(list(CATEGORIES)),
    title=st.none() | texts,
    tags=st.none() | texts | st.lists(texts, max_size=2),
    context_percentage=st.none() | st.integers(0, 100).map(float),
    model=st.none() | texts,
)


def read(project, content):
    write_markdown(project, content)
    return Folder(str(project)).store("markdown").read()


def pairs(contents):
    (saved,) = contents.snapshots
    return [(item.category, item.content) for item in saved.draft.items]


SAVED_AS = {
    "clean": MARKDOWN,
    "crlf": MARKDOWN.replace("\n", "\r\n"),
    "cr": MARKDOWN.replace("\n", "\r"),
    "bom": "\ufeff" + MARKDOWN,
    "blank first line": "\n" + MARKDOWN,
    "no last line end": MARKDOWN.rstrip(),
    "no blank lines": MARKDOWN.replace("\n\n", "\n"),
    "stars": MARKDOWN.replace("\n- ", "\n* "),
    "numbers": MARKDOWN.replace("\n- ", "\n1. ").replace("\n  ", "\n   "),
    "tabs": MARKDOWN.replace("\n  ", "\n\t"),
    "no icons": MARKDOWN.replace("📋 ", "").replace("🏗️ ", "").replace("🐛 ", ""),
    "english": MARKDOWN.replace("📋 任務進度", "Tasks").replace("🏗️ 架構決策", "🏗 Design"),
    "rules": MARKDOWN.replace("\n## ", "\n---\n\n## "),
    "percent sign": MARKDOWN.replace(": 72", ": 72%"),
    "ascii colon": MARKDOWN.replace("：", ": "),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_snapshot_reads_the_same_however_it_was_saved(tmp_path, form):
    contents = read(tmp_path, SAVED_AS[form])
    assert pairs(contents) == ITEMS
    row = contents.snapshots[0].row
    assert (row.title, row.context_percentage, row.created_at) == ("Checkout 重構", 72, NOW)
    assert row.model == "claude-test[1m]"


def test_what_a_person_adds_is_kept(tmp_path):
    added = "```\n# no heading\n- no item\n```\n\n## My notes\n\nA paragraph\nof two lines.\n"
    contents = read(tmp_path, MARKDOWN + added)
    assert pairs(contents)[3:] == [
        ("bug", "Totals are off by 0.01\n```\n# no heading\n- no item\n```"),
        ("custom", "A paragraph\nof two lines."),
    ]
    assert contents.snapshots[0].draft.items[-1].title == "My notes"


def test_without_front_matter_the_name_gives_the_time(tmp_path):
    contents = read(tmp_path, MARKDOWN.split("---\n")[2])
    assert pairs(contents) == ITEMS
    assert contents.snapshots[0].draft.created_at == datetime(2026, 3, 4, 15, 30).astimezone()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (MARKDOWN.encode("utf-16"), "not UTF-8"),
        (MARKDOWN.replace("model: ", "model: [: "), "not valid YAML at line"),
        (MARKDOWN.replace("]\n---", "]"), "no closing"),
        ("# Shopping\n\n- milk\n", "headings of a snapshot"),
        ("---\na: " + "[" * 100_000 + "\n---\n", "front matter is over"),
        (MARKDOWN + "x" * (8 << 20), "at most 8 MiB"),
    ],
    ids=range(6),
)
def test_an_unreadable_one_is_named_with_the_cause(tmp_path, content, reason):
    contents = read(tmp_path, content)
    assert not contents.snapshots
    assert reason in contents.problems[0] and "checkout-重構.md" in contents.problems[0]


@pytest.mark.parametrize("kind", ["markdown", "sqlite"])
@settings(max_examples=150)
@given(items=st.lists(new_items, min_size=1, max_size=4), title=st.none() | texts)
def test_whatever_is_saved_reads_back(tmp_path_factory, kind, items, title):
    folder = Folder(str(tmp_path_factory.mktemp("project")))
    folder.create()
    items.sort(key=lambda item: list(CATEGORIES).index(item.category))
    (written,) = folder.store(kind).add(drafts_from(items, title, NOW))
    (found,) = folder.store(kind).read().snapshots
    assert found.whole() == written.whole()
    assert [i.content.split() for i in found.draft.items] == [i.content.split() for i in items]


@settings(max_examples=300)
@given(st.integers(0, len(MARKDOWN)), st.integers(0, 30), texts.map(str.encode) | st.binary())
def test_any_damage_gives_a_snapshot_or_a_named_problem(tmp_path_factory, at, cut, junk):
    damaged = MARKDOWN[:at].encode() + junk + MARKDOWN[at + cut :].encode()
    contents = read(tmp_path_factory.mktemp("project"), damaged)
    assert len(contents.snapshots) + len(contents.problems) == 1
    if contents.snapshots and at > MARKDOWN.index("## 🐛"):
        assert pairs(contents)[:2] == ITEMS[:2]
