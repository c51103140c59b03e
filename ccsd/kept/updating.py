"""Bringing one session's copy up to date. The caller holds the lock of the copies."""

import errno
import os
import shutil
import stat
import time
from contextlib import suppress
from pathlib import Path

from ccsd.catalog.session import Session
from ccsd.claude import layout
from ccsd.errors import CcsdError
from ccsd.kept import rewrites
from ccsd.kept.copies import Copies
from ccsd.kept.copy import Copy
from ccsd.kept.loss import Cause

_RESERVE = 256 << 20
_REWRITING_SECONDS = 3600

Sources = dict[str, tuple[Path, os.stat_result]]  # by name under the Claude home


class DiskFull(CcsdError):
    def __init__(self) -> None:
        super().__init__("keeping is paused, because the disk is nearly full")


def update(
    copies: Copies, session: Session, *, is_open: bool = False, may_add: bool = True
) -> None:
    """Files that have left the session's side stay in the copy, marked as such.

    Without `may_add`, an existing copy is only checked against the files.
    """
    sources = _sources(copies, session)
    if not sources:
        return
    copy = _check(copies, session, sources, is_open, is_thorough=False)
    if copy and copy.note_present(sources):
        copy.save()
    if not may_add:
        return
    copy = copy or copies.new_copy(session)
    failure = None
    try:
        _add_new_bytes(copies, copy, sources, is_open)
    except (OSError, CcsdError) as error:
        failure = error
    if copy.transcript:
        copy.manifest.in_place_since = sources[copy.transcript_name][1].st_ctime
        copy.manifest.checked_at, copy.manifest.is_final = time.time(), not (is_open or failure)
        copies.publish(copy, session)
        copy.save()
    else:
        copies.erase(copy.id, [copy.folder])
    if failure:
        raise failure


def check(copies: Copies, session: Session) -> Copy | None:
    """Compare every byte of a session with its copy, and return the copy if it still is its own."""
    sources = _sources(copies, session)
    return _check(copies, session, sources, False, True) if sources else copies.claim(session)


def remake(copies: Copies, session: Session, copy: Copy, names: list[str]) -> None:
    """Copy damaged files anew, where the session still has all that they held."""
    sources = _sources(copies, session)
    for name in names:
        if name in sources and copy.is_held_by(name, sources[name][0]):
            copy.put(name, *sources[name])
    copy.save()
    copies.publish(copy, session)


def _sources(copies: Copies, session: Session) -> Sources:
    """The transcript first. Empty if that is gone."""
    root, home = copies.catalog.root_of(session), copies.catalog.home
    transcript = layout.transcript_name(session.folder, session.id)
    names = [transcript, *layout.session_files(root, *session.key[1:], session.flat_agents)]
    names += (layout.in_project(session.folder, part.name) for part in session.side_parts)
    # A job that began as another session holds that one's text, which `delete` must reach.
    paths = {name: root / name for name in names if not layout.is_others_job(name, session.id)}
    paths |= {name: home / name for name in layout.plan_files(home, session.summary.plans)}
    sources = {}
    for name, path in paths.items():
        with suppress(FileNotFoundError):
            status = path.stat() if layout.is_in_project(name) else path.lstat()
            if stat.S_ISREG(status.st_mode):
                sources[name] = path, status
    return sources if transcript in sources else {}


def _check(
    copies: Copies, session: Session, sources: Sources, is_open: bool, is_thorough: bool
) -> Copy | None:
    """Afterwards each file begins with what the copy has of it, or only holds state."""
    _take_back_earlier_copy(copies, session)
    copy = copies.claim(session)
    for stray in copies.strays(session.id):
        cause: Cause = "purge" if copies.is_purged(stray) else "unexplained"
        copies.set_aside(stray, cause, f"it vanished from {stray.folder}")
    if copy is None:
        return None
    rewritten = []
    for name, (path, status) in sources.items():
        if name not in copy.files or layout.holds_state(name):
            continue
        is_trusted = not is_thorough and copy.seems_held_by(name, path, status, is_open)
        with suppress(FileNotFoundError, PermissionError):
            if not (is_trusted or copy.is_held_by(name, path) or _repair(copies, session, name)):
                rewritten.append(name)
    if not rewritten:
        return copy
    copy.recover()
    edited = [name for name in rewritten if _is_edit(copy, name, sources[name][0])]
    if copy.transcript_name in rewritten and copy.transcript_name not in edited:
        _set_aside_replaced(copies, copy, sources[copy.transcript_name][0])
        return None
    if copy.transcript_name in edited:  # then the same hand changed the plain files
        edited += (name for name in rewritten if not layout.is_records(name))
    _require_room(copies, sum(sources[name][1].st_size for name in rewritten) + copy.stored_size)
    if edited:
        copies.set_aside(copy, "edited", "it was edited")
    for name in rewritten:
        if name not in edited:
            copy.keep_earlier_version(name)
        copy.put(name, *sources[name])
    copy.save()
    copies.publish(copy, session)
    return copy


def _take_back_earlier_copy(copies: Copies, session: Session) -> None:
    """A tool that rewrites a file in place makes it look cut until it has finished."""
    for earlier in copies.earlier_copies(session.id)[::-1]:
        loss, held = earlier.manifest.loss, copies.catalog.get(earlier.id)
        if not (held and loss and loss.cause == "replaced" and earlier.folder == session.folder):
            continue
        messages = held.summary.keys
        if time.time() - loss.at < _REWRITING_SECONDS and messages:
            if set(messages) <= set(session.summary.keys):
                copies.take_back(earlier, session)
                return


def _repair(copies: Copies, session: Session, name: str) -> bool:
    """Nothing writes to the archive, so a file there that lost its end was damaged."""
    copy, path = copies.copy_of(session), copies.catalog.root_of(session) / name
    if not copy or session.place != "archive" or not path.exists() or not copy.is_sound(name):
        return False
    with copy.open(name) as old, path.open("rb") as new:
        if not rewrites.is_remnant(old, new):
            return False
    copy.unpack(name, path)
    copies.history.add("repaired", session.id, f"the archived {path.name} came back from its copy")
    copies.catalog.reread(session)
    return True


def _is_edit(copy: Copy, name: str, path: Path) -> bool:
    with suppress(OSError), copy.open(name) as old, path.open("rb") as new:
        return rewrites.is_edit(old, new, layout.is_records(name))
    return False


def _set_aside_replaced(copies: Copies, copy: Copy, transcript: Path) -> None:
    if copies.is_purged(copy):
        copies.set_aside(copy, "purge", "it was purged, and its id is in use again")
        return
    with suppress(OSError), copy.open(copy.transcript_name) as old, transcript.open("rb") as new:
        # Titles and the like alone are the last notes of a session only if it was open.
        is_written_on = rewrites.missing_parent(new) or (new.tell() and not copy.manifest.is_final)
        copy.manifest.is_continued = bool(is_written_on) and rewrites.carries_on(old, new)
    copies.set_aside(copy, "replaced", "it was cut or replaced")


def _add_new_bytes(copies: Copies, copy: Copy, sources: Sources, is_open: bool) -> None:
    """Raises the last failure at the end: one unreadable file must not cost the others theirs."""
    copy.forget(layout.removed_tasks(copy.files, sources))
    copy.remove_partials()
    costs = {name: copy.bytes_to_copy(name, status) for name, (_, status) in sources.items()}
    failure: Exception | None = None
    for batch in ([copy.transcript_name], [name for name in costs if name != copy.transcript_name]):
        _require_room(copies, sum(costs[name] for name in batch))
        for name in batch:
            try:
                copy.follow(name, *sources[name], is_open)
            except FileNotFoundError:
                if not copy.transcript:
                    return
            except (OSError, CcsdError) as error:
                if not copy.transcript or getattr(error, "errno", 0) == errno.ENOSPC:
                    raise
                failure = error
    if failure:
        raise failure


def _require_room(copies: Copies, size: int) -> None:
    """Copies must never be what fills the disk, even if nothing in them compresses."""
    usage = shutil.disk_usage(copies.root if copies.root.exists() else copies.root.parent)
    if size and usage.free - size < min(_RESERVE, usage.total // 20):
        raise DiskFull
