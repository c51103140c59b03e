import pytest

from ccsd.claude.layout import folder_name
from ccsd.claude.registry import is_claude


def test_folder_names_count_utf16_units():
    assert folder_name("/home/dev/專案_v1.0") == "-home-dev----v1-0"
    assert folder_name("/a/😀") == "-a---"
    assert folder_name("/" + "a" * 199) == "-" + "a" * 199
    assert folder_name("/" + "a" * 200).startswith("-" + "a" * 199 + "-")


@pytest.mark.parametrize(
    ("name", "command", "expected"),
    [
        ("claude", ["claude"], True),
        ("claude.exe", ["/opt/bin/claude.exe", "--resume", "x"], True),
        ("2.1.358", ["/home/dev/.local/share/claude/versions/2.1.358"], True),
        ("node", ["node", "/lib/@anthropic-ai/claude-code/cli.js", "-p", "x"], True),
        ("claude", ["claude daemon run"], False),
        ("claude", ["claude daemon run", "", ""], False),
        ("claude.exe", ["claude bg-pty-host", "--bg-pty-host", "/tmp/x.sock"], False),
        ("claude.exe", ["claude", "attach", "1234"], False),
        ("vim", ["vim", "/usr/bin/claude"], False),
        ("Claude", ["/Applications/Claude.app/Contents/MacOS/Claude"], False),
    ],
)
def test_which_processes_can_hold_a_session(name, command, expected):
    assert is_claude(name, command) is expected
