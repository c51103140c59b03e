"""A throw-away home with its own daemon, driven through the real `ccsctl`."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from ccsctl.daemon_process import is_locked, stop_daemon
from ccsctl.launch.connect import connect_if_running
from ccsctl.requests import exchange
from ccsd.errors import CcsdError
from ccsd.locations import Locations
from ccsd.protocol.control import GetStatus
from ccsd.system import start_token
from tests.support.isolation import require_disposable
from tests.support.transcripts import HOUR, Transcript, age

SAMPLES = Path(__file__).parents[1] / "samples"
CCSCTL = str(Path(sys.executable).parent / "ccsctl")


def wait_for(check, timeout=20):
    """The first true result of `check`."""
    deadline = time.monotonic() + timeout
    while not (result := check()):
        assert time.monotonic() < deadline, f"still false after {timeout} s: {check}"
        time.sleep(min(0.01 + (time.monotonic() - deadline + timeout) / 20, 0.25))
    return result


def tree(root):
    contents = {}
    for path in filter(Path.is_file, root.rglob("*")):
        with suppress(FileNotFoundError):  # a daemon's partial file
            contents[str(path.relative_to(root))] = path.read_bytes()
    return contents


def holding(root, content):
    """The files under `root` that hold these bytes."""
    return [name for name, whole in tree(root).items() if content in whole]


class Home:
    def __init__(self, path=None, **env):
        self._is_temporary = path is None
        self.path = Path(path or tempfile.mkdtemp(prefix="ccsd-")).resolve()
        require_disposable(self.path)
        self.env = {**os.environ, "HOME": str(self.path), **env}
        self.claude = Path(self.locations.claude_home)
        require_disposable(self.claude)
        self.project = self.path / "app"
        for folder in (self.project, self.claude / "projects", self.claude / "sessions"):
            folder.mkdir(parents=True, exist_ok=True)
        self._processes = []

    @property
    def locations(self):
        return Locations(self.env)

    @property
    def data(self):
        return Path(self.locations.data)

    def close(self):
        try:
            self.stop()
        finally:
            for process in self._processes:
                process.kill()
                process.wait()
            if self._is_temporary:
                shutil.rmtree(self.path, ignore_errors=True)

    def run(self, *args, code=0, cwd=None, input="", env=None):
        """Run ccsctl and check its exit code, unless `code` is None."""
        done = subprocess.run(
            [CCSCTL, *map(str, args)],
            cwd=cwd or self.project,
            env=self.env | (env or {}),
            input=input,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert code is None or done.returncode == code, (done.returncode, done.stdout, done.stderr)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def ids(self, *args, **options):
        return [session["id"] for session in self.json(*args, **options)]

    def ask(self, request, start=True):
        """A typed request, without the cost of a process."""
        connection = connect_if_running(self.locations)
        if connection is None:
            if not start:
                raise CcsdError("no daemon runs", "unavailable")
            self.run("start")
            connection = connect_if_running(self.locations)
        return exchange(connection, request)

    def settle(self, timeout=60):
        """Wait for the background work, as `status --wait` does."""
        wait_for(lambda: not self.ask(GetStatus()).unfinished, timeout)

    def state(self, session):
        return self.json("info", session.id)["state"]

    def stop(self):
        stop_daemon(self.locations)

    @property
    def daemon(self):
        return psutil.Process(int(Path(self.locations.lock).read_text()))

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            self.daemon.send_signal(signal.SIGKILL)
        wait_for(lambda: not is_locked(self.locations))

    def wait_until_paused(self):
        wait_for(lambda: self.daemon.status() == psutil.STATUS_STOPPED)

    def configure(self, settings):
        path = Path(self.locations.settings)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(settings)

    def session(self, cwd=None, **options):
        return Transcript(self.claude, cwd or self.project, **options)

    def copy_samples(self):
        shutil.copytree(SAMPLES / "claude-home", self.claude, dirs_exist_ok=True)
        for entry in (self.claude / "sessions").iterdir():
            entry.unlink()
        (target,) = self.claude.glob("projects/*/5dfdf41a*/subagents/*.jsonl")
        (folder,) = self.claude.glob("projects/*/c7744c8e*/subagents")
        (folder / target.name).symlink_to(target)
        age(self.claude, HOUR)

    def spawn(self, *command, **options):
        """A process that ends with the test."""
        options = {"env": self.env, "cwd": self.project, **options}
        self._processes.append(subprocess.Popen(command or ["sleep", "600"], **options))
        return self._processes[-1]

    def unregistered_claude(self, *arguments, **options):
        """A process that looks like Claude Code in the process table."""
        # A process title is one string. `cat` takes no option from it, and waits for its input.
        title, pipe = " ".join(["claude", *arguments]), subprocess.PIPE
        if not (program := self.path / "claude").exists():
            program.symlink_to(shutil.which("cat"))
        return self.spawn(title, executable=program, stdin=pipe, **options)

    def hold(self, session, process=None, **fields):
        """A live process that the registry names as the holder of `session`."""
        process = process or self.spawn()
        entry = {"pid": process.pid, "sessionId": session.id, "kind": "interactive"}
        entry |= {"procStart": start_token(psutil.Process(process.pid)), **fields}
        self.registry_entry(process).write_text(json.dumps(entry))
        return process

    def registry_entry(self, process):
        return self.claude / "sessions" / f"{process.pid}.json"

    def release(self, process):
        """Exit as a client does: the entry goes first."""
        self.registry_entry(process).unlink()
        process.kill()
        process.wait()

    def stand_in(self, name, script=""):
        """A program on PATH that records its calls. Returns a function that reads them."""
        folder, log = self.path / "stand-ins", self.path / f"{name}.calls"
        folder.mkdir(exist_ok=True)
        (folder / name).write_text(
            f"#!{sys.executable}\nimport json, os, sys\n"
            f"with open({str(log)!r}, 'a') as log:\n"
            "    print(json.dumps({'args': sys.argv[1:], 'cwd': os.getcwd()}), file=log)\n"
            f"{script}\n"
        )
        (folder / name).chmod(0o755)
        self.env["PATH"] = f"{folder}{os.pathsep}{self.env['PATH']}"
        return lambda: list(map(json.loads, log.read_text().splitlines())) if log.exists() else []
