"""A session's tab of changes."""

from ccsctl.web.visit import Visit
from ccsd.protocol.edits import ChangedFile, GetChanges, Turn
from ccsd.reading import markup

_LONGEST_DIFF, _LARGEST_PAGE = 100_000, 500_000  # in characters


def page(visit: Visit) -> str:
    found = visit.ask(GetChanges(visit.id))
    files, room = [], _LARGEST_PAGE
    for file in found.files:
        diff = file.diff.split("\n", 2)[-1]
        shown = diff[: min(room, _LONGEST_DIFF)]
        room -= len(shown)
        files.append(
            {
                "file": file,
                "turns": _first_of_each_prompt(file),
                "diff": markup.code(shown, "diff") if shown else "",
                "is_cut": shown != diff,
            }
        )
    return visit.render("changes.html", "page", session=found.session, files=files)


def _first_of_each_prompt(file: ChangedFile) -> list[Turn]:
    earlier: list[Turn | None] = [None, *file.edits]
    pairs = zip(earlier, file.edits, strict=False)
    return [turn for before, turn in pairs if not before or before.prompt != turn.prompt]
