"""Project folders that the daemon is denied or hangs in, and disks that ignore case."""

import json
import os
import subprocess
import sys
import uuid

import pytest
import zmq

from ccsctl.daemon_process import daemon_command
from ccsctl.launch.connect import connect_if_running
from ccsd import project_files, system
from ccsd.claude.settings import Retention
from ccsd.kept.policy import Policy
from ccsd.settings import KeepSettings
from tests.support import unreadable
from tests.support.editing import Editor, commit, git
from tests.support.home import CCSCTL, wait_for
from tests.support.machines import Machines, carry_on, clone_of, find_rclone, sync

CODE = "def total(prices):\n    return sum(prices) * tax_rate\n"
AS_LAUNCH_AGENT = """
import sys, ccsd.project_files as p, ccsd.daemon.main as m
def look_for_dialogs(event, arguments):
    if event in ("open", "os.scandir", "os.listdir") and "/Documents" in str(arguments[0]):
        open(sys.argv[0], "a").close()
sys.argv[0] = sys.argv.pop()
sys.addaudithook(look_for_dialogs)
p.become_daemon = lambda home, _: setattr(p, "_access", p._DaemonAccess(home, True))
m.main()
"""


def covering(home, how):
    """The start of a command line to which Documents is denied, or never answers."""
    if not os.access("/dev/fuse", os.W_OK):
        pytest.skip("needs /dev/fuse")
    unshare = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    return [*unshare, sys.executable, unreadable.__file__, how, home.path / "Documents"]


def start(home, how):
    command = [sys.executable, "-c", AS_LAUNCH_AGENT, home.path / "dialog"]
    if how != "launch agent":
        command = [*covering(home, how), *daemon_command()]
    home.spawn(*command, cwd="/")
    wait_for(lambda: connect_if_running(home.locations), 60).close()


@pytest.mark.parametrize("how", ["denied", "hanging", "launch agent"])
def test_every_feature_works_where_the_daemon_cannot_read(home, how):
    home.project = shop = home.path / "Documents/shop"
    (shop / "src").mkdir(parents=True)
    top = Editor.start(home, "add a total")
    top.put("src/cart.py", CODE)
    git(shop, "init")
    commit(shop)
    git(shop, "worktree", "add", tree := home.path / "Documents/elsewhere/fix")
    others = home.session(shop / "src").turn(), home.session(tree).turn()
    home.session(home.path / "app").turn()
    (home.path / "link").symlink_to(shop)
    start(home, how)
    daemon = home.daemon.pid

    everyone = {top.id, *(each.id for each in others)}
    assert set(home.ids("list", cwd=tree)) == set(home.ids("list", "-p", "~/link")) == everyone
    home.settle()
    assert home.ids("search", "--file", "src/cart.py") == [top.id]
    assert {row["session"] for row in home.json("blame", "src/cart.py")} == {top.id}
    assert [row["id"] for row in home.json("blame", "--commit", "HEAD")] == [top.id]
    assert home.run("digest", "--since", "2000-01-01").stdout.count("Documents/shop") == 1

    home.run("ctx", "save", "--session", top.id, input='[{"content": "row locks"}]', cwd=tree)
    assert len(list(shop.glob(".ctx-save/sessions/*.md"))) == 1
    assert "row locks" in home.run("ctx", "search", "locks", "--all").stdout
    call = {"name": "/ctx-save", "session": top.id, "input": {"words": "list"}}
    assert "row locks" in home.run("plugin", input=json.dumps(call)).stdout
    compacted = json.dumps({"session_id": top.id, "source": "compact"})
    assert "row locks" in home.run("hook", "SessionStart", "--wait", input=compacted).stdout

    (moved := home.path / "Documents/moved").mkdir()
    home.run("relocate", tree, moved, "--force")
    assert home.ids("list", cwd=moved) == [others[1].id]
    assert "3 project folders" in home.run("doctor", code=None).stdout
    assert home.daemon.pid == daemon and not (home.path / "dialog").exists()


def test_projects_on_a_dead_mount_hang_no_command_about_the_others(home):
    (home.path / "Documents").mkdir()
    for number in range(30):
        home.session(home.path / f"Documents/old-{number}").turn()
    session = home.session().turn()
    start(home, "hanging")
    home.run("ctx", "save", "--session", session.id, input='[{"content": "row locks"}]')
    for command, expected in (("digest", "old-29"), ("ctx search locks --all", "row locks")):
        line = [*covering(home, "hanging"), CCSCTL, *command.split()]
        assert expected in subprocess.check_output(line, env=home.env, text=True, timeout=100)


def test_a_session_is_handed_over_between_projects_that_no_daemon_can_read(make_home, tmp_path):
    laptop, desk = make_home(), make_home()
    theirs = clone_of(laptop.path / "Documents/shop", "https://example.com/us/shop.git")
    ours = clone_of(desk.path / "Documents/store", "git@example.com:us/shop")
    desk.session(ours).turn("stork")
    machines = Machines(make_home, find_rclone(), tmp_path / "target")
    for name, home, how in (("laptop", laptop, "denied"), ("desk", desk, "hanging")):
        start(home, how)
        machines.add(name, home)
    started = {"session_id": (session_id := str(uuid.uuid4())), "cwd": str(theirs)}
    laptop.run("hook", "SessionStart", "--wait", input=json.dumps(started))
    laptop.session(theirs, id=session_id).turn("pelican")
    sync(laptop, desk)
    assert session_id in desk.ids("list", cwd=ours)
    assert carry_on(desk, session_id).path.is_file()
    assert desk.json("info", session_id)["project"] == str(ours)


def test_a_program_that_answers_no_questions_is_told_so(home):
    (project := home.path / "Documents/shop").mkdir(parents=True)
    start(home, "denied")
    with zmq.Context() as context, context.socket(zmq.REQ) as socket:
        socket.connect(f"ipc://{home.locations.socket}")
        socket.send_json(
            {"request": "ctx.settings", "scope": {"project": ".", "cwd": str(project)}}
        )
        assert socket.recv_json()["error"]["code"] == "out_of_reach"


def test_background_work_uses_what_ccsctl_last_saw(monkeypatch, tmp_path):
    (config := tmp_path / "Documents/config").parent.mkdir()
    config.write_text("a remote")
    monkeypatch.setattr(project_files, "_access", project_files._DaemonAccess(tmp_path, True))
    (tmp_path / "link").symlink_to(config.parent)
    assert project_files.read_text(str(config)) == ""
    assert project_files.recorded_path(f"{tmp_path}/link/x") == f"{tmp_path}/Documents/x"
    with project_files.asking(project_files.file_questions.answer):
        assert project_files.read_text(str(config)) == "a remote"
    assert project_files.read_text(str(config)) == "a remote"


def test_a_fifo_in_place_of_git_blocks_nothing(home):
    os.mkfifo(home.project / ".git")
    session = home.session().turn()
    assert home.ids("list") == [session.id]


def test_no_launch_agent_is_made_from_a_program_in_documents(home):
    (documents := home.path / "Documents").mkdir()
    launchctl = home.stand_in("launchctl")
    program = (
        f"import sys; from ccsctl.launch.main import main; sys.prefix = '{documents}/venv'; main()"
    )
    said = subprocess.check_output(
        [sys.executable, "-c", program, "install"], env=home.env, text=True
    )
    assert "start on demand, as the program lies in a folder that macOS" in said
    assert not (home.path / "Library").exists() and len(launchctl()) == 1


@pytest.fixture
def ignoring_case(monkeypatch, tmp_path):
    """Look-ups below `tmp_path` find a name in any case, as on a Mac."""
    real_lstat, real_stat = os.lstat, os.stat

    def stored(path):
        spellings = {str(each).casefold(): each for each in paths}
        return spellings.get(os.fsdecode(path).casefold(), path)

    (tmp_path / "Clients/Café").mkdir(parents=True)
    paths = [tmp_path, *tmp_path.rglob("*")]
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(os, "lstat", lambda path, **more: real_lstat(stored(path), **more))
    monkeypatch.setattr(os, "stat", lambda path, **more: real_stat(stored(path), **more))
    return tmp_path


def excludes(pattern, project):
    return Policy(KeepSettings(exclude=(pattern,)), Retention()).excludes(str(project))


def test_paths_and_exclusions_follow_a_disk_that_ignores_case(ignoring_case):
    project = ignoring_case / "Clients/Café"
    assert project_files.recorded_path(f"{ignoring_case}/clients/CAFÉ/New") == f"{project}/New"
    assert excludes("~/clients/c*", project) and excludes("CAFÉ", project)


@pytest.mark.skipif(system.IS_MACOS, reason="needs a disk that minds case")
def test_they_also_follow_one_that_minds_it(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "APP").mkdir()
    assert project_files.recorded_path(f"{tmp_path}/app") == f"{tmp_path}/app"
    assert excludes("~/APP", tmp_path / "APP") and not excludes("~/app", tmp_path / "APP")
