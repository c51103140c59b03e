import shutil

import pytest

from ccsd.share.secrets.finder import Finder


@pytest.fixture(scope="session")
def rule_cache(tmp_path_factory):
    """Compiling the scanner's rules takes seconds, so the tests do it once."""
    folder = tmp_path_factory.mktemp("rules")
    Finder(folder)
    return folder


@pytest.fixture
def sender(home, rule_cache):
    shutil.copytree(rule_cache, home.data / "cache" / "scanner-rules")
    return home


@pytest.fixture
def sample_sender(sender, sample_home):
    return sender
