"""The forms that save memory give the same answers as the plain ones."""

import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccsd.catalog import cache
from ccsd.catalog.feed import Feed
from ccsd.catalog.session import Part, Session
from ccsd.catalog.versions import Versions
from ccsd.catalog.view import View
from ccsd.claude.summary import Summary
from ccsd.kept.copy import Copy
from ccsd.kept.loss import Loss
from ccsd.kept.manifest import KeptFile, Manifest
from ccsd.locations import Data
from ccsd.store.store import Store

PLACES = ["home", "archive", "kept", "remote"]
keys = st.tuples(st.sampled_from(PLACES), st.sampled_from("fg"), st.sampled_from("ab"))
numbers = st.integers(-1, 2**64)
names = st.text(st.characters() | st.just("\udce9"))  # a file name need not be UTF-8
kept_files = st.builds(KeptFile, names, *[numbers] * 7, st.booleans(), st.booleans())
times = st.floats(0, 2e9)
losses = st.builds(Loss, times, st.sampled_from(["cleanup", "purge"]), times, st.booleans())


def session(key, size):
    place, folder, id = key
    stored = f"{id}/{id}.jsonl.zst" if place == "kept" else None
    return Session.of(
        key, Part(f"{id}.jsonl", f"/{place}/{folder}", size, 0, stored=stored), Summary()
    )


@given(st.lists(st.tuples(keys, st.sampled_from([None, 1, 1, 2])), max_size=20))
def test_the_table_of_versions_gives_back_what_was_put(changes):
    table, plain = Versions("/kept"), {}
    for key, size in [(("home", "f", "a"), 1), (("kept", "f", "a"), 1), *changes]:
        new = size and session(key, size)
        assert table.put(key, new) == plain.pop(key, None)
        plain |= {key: new} if new else {}
        ordered = sorted(plain.values(), key=lambda s: (PLACES.index(s.place), -s.transcript.size))
        visible = {}
        for id in "ab":
            own = [s for s in ordered if s.id == id]
            assert table.get(id, []) == own
            assert table.first(id) == next(iter(own), None)
            visible |= {s.key: s for s in own if s.place != "kept" or own[0].place == "kept"}
        assert sorted(s.key for s in table.visible()) == sorted(visible)
        assert all(s == visible[s.key] for s in table.visible())


@given(st.dictionaries(names, kept_files, max_size=4), kept_files, st.none() | losses, times)
def test_a_packed_copy_is_the_same_copy(tmp_path, others, transcript, loss, checked_at):
    def made():
        files = others | {"projects/f/a.jsonl": transcript}
        manifest = Manifest(id="a", folder="f", files=files, loss=loss, checked_at=checked_at)
        return Copy(tmp_path, "f", "a", manifest)

    plain, packed = made(), made()
    packed.pack()
    assert (packed.loss, packed.stored_size) == (loss, plain.stored_size)
    assert packed.for_reading().manifest == plain.manifest
    assert packed.is_packed
    packed.manifest.is_final = plain.manifest.is_final = True
    packed.pack()
    assert packed.manifest == plain.manifest


def test_a_real_copy_is_packed_and_worked_out_from_its_session(home):
    id = home.session().turn().with_every_kind_of_file().id
    home.settle()
    home.stop()
    store = Store(View.of(home.claude, home.data, Feed()), home.data)
    store.open(cache.load(home.data / Data.CATALOG))
    store.finish_opening()
    (copy,), (_, kept) = store.copies.all(), store.catalog.versions(id)
    assert copy.is_packed
    assert kept is not store.catalog.versions(id)[1]
    assert kept.side_parts and [kept.transcript, *kept.side_parts] == copy.parts()


@pytest.mark.skipif(sys.platform != "linux", reason="needs the list of a process's libraries")
def test_everyday_commands_load_no_large_library_into_the_daemon(home):
    id = home.session().turn().id
    home.settle()
    for command in ("list --limit 3", "search hello", f"show {id}", "usage --by day"):
        home.run(*command.split())
    loaded = " ".join(each.path for each in home.daemon.memory_maps())
    assert "apsw" in loaded
    assert "pydantic" not in loaded and "_hashlib" not in loaded
