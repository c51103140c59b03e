import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.home import tree, wait_for
from tests.support.losses import pass_time, purge, remove, sweep
from tests.support.mounts import start_with_mounts
from tests.support.transcripts import DAY, age


def test_a_swept_session_is_expired_and_comes_back_byte_for_byte(home):
    session = home.session(quiet_for=40 * DAY).turn().with_every_kind_of_file().name("kept")
    files = session.files()
    assert home.json("status", "--wait")["keeping"]["protected"] == 1
    sweep(home, session)
    assert [(row["id"], row["state"]) for row in home.json("find")] == [(session.id, "expired")]
    wait_for(lambda: home.json("status")["keeping"]["saved_from_cleanup"] == 1)
    pass_time(home, 400)
    shutil.rmtree(home.data / "cache")
    home.settle()
    assert home.json("restore", "--all") == []
    home.run("restore", "kept")
    assert session.files() == files
    assert all(time.time() - (home.claude / name).stat().st_mtime < 100 for name in files)
    assert home.json("status", "--wait")["keeping"]["protected"] == 1


def test_the_recipes_in_the_manual_bring_a_session_back_without_ccsd(home):
    if not shutil.which("zstd"):
        pytest.skip("needs zstd")
    manual = (Path(__file__).parents[2] / "docs" / "storage.md").read_text()
    prepare, unarchive, unpack, touch = manual.split("```sh\n")[1].split("```")[0].split("\n\n")
    session = home.session().turn(os.urandom(800_000).hex()).subagent().large_result("whole")
    files = session.files()
    home.settle()
    home.run("archive", session.id)
    home.stop()
    env = home.env | {"D": str(home.data), "F": session.path.parent.name, "ID": session.id}
    for recipe in (unarchive, unpack):
        shutil.rmtree(home.claude / "projects")
        subprocess.run(["sh", "-ec", f"{prepare}\n{recipe}\n{touch}"], env=env, check=True)
        assert session.files() == files


def test_side_files_that_the_cleanup_took_stay_in_the_copy(home):
    session = home.session().turn().large_result("whole output").file_history()
    home.settle()
    taken = {name: content for name, content in session.files().items() if "jsonl" not in name}
    for name in taken:
        (home.claude / name).unlink()
    session.turn("later")
    home.settle()
    assert "2 of its side files" in home.run("restore", session.id).stdout
    assert taken.items() < session.files().items()


def test_a_linked_subagent_is_kept_by_its_content(sample_home):
    (link,) = sample_home.claude.glob("projects/*/c7744c8e*/subagents/*.jsonl")
    content = link.read_bytes()
    sample_home.settle()
    shutil.rmtree(sample_home.claude / "projects")
    sample_home.run("restore", "c7744c8e")
    assert link.read_bytes() == content


def test_appending_to_one_session_rewrites_no_other(home):
    busy, idle = home.session().turn(), home.session().turn()
    home.settle()
    stamps = {path: path.stat().st_ino for path in home.data.glob(f"kept/*/{idle.id}/*")}
    files = busy.turn("more").files()
    home.settle()
    assert stamps == {path: path.stat().st_ino for path in stamps}
    sweep(home, busy)
    home.run("restore", busy.id)
    assert busy.files() == files


@pytest.mark.parametrize("replacement", ["stub", "other"])
def test_a_cut_or_replaced_transcript_never_replaces_its_copy(home, replacement):
    session = home.session().turn("precious").turn().subagent()
    full = session.path.read_bytes()
    home.settle()
    session.path.unlink() if replacement == "other" else session.path.write_bytes(b"")
    other = home.session(id=session.id)
    present = (other.turn("x" * 5000) if replacement == "other" else session.name("stub")).files()
    home.settle()
    assert "fuller copy" in home.json("info", session.id)["kept"]
    (change,) = home.json("restore", session.id)
    assert session.files() == present
    assert session.path.with_stem(change["id"]).read_bytes() == full
    assert home.json("info", change["id"])["subagents"] == 1


def test_a_purged_session_is_trashed_for_seven_days(home):
    session = home.session().turn().name("zebrafish")
    home.settle()
    purge(home, session)
    assert home.ids("list") == home.ids("find") == []
    assert home.ids("list", "--state", "trashed") == [session.id]
    pass_time(home, 6)
    home.settle()
    assert home.state(session) == "trashed"
    pass_time(home, 2)
    home.settle()
    assert home.ids("list", "--state", "trashed") == []
    assert not list(home.data.glob("kept/*"))
    assert not [name for name, content in tree(home.data).items() if b"zebrafish" in content]


def test_a_trashed_session_can_be_restored(home):
    session = home.session().turn()
    files = session.files()
    home.settle()
    purge(home, session)
    home.run("restore", session.id)
    assert session.files() == files
    home.settle()
    sweep(home, session)  # the purge's marker is still there
    assert home.state(session) == "expired"


def test_a_young_session_that_a_short_retention_swept_is_expired(home):
    session = home.session(quiet_for=3 * DAY).turn()
    home.settle()
    remove(home, session)
    assert home.state(session) == "expired"
    (home.claude / ".last-cleanup").write_text("now")
    wait_for(lambda: home.json("status")["keeping"]["saved_from_cleanup"] == 1)


@pytest.mark.parametrize("loss", ["one", "many", "folder", "projects", "while down"])
def test_a_loss_without_a_purge_marker_is_named_and_never_erased(home, loss):
    sessions = [home.session().turn() for _ in range(5 if loss == "many" else 1)]
    home.settle()
    if loss == "while down":
        home.stop()
    if loss in ("folder", "projects"):
        shutil.rmtree(sessions[0].path.parent if loss == "folder" else home.claude / "projects")
    for session in sessions:
        session.path.unlink(missing_ok=True)
        home.run("list")
    wait_for(lambda: sessions[0].id[:8] in home.run("status").stdout)
    pass_time(home, 30)
    home.settle()
    assert {home.state(session) for session in sessions} == {"expired"}


def test_a_transcript_that_moves_to_another_folder_is_not_lost(home):
    session = home.session().turn()
    home.settle()
    moved = home.session(home.path / "other", id=session.id)
    moved.path.parent.mkdir()
    session.path.rename(moved.path)
    moved.note("relocated", relocatedCwd=moved.cwd)
    home.settle()
    assert [(s["project"], s["state"]) for s in home.json("list", "--all")] == [
        (moved.cwd, "active")
    ]
    assert [path.parent.name for path in home.data.glob("kept/*/*")] == [moved.path.parent.name]


@pytest.mark.parametrize("damage", ["flip", "cut"])
def test_a_damaged_copy_is_reported_and_not_restored(home, damage):
    session = home.session().turn(os.urandom(4000).hex())
    home.settle()
    home.stop()
    (copy,) = home.data.rglob("*.zst")
    content = bytearray(copy.read_bytes())
    content[2000] ^= 0xFF
    copy.write_bytes(content if damage == "flip" else content[:1000])
    sweep(home, session)
    assert "is damaged" in home.run("restore", session.id, code=1).stderr
    assert session.files() == {}
    assert "damaged" in home.run("status").stdout


def test_a_damaged_manifest_loses_nothing(home):
    session = home.session().turn().with_every_kind_of_file()
    files = session.files()
    home.settle()
    home.stop()
    sweep(home, session)
    next(home.data.rglob("manifest.json")).write_bytes(b"\0" * 50)
    home.run("restore", session.id)
    assert session.files() == files


@pytest.mark.parametrize(
    ("settings", "retention", "expected"),
    [
        ("enabled = false", 30, set()),
        ("", 7, set()),
        ("enabled = true", 7, {"app", "secret", "old"}),
        ('exclude = ["~/secret"]', 30, {"app", "old"}),
        ('exclude = ["sec*"]', 30, {"app", "old"}),
        ("max_age_days = 10", 30, {"app", "secret"}),
    ],
)
def test_settings_choose_what_is_kept(home, settings, retention, expected):
    home.configure(f"[keep]\n{settings}")
    (home.claude / "settings.json").write_text(json.dumps({"cleanupPeriodDays": retention}))
    names = {
        home.session().turn().id: "app",
        home.session(home.path / "secret" / "sub").turn().id: "secret",
        home.session(began=20 * DAY).turn().id: "old",
    }
    status = home.json("status", "--wait")
    assert {names[path.name] for path in home.data.glob("kept/*/*")} == expected
    assert bool(status["keeping"]["off_because"]) == (not expected)


def test_keeping_pauses_on_a_nearly_full_disk(home):
    small = home.session(quiet_for=DAY).turn()
    home.session().turn(os.urandom(2_000_000).hex())
    root = start_with_mounts(home, small=home.data / "kept")
    assert "disk is nearly full" in home.run("status", "--wait").stdout
    kept = root / home.data.relative_to("/") / "kept"
    assert [path.name for path in kept.glob("*/*")] == [small.id]


def test_a_read_only_store_is_named(home):
    session = home.session().turn()
    age(session.path, DAY)
    start_with_mounts(home, read_only=home.data / "kept")
    assert "Read-only file system" in home.run("status", "--wait").stdout


def test_an_old_purge_does_not_speak_for_a_session_put_back_from_a_backup(home):
    session = home.session(quiet_for=20 * DAY).turn()
    home.settle()
    shutil.copytree(session.path.parent, home.path / "backup")
    purge(home, session)
    home.stop()
    shutil.copytree(home.path / "backup", session.path.parent)
    home.settle()
    home.stop()
    sweep(home, session)
    assert home.state(session) == "expired"


def test_a_purge_takes_the_earlier_copy_too(home):
    session = home.session().turn().turn()
    home.settle()
    session.path.unlink()
    home.session(id=session.id).turn("replacement")
    home.settle()
    purge(home, session)
    assert home.ids("list") == []
    assert len(home.ids("list", "--state", "trashed")) == 2


def test_a_loss_shows_even_if_the_id_lives_on_in_another_folder(home):
    lost = home.session().turn("precious")
    home.session(home.path / "other", id=lost.id).turn("namesake")
    home.settle()
    lost.path.unlink()
    home.settle()
    rows = {(row["title"], row["state"]) for row in home.json("list", "--all")}
    assert rows == {("precious", "expired"), ("namesake", "active")}


def test_odd_side_files_are_kept_and_archived(home):
    session = home.session().turn().subagent().job()
    session.write(b"x", home.claude / "jobs" / session.id[:8] / os.fsdecode(b"caf\xe9.txt"))
    (session.side / "subagents").rename(home.path / "elsewhere")
    (session.side / "subagents").symlink_to(home.path / "elsewhere")
    files = session.files()
    assert home.json("status", "--wait")["problems"] == []
    assert len(list(home.data.rglob("*.zst"))) == 4
    home.run("archive", session.id)
    home.run("restore", session.id)
    assert session.files() == files


def test_a_copy_that_lacks_the_newest_turns_says_so(home):
    session = home.session().turn()
    home.settle()
    home.hold(session)
    session.turn("copied")
    home.settle()
    assert home.json("info", session.turn("newest").id)["messages"] == 6
    session.path.unlink()
    assert "lacks the last" in home.json("info", session.id)["kept"]
    assert "lacks the last" in home.run("restore", session.id).stdout


@pytest.mark.parametrize("has_manifest", [True, False])
def test_a_damaged_side_file_is_named_and_does_not_hold_back_the_transcript(home, has_manifest):
    session = home.session().turn().file_history()
    home.settle()
    home.stop()
    sweep(home, session)
    next(home.data.glob("kept/*/*/file-history/*/*.zst")).write_bytes(b"junk")
    if not has_manifest:
        next(home.data.rglob("manifest.json")).unlink()
    assert "is damaged" in home.run("restore", session.id).stdout
    assert len(session.files()) == 1
