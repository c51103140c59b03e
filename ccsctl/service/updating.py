"""`ccsctl update`. Its own files are replaced under it, so afterwards it imports nothing more."""

import os
import shlex
import shutil
import subprocess
import sys
from importlib import invalidate_caches

import msgspec

from ccsctl.service.provenance import Provenance
from ccsctl.service.reports import Report
from ccsd.errors import CcsdError


def update(dry_run: bool) -> list[Report]:
    before = Provenance.read()
    commands = before.upgrade_commands()
    if not shutil.which(commands[0][0]):
        raise CcsdError(f"{before.installer} installed ccsd, but `{commands[0][0]}` is not on PATH")
    if dry_run:
        steps = [Report("program", "planned", f"would run `{shlex.join(c)}`") for c in commands]
        then = "would restart, with the service and the plugin renewed"
        return [*steps, Report("daemon", "planned", then), *_advice(before)]
    for command in commands:
        # The installer may ask for a password. Its progress is no result, so it goes to stderr.
        env = os.environ | before.environment
        if subprocess.run(command, env=env, cwd="/", stdout=sys.stderr).returncode:
            raise CcsdError(f"`{shlex.join(command)}` failed, so the daemon was not restarted")
    invalidate_caches()
    old, new = before.release, Provenance.read().release
    detail = f"reinstalled ccsd {new}" if old == new else f"updated ccsd from {old} to {new}"
    return [Report("program", "done", detail), *_refresh(), *_advice(before)]


def _refresh() -> list[Report]:
    """By the new program, which alone knows its unit and its plugin."""
    command = [sys.executable, "-P", "-m", "ccsctl", "install", "--refresh", "--json"]
    try:
        printed = subprocess.run(command, stdout=subprocess.PIPE).stdout
        return msgspec.json.decode(printed, type=list[Report])
    except msgspec.DecodeError:
        return [Report("daemon", "failed", "the new program did not finish; run `ccsctl install`")]


def _advice(provenance: Provenance) -> list[Report]:
    """A checkout may hold its owner's work, so it is not ours to pull."""
    source = provenance.source
    if source and source.dir_info and (path := source.local_path) and (path / ".git").exists():
        pull = shlex.join(["git", "-C", str(path), "pull"])
        return [Report("source", "left", f"a checkout, taken as it is; for news, first `{pull}`")]
    return []
