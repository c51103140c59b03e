"""The viewer's routes, and the server around them."""

import os
from collections.abc import Callable
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response, StreamingResponse
from starlette.routing import Route

from ccsctl.requests import Requester
from ccsctl.web import charts, live, sessions, snapshots, static_files
from ccsctl.web.guard import Guard
from ccsctl.web.visit import Visit, templates
from ccsd.errors import CcsdError, describe
from ccsd.locations import Locations
from ccsd.reading import html, markup

Page = Callable[[Visit], str | Response]

_PAGES: dict[str, Page] = {
    "/key": lambda _visit: "",  # the guard has checked it by now
    "/waiting": live.waiting,
    "/side/sessions": sessions.side,
    "/results/sessions": sessions.results,
    "/main/sessions": sessions.welcome,
    "/main/sessions/{id}": sessions.conversation,
    "/steps/{id}": sessions.steps,
    "/side/snapshots": snapshots.side,
    "/results/snapshots": snapshots.results,
    "/main/snapshots": snapshots.welcome,
    "/main/snapshots/{id}": snapshots.detail,
    "/main/charts": charts.page,
}
_ACTIONS: dict[str, Page] = {
    "/archive/{id}": sessions.archive,
    "/restore/{id}": sessions.restore,
    "/export/{id}": sessions.export,
}
_STATUS = {"not_found": 404, "bad_request": 400, "unavailable": 503}


def application(locations: Locations, token: str, is_stopping: Callable[[], bool]) -> Guard:
    requester = Requester(locations)

    def api(path: str, page: Page, method: str) -> Route:
        def endpoint(request: Request) -> Response:
            ask = requester.ask_if_running if "x-unasked" in request.headers else requester.ask
            try:
                answer = page(Visit(request, ask, locations))
            except (CcsdError, OSError) as error:
                status = _STATUS.get(getattr(error, "code", ""), 409)
                return Response(describe(error), status, media_type="text/plain")
            return HTMLResponse(answer) if isinstance(answer, str) else answer

        return Route(f"/api{path}", endpoint, methods=[method])

    async def events(request: Request) -> Response:
        lines = live.updates(request, locations, is_stopping)
        return StreamingResponse(lines, media_type="application/x-ndjson")

    shell = static_files.read("index.html")
    routes = [
        Route("/api/events", events),
        *(api(path, page, "GET") for path, page in _PAGES.items()),
        *(api(path, page, "POST") for path, page in _ACTIONS.items()),
        _fixed("/viewer.css", html.stylesheet() + static_files.read("viewer.css"), "text/css"),
        _fixed("/viewer.js", static_files.script("viewer.js"), "text/javascript"),
        _fixed("/icon.svg", static_files.read("icon.svg"), "image/svg+xml"),
        *(_fixed(path, shell, "text/html") for path in ("/", "/charts", "/sessions", "/snapshots")),
        *(_fixed(path, shell, "text/html") for path in ("/sessions/{id}", "/snapshots/{id}")),
    ]
    return Guard(Starlette(routes=routes), token)


def _fixed(path: str, content: str, media_type: str) -> Route:
    async def endpoint(_request: Request) -> Response:
        return Response(content, media_type=media_type)

    return Route(path, endpoint)


class _Server(uvicorn.Server):
    state_file: Path

    async def on_tick(self, counter: int) -> bool:
        self.should_exit |= not os.path.exists(self.state_file)
        return await super().on_tick(counter)


def prepare(locations: Locations, token: str, state_file: Path) -> uvicorn.Server:
    """A server that runs until `state_file` is gone, with what the first page needs loaded."""
    for name in templates().list_templates(["html"]):
        templates().get_template(name)
    for language in ("bash", "python"):
        markup.code("", language)
    config = uvicorn.Config(
        application(locations, token, lambda: server.should_exit),
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    server: _Server = _Server(config)
    server.state_file = state_file
    return server
