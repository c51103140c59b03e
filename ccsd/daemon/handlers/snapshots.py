from functools import partial
from typing import cast

from ccsd.daemon.core import Daemon
from ccsd.protocol.base import R, Request
from ccsd.protocol.snapshots import ContextSettings, GetContextSettings, GetPlaces, Places
from ccsd.snapshots import recalling
from ccsd.snapshots.answering import Snapshots
from ccsd.snapshots.folders import folder_for_saving
from ccsd.snapshots.receipts import Receipts


def answer(daemon: Daemon, request: Request[R]) -> R:
    return cast(R, Snapshots(daemon.locations.data, partial(places, daemon)).answer(request))


def places(daemon: Daemon, request: GetPlaces) -> Places:
    if request.session_id is None:
        with_sessions = {session.project for session in daemon.catalog.sessions()}
        return Places(list(with_sessions | Receipts(daemon.locations.data).projects()))
    sessions = recalling.sessions_behind(request.session_id, daemon.catalog.lineage())
    projects = {session.project for session in map(daemon.catalog.get, sessions) if session}
    return Places(list(projects), list(sessions))


def settings(daemon: Daemon, request: GetContextSettings) -> ContextSettings:
    folder = folder_for_saving(request.scope, set(places(daemon, GetPlaces()).directories))
    reminder = daemon.settings().context
    return ContextSettings(
        folder.project,
        folder.default_store,
        reminder.remind_at_percent,
        reminder.remind_cooldown_seconds,
    )
