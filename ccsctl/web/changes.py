"""A session's tab of changes."""

from ccsctl.web.visit import Visit
from ccsd.protocol.edits import ChangedFile, GetChanges, Turn
from ccsd.reading import markup

_LONGEST_DIFF = 200_000
_UNFOLDED = 100_000  # characters of diff, after which files start folded


def page(visit: Visit) -> str:
    found = visit.ask(GetChanges(visit.id))
    files, shown = [], 0
    for file in found.files:
        diff = file.diff.split("\n", 2)[-1]
        files.append(
            {
                "file": file,
                "turns": _first_of_each_prompt(file),
                "diff": markup.code(diff[:_LONGEST_DIFF], "diff"),
                "is_cut": len(diff) > _LONGEST_DIFF,
                "is_open": shown < _UNFOLDED,
            }
        )
        shown += len(diff)
    return visit.render("changes.html", "page", session=found.session, files=files)


def _first_of_each_prompt(file: ChangedFile) -> list[Turn]:
    earlier: list[Turn | None] = [None, *file.edits]
    pairs = zip(earlier, file.edits, strict=False)
    return [turn for before, turn in pairs if not before or before.prompt != turn.prompt]
