import os
from collections import Counter

from ccsd import __version__
from ccsd.daemon.core import Daemon
from ccsd.protocol.base import PROTOCOL
from ccsd.protocol.control import GetStatus, Identity, Ping, Progress, Status, Stop
from ccsd.store.adopting import ccs_directories

_COUNT_USAGE_FOR = 0.005  # seconds: enough for a few appends, which would wait for the worker


def ping(_daemon: Daemon, _request: Ping) -> Identity:
    return Identity(__version__, PROTOCOL, os.getpid())


def stop(daemon: Daemon, _request: Stop) -> Identity:
    daemon.stopping.set()
    return ping(daemon, Ping())


def status(daemon: Daemon, request: GetStatus) -> Status:
    view, locations, policy = daemon.view, daemon.locations, daemon.keeping_policy()
    sessions = [session for session in view.sessions() if session.summary.messages]
    daemon.wake()
    daemon.copy_worker.flush(policy)
    outstanding = {
        "edits": daemon.unscanned_for_edits,
        "housekeeping": daemon.housekeeping.outstanding(daemon.settings().dedupe),
        "kept copies": daemon.copy_worker.outstanding(policy)
        or int(not daemon.has_looked_at_trash(policy)),
        "usage": 0 if daemon.counter.problem else daemon.usage.outstanding(_COUNT_USAGE_FOR),
    }
    of_caches = daemon.indexer, daemon.counter
    is_stuck = any(worker.problem for worker in daemon.workers if worker not in of_caches)
    unfinished = [
        Progress(name, max(len(sessions) - left, 0), max(len(sessions), left))
        for name, left in outstanding.items()
        if left and not is_stuck
    ]
    daemon.index.catch_up()
    if not daemon.indexer.problem and (indexing := daemon.index.progress()):
        unfinished.append(indexing)
    index, sync = daemon.index.status(), daemon.sync.status()
    return Status(
        __version__,
        PROTOCOL,
        os.getpid(),
        claude_home=locations.claude_home,
        data=locations.data,
        socket=locations.socket,
        events_socket=locations.events_socket,
        watching=daemon.watcher.describe(),
        sessions=Counter(map(view.state, sessions)),
        open_sessions=len(view.presence.facts.holders),
        projects=len({session.project for session in sessions}),
        unfinished=unfinished,
        keeping=daemon.copy_worker.status(policy),
        index=index,
        sync=sync,
        problems=_problems(daemon, request) + sync.troubles + index.problems,
    )


def _problems(daemon: Daemon, request: GetStatus) -> list[str]:
    store, sessions = daemon.store, daemon.view.sessions()
    problems = [*store.mover.stuck, *daemon.housekeeping.problems, *daemon.copy_worker.problems]
    problems += [worker.problem for worker in daemon.workers if worker.problem]
    problems += [f"cannot read {s.id[:8]}: {s.error}" for s in sessions if s.error][:5]
    if sessions and (doubt := store.presence.facts.doubt_for_all):
        problems.append(f"nothing moves without --force, because {doubt}")
    for place in ccs_directories(daemon.locations.user_home, store.home, request.ccs_directory):
        problems.append(f"ccs left data in {place}; `ccsctl adopt` takes it over")
    return problems
