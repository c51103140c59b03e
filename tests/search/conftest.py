import pytest

from ccsd.protocol.search import Search


@pytest.fixture
def home(home, zygote):
    """With dedupe off. `find` and `found` require every word; `rank` and `ranked` do not."""
    home.configure("dedupe = false")
    zygote.start(home)
    home.find = lambda query="", **options: home.ask(Search(query, **{"limit": None} | options))
    home.found = lambda query="", **options: [s.id for s in home.find(query, **options).sessions]
    home.rank = lambda query, **options: home.find(query, **{"limit": 10} | options)
    home.ranked = lambda query, **options: [s.id for s in home.rank(query, **options).sessions]
    return home
