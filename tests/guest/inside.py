"""One round of power_cuts.py, in the guest. Its argument counts the records that must be there."""

import json
import os
import subprocess
import sys
import time
import uuid
from pathlib import Path

HOME = Path.home() / ".claude"
FOLDER = HOME / "projects" / "-app"


def ccsctl(*arguments):
    done = subprocess.run(["ccsctl", *arguments, "--json"], capture_output=True, text=True)
    return json.loads(done.stdout or "[]")


def records(id, start, end):
    for n in range(start, end):
        record = {"type": "user", "uuid": f"{id}-{n}", "cwd": "/app", "sessionId": id}
        record |= {"parentUuid": f"{id}-{n - 1}" if n else None}
        yield json.dumps(record | {"message": {"content": f"turn {n} " * 200}}) + "\n"


def append(id, start, end):
    with open(FOLDER / f"{id}.jsonl", "a") as file:
        file.writelines(records(id, start, end))


def open_session():
    id, holder = str(uuid.uuid4()), subprocess.Popen(["sleep", "999"])
    entry = {"pid": holder.pid, "sessionId": id, "startedAt": time.time() * 1000}
    (HOME / "sessions" / f"{holder.pid}.json").write_text(json.dumps(entry))
    append(id, 0, 5)
    return id, holder


def check(taken):
    ccsctl("status", "--wait")
    for id, count in taken.items():
        ccsctl("restore", id)  # under a new id, if a shorter transcript is in its place
        whole = "".join(records(id, 0, count))
        if not any(path.read_text().startswith(whole) for path in FOLDER.glob("*.jsonl")):
            print(f"LOST some of the {count} records of {id}", flush=True)


for folder in (FOLDER, HOME / "sessions"):
    folder.mkdir(parents=True, exist_ok=True)
check(json.loads(sys.argv[1]))
os.sync()
(busy, _), (pending, holder) = open_session(), open_session()
ccsctl("archive", pending)
append(pending, 5, 40)
holder.kill()
holder.wait()
while ccsctl("info", pending)["state"] != "archived":
    time.sleep(0.1)
print("TAKEN", json.dumps({pending: 40}), flush=True)
for count in range(10, 100_000, 5):
    append(busy, count - 5, count)
    ccsctl("status")  # which appends to the copy before it answers
    if ccsctl("info", busy)["kept"] == "a copy":
        print("TAKEN", json.dumps({busy: count}), flush=True)
    if count == 10:
        print("CUT", flush=True)
