"""What tests/samples/claude-home/README.md says, as ccsctl reports it."""

from tests.support.home import wait_for

APP, CHINESE = "/home/dev/app", "/home/dev/專案_v1.0"
SAMPLES = {
    "80f58467": ("登录 retry-fix", True, 13, APP),
    "8b519c57": ("登录 retry-fix", True, 16, APP),
    "61651a05": ("Mock title 19", False, 6, APP),
    "9c0a0a62": ("Mock title 24", False, 4, APP),
    "5dfdf41a": ("migration", True, 4, APP),
    "c7744c8e": ("migration", True, 6, APP),
    "818e7e85": ("Mock title 9", False, 14, APP),
    "5af0b08e": ("Mock title 9", False, 9, APP),
    "d2b75aa5": ("Mock title 33", False, 2, APP),
    "882d2324": ("Mock title 33", False, 0, APP),
    "c706c4f9": ("Summarise 儲存對話重點", False, 2, CHINESE),
    "13c80710": ("Mock title 36", False, 5, CHINESE),
}


def short(ids):
    return {id[:8] for id in ids}


def test_titles_projects_and_counts(sample_home):
    for id, expected in SAMPLES.items():
        info = sample_home.json("info", id)
        named = info["name"] is not None
        assert (info["title"], named, info["messages"], info["project"]) == expected
        assert info["damage"] == {
            "damaged_lines": 0,
            "oversized_lines": 0,
            "unknown_records": {},
            "unreadable": None,
        }
    branch = sample_home.json("info", "066a3da6")
    assert branch["name"].startswith("Fix the login retry bug")
    assert branch["name"].endswith("(Branch)")


def test_a_chain_gets_one_row_and_headless_runs_need_asking_for(sample_home):
    rows = {*SAMPLES, "066a3da6"} - {"5dfdf41a", "818e7e85", "882d2324"}
    assert short(sample_home.ids("list", "--all", "--headless")) == rows
    assert short(sample_home.ids("list", "--all")) == rows - {"c706c4f9"}
    assert short(sample_home.ids("find")) == {"80f58467", "8b519c57", "066a3da6", "c7744c8e"}


def test_relations(sample_home):
    for original, copy in (
        ("5dfdf41a", "c7744c8e"),
        ("818e7e85", "5af0b08e"),
        ("d2b75aa5", "882d2324"),
    ):
        assert short(sample_home.json("info", original)["continued_in"]) == {copy}
        assert short(sample_home.json("info", copy)["continues"]) == {original}
    assert short(sample_home.json("info", "8b519c57")["conversation"]) == {"8b519c57"}


def test_the_daemon_dedupes_exactly_the_two_predecessors(home):
    home.copy_samples()
    (link,) = home.claude.glob("projects/*/c7744c8e*/subagents/*.jsonl")
    subagent = link.read_bytes()
    wait_for(lambda: len(home.ids("list", "--all", "--state", "archived")) >= 2)
    home.run("dedupe")
    assert short(home.ids("list", "--all", "--state", "archived")) == {"5dfdf41a", "818e7e85"}
    assert link.read_bytes() == subagent
