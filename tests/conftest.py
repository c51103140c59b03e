"""Every test runs in a scrubbed environment, far from the real Claude Code and its history."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import isolation
from tests.support.home import Home
from tests.support.zygote import Zygote

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    folder = tempfile.mkdtemp(prefix="ccsd-")
    config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
    isolation.scrub_environment(Path(folder))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CCSD_TEST_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skips are not allowed here: {report.longrepr}"
    return report


@pytest.fixture
def make_home():
    """Makes empty homes, and stops their daemons and processes afterwards."""
    homes = []

    def make(**options):
        homes.append(Home(**options))
        return homes[-1]

    make.homes = homes
    yield make
    for made in homes:
        made.close()


@pytest.fixture
def home(make_home):
    return make_home()


@pytest.fixture
def sample_home(home):
    """tests/samples/claude-home with nothing live, and dedupe off so that it stays as it is."""
    home.configure("dedupe = false")
    home.copy_samples()
    return home


@pytest.fixture(scope="session")
def zygote():
    made = Zygote()
    yield made
    made.close()


@pytest.fixture
def other_file_system(make_home):
    shared_memory = Path("/dev/shm")
    if not shared_memory.is_dir() or shared_memory.stat().st_dev == Path.home().stat().st_dev:
        pytest.skip("needs /dev/shm as a second file system")
    with tempfile.TemporaryDirectory(prefix="ccsd-", dir=shared_memory) as folder:
        yield Path(folder)
        for home in make_home.homes:  # their stores may lie here
            home.stop()
