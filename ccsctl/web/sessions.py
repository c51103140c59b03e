"""The pages about sessions."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import get_args
from urllib.parse import quote

from starlette.responses import PlainTextResponse, Response

from ccsctl.web import changes
from ccsctl.web.visit import Visit, project_labels, url
from ccsd.errors import CcsdError
from ccsd.protocol.changes import Archive, Change, Restore
from ccsd.protocol.projects import ListProjects
from ccsd.protocol.reading import Page, ReadConversation
from ccsd.protocol.search import Hit, Search
from ccsd.protocol.sessions import FINDABLE, ListSessions, Scope, SessionRow, State
from ccsd.protocol.sharing import Format

_STEPS = 40
_LARGEST_PAGE = 150_000
_LONGEST_TEXT = 40_000
_LONGEST_PASSAGE = 60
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


class Names:
    """What tells the rows of one list apart."""

    def __init__(self, rows: Sequence[SessionRow]) -> None:
        self.projects = project_labels(row.project for row in rows)
        self._counts = Counter((row.title, row.project) for row in rows)

    def needs_id(self, row: SessionRow) -> bool:
        return self._counts[row.title, row.project] > 1


def side(visit: Visit) -> str:
    paths = (project.path for project in visit.ask(ListProjects()))
    projects = project_labels(filter(None, [visit.get("project"), *paths]))
    return visit.render("sessions.html", "side", projects=projects)


def results(visit: Visit) -> str:
    state, query = visit.get("state"), visit.get("q")
    if state not in _FILTERS:
        raise CcsdError(f"there is no state named {state}", "bad_request")
    scope = Scope(visit.get("project")) if visit.get("project") else None
    if not query:
        request = ListSessions(scope, _FILTERS[state], state == "headless", limit=visit.rows + 1)
        if rows := visit.ask(request):
            return visit.render("sessions.html", "listing", rows=rows, names=Names(rows))
        headless = visit.ask(ListSessions(scope, _FILTERS[state], headless=True, limit=1))
        return visit.render("sessions.html", "no_sessions", has_headless=bool(headless))
    is_typing = not visit.request.query_params["q"].endswith(" ")
    states = _FILTERS[state]
    found = visit.ask(Search(query, scope, states=states, as_you_type=is_typing, limit=visit.rows))
    names = Names(found.sessions)
    return visit.render("sessions.html", "matches", found=found, names=names, address=_address)


def _address(session_id: str, hit: Hit | None) -> str:
    """The words alone can stand anywhere in a long message, so it also quotes the snippet."""
    path = f"/sessions/{session_id}"
    if hit is None or not hit.highlights:
        return url(path, at=hit and hit.position)
    words = dict.fromkeys(hit.snippet[start:end] for start, end in hit.highlights)
    longest, _ = max(hit.highlights, key=lambda span: span[1] - span[0])
    passage = hit.position and hit.snippet[longest:].removesuffix("…")[:_LONGEST_PASSAGE]
    return url(path, at=hit.position, mark=list(words), passage=passage)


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
    words = sorted(visit.request.query_params.getlist("mark"), key=len, reverse=True)
    request = ReadConversation(
        visit.id,
        around=visit.get("at") or None,
        start=visit.number("start"),
        stop=1 << 31 if visit.get("end") else visit.number("stop"),
        limit=visit.number("limit") or _STEPS,
        thinking=True,
        longest_text=_LONGEST_TEXT,
        focus=[visit.get("passage"), *words],
        max_chars=_LARGEST_PAGE,
    )
    page = visit.ask(request)
    if request.start is not None or request.stop is not None or visit.get("no_hit"):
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
