#!/usr/bin/env python3
"""Write a synthetic Claude Code home for benchmarks, with the right answers beside it.

    make_corpus.py HOME [--scale 1] [--seed 1]

Scale 1 is a heavy user's history: 899 transcripts, 766 MB, 38 projects, 49 named sessions.
HOME/.claude is the history. HOME/truth.json gives the names, continuation pairs, branches
and planted search terms. Prose and code are cut from this Python's standard library, so a
seed repeats only on the same Python. Another seed gives other ids, names and terms.
"""

from __future__ import annotations

import argparse
import base64
import json
import os
import random
import re
import sysconfig
import time
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

Record = dict[str, Any]

CHINESE = """
我們 需要 修改 這個 設定 檔案 測試 失敗 錯誤 資料庫 查詢 效能 部署 伺服器 使用者 登入 權限
快取 介面 元件 版本 更新 問題 原因 已經 完成 請 幫我 檢查 一下 為什麼 沒有 回應 選單 結構
外掛 還原 除錯 備份 訊息 推播 重試 排程 欄位 狀態 功能 的 了 在 和 是
""".split()
VERBS = "fix deploy debug update setup migrate refactor review profile document".split()
NOUNS = "api proxy dns backup auth cache billing search webhook schema queue".split()
PLANT_KINDS = ("prompt", "reply", "tool_input", "tool_result", "subagent", "phrase", "chinese")


class Text:
    """Random prose, code and logs with a long-tailed vocabulary."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        root = Path(sysconfig.get_paths()["stdlib"])
        files = sorted(
            p for p in root.rglob("*.py") if "site-packages" not in p.relative_to(root).parts
        )
        self.source = "".join(p.read_text("ascii", "ignore") for p in files)
        self.comments = " ".join(re.findall(r"# ([A-Za-z][A-Za-z ,.'()_-]{30,})", self.source))

    def _cut(self, pool: str, size: int) -> str:
        start = self.rng.randrange(len(pool) - size)
        return pool[start : start + size]

    def size(self, median: int, cap: int) -> int:
        return min(cap, 20 + int(median * self.rng.lognormvariate(0, 1.1)))

    def prose(self, median: int, chinese: bool = False) -> str:
        size = self.size(median, 8_000)
        if chinese:
            return (
                "".join(self.rng.choices(CHINESE, k=size // 6))
                + "。"
                + self._cut(self.comments, 30)
            )
        return self._cut(self.comments, size)

    def code(self, median: int) -> str:
        return self._cut(self.source, self.size(median, 60_000))

    def log(self) -> str:
        rng = self.rng
        return "\n".join(
            f"{rng.getrandbits(28):07x} src/{rng.choice(NOUNS)}/"
            f"{rng.choice(VERBS)}_{rng.randrange(400)}.py:"
            f"{rng.randrange(900)} {self._cut(self.comments, 50)}"
            for _ in range(self.size(6, 250) - 19)
        )

    def blob(self, size: int) -> str:
        return base64.b64encode(self.rng.randbytes(size)).decode()

    def word(self) -> str:
        return "".join(self.rng.choice("bdgkmnpvz") + self.rng.choice("aeiou") for _ in range(5))

    def uuid(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128), version=4))


@dataclass
class Transcript:
    """One JSONL file under construction."""

    text: Text
    id: str
    cwd: str
    clock: float
    chinese: bool = False
    agent: str | None = None
    lines: list[bytes] = field(default_factory=list)
    size: int = 0
    parent: str | None = None

    def stamp(self) -> str:
        moment = datetime.fromtimestamp(self.clock, UTC)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def add(self, record: Record) -> None:
        line = json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"
        self.lines.append(line)
        self.size += len(line)

    def chain(self, kind: str, **fields: Any) -> None:
        self.clock += self.text.rng.random() * 6
        own = self.text.uuid()
        head: Record = {"parentUuid": self.parent, "isSidechain": self.agent is not None}
        if self.agent:
            head["agentId"] = self.agent
        tail = {
            "userType": "external",
            "cwd": self.cwd,
            "sessionId": self.id,
            "version": "2.1.300",
            "gitBranch": "main",
        }
        self.add({**head, "type": kind, **fields, "uuid": own, "timestamp": self.stamp(), **tail})
        self.parent = own

    def user(self, content: str | list[Record], **fields: Any) -> None:
        self.chain("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, *blocks: Record) -> None:
        """The client writes one record per block, all under one message id."""
        rng = self.text.rng
        usage = {
            "input_tokens": rng.randrange(1, 40),
            "cache_creation_input_tokens": rng.randrange(4_000),
            "cache_read_input_tokens": 15_000 + self.size // 12 % 150_000,
            "output_tokens": rng.randrange(1_500),
            "service_tier": "standard",
        }
        stop = "tool_use" if blocks[-1]["type"] == "tool_use" else "end_turn"
        message = {
            "model": "claude-sonnet-4-5",
            "id": f"msg_{rng.getrandbits(96):024x}",
            "type": "message",
            "role": "assistant",
        }
        for block in blocks:
            self.chain(
                "assistant",
                message={**message, "content": [block], "stop_reason": stop, "usage": usage},
            )

    def say(self, words: str) -> None:
        self.assistant({"type": "text", "text": words})

    def tool(
        self, name: str, arguments: Record, result: str | list[Record], detail: Record
    ) -> None:
        text = self.text
        call = {
            "type": "tool_use",
            "id": f"toolu_{text.rng.getrandbits(96):024x}",
            "name": name,
            "input": arguments,
        }
        thought = [
            {
                "type": "thinking",
                "thinking": text.prose(250),
                "signature": text.blob(text.size(500, 6_000)),
            }
        ]
        self.assistant(*(thought if text.rng.random() < 0.4 else []), call)
        self.user(
            [{"tool_use_id": call["id"], "type": "tool_result", "content": result}],
            toolUseResult=detail,
        )

    def bash(self, command: str, output: str) -> None:
        self.tool(
            "Bash",
            {"command": command},
            output,
            {"stdout": output, "stderr": "", "interrupted": False},
        )

    def turn(self) -> None:
        text, rng = self.text, self.text.rng
        self.user(text.prose(110, self.chinese))
        for _ in range(rng.randrange(1, 12)):
            path = f"{self.cwd}/src/{rng.choice(NOUNS)}/{rng.choice(VERBS)}_{rng.randrange(400)}.py"
            draw = rng.random()
            if draw < 0.38:
                self.bash(text.code(60), text.log())
            elif draw < 0.74:
                body = text.code(2_200)
                self.tool(
                    "Read",
                    {"file_path": path},
                    body,
                    {"type": "text", "file": {"filePath": path, "content": body}},
                )
            elif draw < 0.997:
                edit = {
                    "file_path": path,
                    "old_string": text.code(250),
                    "new_string": text.code(450),
                }
                self.tool(
                    "Edit",
                    edit,
                    f"Edited {path}",
                    {"filePath": path, "originalFile": text.code(3_000)},
                )
            else:
                image = {
                    "type": "base64",
                    "media_type": "image/png",
                    "data": text.blob(text.size(80_000, 900_000)),
                }
                self.tool(
                    "Read",
                    {"file_path": "shot.png"},
                    [{"type": "image", "source": image}],
                    {"type": "image"},
                )
            if rng.random() < 0.3:
                self.say(text.prose(90, self.chinese))
        self.say(text.prose(450, self.chinese))

    def fill(self, size: int) -> None:
        self.turn()
        while self.size < size:
            self.turn()

    def rename(self, name: str, with_title_record: bool) -> None:
        if with_title_record:
            self.add({"type": "custom-title", "customTitle": name, "sessionId": self.id})
        command = f"<command-name>/rename</command-name>\n<command-args>{name}</command-args>"
        output = f"<local-command-stdout>Session renamed to: {name}</local-command-stdout>"
        for content in (command, output):
            self.chain("system", subtype="local_command", content=content, level="info")

    def copy(self, branch: bool) -> Transcript:
        """A continuation or a branch: the same records and uuids under a new session id."""
        twin = Transcript(
            self.text, self.text.uuid(), self.cwd, self.clock, self.chinese, parent=self.parent
        )
        for line in self.lines:
            record = {**json.loads(line), "sessionId": twin.id}
            if branch and "uuid" in record:
                record["forkedFrom"] = {"sessionId": self.id, "messageUuid": record["uuid"]}
            elif "uuid" in record:
                record["sessionKind"] = "bg"
            twin.add(record)
        twin.turn()
        return twin

    def save(self, home: Path) -> int:
        folder = home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", self.cwd)
        path = (
            folder / self.id / "subagents" / f"agent-{self.agent}.jsonl"
            if self.agent
            else folder / f"{self.id}.jsonl"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(self.lines))
        os.utime(path, (self.clock, self.clock))
        return self.size


def plant(kind: str, session: Transcript, subagent: Transcript | None) -> str:
    """Put a term found nowhere else into one place of the given kind, and return it."""
    text = session.text
    term = text.word()
    if kind == "chinese":
        term = "".join(chr(text.rng.randrange(0x9C00, 0x9E00)) for _ in range(2))
        session.user(f"請幫我檢查{term}設定檔案")
    elif kind == "phrase":
        term = f"{term} before {text.word()}"
        session.say(f"Always run {term} here.")
    elif kind == "prompt":
        session.user(f"Why does {term} fail?")
    elif kind == "tool_input":
        session.bash(f"make {term}", "ok")
    elif kind == "tool_result":
        session.bash("make test", f"{text.code(9_000)}\nerror: {term} not found\n{text.log()}")
    else:
        (subagent if kind == "subagent" and subagent else session).say(f"The cause is {term}.")
    return term


def build(home: Path, scale: float, seed: int) -> Record:
    rng = random.Random(seed)
    text = Text(rng)
    count = max(40, round(680 * scale))
    subagents, copies = round(count * 199 / 680), max(2, round(count * 20 / 680))
    projects = [
        f"/home/dev/{rng.choice(('work', 'side'))}/{rng.choice(NOUNS)}-{n}"
        for n in range(max(3, round(38 * scale)))
    ]
    weights = [min(60.0, rng.lognormvariate(0, 1.5)) for _ in range(count)]
    order = rng.sample(range(count), count)
    copied = {n: position % 3 == 2 for position, n in enumerate(order[:copies])}  # True: a branch
    plain = order[copies:]
    delegating = plain[:subagents]
    named = set(rng.sample(plain, max(4, round(49 * scale))))
    planted = dict(zip(delegating, PLANT_KINDS * 4, strict=False))
    truth: Record = {
        "names": {},
        "continuations": [],
        "branches": [],
        "terms": [],
        "files": 0,
        "bytes": 0,
    }

    for n in range(count):
        cwd = (
            projects[n]
            if n < len(projects)
            else rng.choices(projects, [1 / (k + 1) for k in range(len(projects))])[0]
        )
        session = Transcript(
            text, text.uuid(), cwd, time.time() - rng.uniform(1, 28) * 86_400, rng.random() < 0.2
        )
        size = int((766e6 * scale - truth["bytes"]) * weights[n] / sum(weights[n:]))
        files = [session]
        session.fill(size // 2)
        session.add(
            {"type": "ai-title", "aiTitle": text.prose(20)[:60].strip(), "sessionId": session.id}
        )
        subagent = None
        if n in delegating:
            subagent = Transcript(
                text, session.id, cwd, session.clock, agent=f"a{rng.getrandbits(64):016x}"
            )
            subagent.fill(min(size // 4, 400_000))
            files.append(subagent)
        if n in named:
            name = (
                "".join(rng.sample(CHINESE, 3))
                if session.chinese
                else f"{rng.choice(VERBS)}-{rng.choice(NOUNS)}-{n}"
            )
            with_title_record = rng.random() < 0.7
            if rng.random() < 0.3:
                session.rename(f"draft-{text.word()}", with_title_record)
            session.rename(name, with_title_record)
            truth["names"][session.id] = name
        if n in planted:
            truth["terms"].append(
                {
                    "kind": planted[n],
                    "term": plant(planted[n], session, subagent),
                    "session": session.id,
                }
            )
        if n not in copied:
            session.fill(size - (subagent.size if subagent else 0))
        else:
            twin = session.copy(branch=copied[n])
            files.append(twin)
            truth["branches" if copied[n] else "continuations"].append(
                {"original": session.id, "copy": twin.id}
            )
            if not copied[n]:
                marker = {
                    "timestamp": session.stamp(),
                    "sessionId": session.id,
                    "continuedInSessionId": twin.id,
                }
                session.add({"type": "continued-in", **marker})
        truth["files"] += len(files)
        truth["bytes"] += sum(file.save(home) for file in files)

    (home / ".claude" / "sessions").mkdir(exist_ok=True)
    return {**truth, "sessions": count + copies, "projects": len(projects)}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("home", type=Path)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if (args.home / ".claude").exists():
        parser.error(f"{args.home} already holds a .claude folder; give an empty one")
    truth = build(args.home, args.scale, args.seed)
    (args.home / "truth.json").write_text(json.dumps(truth, ensure_ascii=False, indent=1), "utf-8")
    print(
        f"{truth['files']} files, {truth['bytes'] / 1e6:.0f} MB, "
        f"{truth['projects']} projects, {len(truth['names'])} named"
    )


if __name__ == "__main__":
    main()
