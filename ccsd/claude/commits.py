"""The commits that a shell call made, by its command line and its output."""

import re
from typing import NamedTuple

from ccsd.claude.events import Result

_COMMAND = re.compile(
    r"""(?:^|[;&|(])[ \t]*(?:\w+=\S*[ ]+)*git(?:[ ]+-[Cc][ ]+\S+)*[ ]+commit(?![\w-])
    (?=(?P<options>.*)\n?(?P<next_line>.*))""",
    re.MULTILINE | re.VERBOSE,
)
_MESSAGE = re.compile(r"""(?:[ ]-\w*m|--message)[ =]?(?:"((?:\\.|[^"\\])*)|'([^']*)|([\w-]+))""")
# As `git commit` and `git log --oneline` print them.
_MADE = re.compile(r"^\[.* ([0-9a-f]{7,64})\] (.+)", re.MULTILINE)
_LISTED = re.compile(r"^([0-9a-f]{7,64}) (.+)", re.MULTILINE)
# A pipe or a later command can hide git's exit status.
_FAILURE = re.compile(r"^(?:nothing (?:added )?to commit|no changes added|fatal: )", re.MULTILINE)


class MadeCommit(NamedTuple):
    hash: str | None  # `git commit -q` prints none
    subject: str
    is_amend: bool


def commits_of(command: str, result: Result) -> list[MadeCommit]:
    """`command` is one that `commit_command` gave. Git's own report counts however it was run."""
    output, runs = result.text, list(_COMMAND.finditer(command))
    is_amend = any("--amend" in options for options in [r["options"] for r in runs] or [command])
    if told := _MADE.findall(output):
        return [MadeCommit(made, subject.strip(), is_amend) for made, subject in told]
    if result.outcome != "done" or _FAILURE.search(output):
        return []
    # A log has the newest first, and older commits can have the same subject.
    logged = {subject.strip(): listed for listed, subject in reversed(_LISTED.findall(output))}
    subjects = (_subject(run) for run in runs if "--dry-run" not in run["options"])
    return [MadeCommit(logged.get(each), each, is_amend) for each in subjects if each]


def _subject(run: re.Match[str]) -> str:
    options = run["options"]
    message = _MESSAGE.search(options)
    if "<<" in options and (message is None or "$(cat <<" in message[0]):
        return run["next_line"].strip()
    return "".join(message.groups("")).replace('\\"', '"').strip() if message else ""
