"""Searches that rank by words instead of requiring them."""

import gc
import threading

import pytest

from ccsd.catalog.feed import Feed
from ccsd.catalog.view import View
from ccsd.protocol.changes import Archive
from ccsd.protocol.search import Search
from ccsd.protocol.sessions import ListSessions, Scope
from ccsd.search.index import Index
from ccsd.search.matches import Found
from ccsd.search.passages import Passage
from ccsd.search.searching import search
from ccsd.store.store import Store
from tests.support.losses import purge
from tests.support.transcripts import DAY


def test_a_question_needs_only_some_words_and_names_the_rest(home):
    right = home.session(began=DAY).turn("the webhook sender drops events", "I added a backoff.")
    other = home.session().turn("why did we do that, and when was it", "a webhook")
    home.session().turn("why did we do that, and when was it")
    matches = home.rank("Why did the sender's webhook lose events, Kubernetes?")
    assert [(match.id, match.missing) for match in matches.sessions] == [
        (right.id, ["lose", "Kubernetes"]),
        (other.id, ["sender", "lose", "events", "Kubernetes"]),
    ]
    assert matches.is_loose and matches.total == 2


def test_one_passage_beats_a_long_session_that_holds_every_word(home):
    long = home.session()
    for word in ("flaky", "upload", "timeout", "nightly") * 3:
        long.turn("go on " * 80, f"{word} {'and so on ' * 80}").tool("Bash", {}, word)
    right = home.session(began=DAY).turn("hello", "The upload is flaky because of a timeout.")
    assert home.ranked("flaky upload timeout nightly") == [right.id, long.id]


def test_a_chinese_sentence_is_ranked_by_its_words(home):
    right = home.session(began=DAY).turn("資料庫連線一直逾時，請檢查nginx設定", "已經調高連線上限")
    other = home.session().turn("資料庫要備份")
    home.session().turn("我們上次是怎麼部署的")
    matches = home.rank("我們上次怎麼解決nginx的資料庫連線逾時？")
    assert [match.id for match in matches.sessions] == [right.id, other.id]
    assert matches.sessions[0].missing == ["解決"]
    assert home.ranked("資料庫連線") == [right.id]


@pytest.mark.parametrize("in_tools", [False, True])
def test_a_word_that_matches_nothing_is_corrected(home, in_tools):
    text = "the configuration of mirror-pipeline has a shallow test of force-with-lease, less so"
    session = home.session()
    session.turn().tool("Bash", {}, text) if in_tools else session.user(text)
    slips = {
        "configuratoin": "configuration",
        "ocnfiguration": "configuration",
        "onfiguration": "configuration",
        "Mirrror": "mirror",
        "pipelime": "pipeline",
        "tset": "test",
        "shallowest": "shallow",
    }
    for typed, meant in slips.items():
        matches = home.rank(typed)
        assert matches.corrections == {typed: meant}
        assert [(match.id, match.missing) for match in matches.sessions] == [(session.id, [])]
    assert home.rank("force-with-leese").corrections == {"leese": "lease"}
    assert home.ranked('"pipelime"') == home.ranked("pipelime*") == home.ranked("text") == []
    assert home.ranked("pipelime", all_words=True) == home.found("pipelime") == []


def test_a_word_that_only_a_filter_hides_is_not_corrected(home):
    home.session().turn("the walrus", "the walrys")
    assert home.ranked("walrys", kinds=["prompt"]) == []


def test_neither_the_session_that_asks_nor_the_trash_has_a_say_in_corrections(home):
    wanted, asking = home.session().turn("the walrus"), home.session().turn("find the walrsu")
    matches = home.rank("walrsu", exclude=asking.id)
    assert (matches.corrections, matches.sessions[0].id) == ({"walrsu": "walrus"}, wanted.id)
    purged = home.session(home.path / "other").turn("narwhal")
    home.settle()
    purge(home, purged)
    assert home.rank("the walrus and the narwahl").corrections == {}


def test_styles_of_a_name_find_each_other_and_the_typed_one_is_first(home):
    snake, camel, kebab = (
        home.session().user(f"rename {name}").id
        for name in ("account_id", "accountId", "account-id")
    )
    for name in ("account_id", "accountId", "account-id"):
        matches = home.rank(name).sessions
        assert {match.id for match in matches} == {snake, camel, kebab}
        assert all(match.hits[0].highlights for match in matches)
    assert home.ranked("accountId")[0] == camel
    assert home.ranked("accountId", all_words=True) == [camel]


def test_what_is_exact_stays_exact(home):
    both = home.session(began=DAY).user("socket timeout in staging")
    one = home.session().user("a socket, and a proxy")
    away = home.session(home.path / "other").user("timeout of the proxy")
    assert home.ranked("socket timeout") == [both.id]
    assert set(home.ranked("staging proxy")) == {both.id, one.id, away.id}
    assert home.ranked('"socket timeout" proxy nginx') == [both.id]
    assert home.ranked('"proxy socket" timeout staging') == []
    assert set(home.ranked("socket timeout proxy -staging")) == {one.id, away.id}
    assert home.ranked("socket timeout proxy", scope=Scope("other")) == [away.id]
    assert home.ranked("socket timeout proxy", all_words=True) == []
    assert home.found("socket timeout proxy") == []


def test_a_rare_identifier_or_a_pasted_error_comes_first(home):
    for _ in range(50):
        home.session().turn("the parser test fails: cannot open any such file or group")
    error = "cannot open group: no such file"
    identifier, pasted = (
        home.session(began=DAY).turn().tool("Bash", {}, "ok\n" * 3000 + text)
        for text in ("--- TestElideSecret in quokka", error)
    )
    assert home.ranked("why does the parser test TestElideSecret fail")[0] == identifier.id
    assert home.ranked("why does the parser test fail in quokka")[0] == identifier.id
    assert home.ranked(error)[0] == pasted.id
    assert home.ranked("why did the zorblax frobnicate") == []
    assert home.ranked("the zorblax test fails") == []
    assert len(home.ranked("the zorblax parser test fails on a file")) == 10


def test_an_id_or_its_start_finds_its_session(home):
    session = home.session(began=DAY).turn("first words")
    mention = home.session().turn(f"see {session.id}")
    assert home.ranked(session.id) == home.found(session.id[:8]) == [session.id, mention.id]
    (match,) = home.rank(session.id[:5].upper()).sessions
    assert (match.id, match.hits[0].snippet) == (session.id, "first words")
    assert home.ranked(session.id, exclude=session.id) == [mention.id]


def test_branch_keeps_sessions_that_were_ever_on_it(home):
    moved = home.session().user("walrus", gitBranch="fix/tusks").user("done", gitBranch="main")
    stayed = home.session().user("walrus", gitBranch="main")
    assert home.ranked("walrus", branch="fix/tusks") == home.ids("search", "--branch", "fix/*")
    assert home.found(branch="fix/tusks") == [moved.id]
    assert set(home.found("walrus", branch="main")) == {moved.id, stayed.id}
    assert home.found(branch="fix") == []


def test_a_fork_is_below_its_parent_unless_it_has_hits_of_its_own(home):
    parent = home.session(began=DAY).turn("the walrus lost a tusk")
    fork = parent.copy().turn("badger and walrus")
    branch = parent.copy().name("the walrus lost a tusk (Branch)")
    for _ in range(20):
        parent.turn("something else")
    fork.clock = parent.clock + 60
    fork.turn()
    assert home.ranked("tusk")[0] == home.ranked("which walrus broke its tusk")[0] == parent.id
    assert set(home.found("tusk")) == {parent.id, fork.id, branch.id}
    assert home.ranked("walrus badger narwhal")[0] == fork.id


def test_among_archived_sessions_it_finds_all_that_the_list_shows(home):
    original = home.session().turn("walrus")
    original.continue_in(original.copy()).turn("badger")
    home.configure("dedupe = true")
    home.run("dedupe")
    resumed = home.session().turn("walrus")
    home.ask(Archive([resumed.id], force=True))
    home.hold(resumed)
    resumed.turn("walrus")
    listed = {(row.id, row.path) for row in home.ask(ListSessions(states=["archived"]))}
    found = home.rank("walrus", states=["archived"]).sessions
    assert {(row.id, row.path) for row in found} == listed
    assert {id for id, _ in listed} == {original.id, resumed.id}


@pytest.fixture
def in_process(make_home):
    """An index of two sessions, and its view."""
    home = make_home()
    home.session().turn("the walrus sleeps")
    home.session().turn("the badger sleeps")
    store = Store(view := View.of(home.claude, home.data, Feed()), home.data)
    store.open([])
    yield (index := Index(home.data / "search.db", store.catalog)), view
    index.stop()


def test_a_query_does_not_wait_for_another(in_process):
    (index, _), both_inside = in_process, threading.Barrier(2)
    other = threading.Thread(target=index.read, args=[lambda *_: both_inside.wait(60)])
    other.start()
    index.read(lambda *_: both_inside.wait(60))
    other.join()
    assert not both_inside.broken


def test_the_rows_of_a_query_are_freed_without_the_collector(in_process):
    gc.collect()
    gc.disable()
    try:
        assert search(*in_process, Search("where does the walrsu sleep")).total == 2
        assert not [each for each in gc.get_objects() if type(each) in (Found, Passage)]
    finally:
        gc.enable()
