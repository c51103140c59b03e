import weakref

import pytest

from ccsd.catalog.feed import Feed
from ccsd.catalog.view import View
from ccsd.protocol.reading import ReadConversation
from ccsd.reading import outline_cache
from tests.support.home import wait_for


def test_a_huge_outline_is_let_go_when_no_one_reads_it(home, monkeypatch):
    monkeypatch.setattr(outline_cache, "_MOST_RECORDS", 3)
    monkeypatch.setattr(outline_cache, "_KEEP_LARGER_FOR", 0.5)
    session = home.session().turn().turn()
    home.locations.create()
    view = View.of(home.claude, home.data, Feed())
    view.catalog.refresh(everything=True)
    outlines = outline_cache.OutlineCache(view)

    def outline():
        with outlines.open(view.resolve(session.id)) as thread:
            return weakref.ref(thread.outline)

    first = outline()
    assert first() is not None and outline()() is first()
    wait_for(lambda: first() is None)
    assert len(outline()().live) == 4


@pytest.mark.parametrize("command", ["show", "brief"])
def test_a_deleted_session_is_not_served_from_memory(home, command):
    session = home.session().turn("the pelican plan")
    assert "pelican" in home.run(command, session.id).stdout
    home.run("delete", session.id, "--yes")
    for ref in (session.id, session.path):
        assert "pelican" not in home.run(command, ref, code=1).stdout
    home.session(id=session.id).turn("the ostrich plan")
    assert home.ask(ReadConversation(session.id)).entries[0].text == "the ostrich plan"
    assert "pelican" not in home.run(command, session.id).stdout
