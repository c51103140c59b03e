import os
import uuid
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from ccsd import files
from ccsd.catalog.session import Part, Session
from ccsd.claude import layout
from ccsd.daemon.core import Daemon
from ccsd.errors import CcsdError
from ccsd.protocol.sessions import SessionRow
from ccsd.protocol.sharing import (
    FinishImport,
    GetShareSource,
    ImportOffer,
    ImportPlan,
    PrepareImport,
    ShareSource,
)
from ccsd.share import inbox
from ccsd.share.names import SIDE_FILE
from ccsd.store.relocating import existing_directory
from ccsd.store.transfer import bring_in


def share_source(daemon: Daemon, request: GetShareSource) -> ShareSource:
    view, catalog = daemon.view, daemon.catalog
    if request.ref is not None:
        session = view.resolve(request.ref, request.scope)
    elif newest := view.conversations(view.sessions(request.scope), ["active", "pending"]):
        session = newest[0]
    else:
        raise CcsdError("this project has no session; name one (`ccsctl list --all`)", "not_found")
    members = _with_originals(daemon, session)
    parts = [part for member in members for part in catalog.parts(member)[1:]]
    relatives = (
        other
        for other in catalog.sessions()
        if other.side_parts and other.summary.shares_messages(session.summary)
    )
    return ShareSource(
        session.id,
        session.name or session.summary.ai_title,
        session.project or members[0].project,
        [member.transcript.path for member in members],
        {Path(p.name).stem.removeprefix("agent-"): p.path for p in parts if p.is_records},
        _results(parts),
        _results(part for other in relatives for part in catalog.parts(other)[1:]),
    )


def _with_originals(daemon: Daemon, session: Session) -> list[Session]:
    """The oldest first. Later members stay out: whoever names a session means no more than it."""
    members, originals = [session], daemon.catalog.lineage().originals
    for member in members:
        earlier = map(daemon.catalog.get, originals.get(member.id, ()))
        members += [each for each in earlier if each and all(each.id != m.id for m in members)]
    return members[::-1]


def _results(parts: Iterable[Part]) -> dict[str, str]:
    return {Path(part.name).name: part.path for part in parts if not part.is_records}


def prepare_import(daemon: Daemon, request: PrepareImport) -> ImportOffer:
    store, project = daemon.store, existing_directory(request.project)
    with suppress(FileNotFoundError):
        earlier = daemon.catalog.get(_receipt(daemon, request.fingerprint).read_text().strip())
        if earlier and not request.again and daemon.view.state(earlier) != "trashed":
            return ImportOffer(earlier=daemon.view.row(earlier))
    folder, session_id = layout.folder_name(project), request.id.lower()
    if not _is_free(daemon, folder, session_id):
        session_id = str(uuid.uuid4())
    # A name has to lead to one session, here and in agent-deck.
    taken = {session.name for session in daemon.catalog.sessions()}
    titles = (f"{request.title} ({n})" if n > 1 else request.title for n in count(1))
    plan = ImportPlan(
        session_id,
        next(title for title in titles if title not in taken),
        project,
        str(store.home / "projects" / folder / session_id),
        inbox.make(store.staging),
    )
    return ImportOffer(plan=plan)


def finish_import(daemon: Daemon, request: FinishImport) -> SessionRow:
    store, plan, source = daemon.store, request.plan, Path(request.plan.inbox)
    is_ours = source.parent == store.staging and source.name.startswith(inbox.PREFIX)
    if not is_ours or not all(map(SIDE_FILE.fullmatch, request.side_files)):
        raise CcsdError("an import may only bring in a session's own files", "bad_request")
    folder = layout.folder_name(existing_directory(plan.project))
    names = [f"{plan.id}.jsonl", *(f"{plan.id}/{name}" for name in request.side_files)]
    with store.changing(), store.stage() as staged:
        if not _is_free(daemon, folder, plan.id):
            raise CcsdError(f"the id {plan.id} is taken; import the file again", "refused")
        for number, name in enumerate(names):
            target = staged / "projects" / folder / name
            files.make_folder(target.parent)
            try:
                os.rename(source / str(number), target)
            except FileNotFoundError:
                raise CcsdError(inbox.GONE) from None
        for each in {(staged / "projects" / folder / name).parent for name in names}:
            files.sync_folder(each)
        # First, because a receipt counts only while its session exists.
        files.write_file(_receipt(daemon, request.fingerprint), f"{plan.id}\n".encode())
        bring_in(store, staged, folder, plan.id, ("imported", "from a shared file"))
        return daemon.view.row(daemon.view.resolve(plan.id, ids_only=True))


def _receipt(daemon: Daemon, fingerprint: str) -> Path:
    return Path(daemon.locations.data, "imports", fingerprint)


def _is_free(daemon: Daemon, folder: str, session_id: str) -> bool:
    """Leftovers count too: a marker that names the id would tie two strangers into a chain."""
    store = daemon.store
    return bool(layout.SESSION_ID.fullmatch(session_id)) and not (
        session_id in store.presence.facts.holders
        or session_id in store.pending
        or session_id in store.erasing
        or any(
            session.id.lower() == session_id or session_id in session.summary.continued_in
            for session in daemon.catalog.sessions()
        )
        or any(
            layout.project_folders(root, session_id)
            or layout.session_files(root, folder, session_id)
            for root in (store.home, store.archive)
        )
    )
