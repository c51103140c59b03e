"""plugins/ccs/scripts/ccsctl, which finds the program."""

import os
import shlex
import subprocess

from tests.support.home import CCSCTL


def run(script, home, *arguments, path=os.defpath):
    env = {"HOME": str(home.path), "PATH": path}
    options = {"cwd": home.project, "input": "", "capture_output": True, "text": True}
    return subprocess.run([script, *arguments], env=env, **options)


def test_without_ccsctl_it_says_how_to_install_and_hooks_stay_silent(script, home):
    done = run(script, home, "plugin", path="/nowhere")
    assert done.returncode == 127 and "`ccsctl install`" in done.stderr
    done = run(script, home, "hook", "SessionStart", path="/nowhere")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_it_looks_where_installers_put_programs(script, home):
    (home.path / ".local/bin").mkdir(parents=True)
    (home.path / ".local/bin/ccsctl").symlink_to(CCSCTL)
    assert run(script, home, "--version", path="/nowhere").stdout.startswith("ccsctl ")


def test_it_runs_no_program_of_the_project(script, home):
    (home.project / "ccsctl").symlink_to(CCSCTL)
    assert run(script, home, "--version", path=":.:/nowhere").returncode == 127


def test_the_installed_path_holds_until_the_uninstall(script, home):
    marker = home.path / "market place"
    marker.mkdir()
    lines = f"ccsctl={shlex.quote(CCSCTL)}\ninstalled={shlex.quote(str(marker))}\n"
    script.with_name("installed.sh").write_text(lines)
    assert run(script, home, "--version", path="/nowhere").stdout.startswith("ccsctl ")
    marker.rmdir()
    done = run(script, home, "--version", path=os.environ["PATH"])
    assert done.stdout == "" and "uninstalled" in done.stderr
