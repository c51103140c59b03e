"""Taking what is personal out of other programs' messages, so that a report can be pasted."""

import re

from ccsd.locations import Locations

_PROJECT_FOLDER = re.compile(r"(?<=/)(projects|kept)/[^/\s]+")
# Below a session's own folder, names come from the user's tools and files.
_SESSION_FILE = re.compile(r"(?<=/[0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?:/[^;\n]*)?")
# A path can hold spaces, so nothing short of the clause's end is sure to be past it.
_OTHER_PATH = re.compile(r"(?<![\w>…])(?:~?/\S|\w+://)[^\n]*?(?=; |` |$)", re.M)


def impersonal(message: str, locations: Locations) -> str:
    places = {
        locations.socket: "<socket>",
        locations.data: "<data>",
        locations.claude_home: "<claude home>",
        locations.settings: "<settings>",
    }
    for path in sorted(places, key=len, reverse=True):
        message = re.sub(re.escape(path) + r"(?![\w-])", places[path], message)
    message = _PROJECT_FOLDER.sub(r"\1/…", message)
    return _OTHER_PATH.sub("<path>", _SESSION_FILE.sub("…", message))
