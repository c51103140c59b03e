"""Writing transcripts the way the client does."""

import json
import os
import time
import uuid
from datetime import UTC, datetime

from ccsd.claude.layout import folder_name

HOUR = 3600
DAY = 24 * HOUR


def line(record):
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def age(path, seconds):
    """Make a file, or everything in a folder, look that old."""
    moment = time.time() - seconds
    for each in (path, *(path.rglob("*") if path.is_dir() else ())):
        os.utime(each, (moment, moment), follow_symlinks=False)


class Transcript:
    """Appends chained records. Each write looks `quiet_for` seconds old; 0 leaves it fresh."""

    def __init__(self, claude_home, cwd, *, id=None, quiet_for=HOUR, began=2 * HOUR, **fields):
        self.claude_home, self.cwd, self.id = claude_home, str(cwd), id or str(uuid.uuid4())
        self.path = claude_home / "projects" / folder_name(self.cwd) / f"{self.id}.jsonl"
        self.side = self.path.with_suffix("")
        self.quiet_for, self.clock, self.parent = quiet_for, time.time() - began, None
        self.fields = {"entrypoint": "cli", "gitBranch": "main", **fields}

    def write(self, content, path=None):
        """Append bytes, to the transcript or to another file of the session."""
        path = path or self.path
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(content)
        if self.quiet_for:
            age(path, self.quiet_for)
        return self

    def note(self, type, **fields):
        return self.write(line({"type": type, **fields, "sessionId": self.id}))

    def record(self, type, **fields):
        """The next record of the chain, not yet written."""
        self.clock += 10
        stamp = datetime.fromtimestamp(self.clock, UTC).isoformat(timespec="milliseconds")
        record = {"parentUuid": self.parent, "isSidechain": False, "type": type}
        record |= {"uuid": str(uuid.uuid4()), "timestamp": stamp.replace("+00:00", "Z")}
        record |= {"cwd": self.cwd, "sessionId": self.id, **self.fields, **fields}
        self.parent = record["uuid"]
        return record

    def add(self, type, **fields):
        return self.write(line(self.record(type, **fields)))

    def user(self, content, **fields):
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, content, model="claude-test", usage=None, **fields):
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        message = {"id": f"msg_{uuid.uuid4().hex}", "role": "assistant", "model": model}
        message |= {"usage": usage} if usage else {}
        return self.add("assistant", message=message | {"content": blocks}, **fields)

    def turn(self, prompt="hello", reply="done"):
        return self.user(prompt).assistant(reply)

    def tool(self, name, input, result):
        call = f"toolu_{uuid.uuid4().hex}"
        self.assistant([{"type": "tool_use", "id": call, "name": name, "input": input}])
        return self.user([{"type": "tool_result", "tool_use_id": call, "content": result}])

    def queued(self, prompt):
        attachment = {"type": "queued_command", "prompt": prompt, "origin": {"kind": "human"}}
        return self.add("attachment", attachment=attachment)

    def name(self, title):
        return self.note("custom-title", customTitle=title)

    def subagent(self, prompt="look into it", reply="found it", agent="a1"):
        other = Transcript(self.claude_home, self.cwd, id=self.id, isSidechain=True, agentId=agent)
        other.path, other.quiet_for = (
            self.side / "subagents" / f"agent-{agent}.jsonl",
            self.quiet_for,
        )
        other.turn(prompt, reply)
        return self

    def large_result(self, text, name="b1.txt"):
        path = self.side / "tool-results" / name
        self.write(text.encode(), path)
        return self.tool("Bash", {"command": "make"}, f"Full output saved to: {path}")

    def file_history(self, content=b"before the edit"):
        return self.write(content, self.claude_home / "file-history" / self.id / "0123abcd@v1")

    def job(self, state="stopped"):
        path = self.claude_home / "jobs" / self.id[:8] / "state.json"
        path.unlink(missing_ok=True)
        content = {"state": state, "sessionId": self.id, "resumeSessionId": self.id}
        return self.write(json.dumps(content).encode(), path)

    def with_every_kind_of_file(self):
        return self.subagent().large_result("long output").file_history().job()

    def copy(self, first_line=0):
        """A fork: the same records and uuids under a new id."""
        twin = Transcript(self.claude_home, self.cwd, quiet_for=self.quiet_for, **self.fields)
        twin.clock, twin.parent = self.clock, self.parent
        records = map(json.loads, self.path.read_bytes().splitlines()[first_line:])
        kept = (r | {"sessionId": twin.id} for r in records if r["type"] != "continued-in")
        return twin.write(b"".join(map(line, kept)))

    def continue_in(self, twin):
        self.note("continued-in", continuedInSessionId=twin.id)
        return twin

    def files(self, root=None):
        """Its files under `root` by relative name, with their bytes."""
        root = root or self.claude_home
        return {
            name: path.read_bytes()
            for path in root.rglob("*")
            if self.id[:8] in (name := str(path.relative_to(root))) and path.is_file()
        }
