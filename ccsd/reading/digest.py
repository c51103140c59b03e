"""What a conversation did from some time on. No model is involved."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from difflib import get_close_matches
from typing import NamedTuple

from ccsd.catalog.session import Session
from ccsd.claude.commits import MadeCommit, commits_of
from ccsd.claude.events import Call, Edit
from ccsd.claude.file_records import commit_command
from ccsd.claude.interpreter import events_of
from ccsd.claude.summary import parse_time
from ccsd.errors import CcsdError
from ccsd.protocol.usage import Commit
from ccsd.reading.briefing import goal_of, open_tasks
from ccsd.reading.clipping import line
from ccsd.reading.entries import Thread
from ccsd.reading.outline_cache import OutlineCache

_LONGEST_GOAL = 280
_LONGEST_SUBJECT = 200


class Work(NamedTuple):
    goal: str
    files: list[str]
    commits: list[Commit]
    open_tasks: list[str]


class _Done(NamedTuple):
    at: datetime
    call: str  # its id
    what: str | MadeCommit  # a path that it changed, or a commit


def work_of(outlines: OutlineCache, session: Session, since: datetime, told: set[str]) -> Work:
    """`told` gathers the ids of the calls, so that a fork does not repeat its parent's."""
    with outlines.open(session) as thread:
        steps = [step for step in thread.outline.live if step.value.kind]
        goal, tasks = goal_of(thread, steps, 8 * _LONGEST_GOAL)[0], open_tasks(thread, steps)
        done = list(_done_in(thread, since))
        agents = [file.start for name, file in thread.side_files.items() if name.endswith(".jsonl")]
    for start in agents:
        with suppress(OSError, CcsdError), outlines.open(session, start) as thread:
            done += _done_in(thread, since)
    done = sorted((each for each in done if each.call not in told), key=lambda each: each.at)
    told.update(each.call for each in done)
    paths = (each.what for each in reversed(done) if isinstance(each.what, str))
    return Work(
        line(goal, _LONGEST_GOAL),
        [path.removeprefix(f"{session.project}/") for path in dict.fromkeys(paths)],
        _without_amended([each.what for each in done if isinstance(each.what, MadeCommit)]),
        tasks,
    )


def _done_in(thread: Thread, since: datetime) -> Iterator[_Done]:
    """A rewind can undo edits, but never a commit."""
    live = {step.number for step in thread.outline.live}
    for step in thread.outline.chain.links:
        if not step.value.calls:
            continue
        record = thread.record(step.value)
        if (at := parse_time(record.timestamp)) is None or at < since:
            continue
        for call in events_of(Call, [record]):
            if isinstance(call, Edit):
                has_run = call.id in thread.outline.results and call.id not in thread.outline.failed
                if has_run and (step.number in live or step.is_sidechain) and call.path:
                    yield _Done(at, call.id, call.path)
            elif (command := commit_command(call)) and (result := thread.result(call)):
                yield from (_Done(at, call.id, made) for made in commits_of(command, result))


def _without_amended(made: list[MadeCommit]) -> list[Commit]:
    hashes: dict[str, str | None] = {}
    for each in made:
        subject = line(each.subject, _LONGEST_SUBJECT)
        # The command does not say which commit it amends, so only a like subject replaces one.
        for earlier in get_close_matches(subject, hashes, 1, 0.7) if each.is_amend else ():
            del hashes[earlier]
        hashes[subject] = each.hash
    return [Commit(made, subject) for subject, made in hashes.items()]
