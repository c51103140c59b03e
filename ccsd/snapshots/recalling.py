"""Giving a session's own items back to the model after a compaction."""

from collections.abc import Iterable
from functools import cache

from ccsd.catalog.lineage import Lineage
from ccsd.protocol.snapshots import Recollection
from ccsd.snapshots.folders import Folder
from ccsd.snapshots.presenting import item_text
from ccsd.snapshots.receipts import Receipt, digest
from ccsd.snapshots.store import Saved

# Claude Code cuts a longer hook output down to a preview. It counts in UTF-16 units.
MOST_CHARACTERS = 9000

_HEADING = "The user saved these notes earlier in this session, to keep them. Newest first:"
_ROOM_FOR_FOOTER = 300
_SHORTEST_CUT = 200
_MOST_NAMED = 5


def sessions_behind(session_id: str, lineage: Lineage) -> set[str]:
    """The session's conversation, and all that it was continued from."""
    found, waiting = set(), list(lineage.members(session_id))
    while waiting:
        if (member := waiting.pop()) not in found:
            found.add(member)
            waiting += lineage.originals.get(member, ())
    return found


def recollect(receipts: Iterable[Receipt], nearby: list[Folder]) -> Recollection:
    """Only items that are still in their store, and still say what they said when saved.

    `nearby` are the folders of the session's project, where they are once that has moved.
    """

    @cache
    def stored(project: str) -> dict[str, Saved]:
        folders = dict.fromkeys((*nearby, Folder(project)))
        stores = (store for folder in folders for store in folder.stores(problems=[]))
        return {saved.id_in(project): saved for s in stores for saved in s.read().snapshots}

    snapshot_of: dict[str, str] = {}  # by each item's text, so a repeated item comes once
    changed: list[str] = []
    for receipt in sorted(receipts, key=lambda receipt: receipt.saved_ns, reverse=True):
        vouched = set(receipt.items)
        if (saved := stored(receipt.project).get(receipt.snapshot)) is None:
            continue
        for item in saved.draft.items:
            if digest(item) in vouched:
                snapshot_of.setdefault(item_text(item, f"[{item.category}] "), saved.id)
            else:
                changed.append(saved.id)
    if not snapshot_of and not changed:
        return Recollection("", 0, 0)
    shown = _fitted(list(snapshot_of), MOST_CHARACTERS - _length(_HEADING) - _ROOM_FOR_FOOTER)
    missing = [snapshot for text, snapshot in snapshot_of.items() if shown.get(text) != text]
    missing += changed
    lines = [_HEADING, *(shown[text] for text in snapshot_of if text in shown)]
    if missing:
        named = ", ".join(list(dict.fromkeys(missing))[:_MOST_NAMED])
        lines.append(
            f"Not shown in full, for lack of room or because they were edited since: "
            f"{len(missing)}. `/ctx-save restore ID` loads a whole snapshot ({named})."
        )
    return Recollection(
        "\n".join(lines), len(snapshot_of) + len(changed) - len(missing), len(missing)
    )


def _fitted(texts: list[str], room: int) -> dict[str, str]:
    """Whole items first, so that one huge item cannot crowd out the rest; then its start."""
    shown = {}
    for text in texts:
        if (length := _length(text) + 1) <= room:
            shown[text], room = text, room - length
    too_long = next((text for text in texts if text not in shown), None)
    if too_long and room >= _SHORTEST_CUT:
        start = too_long[:room].encode("utf-16-le")[: 2 * (room - 2)]
        shown[too_long] = start.decode("utf-16-le", "ignore") + "…"
    return shown


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
