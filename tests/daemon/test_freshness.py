"""A query sees every complete record written before it began, whatever happened to the watches."""

import os
import shutil
import signal
import time
from pathlib import Path

import pytest

from ccsd.protocol.sessions import FindSessions, GetInfo, ListSessions
from tests.support.home import wait_for
from tests.support.transcripts import line


def names(home):
    return {row.name for row in home.ask(FindSessions()) if row.state == "active"}


def test_the_very_next_query_sees_a_rename_and_a_new_session(home):
    sessions = [home.session().turn() for _ in range(60)]
    client = home.spawn()
    home.run("start")
    for number, session in enumerate(sessions):
        home.hold(session, client)
        session.name(f"name {number}")
        assert f"name {number}" in names(home)
        home.session(home.path / f"p{number % 7}").turn().name(f"new {number}")
        assert f"new {number}" in names(home)


def test_a_torn_record_counts_once_it_is_complete(home):
    session = home.session().turn()
    record = line({"type": "custom-title", "customTitle": "whole"})
    session.write(record[:20])
    assert names(home) == set()
    session.write(record[20:])
    assert names(home) == {"whole"}
    assert home.ask(GetInfo(session.id)).damage.damaged_lines == 0


@pytest.mark.parametrize("new_name", ["x", "same", "a much longer name than before"])
def test_a_rewritten_file_is_read_again(home, new_name):
    session = home.session().name("name").turn()
    assert names(home) == {"name"}
    session.path.write_bytes(session.path.read_bytes().replace(b'"name"', f'"{new_name}"'.encode()))
    assert names(home) == {new_name}


def test_a_claude_home_that_does_not_exist_yet(home):
    shutil.rmtree(home.claude)
    assert home.ids("list", "--all") == []
    assert not home.claude.exists()
    (home.claude / "sessions").mkdir(parents=True)
    home.session().turn().name("first")
    assert names(home) == {"first"}
    wait_for(lambda: home.json("status")["watching"] == "events")


@pytest.mark.parametrize("way", ["removed", "replaced", "symlinked"])
def test_projects_can_be_swapped_under_the_daemon(home, way):
    home.session().turn().name("before")
    home.settle()
    projects = home.claude / "projects"
    shutil.rmtree(projects) if way == "removed" else projects.rename(home.path / "old")
    if way == "symlinked":
        (home.path / "real").mkdir()
        projects.symlink_to(home.path / "real")
    after = home.session().turn().name("after")
    assert names(home) == {"after"}
    # With no query to prompt it, only a live watch gets the next session its copy.
    home.settle()
    later = home.session().turn()
    wait_for(lambda: list(home.data.glob(f"kept/*/{later.id}")))
    assert home.state(after) == "active"


def test_an_overflow_of_events_while_the_daemon_is_stopped(home):
    limit = Path("/proc/sys/fs/inotify/max_queued_events")
    if not limit.exists():
        pytest.skip("needs inotify")
    sessions = [home.session().turn() for _ in range(100)]
    home.settle()
    home.daemon.send_signal(signal.SIGSTOP)
    try:
        for number in range(int(limit.read_text()) + 100):
            os.utime(sessions[number % 2].path, (1, 1))
        for number, session in enumerate(sessions):
            session.name(f"name {number}")
    finally:
        home.daemon.send_signal(signal.SIGCONT)
    wait_for(lambda: len(names(home)) == len(sessions))


def test_a_restart_reads_only_what_changed(home):
    if not hasattr(home.run("start") and home.daemon, "io_counters"):
        pytest.skip("needs I/O counters")
    session = home.session().turn("x" * 40_000_000)
    home.settle()
    home.stop()
    home.hold(session)  # or all of it would be compared with its copy
    session.name("while it was down")
    assert names(home) == {"while it was down"}
    assert home.daemon.io_counters().read_chars < 30_000_000


def test_a_corrupt_catalog_file_is_rebuilt(sample_home):
    before = sample_home.ask(ListSessions())
    sample_home.stop()
    path = sample_home.data / "cache" / "catalog"
    path.write_bytes(path.read_bytes().replace(b"migration", b"MIGRATION"))
    assert sample_home.ask(ListSessions()) == before


def test_a_large_home_is_read_in_parallel_with_the_same_result(home):
    sessions = [home.session().turn("x" * 9_000_000).name(f"n{n}") for n in range(8)]
    home.configure("[keep]\nenabled = false")
    assert {(row.id, row.messages) for row in home.ask(FindSessions())} == {
        (s.id, 2) for s in sessions
    }
    home.kill()


def test_a_folder_that_is_moved_away_is_noticed_without_a_query(home):
    home.session().turn()
    home.settle()
    time.sleep(1.5)  # until no event is left that would make the daemon look
    (home.claude / "projects").rename(home.path / "old")
    later = home.session().turn()
    wait_for(lambda: list(home.data.glob(f"kept/*/{later.id}")))
