"""A conversation as HTML: one file that stands alone, and the same parts for the viewer."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ccsd.reading import markup
from ccsd.reading.clipping import line
from ccsd.reading.document import Document
from ccsd.reading.tool_panels import panels


def render_html(document: Document) -> str:
    """The page has no script and fetches nothing."""
    style = stylesheet()
    templates = environment()
    templates.filters["prose"] = markup.whole_prose
    page = templates.get_template("document.html")
    return page.render(
        document=document,
        subagents=dict(document.subagents),
        style=Markup(style),
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
    )


@cache
def stylesheet() -> str:
    return files("ccsd.reading").joinpath("assets/transcript.css").read_text("utf-8")


def environment(*loaders: BaseLoader) -> Environment:
    """Templates from `loaders` can import "transcript.html"."""
    made = Environment(
        loader=ChoiceLoader([*loaders, PackageLoader("ccsd.reading", "assets")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.filters.update(prose=markup.prose, code=markup.code, panels=panels, line=line)
    return made
