"""The manual is held to the product."""

import re
import subprocess
import sys
from pathlib import Path

from ccsd.daemon.requests import HANDLERS
from ccsd.settings import Settings, load_settings
from tests.docs import reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def example(page, language):
    return (ROOT / "docs" / page).read_text().split(f"```{language}\n")[1].split("```")[0]


def test_the_command_reference_is_current():
    assert reference.PAGE.read_text() == reference.render(), "run python -m tests.docs.reference"


def test_every_link_leads_somewhere_and_the_readme_links_every_page():
    linked = set()
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", page.read_text()):
            target = (page.parent / path).resolve()
            assert target.exists(), (page.name, path)
            assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text().lower(), (
                page.name,
                anchor,
            )
            linked |= {target} if page.name == "README.md" else set()
    assert linked >= {page.resolve() for page in PAGES[1:]}


def test_every_request_is_documented():
    tables = (ROOT / "docs" / "protocol.md").read_text().partition("## Requests")[2]
    names = [request.__struct_config__.tag for request in HANDLERS]
    assert [name for name in names if f"`{name}`" not in tables] == []


def test_every_promise_names_tests_that_exist():
    named = re.findall(r"`(\S+\.py)::(\w+)`", (ROOT / "docs" / "safety.md").read_text())
    assert len(named) > 20
    assert [n for path, n in named if f"def {n}(" not in (ROOT / "tests" / path).read_text()] == []


def test_the_example_settings_are_the_defaults(tmp_path):
    (tmp_path / "config.toml").write_text(example("configuration.md", "toml"))
    assert load_settings(tmp_path / "config.toml") == Settings()


def test_the_protocols_example_runs(sample_home):
    command = [sys.executable, "-c", example("protocol.md", "python")]
    assert "登录 retry-fix" in subprocess.check_output(command, env=sample_home.env, text=True)
