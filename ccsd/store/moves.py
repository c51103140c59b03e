"""Moving all of a session's files or none, whenever the daemon is killed.

The order is: write the journal; make every target; sync; check every target; remove the
sources in reverse; sync; remove the journal. No source goes before its target holds it.
"""

import json
import logging
import os
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec

from ccsd import files
from ccsd.claude import layout
from ccsd.errors import CcsdError, describe
from ccsd.history import History
from ccsd.store.steps import FileMove

log = logging.getLogger(__name__)


class Move(msgspec.Struct, kw_only=True):
    format: int = 1
    action: str
    id: str
    reason: str
    steps: list[FileMove]
    # Set when a session leaves its place in the Claude home. While this file is there, Claude Code
    # can open it, so an interrupted move is undone. Any other interrupted move is finished.
    transcript: str | None = None
    freshen: bool = False  # new mtimes, or Claude Code's cleanup would take the files at once


class Mover:
    def __init__(self, journal: Path, history: History) -> None:
        self.stuck: list[str] = []
        self._journal = journal
        self._history = history

    def run(self, move: Move, check: Callable[[], None] | None = None) -> None:
        """`check` may raise at the last moment at which nothing has been removed."""
        entry = self._journal / f"{uuid.uuid4().hex}.json"
        try:
            _refuse_obstacles(move.steps)
            files.write_json(entry, move)
            _carry_or_undo(entry, move, check)
            self._close(entry, move)
        except OSError as error:
            raise CcsdError(f"{describe(error)}; the session stays where it was") from error

    def recover(self) -> None:
        files.remove_partials(self._journal)
        for entry in sorted(self._journal.glob("*.json")):
            try:
                self._recover(entry, msgspec.convert(json.loads(entry.read_bytes()), Move))
            except (OSError, CcsdError, ValueError) as error:
                self.stuck.append(f"cannot settle the move in {entry}: {describe(error)}")
                log.error(self.stuck[-1])

    def _recover(self, entry: Path, move: Move) -> None:
        for folder in _folders(path for s in move.steps for path in (s.source, s.target)):
            files.remove_partials(folder)
        if move.transcript is None:
            _carry_or_undo(entry, move)
        elif _never_left(move):
            _undo(move)
            entry.unlink()
            return
        else:
            _drop(move.steps)
        self._close(entry, move)

    def _close(self, entry: Path, move: Move) -> None:
        self._history.add(move.action, move.id, move.reason)
        entry.unlink()
        files.sync(self._journal)


def _carry_or_undo(entry: Path, move: Move, check: Callable[[], None] | None = None) -> None:
    try:
        _place(move.steps)
        for step in move.steps:
            if not step.has_arrived():
                raise CcsdError(f"{step.source} changed while it was being moved")
            if move.freshen and step.kind != "link":
                _freshen(Path(step.target))
        if check:
            check()
        _drop(move.steps, required=move.transcript)
    except (OSError, CcsdError):
        _undo(move)
        entry.unlink()
        raise


def carry(steps: list[FileMove]) -> None:
    """Without a journal, for a caller that repeats its work after a crash."""
    _place(steps)
    _drop(steps)


def _refuse_obstacles(steps: list[FileMove]) -> None:
    for step in steps:
        if step.existed and not step.has_arrived():
            raise CcsdError(f"{step.target} exists and differs; ccsd overwrites nothing", "refused")
    for folder in _folders(step.source for step in steps if not step.stays):
        if not os.access(folder, os.W_OK):
            raise CcsdError(f"{folder} is read-only; the session stays where it was")


def _never_left(move: Move) -> bool:
    """A transcript that does not hold what we took is one that Claude Code made afterwards."""
    step = next(step for step in move.steps if step.source == move.transcript)
    return os.path.lexists(step.source) and (
        step.existed or not os.path.lexists(step.target) or step.reversed().has_arrived()
    )


def _undo(move: Move) -> None:
    back = [step.reversed() for step in move.steps]
    _place(back)
    _drop(back)


def _place(steps: list[FileMove]) -> None:
    for step in steps:
        step.place()
    _sync(step.target for step in steps)


def _drop(steps: list[FileMove], required: str | None = None) -> None:
    for step in reversed(steps):
        if not step.drop() and step.source == required:
            raise CcsdError(f"{step.source} changed while it was being moved")
        if step.source == required:
            _sync([step.source])
    _sync(step.source for step in steps)
    for folder in _folders(step.source for step in steps):
        files.remove_empty_folders(layout.own_folders(folder))


def _freshen(path: Path) -> None:
    """The cleanup takes some folders by their own age, so those get a new mtime too."""
    for own in (path, *layout.own_folders(path.parent)):
        os.utime(own)


def _folders(paths: Iterable[str]) -> list[Path]:
    return sorted({Path(path).parent for path in paths}, reverse=True)


def _sync(paths: Iterable[str]) -> None:
    for folder in _folders(paths):
        if folder.is_dir():
            files.sync(folder)
