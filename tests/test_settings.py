import pytest

from ccsd.errors import CcsdError
from ccsd.settings import load_settings

CLEAN = 'client = "claude --model x"\ndedupe = false\n\n[keep]\nexclude = ["~/客戶/*"]\n'


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \t\n").rstrip(),
        CLEAN.replace("claude --model x", "claude\xa0--model\xa0x"),
    ],
    ids=["BOM", "CRLF", "CR", "trailing space", "no-break spaces"],
)
def test_a_file_as_editors_save_it_reads_like_a_clean_one(tmp_path, saved):
    (tmp_path / "config.toml").write_bytes(saved.encode())
    settings = load_settings(tmp_path / "config.toml")
    assert settings.claude_command == ["claude", "--model", "x"]
    assert (settings.dedupe, settings.keep.exclude) == (False, ("~/客戶/*",))


def test_another_encoding_is_refused_with_the_fix(tmp_path):
    (tmp_path / "config.toml").write_text(CLEAN, "utf-16")
    with pytest.raises(CcsdError, match="save it as UTF-8"):
        load_settings(tmp_path / "config.toml")
