"""A session that really changes files, and records it as Claude Code does."""

import difflib
import os
import re
import subprocess
import uuid
from datetime import UTC, datetime
from pathlib import Path

from tests.support.transcripts import Transcript, line

LARGEST_ORIGINAL = 10_000


def git(folder, *arguments, at=None):
    who = {f"GIT_{r}_{k}": "dev" for r in ("AUTHOR", "COMMITTER") for k in ("NAME", "EMAIL")}
    dates = {f"GIT_{role}_DATE": f"@{at:.0f} +0000" for role in ("AUTHOR", "COMMITTER") if at}
    command = ["git", "-C", folder, *map(str, arguments)]
    return subprocess.check_output(command, env=os.environ | who | dates, text=True).strip()


def commit(folder, subject="work", at=None):
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", subject, at=at)
    return git(folder, "rev-parse", "HEAD")


def patch(before, after):
    hunks = []
    old, new = (text.removesuffix("\n").split("\n") if text else [] for text in (before, after))
    for row in list(difflib.unified_diff(old, new, lineterm=""))[2:]:
        if numbers := re.match(r"@@ -(\d+),?(\d*) \+(\d+),?(\d*)", row):
            keys = ("oldStart", "oldLines", "newStart", "newLines")
            hunks.append({key: int(n or 1) for key, n in zip(keys, numbers.groups(), strict=True)})
            hunks[-1]["lines"] = []
        else:
            hunks[-1]["lines"].append(row[0] + re.sub(r"^\t+", lambda m: "  " * len(m[0]), row[1:]))
    return hunks


def _seen(path):
    return path.read_bytes().decode().replace("\r\n", "\n")


class Editor(Transcript):
    @classmethod
    def start(cls, home, prompt="do it", cwd=None, **options):
        return cls(home.claude, cwd or home.project, **options).user(prompt)

    def call(self, name, given, details=None, result="done", **outcome):
        call = f"toolu_{uuid.uuid4().hex}"
        self.assistant([{"type": "tool_use", "id": call, "name": name, "input": given}])
        block = {"type": "tool_result", "tool_use_id": call, "content": result, **outcome}
        return self.user([block], **({"toolUseResult": details} if details else {}))

    def read(self, name, lines=None):
        path = Path(self.cwd, name)
        whole = _seen(path).removeprefix("\ufeff").split("\n")
        file = {"filePath": str(path), "content": "\n".join(whole[:lines]), "startLine": 1}
        file |= {"numLines": len(whole[:lines]), "totalLines": len(whole)}
        return self.call("Read", {"file_path": str(path)}, {"type": "text", "file": file})

    def put(self, name, content):
        """A Write."""
        path = Path(self.cwd, name)
        details = {"type": "create", "filePath": str(path), "content": content}
        if path.exists():
            details |= {"type": "update", **self._change(_seen(path), content)}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode())
        return self.call("Write", {"file_path": str(path), "content": content}, details)

    def edit(self, name, old, new, everywhere=False, **more):
        path = Path(self.cwd, name)
        before = _seen(path)
        assert before.count(old) == 1 or everywhere
        after, ending = before.replace(old, new), "\r\n" if b"\r\n" in path.read_bytes() else "\n"
        path.write_bytes(after.replace("\n", ending).encode())
        given = {"file_path": str(path), "old_string": old, "new_string": new}
        details = {"filePath": str(path), "oldString": old, "newString": new, **more}
        details |= self._change(before, after)
        return self.call("Edit", given | {"replace_all": everywhere}, details)

    def _change(self, before, after):
        original = before if len(before) <= LARGEST_ORIGINAL else None
        return {"originalFile": original, "structuredPatch": patch(before, after)}

    def snapshot(self, name, backup):
        """As at each prompt. An earlier `backup` is named again."""
        self.clock += 1
        stored = self.claude_home / "file-history" / self.id / backup
        if not stored.exists():
            self.write(Path(self.cwd, name).read_bytes(), stored)
        stamp = datetime.fromtimestamp(self.clock, UTC).isoformat(timespec="milliseconds")
        snapshot = {"timestamp": stamp, "trackedFileBackups": {name: {"backupFileName": backup}}}
        return self.write(line({"type": "file-history-snapshot", "snapshot": snapshot}))

    def launch(self, task):
        """Returns the subagent."""
        call = {"type": "tool_use", "id": "toolu_agent", "name": "Agent", "input": {"prompt": task}}
        self.assistant([call])
        agent = Editor(self.claude_home, self.cwd, id=self.id, isSidechain=True, agentId="a1")
        agent.path, agent.clock = self.side / "subagents" / "agent-a1.jsonl", self.clock
        return agent.user(task)
