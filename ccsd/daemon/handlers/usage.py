from ccsd.catalog.projects import roots_by_directory
from ccsd.catalog.session import Session
from ccsd.daemon.core import Daemon
from ccsd.daemon.handlers.reading import outlines
from ccsd.errors import CcsdError, describe
from ccsd.protocol.sessions import Spent
from ccsd.protocol.usage import (
    Digest,
    GetDigest,
    GetUsage,
    ProjectDigest,
    SessionDigest,
    UsageReport,
)
from ccsd.reading.digest import work_of


def usage(daemon: Daemon, request: GetUsage) -> UsageReport:
    from ccsd.usage import reports

    return reports.report(daemon.usage, daemon.view, request)


def digest(daemon: Daemon, request: GetDigest) -> Digest:
    view, since = daemon.view, request.since
    roots = roots_by_directory(view.sessions())
    by_project = usage(daemon, GetUsage("project", request.scope, since))
    by_session = usage(daemon, GetUsage("session", request.scope, since))
    spent = {row.key: row.spent for row in by_session.rows}
    found = {row.key: ProjectDigest(row.key, [], 0, row.spent) for row in by_project.rows}
    recent = (s for s in view.sessions(request.scope) if s.updated_at >= since or s.id in spent)
    problems, told = by_project.problems, set[str]()
    for session in reversed(view.conversations(recent)):
        root = roots.get(session.project, session.project)
        project = found.setdefault(root, ProjectDigest(root, [], 0, Spent()))
        if session.is_headless:
            project.headless_runs += 1
            continue
        try:
            work = work_of(outlines(daemon), session, since, told)._asdict()
        except (OSError, CcsdError) as error:
            problems.append(f"{session.id[:8]} is left out: {describe(error)}")
            continue
        cost = spent.get(session.id, Spent())
        project.sessions.append(view.extended_row(SessionDigest, session, **work, usage=cost))
    return Digest(since, list(found.values()), by_project.total, problems)


def spent_on(daemon: Daemon, session: Session) -> Spent | None:
    """`info` must work without it, as on a full disk. `status` tells what is wrong."""
    from ccsd.usage import reports

    try:
        return reports.spent_on(daemon.usage, daemon.catalog.conversation(session))
    except CcsdError:
        return None
