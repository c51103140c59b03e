"""Giving an imported session its id and its name, and moving it into the Claude home."""

import os
import uuid
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from ccsd import files
from ccsd.claude import layout
from ccsd.errors import CcsdError
from ccsd.locations import Data
from ccsd.protocol.sessions import SessionRow
from ccsd.protocol.sharing import FinishImport, ImportOffer, ImportPlan, PrepareImport
from ccsd.store.relocating import existing_directory
from ccsd.store.store import Store
from ccsd.store.transfer import bring_in


def offer(store: Store, request: PrepareImport, make_inbox: Callable[[Path], str]) -> ImportOffer:
    project = existing_directory(request.project)
    with suppress(FileNotFoundError):
        earlier = store.catalog.get(_receipt(store, request.fingerprint).read_text().strip())
        if earlier and not request.again and store.view.state(earlier) != "trashed":
            return ImportOffer(earlier=store.view.row(earlier))
    folder, session_id = layout.folder_name(project), request.id.lower()
    if not _is_free(store, folder, session_id):
        session_id = str(uuid.uuid4())
    # A name has to lead to one session, here and in agent-deck.
    taken = {session.name for session in store.catalog.sessions()}
    titles = (f"{request.title} ({n})" if n > 1 else request.title for n in count(1))
    title = next(title for title in titles if title not in taken)
    side_folder = str(layout.project_path(store.home, folder) / session_id)
    return ImportOffer(
        plan=ImportPlan(session_id, title, project, side_folder, make_inbox(store.staging))
    )


def finish(store: Store, request: FinishImport) -> SessionRow:
    """Raises FileNotFoundError if the inbox has gone."""
    plan = request.plan
    folder = layout.folder_name(existing_directory(plan.project))
    names = [f"{plan.id}.jsonl", *(f"{plan.id}/{name}" for name in request.side_files)]
    with store.changing(), store.stage() as staged:
        if not _is_free(store, folder, plan.id):
            raise CcsdError(f"the id {plan.id} is taken; import the file again", "refused")
        targets = [layout.project_path(staged, folder) / name for name in names]
        for number, target in enumerate(targets):
            files.make_folder(target.parent)
            os.rename(Path(plan.inbox, str(number)), target)
        for each in {target.parent for target in targets}:
            files.sync(each)
        # First, because a receipt counts only while its session exists.
        files.write_file(_receipt(store, request.fingerprint), f"{plan.id}\n".encode())
        bring_in(store, staged, folder, plan.id, ("imported", "from a shared file"))
        return store.view.row(store.view.resolve(plan.id, ids_only=True))


def _receipt(store: Store, fingerprint: str) -> Path:
    return store.data / Data.IMPORTS / fingerprint


def _is_free(store: Store, folder: str, session_id: str) -> bool:
    """A `continued-in` record that names the id counts too: it would join unrelated sessions."""
    return bool(layout.SESSION_ID.fullmatch(session_id)) and not (
        session_id in store.presence.facts.holders
        or session_id in store.pending
        or session_id in store.erasing
        or any(
            session.id.lower() == session_id or session_id in session.summary.continued_in
            for session in store.catalog.sessions()
        )
        or any(
            layout.project_folders(root, session_id)
            or layout.session_files(root, folder, session_id)
            for root in (store.home, store.archive)
        )
    )
