"""The rendered unit and plist."""

import os
import plistlib
import subprocess
import sys

import pytest

from ccsctl.service.launchd import Launchd
from ccsctl.service.systemd import Systemd
from ccsd.errors import CcsdError
from ccsd.locations import Locations
from tests.service.stand_ins import read_unit

FOLDERS = ["plain", "a b", "100%h %%", "Zoë 家", "$HOME ${x}", 'o\'b "q" \\n', "<a&b> ; #"]


@pytest.fixture
def locations(request, tmp_path, monkeypatch):
    """A home whose folder, and an interpreter whose path, have that name."""
    home = tmp_path / request.param
    home.mkdir()
    (home / "python").symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(home / "python"))
    return Locations({"HOME": str(home)})


def written(manager):
    manager.file.parent.mkdir(parents=True)
    manager.file.write_bytes(manager.render())
    return manager.file


def verify(unit, tmp_path, **env):
    """It reads the file, and talks to no manager."""
    (tmp_path / "run").mkdir(0o700, exist_ok=True)
    (tmp_path / unit.name).write_bytes(unit.read_bytes())
    return subprocess.run(
        ["systemd-analyze", "--user", "--recursive-errors=no", "verify", tmp_path / unit.name],
        env={**os.environ, "XDG_RUNTIME_DIR": str(tmp_path / "run"), **env},
        capture_output=True,
        text=True,
    )


@pytest.mark.skipif(sys.platform != "linux", reason="needs systemd-analyze")
@pytest.mark.parametrize("locations", FOLDERS, indirect=True)
def test_systemd_accepts_the_unit_and_reads_the_paths_as_they_are(locations, tmp_path):
    manager = Systemd(locations)
    unit = written(manager)
    done = verify(unit, tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    parsed = verify(unit, tmp_path, SYSTEMD_LOG_LEVEL="debug").stdout
    for name, value in locations.environment().items():
        assert f"Environment: {name}={value}\n" in parsed
    assert manager.is_installed and manager.is_current


@pytest.mark.skipif(sys.platform != "linux", reason="needs systemd-analyze")
@pytest.mark.parametrize("locations", ["a b"], indirect=True)
def test_the_check_notices_a_wrong_interpreter(locations, tmp_path):
    unit = written(Systemd(locations))
    os.unlink(sys.executable)
    assert verify(unit, tmp_path).returncode == 1


@pytest.mark.parametrize("locations", ["plain"], indirect=True)
def test_the_unit_has_no_sandbox(locations):
    unit = read_unit(written(Systemd(locations)))
    assert (unit["Type"], unit["Restart"]) == (["notify"], ["on-failure"])
    hiding = ("Protect", "Private", "ProcSubset", "ReadWrite", "ReadOnly", "Bind", "Inaccessible")
    assert [name for name in unit if name.startswith(hiding)] == []


@pytest.mark.parametrize("locations", FOLDERS, indirect=True)
def test_the_plist_parses(locations):
    manager = Launchd(locations)
    plist = written(manager)
    agent = plistlib.loads(plist.read_bytes())
    assert agent["Label"] == plist.stem and agent["RunAtLoad"] is True
    assert agent["ProgramArguments"] == [sys.executable, "-P", "-m", "ccsd", "--service"]
    assert agent["EnvironmentVariables"]["CLAUDE_CONFIG_DIR"] == f"{locations.user_home}/.claude"
    assert manager.is_installed and manager.is_current


@pytest.mark.parametrize("kind", [Systemd, Launchd])
@pytest.mark.parametrize("name", ["a\x01\nExecStartPre=x", "caf\udce9"])
def test_a_path_that_the_file_cannot_hold_is_refused(kind, name, tmp_path):
    with pytest.raises(CcsdError, match="control characters or is not UTF-8"):
        kind(Locations({"HOME": f"{tmp_path}/{name}"})).render()
