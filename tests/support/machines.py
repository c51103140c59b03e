"""Homes that sync with each other through a real rclone."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from ccsd.files import open_content
from ccsd.protocol.changes import Restore
from ccsd.protocol.sessions import FINDABLE, ListSessions
from ccsd.protocol.sync import InitSync, JoinSync, SyncNow
from tests.support.transcripts import Transcript


def find_rclone(variable="CCSD_TEST_RCLONE"):
    program = os.environ.get(variable) or (
        variable == "CCSD_TEST_RCLONE" and shutil.which("rclone")
    )
    if not program:
        pytest.skip(f"needs rclone, named by {variable}; see docs/development.md")
    return program


def put_on_path(home, rclone, script=""):
    """`script` is shell code that runs before each call, with the real program in $RCLONE."""
    program = home.path / "bin" / "rclone"
    program.parent.mkdir(exist_ok=True)
    program.write_text(f'#!/bin/sh\nRCLONE={rclone}\n{script}\nexec "$RCLONE" "$@"\n')
    program.chmod(0o755)
    home.env["PATH"] = f"{program.parent}{os.pathsep}{home.env['PATH']}"
    return str(program)


class Machines:
    """The first one starts the backup, and the others join it."""

    def __init__(self, make_home, rclone, target):
        self.make_home, self.rclone, self.target, self.key = make_home, rclone, target, None

    def add(self, name, home=None, script=""):
        home = home or self.make_home()
        program, env = put_on_path(home, self.rclone, script), {"PATH": home.env["PATH"]}
        if self.key:
            home.ask(JoinSync(str(self.target), program, name, env, key=self.key))
        else:
            self.key = home.ask(InitSync(str(self.target), program, name, env)).key
        return home

    def files(self):
        """Those at a folder target, each with its size and time."""
        found = (path for path in Path(self.target).rglob("*") if path.is_file())
        return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in found}

    def decrypting(self, *arguments, input=None):
        """rclone's output, with the backup as `backup:`."""
        run = lambda *words, **more: subprocess.check_output([self.rclone, *words], **more)  # noqa: E731
        env = os.environ | {
            "RCLONE_CONFIG_BACKUP_TYPE": "crypt",
            "RCLONE_CONFIG_BACKUP_REMOTE": f"{self.target}/ccsd-sync",
            "RCLONE_CONFIG_BACKUP_PASSWORD": run("obscure", self.key, text=True).strip(),
        }
        return run("-q", *map(str, arguments), env=env, input=input)

    def names(self):
        return self.decrypting("lsf", "-R", "--files-only", "backup:").decode().split()


def sync(*homes, check=False):
    return [home.ask(SyncNow(check)) for home in homes][-1]


def rows(home):
    return {row.id: row for row in home.ask(ListSessions(states=FINDABLE, headless=True))}


def prompts(path):
    with open_content(path) as file:
        records = [json.loads(line) for line in file]
    said = (record["message"]["content"] for record in records if record["type"] == "user")
    return [content for content in said if isinstance(content, str)]


def history(home):
    """The prompts of each listed conversation."""
    return sorted(prompts(row.path) for row in rows(home).values())


def carry_on(home, session_id):
    """Restores it, and returns a Transcript that goes on from its last record."""
    (change, *_) = home.ask(Restore([session_id], anyway=True))
    assert change.outcome != "refused", change
    session = Transcript(home.claude, change.project, id=session_id, began=0)
    records = map(json.loads, session.path.read_bytes().splitlines())
    session.parent = [record["uuid"] for record in records if "uuid" in record][-1]
    return session


def clone_of(folder, url):
    (folder / ".git").mkdir(parents=True)
    config = f'[core]\n\tbare = false\n[remote "origin"]\n\turl = {url}\n\tfetch = +refs/*\n'
    (folder / ".git" / "config").write_text(config)
    return folder
