from contextlib import closing

import pytest

from tests.support.events import Events


@pytest.fixture
def events(home):
    with closing(Events(home)) as made:
        yield made
