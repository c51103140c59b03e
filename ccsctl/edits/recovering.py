"""Writing the newest known versions of files into another folder."""

import os
from datetime import datetime
from pathlib import Path

import msgspec

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.edits.project_files import current_content
from ccsd import files
from ccsd.errors import CcsdError, describe
from ccsd.protocol.edits import Fidelity, ListKnownFiles, Rebuild, Version

GUESS_SUFFIX = ".guess"


class Written(msgspec.Struct):
    path: str
    source: str  # where the file was
    version: int
    at: datetime
    session: str
    exact: bool
    fidelity: Fidelity


class Missed(msgspec.Struct):
    source: str
    reason: str


class Recovery(msgspec.Struct):
    written: list[Written] = []
    not_rebuilt: list[Missed] = []


def recover(caller: Caller, path: str, at: datetime | None, folder: str) -> Recovery:
    names = caller.ask(ListKnownFiles(path, at))
    if not names:
        when = " by then" if at else ""
        raise CcsdError(f"no session edited or read anything at {path}{when}", "not_found")
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise CcsdError(f"{folder} is not a folder", "refused")
    done = Recovery()
    for name in names:
        source = os.path.join(path, name) if name else path
        try:
            _recover_file(caller, done, source, at, Path(folder), name or os.path.basename(path))
        except (CcsdError, OSError) as error:
            done.not_rebuilt.append(Missed(source, describe(error)))
    return done


def _recover_file(
    caller: Caller, done: Recovery, source: str, at: datetime | None, folder: Path, name: str
) -> None:
    """Under its own name goes only a version that the file really had."""
    rebuilt = caller.ask(Rebuild(source, at, current_content(caller, source)))
    for version, suffix in ((rebuilt.newest, ""), (rebuilt.guess, GUESS_SUFFIX)):
        if version:
            done.written.append(_write(version, source, folder, name + suffix))
    if rebuilt.missed:
        later = "the whole file is not on record"
        if rebuilt.newest:
            later = f"{text.count(rebuilt.missed, 'later edit')} cannot be replayed with certainty"
        guess = f"; {name}{GUESS_SUFFIX} is the best guess" if rebuilt.guess else ""
        raise CcsdError(later + guess)
    if not rebuilt.newest:
        raise CcsdError("its backups are gone")


def _write(version: Version, source: str, folder: Path, name: str) -> Written:
    target = folder / name
    if not target.parent.resolve().is_relative_to(folder.resolve()):
        raise CcsdError(f"{target.parent} is a link that leads out of {folder}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        files.write_file(target, version.content or b"", replace=False)
    except FileExistsError as error:
        raise CcsdError(f"{error.filename2 or error.filename} exists, and was left alone") from None
    facts = (version.version, version.at, version.session, version.exact, version.fidelity)
    return Written(str(target), source, *facts)
