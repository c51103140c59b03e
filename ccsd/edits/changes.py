"""What a conversation changed, as a diff for each file."""

import difflib
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

import msgspec

from ccsd.catalog.session import Session
from ccsd.claude.chain import live_chain
from ccsd.claude.file_records import FileEdit
from ccsd.claude.reader import Reader
from ccsd.claude.records import Record
from ccsd.edits import contents
from ccsd.edits.replay import Sighting, sightings
from ccsd.edits.scanning import StepKind
from ccsd.edits.steps import Found, Steps
from ccsd.protocol.edits import ChangedFile, GetChanges, SessionChanges

_IN_PARTS = "something else changed the file between its edits, so the diff comes in parts"
_WITHOUT_THE_FILE = "the whole file is not on record, so edits are shown one by one, as recorded"


def changes(steps: Steps, request: GetChanges) -> SessionChanges:
    view = steps.view
    session = view.resolve(request.ref, request.scope, partial=True)
    members = view.catalog.conversation(session)
    steps.including.add(session.id)
    steps.cover_sessions(member_ids := {member.id for member in members})
    ids = msgspec.json.encode(member_ids).decode()
    by_path: dict[str, list[Found]] = defaultdict(list)
    for found in steps.where("session IN (SELECT value FROM json_each(?)) AND +path > ''", ids):
        by_path[found.step.path].append(found)
    live = cache(lambda session_id: _live_offsets(view.catalog.newest(session_id)))

    def is_rewound(found: Found) -> bool:
        prompt = steps.prompt_offset(found)
        return prompt is not None and prompt not in live(found.session.id)

    row, files = view.row(session), []
    for path, history in sorted(by_path.items()):
        if any(found.step.kind == StepKind.edit for found in history):
            edits = _lasting_edits(steps, history, is_rewound)
            if edits and (file := _changed_file(steps, path, row.project, edits)):
                files.append(file)
    files.sort(key=lambda file: file.name == file.path)  # the project's own first
    return SessionChanges(row, files)


def _live_offsets(session: Session | None) -> set[int]:
    if session is None:
        return set()
    with session.transcript.open() as file:
        return set(live_chain((record, offset) for offset, _, record in Reader(file, Record)))


def _lasting_edits(
    steps: Steps, history: list[Found], is_rewound: Callable[[Found], bool]
) -> list[Sighting]:
    """A rewind may leave the code as it is, so its edits count until the old text is seen again."""
    edits: list[Sighting] = []
    for sighting in sightings(steps, history, None):
        is_edit = sighting.origin in ("edit", "write")
        seen = sighting.before if is_edit else sighting.content.text if sighting.content else ""
        for number, earlier in enumerate(edits if seen is not None else ()):
            if earlier.before == seen and is_rewound(earlier.found):
                if all(is_rewound(each.found) for each in edits[number:]):
                    del edits[number:]
                    break
        if is_edit:
            edits.append(sighting)
    return edits


def _changed_file(
    steps: Steps, path: str, project: str, edits: list[Sighting]
) -> ChangedFile | None:
    parts = list(_parts(edits))
    lines = [line for part, _ in parts for line in part]
    reason = _IN_PARTS if len(parts) > 1 else None
    if not all(is_known for _, is_known in parts):
        reason = _WITHOUT_THE_FILE
    if not lines and not reason:
        return None
    name = path.removeprefix(os.path.join(project, "")) if project else path
    is_new = edits[0].before == ""
    old, new = (name if name.startswith("/") else f"{side}/{name}" for side in "ab")
    diff = "".join(
        f"--- {'/dev/null' if is_new and not number else old}\n+++ {new}\n{''.join(part)}"
        for number, (part, _) in enumerate(parts)
        if part
    )
    added, removed = (sum(line[:1] == mark for line in lines) for mark in "+-")
    turns = [steps.turn(edit.found) for edit in edits]
    return ChangedFile(path, name, diff, added, removed, reason, turns)


def _parts(edits: list[Sighting]) -> Iterator[tuple[list[str], bool]]:
    """The lines of each diff, and whether the whole file was known. Mostly there is one."""
    start = text = None
    for sighting in edits:
        edit, before = sighting.edit, sighting.before
        after = sighting.content.text if sighting.content and before is not None else None
        if text is not None:
            # What others changed meanwhile stays out, as long as this edit does not build on it.
            merged = after if before == text else contents.replaced(text, edit) if edit else None
            if merged is not None:
                text = merged
                continue
            yield _diff(start or "", text), True
        if after is None:
            yield (_as_recorded(edit) if edit else []), False
        start, text = before, after
    if text is not None:
        yield _diff(start or "", text), True


def _as_recorded(edit: FileEdit) -> list[str]:
    lines = []
    for hunk in edit.hunks:
        numbers = f"-{hunk.old_start},{hunk.old_lines} +{hunk.new_start},{hunk.new_lines}"
        lines += [f"@@ {numbers} @@\n", *(f"{line}\n" for line in hunk.lines)]
    if edit.content is not None:
        return lines or _diff("", edit.content)
    pieces = (_diff(f"{old}\n", f"{new}\n") for old, new, _ in edit.replacements)
    return lines or [line for piece in pieces for line in piece]


def _diff(old: str, new: str) -> list[str]:
    lines = list(difflib.unified_diff(_lines(old), _lines(new)))[2:]
    return [
        line if line[-1] == "\n" else f"{line}\n\\ No newline at end of file\n" for line in lines
    ]


def _lines(text: str) -> list[str]:
    """Not `splitlines`, which also breaks at a form feed."""
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + [last] * bool(last)
