"""Taking what is personal out of other programs' messages, so that a report can be pasted."""

import re

from ccsd.locations import Locations

# A name can hold anything, so only the end of the line, or words of ours, are sure to be past it.
_REST = r"[^\n]*?(?= is read-only;|$)"
_PROJECT_FOLDER = re.compile(rf"(?<=/)(projects|kept)/(?:[^/\n]+(?=/[0-9a-f]{{8}}-)|{_REST})", re.M)
# Below a session's own folder, names come from the user's tools and files.
_SESSION_FILE = re.compile(
    rf"(?<=/[0-9a-f]{{8}})(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}(?:/{_REST})?", re.M
)
_START = r"(?:~?/\S|\w+://)"
_OTHER_PATH = re.compile(rf"(?<=`){_START}[^`\n]*(?=` )|(?<![\w>…]){_START}{_REST}", re.M)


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
