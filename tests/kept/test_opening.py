"""Lists are answered while the copies of unchanged sessions are still unread."""

import pytest

from ccsd.catalog import cache
from ccsd.catalog.feed import Feed
from ccsd.catalog.view import View
from ccsd.locations import Data
from ccsd.store.store import Store


@pytest.fixture
def sessions(home):
    sessions = [home.session().turn() for _ in range(3)]
    home.settle()
    home.stop()
    return sessions


def half_open(home):
    store = Store(View.of(home.claude, home.data, Feed()), home.data)
    store.open(cache.load(home.data / Data.CATALOG))
    return store


def states(store):
    return {session.id: store.view.state(session) for session in store.view.sessions()}


def test_what_was_lost_or_replaced_meanwhile_is_listed_at_once(home, sessions):
    lost, replaced, same = sessions
    lost.path.unlink()
    replaced.path.unlink()
    home.session(id=replaced.id).turn("another conversation")
    store = half_open(home)
    (earlier,) = store.copies.earlier_copies(replaced.id)
    expected = {lost.id: "expired", earlier.id: "expired", replaced.id: "active", same.id: "active"}
    assert states(store) == expected
    assert not store.copies.copies_of(same.id)
    store.finish_opening()
    assert states(store) == expected
    assert store.copies.copies_of(same.id)


def test_a_session_that_goes_before_its_copy_is_read_is_kept(home, sessions):
    store = half_open(home)
    sessions[0].path.unlink()
    store.view.catch_up()
    store.finish_opening()
    assert states(store)[sessions[0].id] == "expired"
    assert [entry.action for entry in store.history.last(5)] == ["expired"]
