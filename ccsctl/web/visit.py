"""One request to the viewer, and the templates that answer it."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader
from markupsafe import Markup
from starlette.requests import Request

from ccsctl import text
from ccsctl.requests import Ask
from ccsd.errors import CcsdError
from ccsd.locations import Locations
from ccsd.reading import html

_ROWS = 60


@dataclass
class Visit:
    request: Request
    ask: Ask
    locations: Locations

    @property
    def id(self) -> str:
        return str(self.request.path_params["id"])

    def get(self, name: str) -> str:
        return self.request.query_params.get(name, "").strip()

    def number(self, name: str) -> int | None:
        typed = self.get(name)
        if typed and not (typed.isdecimal() and len(typed) < 12):
            raise CcsdError(f"{name} must be a number", "bad_request")
        return int(typed) if typed else None

    @property
    def rows(self) -> int:
        """How long the list is; "Show more" doubles it."""
        return self.number("rows") or _ROWS

    def short_path(self, path: str) -> str:
        return text.tilde(path, self.locations.user_home)

    def render(self, template: str, macro: str, **values: Any) -> str:
        return str(getattr(templates().get_template(template).module, macro)(self, **values))


def url(path: str, **parameters: Any) -> str:
    query = urlencode({k: v for k, v in parameters.items() if v not in (None, "")}, doseq=True)
    return f"{path}?{query}" if query else path


def project_name(path: str) -> str:
    return os.path.basename(path) or path or "(no project)"


def project_labels(paths: Iterable[str]) -> dict[str, str]:
    """Each project's name, with as much of its path as tells it from its namesakes."""
    labels: dict[str, str] = {}
    undecided, depth = set(paths), 1
    while undecided:
        ends: dict[str, list[str]] = {}
        for path in undecided:
            ends.setdefault("/".join(path.split("/")[-depth:]), []).append(path)
        labels |= {
            same[0]: end or project_name(same[0]) for end, same in ends.items() if not same[1:]
        }
        undecided, depth = undecided - labels.keys(), depth + 1
    return dict(sorted(labels.items(), key=lambda pair: pair[1].casefold()))


def highlighted(snippet: str, spans: list[tuple[int, int]]) -> Markup:
    pieces, done = [], 0
    for start, end in spans:
        pieces.append(Markup("{}<mark>{}</mark>").format(snippet[done:start], snippet[start:end]))
        done = end
    return Markup().join([*pieces, snippet[done:]])


@cache
def templates() -> Environment:
    made = html.environment(PackageLoader("ccsctl.web"))
    made.filters.update(age=text.age, size=text.size, counted=text.count)
    made.filters.update(project_name=project_name, highlighted=highlighted)
    made.globals.update(url=url)
    return made
