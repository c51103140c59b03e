"""Both sides of the platform seam. The macOS side runs here as far as it can without a Mac."""

import os
import subprocess
import sys
import threading
from datetime import UTC, datetime
from types import SimpleNamespace

import psutil
import pytest

from ccsd import files, project_files, system
from ccsd.catalog.processes import ClaudeFinder
from ccsd.daemon.watcher import Watcher


@pytest.fixture
def on_macos(monkeypatch):
    monkeypatch.setattr(system, "IS_MACOS", True)


def test_the_macos_start_token_is_the_start_in_utc(on_macos):
    process = psutil.Process()
    moment = datetime.strptime(system.start_token(process), "%c").replace(tzinfo=UTC)
    assert abs(moment.timestamp() - process.create_time()) <= 2


@pytest.mark.parametrize("is_macos", sorted({True, system.IS_MACOS}))
def test_a_terminal_opened_later_is_named_too(home, monkeypatch, is_macos):
    monkeypatch.setattr(system, "IS_MACOS", is_macos)
    detached = home.spawn(stdin=subprocess.DEVNULL, start_new_session=True)
    assert system.terminal_of(psutil.Process(detached.pid)) is None
    ours, theirs = os.openpty()
    process = home.spawn(preexec_fn=lambda: os.login_tty(theirs))
    assert system.terminal_of(psutil.Process(process.pid)) == os.ttyname(theirs)
    process.kill()
    os.close(ours)
    os.close(theirs)


def test_macos_paths_are_composed_and_its_pid_domain_is_one(on_macos):
    assert project_files.recorded_path("/cafe\u0301") == "/caf\u00e9"
    assert system.is_our_pid_domain("darwin")
    assert not system.is_our_pid_domain("linux:0:pid:[1]")


def test_macos_asks_the_drive_to_flush_and_settles_for_fsync(on_macos, monkeypatch):
    calls = []

    def refuse(descriptor, command):
        calls.append(command)
        raise OSError

    monkeypatch.setattr("fcntl.fcntl", refuse)
    monkeypatch.setattr("os.fsync", calls.append)
    system.sync(7)
    assert calls == [51, 7]


@pytest.mark.skipif(system.IS_MACOS, reason="needs /proc")
def test_linux_paths_stay_and_the_start_token_survives_an_odd_process_name(home):
    assert project_files.recorded_path("/cafe\u0301") == "/cafe\u0301"
    assert not system.is_our_pid_domain("darwin")
    (home.path / "a) b c").symlink_to("/bin/sleep")
    child = psutil.Process(home.spawn(home.path / "a) b c", "60").pid)
    ticks = (child.create_time() - psutil.boot_time()) * os.sysconf("SC_CLK_TCK")
    assert abs(int(system.start_token(child)) - ticks) <= 100


def test_on_macos_a_batch_shares_one_flush_for_each_drive(monkeypatch, tmp_path, other_file_system):
    calls = []
    monkeypatch.setattr(system, "IS_MACOS", True)
    monkeypatch.setattr(system.fcntl, "fcntl", lambda _, command: calls.append(command))
    with system.sharing_syncs():
        for folder in (tmp_path, tmp_path, tmp_path, other_file_system):
            files.sync(folder)
    barrier, flush = 85, 51
    assert calls == [barrier, barrier, barrier, flush, barrier, flush]


def test_a_command_line_that_psutil_cannot_read_hides_no_claude_code(home, monkeypatch):
    def fail(_process):
        raise SystemError(
            "<built-in function proc_cmdline> returned a result with an exception set"
        )

    process = home.unregistered_claude()
    monkeypatch.setattr(psutil.Process, "cmdline", fail)
    monkeypatch.setattr(psutil.Process, "environ", fail)
    home.session().turn()
    found = ClaudeFinder(home.claude).unregistered(set(), afresh=True)
    assert process.pid in [each.pid for each in found]


def test_events_that_fsevents_dropped_lead_to_a_rescan(on_macos, monkeypatch, home):
    """watchdog's own Python code runs, on a stand-in for its C module."""
    callbacks, lost = [], threading.Event()

    class Stream(threading.Event):
        stop = threading.Event.set

        def __init__(self, paths, latency):
            super().__init__()

        def run(self, callback, on_start):
            callbacks.append(callback)
            on_start()
            self.wait()

    class NativeEvent(SimpleNamespace):
        def __init__(self, path, inode, flags, event_id):
            super().__init__(path=path, inode=inode)

        def __getattr__(self, flag):
            return False

    native = SimpleNamespace(Stream=Stream, NativeEvent=NativeEvent)
    monkeypatch.setitem(sys.modules, "_watchdog_fsevents", native)
    watcher = Watcher(str(home.claude), print, print, lost.set)
    watcher.start()
    try:
        lost.clear()
        must_scan_and_user_dropped = 0x3
        callbacks[0]([str(home.claude / "projects")], [0], [must_scan_and_user_dropped], [1])
        assert lost.wait(20)
    finally:
        watcher.stop()


def test_time_machine_is_told_to_skip_the_cache(on_macos, monkeypatch, tmp_path):
    calls = []
    monkeypatch.setattr(
        system, "_libc", lambda: SimpleNamespace(setxattr=lambda *a: calls.append(a))
    )
    system.keep_out_of_backups(tmp_path / "cache/CACHEDIR.TAG")
    ((folder, name, value, size, *_),) = calls
    assert folder == bytes(tmp_path / "cache") and name.endswith(b"com_apple_backup_excludeItem")
    assert value.startswith(b"bplist00_\x10\x11com.apple.backupd") and size == 61  # as tmutil's
