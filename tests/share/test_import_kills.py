"""A daemon that is killed during an import leaves the session whole or absent."""

import json
import random
import time
from glob import glob

from tests.share.conversations import read_records, said
from tests.support.home import CCSCTL, SAMPLES, tree, wait_for

RESULTS = 40


def test_a_killed_daemon_leaves_the_session_whole_or_absent(home):
    rng, outcomes = random.Random(1), set()
    content = json.loads((SAMPLES / "session-share-v1.json").read_text())
    content["tool_results"] = {f"r{n}.txt": f"result {n}" for n in range(RESULTS)}
    moments = [
        lambda: glob("staging/inbox-*/0", root_dir=home.data),
        lambda: glob("staging/*/projects", root_dir=home.data),
        lambda: glob("journal/*.json", root_dir=home.data),
        lambda: glob(f"projects/*/{session_id}/tool-results/*", root_dir=home.claude),
        lambda: glob(f"projects/*/{session_id}.jsonl", root_dir=home.claude),
    ]
    home.run("start")
    for number, has_come in enumerate(moments):
        content["session"]["id"] = session_id = f"{number:08}-0000-4000-8000-000000000000"
        path = home.path / f"{number}.json"
        path.write_text(json.dumps(content))
        daemon, client = home.daemon, home.spawn(CCSCTL, "import", path)
        while not has_come() and client.poll() is None:
            pass
        time.sleep(rng.random() / 2000)
        daemon.kill()
        client.wait(60)
        wait_for(lambda: home.run("list", code=None).returncode == 0)

        files = {name: text for name, text in tree(home.claude).items() if session_id in name}
        outcomes.add("whole" if files else "absent")
        assert files or client.returncode == 1
        if files:
            transcript = next(name for name in files if name.endswith(".jsonl"))
            assert len(said(read_records(home.claude / transcript))) == 5
            del files[transcript]
            assert sorted(map(bytes.decode, files.values())) == sorted(
                content["tool_results"].values()
            )
        assert tree(home.data / "staging") == {}
        again = home.json("import", path)
        assert again["outcome"] == ("already_imported" if files else "imported")
        assert again["id"] == session_id
    assert "whole" in outcomes
