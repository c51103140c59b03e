import sys
from collections import Counter

from ccsd import __version__, project_files
from ccsd.daemon.core import Daemon
from ccsd.protocol.service import Diagnose, Diagnosis, GetOrigin, Origin


def origin(_daemon: Daemon, _request: GetOrigin) -> Origin:
    return Origin(__version__, is_service="--service" in sys.argv)


def diagnose(daemon: Daemon, _request: Diagnose) -> Diagnosis:
    sessions, facts = daemon.view.sessions(), daemon.view.presence.look(afresh=True)
    folders = {session.folder for session in sessions}
    projects = {session.project for session in sessions if session.place != "remote"} - {""}
    unknown: Counter[str] = Counter()
    for session in sessions:
        unknown.update(session.summary.unknown_types)
    return Diagnosis(
        registry_doubt=facts.doubt_for_all,
        doubted_sessions=len(facts.doubts),
        unregistered_clients=[s.pid for s in facts.unregistered if s.folder in folders],
        retention_days=daemon.keeping_policy().retention.days,
        is_retention_managed=daemon.keeping_policy().retention.is_managed,
        move_problems=[*daemon.store.mover.stuck, *daemon.housekeeping.problems],
        copy_problems=daemon.copy_worker.problems,
        transcripts=len(sessions),
        unreadable_transcripts=[session.id for session in sessions if session.error],
        damaged_lines=sum(session.summary.damaged for session in sessions),
        oversized_lines=sum(session.summary.oversized for session in sessions),
        damaged_transcripts=[s.id for s in sessions if s.summary.damaged or s.summary.oversized],
        projects_out_of_reach=sum(not project_files.is_within_reach(each) for each in projects),
        unknown_records=dict(unknown.most_common()),
        unknown_from_newer_version=any(
            s.summary.unknown_types and s.summary.is_from_newer_version for s in sessions
        ),
    )
