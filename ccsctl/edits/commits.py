"""Asking git for a commit."""

import codecs
import os
import subprocess
import threading
from datetime import UTC, datetime

from ccsctl.caller import Caller
from ccsd.catalog import git
from ccsd.errors import CcsdError
from ccsd.protocol.edits import LARGEST_FILE, BlameCommit, CommitFile

_DEADLINE = 30.0
# Plumbing, which heeds none of the settings that change how a diff looks or run other programs.
_SHOW = (
    *("-c", "diff.suppressBlankEmpty=false", "diff-tree", "--always", "--root", "-M", "-p"),
    *("--diff-merges=first-parent", "--encoding=UTF-8", "--format=%at %ct %s"),
)


def read_commit(caller: Caller, revision: str) -> BlameCommit:
    caller.will_read(caller.cwd)
    caller.will_read(git.repository_of(caller.cwd) or caller.cwd)
    tree = _git(caller, "rev-parse", "--show-toplevel").removesuffix("\n")
    missing = f"{revision!r} is no commit in {caller.short_path(tree)}"
    verify = ("rev-parse", "--verify", "--quiet", "--end-of-options")
    # In two steps, because `:/words` would take a suffix for more words.
    name = _git(caller, *verify, revision, otherwise=missing).strip()
    commit = _git(caller, *verify, f"{name}^{{commit}}", otherwise=missing).strip()
    if not commit.isalnum():  # such as `^HEAD`
        raise CcsdError(missing, "not_found")
    heading, *lines = _git(caller, "-C", tree, *_SHOW, commit).split("\n")
    *times, subject = heading.split(" ", 2)
    authored, committed = (datetime.fromtimestamp(int(each), UTC) for each in times)
    return BlameCommit(tree, commit, subject, authored, committed, _files(lines))


def _files(lines: list[str]) -> list[CommitFile]:
    files: list[CommitFile] = []
    for line in filter(None, lines):
        if line.startswith("diff --git "):
            files.append(CommitFile([], []))
        elif files and (files[-1].lines or line.startswith("@@")):
            files[-1].lines.append("@@" if line.startswith("@@") else line)
        elif line.startswith(("--- ", "+++ ")) and line[4:] != "/dev/null":
            files[-1].paths.insert(0, _unquoted(line[4:].removesuffix("\t"))[2:])
    return [file for file in files if file.paths]


def _unquoted(path: str) -> str:
    """git spells an unusual name as a C string."""
    if not path.startswith('"'):
        return path
    return codecs.escape_decode(path[1:-1].encode())[0].decode(errors="replace")


def _git(caller: Caller, *arguments: str, otherwise: str = "") -> str:
    """After any failure in the daemon, ccsctl tries again with the user's PATH and rights."""
    # A relayed command has none of the user's GIT_* variables, and must not get the daemon's.
    env = {k: v for k, v in os.environ.items() if not (caller.is_relayed and k.startswith("GIT_"))}
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            ["git", *arguments],
            cwd=caller.cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=pipe,
            stderr=pipe,
        )
    except (OSError, ValueError) as error:
        caller.run_locally()
        raise CcsdError(f"cannot run git: {getattr(error, 'strerror', error)}") from None
    deadline = threading.Timer(_DEADLINE, process.kill)
    deadline.start()
    with process:
        assert process.stdout and process.stderr
        if len(output := process.stdout.read(LARGEST_FILE + 1)) > LARGEST_FILE:
            process.kill()
        complaint = process.stderr.read().decode(errors="replace").strip()
    deadline.cancel()
    if len(output) > LARGEST_FILE:
        raise CcsdError(f"the commit's diff is over {LARGEST_FILE // 10**6} MB", "refused")
    if process.returncode < 0:
        raise CcsdError(f"git gave no answer within {_DEADLINE:.0f} s")
    if process.returncode:
        caller.run_locally()
        message = otherwise or f"git: {complaint.removeprefix('fatal: ')}"
        raise CcsdError(message, "not_found")
    return output.decode(errors="replace")
