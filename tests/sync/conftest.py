import pytest

from tests.support.machines import Machines, find_rclone


@pytest.fixture
def machines(make_home, tmp_path):
    return Machines(make_home, find_rclone(), tmp_path / "target")


@pytest.fixture
def pair(machines):
    return machines.add("laptop"), machines.add("desk")
