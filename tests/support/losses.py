"""The ways in which the client and its users make transcripts vanish."""

import json
import shutil
import time
from hashlib import sha256

from tests.support.transcripts import DAY


def remove(home, session):
    for name in session.files():
        (home.claude / name).unlink()


def sweep(home, session):
    remove(home, session)
    (home.claude / ".last-cleanup").write_text("now")


def mark_purged(home, path):
    marker = sha256(f"{path.parent.name}/{path.name}".encode()).hexdigest()
    (folder := home.claude / "state" / "deleted-transcripts").mkdir(parents=True, exist_ok=True)
    (folder / marker).touch()


def purge(home, session):
    """The whole of its project."""
    time.sleep(0.02)
    for path in session.path.parent.glob("*.jsonl"):
        mark_purged(home, path)
    shutil.rmtree(session.path.parent)


def pass_time(home, days):
    """Stops the daemon, and makes each loss that much older."""
    home.stop()
    for path in home.data.glob("kept/*/*/manifest.json"):
        manifest = json.loads(path.read_text())
        for field in ("at", "last_seen") if manifest["loss"] else ():
            manifest["loss"][field] -= days * DAY
        path.write_text(json.dumps(manifest))
