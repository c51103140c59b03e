"""The daemon is killed with SIGKILL before each of its changes to the disk in turn."""

import itertools
import shutil
import signal
import subprocess
import time

import psutil
import pytest

from ccsctl.daemon_process import is_locked
from ccsd.errors import CcsdError
from ccsd.protocol.changes import Adopt, Archive, Delete, Relocate, Restore
from ccsd.protocol.control import GetStatus
from ccsd.protocol.sessions import GetInfo, ListSessions
from tests.support.home import CCSCTL, holding, tree, wait_for
from tests.support.transcripts import DAY, age

NO_COPIES = "[keep]\nenabled = false"


@pytest.fixture(params=["one file system", "two file systems"])
def fresh_home(request, make_home):
    is_split = request.param == "two file systems"
    data = request.getfixturevalue("other_file_system") if is_split else None

    def make(settings=NO_COPIES):
        home = make_home(**({"CCSD_HOME": str(data)} if data else {}))
        home.configure(settings)
        return home, home.session().turn().with_every_kind_of_file()

    return make


def survives(home, zygote, step, request):
    """Whether the daemon finished the request before its `step`th change. It runs afterwards."""
    zygote.start(home, kill_at=step)
    try:
        home.ask(request)
    except CcsdError as error:
        assert error.code == "unavailable"
        wait_for(lambda: not is_locked(home.locations))
        zygote.start(home)
        return False
    home.stop()  # it is still set to die
    zygote.start(home)
    return True


def assert_whole_in_one_place(home, session, files):
    state = home.ask(GetInfo(session.id)).state
    places = session.files(), session.files(home.data / "archive")
    assert places == ((files, {}) if state == "active" else ({}, files))
    assert not list((home.data / "journal").glob("*"))
    assert not [path for root in (home.claude, home.data / "archive") for path in root.rglob(".*")]
    return state


@pytest.mark.parametrize("request_type", [Archive, Restore])
def test_a_killed_move_leaves_the_session_whole_in_one_place(fresh_home, zygote, request_type):
    states = set()
    for step in itertools.count():
        home, session = fresh_home()
        files = session.files()
        if request_type is Restore:
            zygote.start(home)
            home.ask(Archive([session.id]))
            home.kill()
        is_done = survives(home, zygote, step, request_type([session.id]))
        states.add(assert_whole_in_one_place(home, session, files))
        home.kill()
        if is_done:
            break
    assert step > 20
    assert states == {"active", "archived"}


def test_recovery_leaves_a_session_that_was_opened_after_the_crash(make_home, zygote):
    for step in itertools.count():
        home = make_home()
        home.configure(NO_COPIES)
        session = home.session().turn().with_every_kind_of_file()
        zygote.start(home, kill_at=step)
        with pytest.raises(CcsdError):
            home.ask(Archive([session.id]))
        wait_for(lambda home=home: not is_locked(home.locations))
        if not session.path.exists():
            break
        job = session.files(home.data / "archive") | session.files()
        home.hold(session)
        files = job | session.turn("after the crash").files()
        zygote.start(home)
        assert assert_whole_in_one_place(home, session, files) == "active"
        home.kill()
    assert step > 10


def test_a_killed_keeper_ends_with_a_whole_copy(make_home, zygote):
    for step in itertools.count():
        home = make_home()
        session = home.session(quiet_for=40 * DAY).turn().subagent()
        zygote.start(home)
        home.settle()
        home.kill()
        files = session.turn("one more").file_history().files()
        zygote.start(home, kill_at=step, thread="keeping")
        is_done = wait_for(lambda home=home: _background_outcome(home)) == "done"
        home.kill()
        zygote.start(home)
        home.settle()
        home.kill()
        for area in ("projects", "file-history"):
            shutil.rmtree(home.claude / area)
        zygote.start(home)
        home.ask(Restore([session.id]))
        assert session.files() == files
        assert len(home.ask(ListSessions())) == 1
        home.kill()
        if is_done:
            break
    assert step > 5


def _background_outcome(home):
    try:
        return None if home.ask(GetStatus(), start=False).unfinished else "done"
    except CcsdError:
        return "killed"


def test_a_killed_restore_from_a_copy_can_be_repeated(make_home, zygote):
    template = make_home()
    session = template.session().turn().subagent().file_history()
    files = session.files()
    template.settle()
    template.stop()
    for step in itertools.count():
        home = make_home()
        shutil.copytree(template.data / "kept", home.data / "kept")
        is_done = survives(home, zygote, step, Restore([session.id]))
        state = home.ask(GetInfo(session.id)).state
        assert session.files(home.claude) == {"active": files, "expired": {}}[state]
        home.ask(Restore([session.id]))
        assert session.files(home.claude) == files
        home.kill()
        if is_done:
            break
    assert step > 20


def test_a_killed_relocation_can_be_repeated(make_home, zygote):
    for step in itertools.count():
        home = make_home()
        home.configure(NO_COPIES)
        session = home.session(home.path / "old").turn().subagent()
        before = session.path.read_bytes()
        request = Relocate(session.cwd, str(home.project))
        is_done = survives(home, zygote, step, request)
        if home.ask(GetInfo(session.id)).project != str(home.project):
            home.ask(request)
        (row,) = home.ask(ListSessions())
        assert row.project == str(home.project)
        transcript, subagent = sorted(tree(home.claude / "projects").items())
        assert transcript[1].startswith(before)
        assert subagent[0].startswith(transcript[0].removesuffix(".jsonl"))
        home.kill()
        if is_done:
            break
    assert step > 8


def test_a_killed_adoption_takes_all_of_a_session_or_none(make_home, zygote):
    for step in itertools.count():
        home = make_home()
        session = home.session().turn().subagent()
        files, ccs = tree(home.claude / "projects"), home.path / ".local/share/ccs"
        ccs.parent.mkdir(parents=True)
        (home.claude / "projects").rename(ccs)
        is_done = survives(home, zygote, step, Adopt())
        home.ask(GetStatus())
        assert (tree(ccs), tree(home.data / "archive/projects")) in ((files, {}), ({}, files))
        home.kill()
        if is_done:
            assert session.files(home.data / "archive")
            break
    assert step > 8


def test_a_killed_delete_can_be_finished(make_home, zygote):
    for step in itertools.count():
        home = make_home()
        session = home.session().turn("zebrafish plans").subagent("zebrafish")
        zygote.start(home)
        home.settle()
        home.stop()
        is_done = survives(home, zygote, step, Delete([session.id]))
        if home.ask(ListSessions()):
            home.ask(Delete([session.id]))
        home.settle()
        home.stop()
        assert not [name for name, content in tree(home.path).items() if b"zebrafish" in content]
        assert not list(home.data.rglob("*.zst"))
        if is_done:
            break
    assert step > 8


def test_a_killed_join_is_finished_and_leaves_no_stray_text(make_home, zygote):
    for step in range(12):
        home = make_home()
        home.configure(NO_COPIES)
        session = home.session().turn("zebrafish").subagent()
        whole = session.path.read_bytes()
        zygote.start(home)
        home.ask(Archive([session.id]))
        home.kill()
        whole += session.turn("later").path.read_bytes()
        zygote.start(home, kill_at=step, thread="housekeeping")
        wait_for(lambda home=home: _background_outcome(home))
        home.kill()
        age(home.claude, DAY)  # or the next daemon waits out the last one's writes
        zygote.start(home)
        home.settle()
        assert session.path.read_bytes() == whole
        assert len(holding(home.claude, b"zebrafish") + holding(home.data / "archive", b"")) == 1
        home.kill()


@pytest.mark.parametrize("way", ["registers", "execs"])
def test_a_session_that_is_opened_during_its_move_stays(home, zygote, way):
    home.configure(NO_COPIES)
    session = home.session().turn().subagent()
    files, claude = session.files(), home.path / "claude"
    claude.symlink_to(shutil.which("sleep"))
    shell = home.spawn("sh", "-c", f"read -r line; exec {claude} 600", stdin=subprocess.PIPE)
    zygote.start(home, pause_at=("os.link", session.path.name), thread="request")
    home.settle()
    archiving = home.spawn(CCSCTL, "archive", session.id)
    home.wait_until_paused()
    if way == "registers":
        home.hold(session)
    else:
        shell.stdin.close()
        wait_for(lambda: psutil.Process(shell.pid).name() == "claude")
    time.sleep(0.25)  # Claude Code needs longer than this to start
    home.daemon.send_signal(signal.SIGCONT)
    assert archiving.wait() == 1
    assert assert_whole_in_one_place(home, session, files) == "active"


def test_a_rename_is_done_once_whenever_the_daemon_dies(make_home, zygote):
    for step in itertools.count():
        home = make_home()
        home.configure(NO_COPIES)
        session = home.session().turn().name("before")
        other = home.session().turn("before")
        zygote.start(home, kill_at=step)
        pid = home.daemon.pid
        home.run("rename", "before", "after")
        assert [home.json("info", s.id)["name"] for s in (session, other)] == ["after", None]
        has_survived = home.daemon.pid == pid
        home.kill()
        if has_survived:
            break
    assert step > 1
