import json
import shutil
import subprocess
import uuid
from pathlib import Path

import pytest

PLUGIN = Path(__file__).parents[2] / "plugins" / "ccs"


@pytest.fixture
def script(tmp_path):
    """scripts/ccsctl in a copy of the plugin, at a path that needs quoting."""
    return shutil.copytree(PLUGIN, tmp_path / "my plugins $é" / "ccs") / "scripts" / "ccsctl"


@pytest.fixture
def call(home):
    """Calls `ccsctl plugin` as the plugin does."""
    nobody = str(uuid.uuid4())

    def call(name, asker=None, facts=None, **input):
        message = {"name": name, "session": asker or nobody, "input": input, **(facts or {})}
        done = subprocess.run(
            [PLUGIN / "scripts" / "ccsctl", "plugin"],
            input=json.dumps(message),
            cwd=home.project,
            env=home.env,
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return call
