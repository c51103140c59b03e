"""Rewrites, damage and merges beside sync: no turn or key is lost, and nothing deleted returns."""

import shutil
from contextlib import contextmanager

from ccsd.protocol.changes import Delete
from ccsd.store.merging import merge
from tests.support.machines import carry_on, history, sync


@contextmanager
def offline(machines):
    away = machines.target.rename(machines.target.with_name("away"))
    yield
    away.rename(machines.target)


def test_a_deletion_is_taken_back_only_for_the_turns_that_return(pair):
    laptop, desk = pair
    titled, imported = laptop.session().turn("pelican"), laptop.session().turn("one")
    start = imported.path.read_bytes()
    imported.turn("two")
    sync(laptop, desk)
    for session in (titled, imported):
        carry_on(desk, session.id)
    sync(desk)
    laptop.ask(Delete([titled.id, imported.id], force=True))
    sync(laptop)
    titled.name("written afterwards")
    imported.path.write_bytes(start)
    sync(laptop, desk, laptop)
    assert [prompts for prompts in history(laptop) if prompts] == [["one"]]
    assert [machine.sessions for machine in sync(laptop).machines] == [1, 0]


def test_a_transcript_without_its_start_does_not_replace_the_whole_one(machines):
    laptop = machines.add("laptop")
    session = laptop.session().turn("one")
    start = session.path.stat().st_size
    session.turn("two")
    sync(laptop)
    laptop.stop()
    shutil.rmtree(laptop.data / "kept")
    session.path.write_bytes(session.path.read_bytes()[start:])
    sync(laptop)
    assert history(laptop) == [["one", "two"], ["two"]]
    session.turn("three")
    sync(laptop, new := machines.add("new"))
    assert history(laptop) == history(new) == [["one", "two"], ["two", "three"]]


def test_files_that_a_late_deletion_took_from_a_later_version_are_sent_again(machines, pair):
    laptop, desk = pair
    session = laptop.session().turn("one").subagent()
    sync(laptop, desk)
    carry_on(desk, session.id)
    sync(desk)
    desk.stop()
    before = machines.files()
    session.turn("two")
    sync(laptop)
    laptop.stop()
    late = {path: path.read_bytes() for path in machines.files().keys() - before.keys()}
    for path in late:
        path.unlink()
    desk.ask(Delete([session.id], force=True))
    sync(desk)
    for path, content in late.items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    assert sync(laptop, desk).missing_files == 0
    assert len(carry_on(desk, session.id).files()) == 2


def test_damaged_settings_cost_neither_the_key_nor_a_deletion(machines, tmp_path):
    laptop = machines.add("laptop")
    doomed = laptop.session().turn("pelican")
    laptop.session().turn("heron")
    sync(laptop)
    laptop.stop()
    (laptop.data / "sync/settings.json").write_text("{")
    laptop.ask(Delete([doomed.id], force=True))
    assert "another backup" in laptop.run("sync", "init", tmp_path / "other", code=1).stderr
    sync(machines.add("laptop", laptop))
    assert history(laptop) == [["heron"]]
    assert not any(doomed.id in name for name in machines.names())


def test_what_a_crash_left_under_way_goes_also_while_offline(machines):
    laptop = machines.add("laptop")
    session = laptop.session().turn("pelican")
    sync(laptop)
    laptop.stop()
    shutil.copytree(laptop.data / "kept", laptop.data / "sync/work")
    with offline(machines):
        laptop.ask(Delete([session.id], force=True))
        assert list(laptop.data.rglob(f"{session.id}*.zst")) == []


def test_uninstall_carries_the_last_deletion_or_says_that_it_could_not(machines):
    laptop = machines.add("laptop")
    session = laptop.session().turn()
    sync(laptop)
    with offline(machines):
        laptop.ask(Delete([session.id], force=True))
        assert "deleted sessions in the backup" in laptop.run("uninstall").stdout
    assert "deleted sessions" not in laptop.run("uninstall").stdout
    assert not any(session.id in name for name in machines.names())


def test_merging_two_stores_takes_sync_along_and_overwrites_no_key(machines, tmp_path):
    laptop = machines.add("laptop")
    doomed = laptop.session().turn("pelican")
    laptop.session().turn("heron")
    sync(laptop)
    with offline(machines):
        laptop.ask(Delete([doomed.id], force=True))
        laptop.stop()
    (other := tmp_path / "other-store").mkdir()
    shutil.move(laptop.data / "sync", other)
    merge(other, laptop.data)
    assert not (other / "sync").exists()
    sync(laptop)
    assert history(laptop) == [["heron"]]

    laptop.stop()
    (other / "sync").mkdir()
    (other / "sync/key").write_text("of a second backup")
    merge(other, laptop.data)
    assert (other / "sync/key").exists()
    assert (laptop.data / "sync/key").read_text().strip() == machines.key
