"""What stays in the backup, what leaves it, and what a bad target can do."""

import json
import os
import shutil
import time

import pyzstd

from ccsd.claude.summary import digest
from ccsd.protocol.changes import Delete
from tests.support import losses
from tests.support.home import holding
from tests.support.machines import carry_on, history, rows, sync
from tests.support.transcripts import DAY


def test_only_what_changed_travels(machines):
    laptop = machines.add("laptop")
    session, _ = (laptop.session().turn().with_every_kind_of_file() for _ in range(2))
    sync(laptop)
    before, names = machines.files(), machines.names()
    laptop.stop()
    sync(laptop)
    assert machines.files() == before
    session.turn()
    sync(laptop)
    new = sorted(name.rpartition("/")[2][:36] for name in {*machines.names()} - {*names})
    assert len(new) == 2 and new[0] == session.id and new[1].startswith("index")
    for _ in range(3):
        session.turn()
        sync(laptop)
    assert sum(name.endswith(".jsonl.zst") for name in machines.names()) == 3


def test_the_digests_in_a_backup_never_change():
    assert digest("11111111-0000-4000-8000-000000000000") == 0xD324D3D895CB8516


def test_a_deletion_reaches_every_copy_but_no_later_turn(machines, pair):
    laptop, desk = pair
    third = machines.add("third")
    doomed, branched = laptop.session().turn("pelican").subagent(), laptop.session().turn("heron")
    sync(laptop, desk, third)
    assert third.ids("search", "pelican") == [doomed.id]
    for session in (doomed, branched):
        carry_on(desk, session.id)
    branched.turn("stork")
    result = desk.ask(Delete([doomed.id, branched.id]))
    assert "the Claude home of laptop" in result.may_remain_in
    assert history(desk) == []
    sync(desk, third)
    assert not any(doomed.id in name for name in machines.names())  # the laptop may be gone
    assert history(third) == [] and holding(third.data, b"pelican") == []
    assert not any(third.data.glob("sync/machines/*/files/*"))

    assert sync(laptop).deleted_elsewhere == [doomed.id] and doomed.path.exists()
    assert doomed.id[:8] in laptop.run("status").stdout
    sync(desk, third)
    assert history(desk) == history(third) == [["heron", "stork"]]
    assert not any(doomed.id in name for name in machines.names())


def test_a_purge_leaves_the_backup_and_a_cleanup_does_not(machines, pair):
    laptop, desk = pair
    purged = laptop.session(laptop.path / "old").turn("pelican")
    expired = laptop.session(quiet_for=40 * DAY).turn("heron")
    sync(laptop, desk)
    losses.purge(laptop, purged)
    expired.path.unlink()
    sync(laptop, desk)
    assert history(desk) == [["heron"]]
    assert not any(purged.id in name for name in machines.names())
    laptop.run("restore", purged.id)
    sync(laptop, desk)
    assert history(desk) == [["heron"], ["pelican"]]


def test_rewritten_transcripts_follow_the_rules_of_kept_copies(pair):
    laptop, desk = pair
    edited = (
        laptop.session().tool("Bash", {}, "before " * 200).turn("token hunter2", "after " * 200)
    )
    cut = laptop.session().turn("one")
    start = cut.path.read_bytes()
    cut.turn("two")
    sync(laptop, desk)
    assert desk.ids("search", "hunter2") == [edited.id]
    edited.path.write_bytes(edited.path.read_bytes().replace(b"hunter2", b"xxxxxxx"))
    edited.assistant("more")
    cut.path.write_bytes(start)
    sync(laptop, desk)
    assert history(desk) == history(laptop) == [["one"], ["one", "two"], ["token xxxxxxx"]]
    assert desk.ids("search", "hunter2") == []
    laptop.run("delete", cut.id, "--yes", "--force")
    sync(laptop, desk)
    assert history(desk) == history(laptop) == [["token xxxxxxx"]]


def test_the_lost_end_of_a_cut_transcript_stays_deleted(machines):
    laptop = machines.add("laptop")
    session = laptop.session().turn("one")
    start = session.path.read_bytes()
    session.turn("two")
    sync(laptop)
    machines.target.rename(away := machines.target.with_name("away"))
    session.path.write_bytes(start)
    (fuller,) = rows(laptop).keys() - {session.id}
    laptop.ask(Delete([fuller]))
    away.rename(machines.target)
    assert sync(laptop).machines[0].sessions == 1 and history(laptop) == [["one"]]


def test_a_wiped_or_damaged_store_never_shrinks_the_backup(machines):
    laptop = machines.add("laptop")
    gone, cut, damaged = (laptop.session().turn(word).subagent() for word in ("a", "b", "c"))
    start = cut.path.read_bytes()
    cut.turn("b2")
    sync(laptop)
    laptop.stop()
    gone.path.unlink()
    cut.path.write_bytes(start)
    shutil.rmtree(cut.side)
    for session in (gone, cut):
        shutil.rmtree(next(laptop.data.glob(f"kept/*/{session.id}")))
    (stored,) = laptop.data.glob(f"kept/*/*/{damaged.id}.jsonl.zst")
    stored.write_bytes(bytes(stored.stat().st_size))
    assert "cannot back up" in sync(laptop).problems[0]
    everything = [["a"], ["b", "b2"], ["c"]]
    assert history(laptop) == everything
    new = machines.add("new")
    sync(new)
    assert history(new) == everything
    assert len(new.ids("search", "look into")) == 3


def test_files_that_are_late_or_damaged_are_waited_for_and_repaired(machines, pair):
    laptop, desk = pair
    session = laptop.session().turn("one")
    sync(laptop, desk)
    before = machines.files()
    session.turn("two").large_result(os.urandom(50_000).hex())
    sync(laptop)
    new = sorted(machines.files().items() - before.items(), key=lambda item: item[1])
    whole = {path: path.read_bytes() for path, _ in new}
    for path, content in whole.items():
        path.write_bytes(content[: len(content) // 2])
        (path.parent / "garbage (conflicted copy)").write_text("x")
    assert "still on its way" in sync(desk).problems[0]
    *small, (large, _) = new
    for path, _ in small:
        path.write_bytes(whole[path])
    assert sync(desk).missing_files == 1 and history(desk) == [["one", "two"]]
    assert "not fully arrived" in desk.run("restore", session.id, code=1).stderr

    large.write_bytes(whole[large][:-1] + bytes([whole[large][-1] ^ 1]))
    assert sync(laptop, desk).missing_files == 1
    sync(laptop, check=True)
    assert sync(desk).missing_files == 0
    assert len(carry_on(desk, session.id).files()) == 2


def test_an_emptied_target_takes_nothing_away_and_is_filled_again(machines, pair):
    laptop, desk = pair
    laptop.session().turn("one")
    sync(laptop, desk)
    shutil.rmtree(machines.target / "ccsd-sync")
    sync(desk, laptop, new := machines.add("new"))
    assert history(desk) == history(new) == [["one"]]


def test_an_index_cannot_name_a_file_outside_its_session(machines, pair):
    laptop, desk = pair
    session = laptop.session().turn("one")
    sync(laptop)
    laptop.stop()
    (machine,) = {name.split("/")[0] for name in machines.names() if session.id in name}
    newest = max(name for name in machines.names() if name.startswith(f"{machine}/index"))
    index = json.loads(pyzstd.decompress(machines.decrypting("cat", f"backup:{newest}")))
    files = index["sessions"][0]["files"]
    (name, file), *_ = files.items()
    for number, bad in enumerate(
        (
            {"settings.json": file},
            {f"projects/-/{session.id}/../../../../x": file},
            {name: file | {"stored": "../../key"}},
        ),
        index["number"] + 1,
    ):
        index["number"], index["sessions"][0]["files"] = number, files | bad
        path = f"backup:{machine}/index.{number:010}.00000000.json.zst"
        machines.decrypting("rcat", path, input=pyzstd.compress(json.dumps(index).encode()))
        assert "damaged" in sync(desk).problems[0]
    assert set(carry_on(desk, session.id).files()) == {
        f"projects/{desk.session().path.parent.name}/{session.id}.jsonl"
    }


def test_a_cloned_disk_does_not_write_as_its_twin(machines, make_home):
    laptop = machines.add("laptop")
    session = laptop.session().turn("one")
    sync(laptop)
    laptop.stop()
    copy = make_home()
    for name in (".claude", ".local/share/ccsd/default"):
        shutil.copytree(laptop.path / name, copy.path / name, dirs_exist_ok=True)
    (copy.path / name / "home").unlink()
    before = machines.files()
    assert [each.name for each in sync(copy).machines] == ["laptop-2", "laptop"]
    assert machines.files().items() >= before.items()

    # A copy of the whole disk looks the same from inside. The original has gone on since.
    state = (laptop.data / "sync/state.json.zst").read_bytes()
    session.turn("two")
    sync(laptop)
    laptop.stop()
    (laptop.data / "sync/state.json.zst").write_bytes(state)
    before = machines.files()
    session.turn("three")
    assert sync(laptop).machines[0].name == "laptop-3"
    assert machines.files().items() >= before.items()
    sync(copy)
    assert history(copy) == [["one", "two", "three"]]


def test_a_full_target_stops_neither_deleting_nor_receiving(machines):
    limit = '[ -e "$HOME/full" ] && case "$*" in *ccsdbackup:) ulimit -f 20; trap "" XFSZ;; esac'
    laptop, desk = machines.add("laptop", script=limit), machines.add("desk")
    doomed = laptop.session().turn("doomed")
    desk.session().turn("theirs")
    sync(laptop, desk)
    (laptop.path / "full").touch()
    laptop.session().turn("large", os.urandom(100_000).hex())
    laptop.session().turn("small")
    laptop.run("delete", doomed.id, "--yes")
    assert "too large" in laptop.run("sync", "now", code=1).stderr
    sync(desk)
    assert history(desk) == [["small"], ["theirs"]] and len(rows(laptop)) == 3

    assert "backup has stopped" not in laptop.run("doctor", code=None).stdout
    os.utime(laptop.data / "sync/synced", (time.time() - 2 * DAY,) * 2)
    assert "backup has stopped" in laptop.run("doctor", code=1).stdout
    assert any("backup has stopped" in each for each in laptop.json("status")["problems"])
    (laptop.path / "full").unlink()
    assert not sync(laptop, desk).troubles and len(rows(desk)) == 3
