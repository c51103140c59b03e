"""The pages about sessions."""

import tempfile
from pathlib import Path
from typing import get_args
from urllib.parse import quote

from starlette.responses import PlainTextResponse, Response

from ccsctl.web import changes
from ccsctl.web.visit import Visit, project_labels, url
from ccsd.errors import CcsdError
from ccsd.protocol.changes import Archive, Change, Restore
from ccsd.protocol.reading import Page, ReadConversation
from ccsd.protocol.search import Hit, Search
from ccsd.protocol.sessions import FINDABLE, ListSessions, Scope, State
from ccsd.protocol.sharing import Format

_STEPS = 40
_LARGEST_PAGE = 150_000
_LONGEST_TEXT = 40_000
_FILTERS: dict[str, list[State]] = {
    "": FINDABLE,
    "active": ["active", "pending"],
    "archived": ["archived"],
    "expired": ["expired"],
    "trashed": ["trashed"],
    "remote": ["remote"],
    "headless": FINDABLE,
}
_OUTCOMES = {
    "archived": "Archived.",
    "pending": "It will be archived once it closes.",
    "restored": "Restored.",
    "cancelled": "It will no longer be archived.",
}


def side(visit: Visit) -> str:
    rows = visit.ask(ListSessions(states=FINDABLE, headless=True))
    projects = project_labels(filter(None, [visit.get("project"), *(row.project for row in rows)]))
    return visit.render("sessions.html", "side", projects=projects)


def results(visit: Visit) -> str:
    state, query = visit.get("state"), visit.get("q")
    if state not in _FILTERS:
        raise CcsdError(f"there is no state named {state}", "bad_request")
    scope = Scope(visit.get("project")) if visit.get("project") else None
    if not query:
        request = ListSessions(scope, _FILTERS[state], state == "headless", limit=visit.rows + 1)
        return visit.render("sessions.html", "listing", rows=visit.ask(request))
    is_typing = not visit.request.query_params["q"].endswith(" ")
    states = _FILTERS[state]
    found = visit.ask(Search(query, scope, states=states, as_you_type=is_typing, limit=visit.rows))
    return visit.render("sessions.html", "matches", found=found, address=_address)


def _address(session_id: str, hit: Hit | None) -> str:
    words = dict.fromkeys(hit.snippet[start:end] for start, end in hit.highlights) if hit else {}
    return url(f"/sessions/{session_id}", at=hit and hit.position, mark=list(words))


def welcome(visit: Visit) -> str:
    return visit.render("sessions.html", "welcome")


def conversation(visit: Visit) -> str:
    if visit.get("tab") == "changes":
        return changes.page(visit)
    return visit.render("sessions.html", "conversation", page=_read(visit))


def steps(visit: Visit) -> str:
    """Further steps of a conversation, a subagent's, or one tool call unfolded."""
    return visit.render("sessions.html", "steps", page=_read(visit))


def _read(visit: Visit) -> Page:
    request = ReadConversation(
        visit.id,
        around=visit.get("at") or None,
        start=visit.number("start"),
        stop=1 << 31 if visit.get("end") else visit.number("stop"),
        limit=visit.number("limit") or _STEPS,
        thinking=True,
        longest_text=_LONGEST_TEXT,
        focus=visit.request.query_params.getlist("mark"),
        max_chars=_LARGEST_PAGE,
    )
    page = visit.ask(request)
    if request.start is not None or request.stop is not None:
        for entry in page.entries:
            entry.hit = False
    return page


def archive(visit: Visit) -> Response:
    return _told(visit.ask(Archive([visit.id], ids_only=True)))


def restore(visit: Visit) -> Response:
    return _told(visit.ask(Restore([visit.id])))


def _told(moves: list[Change]) -> Response:
    for change in moves:
        if change.outcome == "refused":
            raise CcsdError(f"Not moved: {change.reason}", "refused")
    told = (_OUTCOMES[change.outcome] for change in moves if change.outcome in _OUTCOMES)
    return PlainTextResponse(next(told, "Nothing changed."))


def export(visit: Visit) -> Response:
    from ccsd.protocol.sharing import GetShareSource
    from ccsd.share.exporting import ExportOptions, export_session

    chosen = next((each for each in get_args(Format) if each == visit.get("format")), None)
    if chosen is None:
        raise CcsdError("the format must be html, md or json", "bad_request")
    with tempfile.TemporaryDirectory(prefix="ccsd-") as folder:
        options = ExportOptions(chosen, Path(folder))
        report = export_session(visit.ask(GetShareSource(visit.id)), visit.locations, options)
        headers = {
            "Content-Disposition": f"attachment; filename*=UTF-8''{quote(Path(report.path).name)}",
            "X-Redacted": str(sum(report.redacted.values())),
        }
        return Response(Path(report.path).read_bytes(), 200, headers, "application/octet-stream")
