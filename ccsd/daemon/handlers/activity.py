from functools import cache

from ccsd.catalog import projects
from ccsd.catalog.session import Part, Session
from ccsd.catalog.view import View
from ccsd.claude import layout
from ccsd.claude.registry import ACTIVITIES, Entry
from ccsd.claude.summary import Summary
from ccsd.daemon.core import Daemon
from ccsd.protocol.activity import ListOpen, OpenSession
from ccsd.reading.latest import Latest, LatestCache


@cache
def _latest(_daemon: Daemon) -> LatestCache:
    return LatestCache()


def list_open(daemon: Daemon, request: ListOpen) -> list[OpenSession]:
    view = daemon.view
    found = (_session_of(view, entry) for entry in view.presence.facts.entries.values())
    sessions = projects.within(list({s.id: s for s in found}.values()), request.scope)
    latest = _latest(daemon).read(sessions)
    rows = [_row(daemon, session, latest.get(session.id, Latest())) for session in sessions]
    return sorted(rows, key=_order)


def _session_of(view: View, entry: Entry) -> Session:
    """The one that stands for its conversation. A new session has no transcript yet."""
    if session := view.catalog.get(entry.session_id):
        return view.catalog.conversation(session)[0]
    folder = layout.folder_name(entry.cwd)
    path = view.catalog.home / layout.transcript_name(folder, entry.session_id)
    began = entry.activity_since
    part = Part(path.name, str(path.parent), 0, int(began.timestamp() * 1e9) if began else 0)
    summary = Summary(directory=entry.cwd, entrypoint=entry.entrypoint)
    return Session.of(("home", folder, entry.session_id), part, summary)


def _row(daemon: Daemon, session: Session, latest: Latest) -> OpenSession:
    view, window = daemon.view, daemon.usage.context_window(latest.model)
    entry = view.entry(session)
    row = view.extended_row(
        OpenSession,
        session,
        activity_since=entry.activity_since if entry else None,
        holders=list(view.verdict(session).holders),
        model=latest.model,
        context_tokens=latest.context_tokens,
        context_window=window if window and window >= (latest.context_tokens or 0) else None,
        last_prompt=latest.prompt,
    )
    row.project = row.project or (entry.cwd if entry else "")
    return row


def _order(row: OpenSession) -> tuple[int, float, str]:
    since = (row.activity_since or row.updated_at).timestamp()
    return ACTIVITIES.index(row.activity), since if row.activity == "waiting" else -since, row.id
