"""Following a project to its new directory, as Claude Code's `/cd` does."""

import os
from functools import partial
from pathlib import Path

from ccsd import files, project_files
from ccsd.catalog.session import Session
from ccsd.claude import layout, records
from ccsd.errors import CcsdError
from ccsd.protocol.changes import Change, Relocation
from ccsd.store.moves import Move
from ccsd.store.renaming import append_record
from ccsd.store.steps import FileMove
from ccsd.store.store import Store, require_movable
from ccsd.store.transfer import transfer


def existing_directory(path: str) -> str:
    if not os.path.isabs(path) or not project_files.is_dir(path):
        raise CcsdError(f"{path} is not a directory", "not_found")
    return project_files.recorded_path(path)


def relocate(store: Store, old: str, new: str, *, force: bool, dry_run: bool) -> Relocation:
    """Goes by the directory in the records, because two projects can share a folder name."""
    new = existing_directory(new)
    # The old path may by now be a link to the new one.
    olds = {os.path.normpath(old), project_files.recorded_path(old)} - {new}
    destinations = {}
    for session in (s for s in store.catalog.sessions() if s.place != "remote"):
        project = session.project or store.catalog.conversation(session)[0].project
        for root in olds:
            is_done = _is_under(new, root) and _is_under(project, new)
            if project and _is_under(project, root) and not is_done:
                destinations[session.key] = session, str(Path(new, os.path.relpath(project, root)))
    if not destinations:
        raise CcsdError(f"no session was held in {old}; see `ccsctl list --all`", "not_found")
    # Copies first, while the files that they link to are still in place.
    sessions = sorted((s for s, _ in destinations.values()), key=lambda s: s.updated_at)[::-1]
    if not force and not dry_run:
        store.wait_until_quiet(sessions)
    with store.changing():
        result = Relocation([], [], [])
        for session in sessions:
            move = partial(_relocate, store, destinations[session.key][1], force, dry_run)
            result.sessions += store.attempt(session, move)
        folders = {s.folder: layout.folder_name(there) for s, there in destinations.values()}
        moved = {change.id for change in result.sessions if change.outcome == "relocated"}
        for old_folder, new_folder in folders.items():
            is_shared = any(
                s.folder == old_folder and s.summary.messages and s.id not in moved
                for s in store.catalog.sessions()
            )
            _carry_memory(store, old_folder, new_folder, is_shared, dry_run, result)
        return result


def _is_under(path: str, root: str) -> bool:
    return f"{path}/".startswith(os.path.join(root, ""))


def _relocate(
    store: Store, directory: str, force: bool, dry_run: bool, session: Session
) -> list[Change]:
    if session.place == "kept":
        command = f"ccsctl restore {session.id[:8]} --project"
        return [store.report(session, "unchanged", f"only a kept copy is left; use `{command}`")]
    require_movable([session], force)
    if dry_run:
        if not store.presence.verdict([session]).settles_in:
            store.require_closed([session], force)
        return [store.report(session, "relocated", f"to {directory}")]
    return [relocate_session(store, session, directory, force)]


def relocate_session(store: Store, session: Session, directory: str, force: bool = False) -> Change:
    """The record comes last, so that running this again finds a session that it left half done."""
    folder = layout.folder_name(directory)
    check = partial(store.require_closed, [session], force)
    check()
    if folder != session.folder:
        root, reason = store.catalog.root_of(session), f"to {directory}"
        transfer(store, session, root, "relocated", reason, folder=folder, check=check)
        versions = store.catalog.versions(session.id)
        session = next((s for s in versions if s.key[:2] == (session.place, folder)), session)
    if session.project != directory:
        append_record(store, session, records.relocated_record(session.id, directory))
    return store.report(session, "relocated", f"to {directory}")


def _carry_memory(
    store: Store,
    old_folder: str,
    new_folder: str,
    is_shared: bool,
    dry_run: bool,
    result: Relocation,
) -> None:
    """Sessions that stay behind still need their memory, so then it is copied."""
    source, target = (layout.memory_path(store.home, name) for name in (old_folder, new_folder))
    steps = []
    for path in files.files_under(source) if source != target else ():
        step = FileMove.plan(path, target / path.relative_to(source), False, is_shared)
        if step.existed and not step.has_arrived():
            result.memory_left.append(step.source)
        elif step.kind != "folder":
            steps.append(step)
    result.memory_carried += [step.target for step in steps]
    if steps and not dry_run:
        store.mover.run(Move(action="relocated", id="", reason=f"memory to {target}", steps=steps))
        files.remove_empty_folders(sorted({Path(s.source).parent for s in steps}, reverse=True))
