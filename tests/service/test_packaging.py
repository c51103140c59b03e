"""ccsd as users get it: built, and installed outside the checkout by the real installers."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import msgspec
import pytest

from ccsctl.service.provenance import InstallSource, Provenance
from ccsd import __version__
from ccsd.errors import CcsdError
from tests.service.stand_ins import StandIn
from tests.support.home import tree

CHECKOUT = Path(__file__).parents[2]
PACKAGED = ("ccsd", "ccsctl", "systemd", "launchd", "plugins", ".claude-plugin")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, (command, done.stdout, done.stderr)
    return done.stdout


def commit(repository):
    who = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    run("git", "add", "--all", cwd=repository)
    run("git", *who, "commit", "--quiet", "--message", "Change", cwd=repository)


@pytest.fixture(scope="module")
def caches(tmp_path_factory):
    """Shared, so that each dependency is fetched once."""
    folder = tmp_path_factory.mktemp("caches")
    return {"UV_CACHE_DIR": str(folder / "uv"), "PIP_CACHE_DIR": str(folder / "pip")}


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "source"
    for name in PACKAGED:
        shutil.copytree(
            CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(CHECKOUT / name, folder)
    run("git", "init", "--quiet", cwd=folder)
    commit(folder)
    return folder


@pytest.fixture
def user(home, caches, monkeypatch):
    """A home whose `ccsctl` is the one that an installer puts in ~/.local/bin."""
    home.env |= caches
    monkeypatch.setattr("tests.support.home.CCSCTL", str(home.path / ".local/bin/ccsctl"))
    return home


def install(user, installer, source):
    prefix = user.path / ".local"
    if installer in ("uv tool", "pipx"):
        return run(*installer.split(), "install", source, env=user.env)
    run(sys.executable, "-m", "venv", "--without-pip", prefix)
    python = prefix / "bin/python"
    if installer == "uv pip":
        return run("uv", "pip", "install", "--python", python, source, env=user.env)
    # pip is slow, so it borrows itself and the dependencies from the tests' own environment.
    (packages,) = prefix.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return run(
        python, "-m", "pip", "install", "--force-reinstall", "--no-deps", source, env=user.env
    )


def lists_archives_and_restores(user):
    session = user.session().turn()
    content = session.files()
    assert user.ids("list") == [session.id]
    user.run("archive", session.id)
    assert not session.path.exists()
    user.run("restore", session.id)
    assert session.files() == content
    assert Path(user.daemon.cmdline()[0]).is_relative_to(user.path)


def test_from_a_wheel(user, repository, make_manager, tmp_path):
    run("uv", "build", "--wheel", "--out-dir", tmp_path, repository, env=user.env)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as content:
        tops = {name.split("/")[0] for name in content.namelist()}
    assert tops == {"ccsd", "ccsctl", f"ccsd-{__version__}.dist-info"}
    plugin_files = run("git", "ls-files", cwd=repository / "plugins/ccs").splitlines()
    shutil.rmtree(repository)
    install(user, "uv pip", wheel)
    lists_archives_and_restores(user)

    launchctl = make_manager(user, "launchctl")
    StandIn(user, "claude")
    user.run("install")
    assert launchctl.runs == [user.daemon.pid]
    plugin = user.data / "marketplace/plugins/ccs"
    assert tree(plugin).keys() == {*plugin_files, "scripts/installed.sh"}
    assert (
        f"ccsctl={user.path}/.local/bin/ccsctl\n" in (plugin / "scripts/installed.sh").read_text()
    )

    wheel.unlink()
    assert "which is gone" in user.run("update", code=1).stderr


@pytest.mark.parametrize("installer", ["uv tool", "pipx", "uv pip", "pip"])
def test_from_a_git_url_and_then_updated(user, repository, make_manager, installer):
    install(user, installer, f"git+{repository.as_uri()}")
    lists_archives_and_restores(user)
    systemctl, claude = make_manager(user, "systemctl"), StandIn(user, "claude")
    user.run("install")
    plugin_before = claude.plugins["plugin"]["version"]

    # The version stays, which is the case that installers take for nothing to do.
    with (repository / "systemd/ccsd.service").open("a") as unit:
        unit.write("# newer\n")
    (repository / "plugins/ccs/newer.md").write_text("newer")
    commit(repository)
    steps = user.json("update")
    newest = run("git", "rev-parse", "HEAD", cwd=repository)[:7]
    assert steps[0]["detail"].endswith(f"to {__version__} ({newest})")
    assert (user.path / ".config/systemd/user/ccsd.service").read_text().endswith("# newer\n")
    assert (user.data / "marketplace/plugins/ccs/newer.md").exists()
    assert claude.plugins["plugin"]["version"] != plugin_before
    assert systemctl.runs[1:] == [user.daemon.pid]

    removal = user.json("uninstall")[-1]["detail"].partition("run: ")[2]
    run("sh", "-c", removal, env=user.env, input="y\n")
    assert not os.path.lexists(user.path / ".local/bin/ccsctl")


def test_a_failed_update_leaves_the_old_program_running(user, repository):
    install(user, "uv tool", repository)
    pid = user.json("start")["pid"]
    assert "git -C" in user.run("update", "--dry-run").stdout
    (repository / "pyproject.toml").write_text("broken [")
    assert "the daemon was not restarted" in user.run("update", code=1).stderr
    assert user.json("start")["pid"] == pid


@pytest.mark.parametrize("installer", ["uv tool", "pipx", "uv pip", "pip"])
def test_without_a_recorded_source_nothing_is_installed_by_name(installer):
    with pytest.raises(CcsdError, match="another project"):
        Provenance(installer, None, __version__, Path("ccsd")).upgrade_commands()


@pytest.mark.parametrize(
    ("recorded", "requirement"),
    [
        (
            {
                "subdirectory": "s",
                "vcs_info": {"vcs": "git", "commit_id": "1", "requested_revision": "dev"},
            },
            ["git+file:///a%20b@dev#subdirectory=s"],
        ),
        ({"dir_info": {"editable": True}}, ["--editable", "file:///a%20b"]),
        ({"archive_info": {}}, ["file:///a%20b"]),
    ],
)
def test_the_recorded_source_is_asked_for_again(recorded, requirement):
    source = msgspec.convert({"url": "file:///a%20b", **recorded}, InstallSource)
    assert (source.requirement, source.local_path) == (requirement, Path("/a b"))
