"""The sessions behind the lines of a file, and behind a commit."""

import os
from collections import Counter
from datetime import datetime
from itertools import compress
from typing import NamedTuple

from ccsd import project_files
from ccsd.catalog import git
from ccsd.claude import file_records
from ccsd.edits.fingerprints import distinctive_keys, squeeze
from ccsd.edits.matching import Text
from ccsd.edits.same_file import edits_of
from ccsd.edits.scanning import StepKind, milliseconds
from ccsd.edits.steps import Found, Steps
from ccsd.protocol.edits import Blame, BlameCommit, Blamed, CommitFile, CommitSession

# If sessions wrote less of a commit than this, it is a person's, who reused a few of their lines.
_LEAST_SHARE = 0.2
_SECOND = 1000  # git's times are whole seconds
_LONGEST_CALL = 3600 * _SECOND
_COMMITS = f"path = '' AND kind = {StepKind.commit:d}"


def spellings(path: str) -> list[str]:
    """A session records the path that the model gave, which may lead through a link."""
    return list(dict.fromkeys([project_files.recorded_path(path), path]))


def blame(steps: Steps, request: Blame) -> Blamed:
    text, paths = Text(squeeze(request.text)), spellings(request.path)
    folder = os.path.dirname(paths[0])
    steps.cover(paths, git.repository_of(folder) or folder)
    edits = _by_precedence(edits_of(steps, paths, text))
    authors = text.authors([edit.lines for edit in edits])[request.start : request.stop]
    used = {n: index for index, n in enumerate(dict.fromkeys(n for n in authors if n is not None))}
    # In the order of the edits, so that each session's file is opened once.
    turns = {number: steps.turn(edits[number]) for number in sorted(used)}
    return Blamed(
        [turns[n] for n in used], [None if number is None else used[number] for number in authors]
    )


def blame_commit(steps: Steps, request: BlameCommit) -> list[CommitSession]:
    added: Counter[str] = Counter()
    removed: Counter[str] = Counter()
    largest: dict[str, tuple[int, Found]] = {}  # each session's edit with the most lines
    all_added = all_removed = 0
    paths = [os.path.join(request.tree, name) for file in request.files for name in file.paths]
    steps.cover(paths, git.repository_of(request.tree))
    for file in request.files:
        lines = _CommitLines.of(file)
        all_added += sum(lines.is_new)
        all_removed += len(lines.removed)
        for edit, wrote, took in _shares(steps, request, file.paths, lines):
            session = steps.conversation(edit).id
            added[session] += wrote
            removed[session] += took
            if wrote + took > largest.get(session, (0, edit))[0]:
                largest[session] = wrote + took, edit
    share = added.total() / all_added if all_added else removed.total() / max(all_removed, 1)
    behind = {session: edit for session, (_, edit) in largest.items() if share >= _LEAST_SHARE}
    committer = None
    if commit := _commit_call(steps, request):
        committer = steps.conversation(commit).id
        behind.setdefault(committer, largest.get(committer, (0, commit))[1])
    rows = []
    for session in sorted(behind, key=lambda each: (-added[each], -removed[each])):
        turn = steps.turn(behind[session])
        rows.append(
            steps.view.extended_row(
                CommitSession,
                steps.conversation(behind[session]),
                session=session,
                lines=added[session],
                share=round(added[session] / max(all_added, 1), 3),
                committed=session == committer,
                at=turn.at,
                position=turn.position,
                prompt=turn.prompt,
            )
        )
    return rows


def _by_precedence(edits: list[Found]) -> list[Found]:
    """The newest first. A Write that may only repeat what was there gets the lines left over."""
    edits = sorted(edits, key=lambda edit: edit.step.at)
    overwrites = [edit for edit in edits if edit.step.is_overwrite]
    others = [edit for edit in reversed(edits) if not edit.step.is_overwrite]
    return others + overwrites


class _CommitLines(NamedTuple):
    """Of one file, without the blank lines and those that the commit only moves or reformats."""

    text: Text  # the hunks as the commit leaves them
    is_new: list[bool]  # for each line of `text`
    removed: list[int]  # the keys of distinctive lines

    @classmethod
    def of(cls, file: CommitFile) -> "_CommitLines":
        left = [line for line in file.lines if line[0] in " +@"]
        lines = squeeze("\n".join(line[1:] for line in left))
        taken_out = Counter(squeeze("\n".join(each[1:] for each in file.lines if each[0] == "-")))
        is_new = []
        for marked, line in zip(left, lines, strict=False):
            is_added = marked[0] == "+" and bool(line)
            is_new.append(is_added and taken_out[line] <= 0)
            taken_out[line] -= is_added
        return cls(Text(lines), is_new, distinctive_keys(taken_out.elements()))


def _shares(
    steps: Steps, request: BlameCommit, names: list[str], lines: _CommitLines
) -> list[tuple[Found, int, int]]:
    """Each edit of the file, with how many of the commit's lines it added and removed."""
    paths = [path for name in names for path in spellings(os.path.join(request.tree, name))]
    latest = _as_milliseconds(request.committed_at) + _SECOND
    edits = _by_precedence([e for e in edits_of(steps, paths, lines.text) if e.step.at <= latest])
    prints = [edit.lines for edit in edits]
    wrote = Counter(compress(lines.text.authors(prints), lines.is_new))
    removers = {key: n for n in reversed(range(len(edits))) for key in prints[n].removed}
    took = Counter(map(removers.get, lines.removed))
    return [(edit, wrote[number], took[number]) for number, edit in enumerate(edits)]


def _commit_call(steps: Steps, request: BlameCommit) -> Found | None:
    """The call that printed its hash. A rebase changes that, but not the subject or the date."""
    if made := _made_by(steps, request.hash):
        return made[0]
    authored = _as_milliseconds(request.authored_at)
    condition = f"{_COMMITS} AND at BETWEEN ? AND ?"
    for found in steps.where(condition, authored, authored + _LONGEST_CALL):
        began = milliseconds(steps.record(found.part, found.step.call).timestamp)
        command = file_records.commit_command(call) if (call := steps.call(found)) else None
        if began <= authored + _SECOND and request.subject and request.subject in (command or ""):
            return found
    return None


def committers(steps: Steps, commit_hash: str, among: list[str]) -> set[str]:
    """Those of some conversations that made a commit."""
    catalog = steps.view.catalog
    sessions = filter(None, map(catalog.newest, among))
    steps.cover_sessions({member.id for each in sessions for member in catalog.conversation(each)})
    return {steps.conversation(call).id for call in _made_by(steps, commit_hash)}


def _made_by(steps: Steps, commit_hash: str) -> list[Found]:
    """The calls that made a commit, given any length of its hash."""
    calls = steps.where(f"{_COMMITS} AND instr(note, ?)", commit_hash[:7])
    return [
        call
        for call in calls
        if any(h.startswith(commit_hash[: len(h)]) for h in call.step.note.split())
    ]


def _as_milliseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1000)
