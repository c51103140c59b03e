"""The commits that a shell call made, by its command line and its output."""

import re
from typing import NamedTuple

from ccsd.claude.events import Result
from ccsd.claude.file_records import HASH_AND_SUBJECT

_COMMAND = re.compile(
    r"""(?:^|[;&|(])[ \t]*(?:\w+=\S*[ ]+)*git(?:[ ]+-[Cc][ ]+\S+)*[ ]+commit(?![\w-])
    (?=(?P<options>.*)\n?(?P<next_line>.*))""",
    re.MULTILINE | re.VERBOSE,
)
_MESSAGE = re.compile(r"""(?:[ ]-\w*m|--message)[ =]?(?:"((?:\\.|[^"\\])*)|'([^']*)|([\w-]+))""")
# A pipe or a later command can hide git's exit status.
_FAILURE = re.compile(r"^(?:nothing (?:added )?to commit|no changes added|fatal: )", re.MULTILINE)


class MadeCommit(NamedTuple):
    hash: str | None  # `git commit -q` prints none
    subject: str
    is_amend: bool


def commits_of(command: str, result: Result) -> list[MadeCommit]:
    runs = list(_COMMAND.finditer(command))
    if not runs:
        return []
    output, is_amend = result.text, any("--amend" in run["options"] for run in runs)
    printed = [(a, b, subject.strip()) for a, b, subject in HASH_AND_SUBJECT.findall(output)]
    if told := [MadeCommit(made, subject, is_amend) for made, _, subject in printed if made]:
        return told
    if result.outcome != "done" or _FAILURE.search(output):
        return []
    logged = {subject: listed for _, listed, subject in printed}
    subjects = (_subject(run) for run in runs if "--dry-run" not in run["options"])
    return [MadeCommit(logged.get(each), each, is_amend) for each in subjects if each]


def _subject(run: re.Match[str]) -> str:
    options = run["options"]
    message = _MESSAGE.search(options)
    if "<<" in options and (message is None or "$(cat <<" in message[0]):
        return run["next_line"].strip()
    return "".join(message.groups("")).replace('\\"', '"').strip() if message else ""
