import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from ccsctl.daemon_process import is_locked
from ccsctl.service.managers import installed_service
from ccsd.protocol.changes import Archive
from ccsd.snapshots.receipts import Receipts
from tests.support.home import tree, wait_for
from tests.support.losses import purge
from tests.support.transcripts import DAY, age


def left(steps):
    return {step["part"]: step["detail"] for step in steps if step["outcome"] == "left"}


def expired_session(home):
    session = home.session().turn("the only copy").subagent()
    content = session.files()
    home.settle()
    home.stop()
    session.path.unlink()
    shutil.rmtree(session.side)
    return session, content


def test_install_archive_uninstall_leaves_every_byte_as_it_was(home, manager, claude):
    full = home.session().turn().with_every_kind_of_file()
    still_open = home.session().turn()
    original = home.session().turn()
    original.continue_in(original.copy()).turn("and on")
    home.hold(still_open)
    before = tree(home.claude)

    home.run("install")
    home.run("archive", full.id, still_open.id)
    home.settle()
    assert not full.path.exists() and not original.path.exists()
    said = home.run("uninstall").stdout

    assert "restored 2 sessions and cancelled 1 pending archive" in said
    assert tree(home.claude) == before
    assert not Path(home.locations.root).exists()
    assert not installed_service(home.locations) and claude.plugins == {}
    wait_for(lambda: not manager.is_active)
    assert len(manager.runs) == 1 and "uninstall" in said.splitlines()[-1]


def test_real_transcripts_come_back_though_dedupe_is_at_work(home):
    home.copy_samples()
    session = home.session().turn()
    before = tree(home.claude)
    home.ask(Archive([session.id]))
    home.run("uninstall")
    assert tree(home.claude) == before and not Path(home.locations.root).exists()


def test_nothing_is_removed_if_a_session_cannot_go_back(home, systemctl, claude):
    session = home.session().turn().large_result("ours")
    home.run("install")
    home.ask(Archive([session.id]))
    session.write(b"another file", session.side / "tool-results" / "b1.txt")
    archived = tree(home.data / "archive")
    said = home.run("uninstall", code=1).stderr
    assert "nothing was removed" in said and session.id[:8] in said
    assert tree(home.data / "archive") == archived
    assert installed_service(home.locations) and "plugin" in claude.plugins
    assert is_locked(home.locations)


def test_an_unsettled_move_stops_it(home):
    (home.data / "journal").mkdir(parents=True)
    (home.data / "journal" / "move.json").write_text("{")
    assert "move.json did not go back" in home.run("uninstall", code=1).stderr
    assert (home.data / "journal" / "move.json").exists()


def test_an_expired_session_stays_and_a_later_start_finds_it(home):
    spare = home.session().turn()
    session, content = expired_session(home)
    assert "1 expired session" in left(home.json("uninstall"))["copies"]
    assert [path.name for path in home.data.glob("kept/*/*")] == [session.id]
    assert sorted(path.name for path in home.data.iterdir()) == ["format", "home", "kept"]
    assert spare.path.exists()

    assert "copies" not in left(home.json("uninstall", "--restore-expired"))
    assert session.files() == content and not home.data.exists()


def test_only_copies_are_erased_only_on_a_confirmed_request(home):
    expired_session(home)
    kept = tree(home.data / "kept")
    assert "--yes" in home.run("uninstall", "--erase-copies", code=1).stderr
    home.run("uninstall", "--erase-copies", input="n\n", code=1)
    assert tree(home.data / "kept") == kept
    assert "erased 1 expired session" in home.run("uninstall", "--erase-copies", "-y").stdout
    assert not home.data.exists()


def test_the_trash_is_neither_restored_nor_erased(home):
    session = home.session().turn()
    home.settle()
    purge(home, session)
    assert home.state(session) == "trashed"
    assert "1 trashed session" in left(home.json("uninstall", "--restore-expired"))["copies"]
    assert not session.path.exists() and any(home.data.glob(f"kept/*/{session.id}/*.zst"))


def lose_side_file(home, session):
    (session.side / "tool-results" / "b1.txt").unlink()


def cut_transcript(home, session):
    session.path.write_bytes(session.path.read_bytes().splitlines(keepends=True)[0])


def replace_side_file(home, session):
    (session.side / "tool-results" / "b1.txt").write_text("a later version")
    age(session.side, DAY)
    home.settle()
    assert any(home.data.rglob("*.earlier"))
    home.stop()


def crash_before_the_manifest(home, session):
    (manifest,) = home.data.glob("kept/*/*/manifest.json")
    older, shorter = manifest.read_bytes(), session.path.read_bytes()
    session.turn("only the copy will have this")
    home.settle()
    home.stop()
    manifest.write_bytes(older)
    session.path.write_bytes(shorter)


def make_manifest_newer(home, session):
    (manifest,) = home.data.glob("kept/*/*/manifest.json")
    manifest.write_text('{"format": 99}')


@pytest.mark.parametrize(
    "mishap",
    [
        lose_side_file,
        cut_transcript,
        replace_side_file,
        crash_before_the_manifest,
        make_manifest_newer,
    ],
)
def test_a_copy_that_has_more_than_the_claude_home_stays(home, mishap):
    session = home.session().turn().large_result("long output")
    home.settle()
    home.stop()
    mishap(home, session)
    kept = tree(home.data / "kept")
    assert "1 session" in left(home.json("uninstall"))["copies"]
    assert tree(home.data / "kept") == kept != {}


def test_the_copy_of_a_session_that_has_grown_or_moved_is_spare(home):
    grown, moved = home.session().turn(), home.session().turn()
    home.settle()
    home.stop()
    grown.turn("more")
    (home.claude / "projects" / "-elsewhere").mkdir()
    moved.path.rename(home.claude / "projects" / "-elsewhere" / moved.path.name)
    home.run("uninstall")
    assert not home.data.exists()


def test_what_ccsd_did_not_make_is_left_and_named(home):
    home.configure("dedupe = true")
    session = home.session().turn()
    home.ask(Archive([session.id]))
    foreign = [home.data / name for name in ("notes.txt", "archive/notes.txt", "kept/notes.txt")]
    for path in foreign:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    said = home.run("uninstall").stdout
    assert all(path.read_text() == "mine" for path in foreign)
    for named in (foreign[0], home.data / "archive", foreign[2], home.locations.settings):
        assert f" {named}\n" in said


def test_files_that_lay_in_folders_named_like_ours_stay(home, claude):
    names = """cache/a.bin marks/pending/a.txt imports/a.csv snapshots/projects/a.dump
        marketplace/a.txt marketplace/plugins/b/a.txt kept/photos/2020/a.jpg""".split()
    for name in names:
        (home.data / name).parent.mkdir(parents=True, exist_ok=True)
        (home.data / name).write_text("mine")
    (home.data / "empty").mkdir()
    session = home.session().turn()
    home.run("install")
    home.settle()
    home.run("export", session.id, "-o", home.path / "shared.json")
    home.run("import", home.path / "shared.json")
    home.ask(Archive([session.id]))
    Receipts(str(home.data)).add(
        SimpleNamespace(project="/p", id="s", draft=SimpleNamespace(session_id="i", items=[]))
    )
    said = home.run("uninstall", "--erase-copies", "--yes").stdout
    ours = {"format": b"2\n", "home": bytes(home.claude) + b"\n"}
    assert tree(home.data) == dict.fromkeys(names, b"mine") | ours
    assert (home.data / "empty").is_dir()
    for name in ("cache", "marks", "imports", "snapshots", "marketplace", "kept/photos"):
        assert f" {home.data / name}\n" in said


def test_a_transcript_that_goes_during_the_uninstall_keeps_its_copy(home):
    session = home.session().turn()
    home.settle()
    cleanup = f"__import__('pathlib').Path({str(session.path)!r}).unlink(missing_ok=True)"
    home.stand_in("claude", f"{cleanup}; print('[]')")
    assert "1 expired session" in left(home.json("uninstall"))["copies"]
    assert any(home.data.glob(f"kept/*/{session.id}/*.zst"))


def test_a_linked_side_folder_and_a_file_without_messages_go_back(home):
    linked, silent = home.session().turn().large_result("long"), home.session().name("a name")
    linked.side.rename(home.path / "elsewhere")
    linked.side.symlink_to(home.path / "elsewhere")
    home.settle()
    before = tree(home.claude), tree(home.path / "elsewhere")
    home.ask(Archive([linked.id]))
    home.stop()
    silent.path.rename(home.data / "archive" / silent.path.relative_to(home.claude))
    home.run("uninstall")
    assert (tree(home.claude), tree(home.path / "elsewhere")) == before
    assert linked.side.is_symlink() and not home.data.exists()


def test_another_claude_home_keeps_its_data_and_its_daemon(home, make_home):
    other = make_home(path=home.path, CLAUDE_CONFIG_DIR=str(home.path / "work"))
    try:
        theirs = other.session().turn()
        other.ask(Archive([theirs.id]))
        home.run("install")
        archived, pid = tree(other.data / "archive"), other.daemon.pid
        home.run("uninstall")
        assert not home.data.exists()
        assert tree(other.data / "archive") == archived != {}
        assert other.json("status")["pid"] == pid
    finally:
        other.stop()


def test_a_dry_run_changes_nothing_and_starts_nothing(home, systemctl, claude):
    session = home.session().turn()
    home.run("install")
    home.settle()
    home.ask(Archive([session.id]))
    home.stop()
    before = tree(home.data), tree(home.claude), claude.plugins
    steps = home.json("uninstall", "--dry-run", "--erase-copies")
    assert [step["part"] for step in steps] == ["sessions", "plugin", "service", "data", "program"]
    assert "restore 1 session" in steps[0]["detail"]
    assert (tree(home.data), tree(home.claude), claude.plugins) == before
    assert installed_service(home.locations) and not is_locked(home.locations)


def test_with_nothing_installed_it_leaves_nothing(home):
    home.run("uninstall")
    assert not Path(home.locations.root).exists()


def test_an_unreachable_manager_and_a_failing_client(home, systemctl, claude):
    home.run("install")
    (systemctl.state / "unreachable").touch()
    (claude.state / "client-fails").touch()
    assert "claude plugin marketplace remove ccsd" in home.run("uninstall", code=1).stderr
    wait_for(lambda: not systemctl.is_active)
    assert not installed_service(home.locations) and (home.data / "marketplace").is_dir()


def test_the_short_form_of_ccs_asks_before_it_removes_ccsd(home):
    session = home.session().turn()
    home.run("archive", session.id)
    assert "not ccs" in home.run("--uninstall", code=1).stderr
    home.run("--uninstall", input="n\n", code=1)
    assert home.state(session) == "archived"
    home.run("--uninstall", input="y\n")
    assert session.path.exists()
