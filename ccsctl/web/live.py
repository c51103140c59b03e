"""Telling an open tab when its panes are out of date."""

from collections.abc import AsyncIterator, Callable
from contextlib import closing

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from ccsctl.subscription import Subscription
from ccsctl.web.visit import Visit
from ccsd.locations import Locations
from ccsd.protocol.activity import ListOpen, SessionEvent

_LONGEST_WAIT = 0.5  # before the next look at whether the tab and the server are still there


class Update(msgspec.Struct):
    is_running: bool  # the daemon
    names: set[str] | None  # the ids and projects of the sessions that changed; None: any


async def updates(
    request: Request, locations: Locations, is_stopping: Callable[[], bool]
) -> AsyncIterator[bytes]:
    """A line of JSON for each batch of the daemon's events. The first comes at once."""
    with closing(Subscription(locations)) as subscription:
        await run_in_threadpool(subscription.take, 0)
        events: list[SessionEvent] | None = None
        while not is_stopping() and not await request.is_disconnected():
            if events != []:
                names = {name for e in events or () for name in (e.id, e.project) if name}
                yield msgspec.json.encode(Update(subscription.is_connected, names or None)) + b"\n"
            events = await run_in_threadpool(subscription.take, _LONGEST_WAIT)


def waiting(visit: Visit) -> str:
    sessions = [session for session in visit.ask(ListOpen()) if session.activity == "waiting"]
    return visit.render("sessions.html", "waiting", sessions=sessions)
