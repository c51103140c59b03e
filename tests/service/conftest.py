import pytest

from tests.service.stand_ins import StandIn
from tests.support.home import wait_for


@pytest.fixture
def make_manager():
    """A manager's job is stopped here too, since a test may have left it unreachable."""
    made = []

    def make(home, name):
        made.append(StandIn(home, name))
        return made[-1]

    yield make
    for manager in made:
        if manager.state.exists():
            (manager.state / "stopping").touch()
            wait_for(lambda manager=manager: not manager.is_active)


@pytest.fixture(params=["systemctl", "launchctl"])
def manager(request, home, make_manager):
    return make_manager(home, request.param)


@pytest.fixture
def systemctl(home, make_manager):
    return make_manager(home, "systemctl")


@pytest.fixture
def claude(home):
    return StandIn(home, "claude")
