"""The index follows sessions through appends, moves, expiry and deletion."""

import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import apsw
import pytest

from ccsd import cache_files
from ccsd.catalog.feed import Feed
from ccsd.catalog.view import View
from ccsd.claude.layout import folder_name
from ccsd.protocol.changes import Archive, Delete, Relocate, Restore
from ccsd.protocol.search import Search
from ccsd.protocol.sessions import GetInfo
from ccsd.search import database, writing
from ccsd.search.index import Index
from ccsd.search.searching import search
from ccsd.search.sources import GRACE
from ccsd.store.store import Store
from tests.support.home import tree, wait_for
from tests.support.losses import purge
from tests.support.transcripts import DAY, line


def written_rows(home):
    """Any row that is written or removed changes these."""
    with closing(apsw.Connection(str(home.data / "cache" / "search.db"))) as index:
        return [index.execute(f"SELECT * FROM {t}_data").fetchall() for t in ("talk", "tools")]


def sweep(home, session):
    session.path.unlink()
    shutil.rmtree(session.side, ignore_errors=True)
    (home.claude / ".last-cleanup").write_text("now")


def test_an_append_is_found_by_the_very_next_query_while_20_sessions_write(home):
    results = []

    def write(number):
        session = home.session(quiet_for=0)
        for turn in range(8):
            session.user(word := f"word{number}x{turn}")
            matches = home.find(word)
            results.append(
                ([s.id for s in matches.sessions], matches.incomplete) == ([session.id], False)
            )

    threads = [threading.Thread(target=write, args=[number]) for number in range(20)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [True] * 160


def test_a_torn_line_is_found_once_it_is_whole(home):
    session = home.session().turn()
    record = line(session.record("user", message={"content": "walrus"}))
    session.write(record[:-10])
    assert home.found("walrus") == []
    session.write(record[-10:])
    assert home.found("walrus") == [session.id]


def test_a_rewritten_file_or_a_new_name_replaces_the_old_words(home):
    home.configure("[keep]\nenabled = false")
    session = home.session().turn("a " * 999).turn("walrus").turn("b " * 999).name("first")
    assert home.found("walrus first") == [session.id]
    session.path.write_bytes(session.path.read_bytes().replace(b"walrus", b"badger"))
    assert (home.found("walrus"), home.found("badger")) == ([], [session.id])
    session.name("second")
    assert (home.found("first"), home.found("second")) == ([], [session.id])


def test_moves_and_expiry_reindex_nothing(home):
    session = home.session(quiet_for=40 * DAY).turn("walrus").subagent("badger")
    session.large_result("narwhal")
    home.settle()
    before = written_rows(home)

    def check(state):
        (match,) = home.find("walrus badger narwhal", hits=3).sessions
        assert (match.id, match.state, len(match.hits)) == (session.id, state, 3)
        assert home.found("walrus", states=[state]) == [session.id]
        assert home.found("walrus", states=["pending"]) == []
        home.settle()
        assert written_rows(home) == before

    sweep(home, session)
    check("expired")
    home.ask(Restore([session.id]))
    check("active")
    home.ask(Archive([session.id], force=True))
    check("archived")
    home.stop()
    check("archived")
    home.ask(Restore([session.id]))
    (new := home.path / "new").mkdir()
    home.ask(Relocate(str(home.project), str(new), force=True))
    check("active")
    folder = home.claude / "projects" / folder_name(str(new))
    for path in folder.iterdir():  # as /cd does
        session.path.parent.mkdir(exist_ok=True)
        path.rename(session.path.parent / path.name)
    session.note("relocated", relocatedCwd=session.cwd)
    check("active")


def test_a_kept_copy_is_indexed_from_nothing(home):
    session = home.session(quiet_for=40 * DAY).turn("walrus").large_result("narwhal")
    home.settle()
    shutil.rmtree(session.side)
    assert home.found("narwhal") == [session.id]
    sweep(home, session)
    home.stop()
    shutil.rmtree(home.data / "cache")
    hits = home.find("walrus narwhal").sessions[0].hits
    assert sorted(hit.snippet for hit in hits) == ["narwhal", "walrus"]


def test_a_trashed_session_leaves_at_once_and_comes_back_with_restore(home):
    session = home.session().turn("walrus")
    home.settle()
    purge(home, session)
    assert home.found("walrus") == []
    assert home.ask(GetInfo(session.id)).state == "trashed"
    home.ask(Restore([session.id]))
    assert home.found("walrus") == [session.id]


def test_a_conversation_is_one_row_with_what_only_its_archived_predecessor_holds(home):
    original = home.session().turn("walrus").turn("shared")
    copy = original.continue_in(original.copy(first_line=2)).turn("badger")
    home.configure("dedupe = true")
    wait_for(lambda: home.settle() or home.ask(GetInfo(original.id)).state == "archived")
    assert home.found("walrus") == home.found("walrus badger") == [copy.id]
    assert home.find("walrus").sessions[0].hits[0].position == f"{original.id[:8]}:0"
    assert len(home.find("shared").sessions[0].hits) == 1
    assert home.found("badger -walrus") == home.found("badger", exclude=original.id) == []


def test_both_files_of_one_id_are_searched(home):
    session = home.session().turn("walrus")
    home.ask(Archive([session.id], force=True))
    home.hold(session)
    session.turn("badger")
    (match,) = home.find("walrus badger").sessions
    assert sorted(hit.snippet for hit in match.hits) == ["badger", "walrus"]


def test_of_one_id_in_two_projects_the_one_that_matches_is_shown(home):
    here = home.session().turn("walrus twin").tool("Edit", {"file_path": "/here.py"}, "ok")
    there = home.session(home.path / "other", id=here.id).turn("badger twin")
    there.tool("Edit", {"file_path": "/there.py"}, "ok")
    for session, word, file in ((here, "walrus", "/here.py"), (there, "badger", "/there.py")):
        (match,) = home.find(f"{word} twin").sessions
        assert match.project == session.cwd
        assert [hit.snippet for hit in match.hits] == [f"{word} twin"]
        assert [match.project for match in home.find(file=file).sessions] == [session.cwd]
        (row,) = home.json("search", "twin", "-p", session.cwd.rpartition("/")[2])
        assert (row["project"], row["hits"][0]["snippet"]) == (session.cwd, f"{word} twin")
    assert home.found("walrus badger") == home.ids("search", "badger", "-p", here.cwd) == []


def test_after_delete_no_file_of_ours_holds_a_word(home):
    rng = random.Random(1)

    def noise(prefix):
        return " ".join(f"{rng.getrandbits(32):x}{prefix}" for _ in range(1500))

    doomed, other = home.session().name("zzqtitle"), home.session()
    for _ in range(25):
        doomed.turn(noise("zzq")).tool("Edit", {"file_path": "/zzq"}, noise("zzq"))
        other.turn(noise("stays"), "walrus").tool("Bash", {}, noise("stays"))
        assert home.found("walrus") == [other.id]

    def holders():
        return [name for name, content in tree(home.data).items() if b"zzq" in content]

    assert any("search.db" in name for name in holders())
    home.ask(Delete([doomed.id], force=True))
    for _ in ("while the index is unlinked", "once it is rewritten"):
        assert holders() == []
        assert (home.found("zzqtitle"), home.found("walrus")) == ([], [other.id])
        home.settle()
    assert any(b"stai" in content for content in tree(home.data / "cache").values())
    assert "search index" not in (home.data / "daemon.log").read_text()


@pytest.fixture
def indexed(make_home):
    """An index that nothing runs in the background, with a function that deletes a session."""
    home = make_home()
    store = Store(View.of(home.claude, home.data, Feed()), home.data)
    store.open([])
    index = Index(home.data / "search.db", store.catalog)

    def delete(session):
        session.path.unlink()
        store.catalog.refresh(everything=True)
        index.erase([session.id])

    def found(word):
        store.catalog.refresh(everything=True)
        return [row.id for row in search(index, store.view, Search(word)).sessions]

    yield home, index, delete, found
    index.stop()


def test_an_unlinked_index_takes_appends_queries_and_deletes_and_survives_a_stop(indexed):
    home, index, delete, found = indexed
    first, second, other = (home.session().turn(word) for word in ("zzqa", "zzqb", "walrus"))
    assert found("zzqa") == [first.id]
    delete(first)
    # Too much to index without a child. It also leaves a merge half done.
    other.turn("narwhal " + "x y " * 400_000)
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(found, ["narwhal"] * 12)) == [[other.id]] * 12
    delete(second)
    assert not list(home.data.glob("*search.db*"))
    index.stop()
    assert b"zzq" not in b"".join(tree(home.data).values())
    with closing(database.connect(home.data / "search.db")) as connection:
        assert connection.pragma("journal_mode") == "wal"
        assert [source.session for source in database.read_sources(connection)] == [other.id]


@pytest.mark.parametrize("stage", [(writing.Writer, "run_job"), (cache_files, "rewritten")])
def test_a_delete_during_the_rewrite_for_another_keeps_the_index(
    indexed, stage, monkeypatch, caplog
):
    home, index, delete, found = indexed
    first, second, other = (home.session().turn(word) for word in ("zzqa", "zzqb", "walrus"))
    assert found("zzqa") == [first.id]
    delete(first)
    deleting, go_on = threading.Thread(target=delete, args=[second]), getattr(*stage)

    def after_the_delete_has_begun(*arguments):
        monkeypatch.setattr(*stage, go_on)
        deleting.start()
        deleting.join(0.5)
        return go_on(*arguments)

    monkeypatch.setattr(*stage, after_the_delete_has_begun)
    index.work()
    deleting.join()
    assert b"zzq" not in b"".join(tree(home.data).values())
    index.work()
    assert b"zzq" not in b"".join(tree(home.data).values())
    assert (found("walrus"), caplog.text) == ([other.id], "")


def test_memory_descriptors_and_disk_stay_flat_over_many_appends(home):
    session = home.session(quiet_for=0).turn()
    home.hold(session)

    def append(rounds):
        for number in rounds:
            session.turn(f"word{number}").tool("Bash", {"command": "make"}, "output " * 20)
            assert home.found(f"word{number}") == [session.id]
        return home.daemon.memory_info().rss, home.daemon.num_fds()

    memory, descriptors = append(range(100))
    memory_after, descriptors_after = append(range(100, 500))
    assert memory_after < memory + 6_000_000
    assert descriptors_after <= descriptors + 2
    assert sum(path.stat().st_size for path in home.data.glob("cache/search.db*")) < 8_000_000


def test_a_file_that_vanishes_without_a_copy_leaves_the_index_later(indexed, monkeypatch):
    home, index, _, found = indexed
    session = home.session().turn("zzq")
    assert found("zzq") == [session.id]
    session.path.unlink()
    assert found("zzq") == []
    assert index.work() == GRACE
    assert b"zzq" in b"".join(tree(home.data).values())
    monkeypatch.setattr("ccsd.search.index.GRACE", 0)
    index.work()
    assert b"zzq" not in b"".join(tree(home.data).values())


def test_a_damaged_copy_is_named_and_the_rest_is_searched(home):
    lost = home.session(quiet_for=40 * DAY).turn("walrus").large_result("narwhal")
    home.settle()
    sweep(home, lost)
    home.stop()
    (copy,) = home.data.glob("kept/*/*/*/tool-results/*")
    copy.write_bytes(b"not zstd")
    shutil.rmtree(home.data / "cache")
    assert home.found("walrus") == [lost.id]
    (problem,) = home.json("status", "--wait")["index"]["problems"]
    assert "The kept copy is damaged" in problem


def test_a_transcript_that_an_editor_saved_reads_the_same(home):
    session = home.session().turn("walrus", "badger")
    content = session.path.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip()
    session.path.write_bytes(b"\xef\xbb\xbf" + content)
    hits = home.find("walrus badger").sessions[0].hits
    assert sorted(hit.snippet for hit in hits) == ["badger", "walrus"]
