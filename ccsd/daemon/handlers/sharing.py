from collections.abc import Iterable
from pathlib import Path

from ccsd.catalog.session import Part, Session
from ccsd.daemon.core import Daemon
from ccsd.errors import CcsdError
from ccsd.protocol.sessions import SessionRow
from ccsd.protocol.sharing import (
    FinishImport,
    GetShareSource,
    ImportOffer,
    PrepareImport,
    ShareSource,
)
from ccsd.share import inbox
from ccsd.share.names import SIDE_FILE
from ccsd.store import importing


def share_source(daemon: Daemon, request: GetShareSource) -> ShareSource:
    view, catalog = daemon.view, daemon.catalog
    if request.ref is not None:
        session = view.resolve(request.ref, request.scope)
    elif newest := view.conversations(
        (s for s in view.sessions(request.scope) if not s.is_headless), ["active", "pending"]
    ):
        session = newest[0]
    else:
        raise CcsdError("this project has no session; name one (`ccsctl list --all`)", "not_found")
    members = _with_originals(daemon, session)
    parts = [part for member in members for part in catalog.parts(member)[1:]]
    parts = [part for part in parts if not part.is_conflict]
    relatives = [
        other
        for other in catalog.sessions()
        if other.side_parts and other.summary.shares_messages(session.summary)
    ]
    return ShareSource(
        session.id,
        session.name or session.summary.written_title,
        session.project or members[0].project,
        [member.transcript.path for member in members],
        {Path(p.name).stem.removeprefix("agent-"): p.path for p in parts if p.is_records},
        _results(parts),
        _results(part for other in relatives for part in catalog.parts(other)[1:]),
        [path for each in (*members, *relatives) for path in _deleted(daemon, each)],
    )


def _deleted(daemon: Daemon, session: Session) -> list[str]:
    """Side files that only a kept copy has, and that went while the transcript was still there."""
    copy = daemon.store.copies.copy_of(session) if session.place == "kept" else None
    present = {part.path for part in (copy.parts(with_left=False) if copy else session.side_parts)}
    return [part.path for part in daemon.catalog.parts(session)[1:] if part.path not in present]


def _with_originals(daemon: Daemon, session: Session) -> list[Session]:
    """The oldest first. Later members stay out: whoever names a session means no more than it."""
    members, originals = [session], daemon.catalog.lineage().originals
    for member in members:
        earlier = map(daemon.catalog.newest, originals.get(member.id, ()))
        members += [each for each in earlier if each and all(each.id != m.id for m in members)]
    return members[::-1]


def _results(parts: Iterable[Part]) -> dict[str, str]:
    return {Path(part.name).name: part.path for part in parts if not part.is_records}


def prepare_import(daemon: Daemon, request: PrepareImport) -> ImportOffer:
    return importing.offer(daemon.store, request, inbox.make)


def finish_import(daemon: Daemon, request: FinishImport) -> SessionRow:
    source = Path(request.plan.inbox)
    is_ours = source.parent == daemon.store.staging and source.name.startswith(inbox.PREFIX)
    if not is_ours or not all(map(SIDE_FILE.fullmatch, request.side_files)):
        raise CcsdError("an import may only bring in a session's own files", "bad_request")
    try:
        return importing.finish(daemon.store, request)
    except FileNotFoundError:
        raise CcsdError(inbox.GONE) from None
