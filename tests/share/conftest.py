import shutil

import pytest

from ccsd.share.secrets.finder import Finder, kingfisher


@pytest.fixture(scope="session")
def rule_cache(tmp_path_factory):
    """Compiling the scanner's rules takes seconds, so the tests do it once."""
    folder = tmp_path_factory.mktemp("rules")
    finder = Finder(kingfisher(folder))
    finder.read("x")
    finder.finish()
    return folder


@pytest.fixture(scope="session")
def scanner(rule_cache):
    return kingfisher(rule_cache)


@pytest.fixture
def sender(home, rule_cache, scanner, monkeypatch):
    shutil.copytree(rule_cache, home.data / "cache" / "scanner-rules")
    monkeypatch.setattr("ccsd.share.outgoing.kingfisher", lambda _: scanner)
    return home


@pytest.fixture
def sample_sender(sender, sample_home):
    return sender
