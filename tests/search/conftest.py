import pytest

from ccsd.protocol.search import Search


@pytest.fixture
def home(home, zygote):
    """With dedupe off, and `find` and `found` to search it."""
    home.configure("dedupe = false")
    zygote.start(home)
    home.find = lambda query="", **options: home.ask(Search(query, **{"limit": None} | options))
    home.found = lambda query="", **options: [s.id for s in home.find(query, **options).sessions]
    return home
