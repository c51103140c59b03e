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


def purge(home, session):
    marker = sha256(f"{session.path.parent.name}/{session.path.name}".encode()).hexdigest()
    path = home.claude / "state" / "deleted-transcripts" / marker
    path.parent.mkdir(parents=True, exist_ok=True)
    time.sleep(0.02)
    path.touch()
    shutil.rmtree(session.path.parent)


def pass_time(home, days):
    """Stops the daemon, and makes each loss that much older."""
    home.stop()
    for path in home.data.glob("kept/*/*/manifest.json"):
        manifest = json.loads(path.read_text())
        for field in ("at", "last_seen") if manifest["loss"] else ():
            manifest["loss"][field] -= days * DAY
        path.write_text(json.dumps(manifest))
