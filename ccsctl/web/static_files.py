"""The files that are the same for every user."""

import re
from importlib.resources import files

_IMPORT = re.compile(r'^import [^;]*"\./(\S+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def read(name: str) -> str:
    return files("ccsctl.web").joinpath("static", name).read_text("utf-8")


def script(name: str, included: set[str] | None = None) -> str:
    """A module, after all that it imports. Their top-level names must therefore differ.

    Fetched one by one, the modules made the first screen take half as long again.
    """
    included = set() if included is None else included
    if name in included:
        return ""
    included.add(name)
    source = read(name)
    imported = [script(other, included) for other in _IMPORT.findall(source)]
    return "".join([*imported, _EXPORT.sub("", _IMPORT.sub("", source))])
