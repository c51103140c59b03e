import os
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.claude_lab import Lab, LabError


@pytest.fixture
def make_lab(make_home, tmp_path):
    """Makes real clients. `lab.ccsd` is the Home that runs ccsctl in the same home folder."""
    with ExitStack() as labs:

        def make(name="home", variable="CCSD_TEST_CLIENT"):
            if not (client := os.environ.get(variable)):
                pytest.skip(f"{variable} names no Claude Code; see docs/development.md")
            try:
                lab = labs.enter_context(Lab(client, tmp_path / name))
            except LabError as error:
                pytest.skip(str(error))
            lab.env["PATH"] = os.pathsep.join(
                [str(Path(sys.executable).parent), os.environ["PATH"]]
            )
            lab.ccsd = make_home(path=lab.home)
            return lab

        yield make


@pytest.fixture
def lab(make_lab):
    return make_lab()
