"""What the keys ask of the daemon. Each blocks, and says in a line how it went."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.requests import Ask
from ccsd.errors import CcsdError
from ccsd.protocol.changes import Archive, Rename, Restore
from ccsd.protocol.pinning import Pin
from ccsd.protocol.sessions import GetInfo, SessionRow
from ccsd.protocol.sharing import Format, GetShareSource

T = TypeVar("T")


class Notice(NamedTuple):
    words: str
    is_problem: bool = False
    is_lasting: bool = False  # worth repeating once the picker has gone


def by_reference(row: SessionRow, request: Callable[[str], T]) -> T:
    """An id survives a move by an earlier key, but only a path tells two of one id apart."""
    try:
        return request(row.id)
    except CcsdError as error:
        if error.code != "ambiguous":
            raise
        return request(row.path)


def current(ask: Ask, row: SessionRow) -> SessionRow:
    return by_reference(row, lambda ref: ask(GetInfo(ref)))


def toggle_archive(ask: Ask, row: SessionRow) -> Notice:
    row = current(ask, row)
    changes = ask(Archive([row.path]) if row.state == "active" else Restore([row.path]))
    change = next((each for each in changes if each.outcome == "refused"), changes[0])
    if change.outcome in ("refused", "unchanged"):
        return Notice(f"Left as it is: {change.reason}", is_problem=True)
    if row.machine:
        return Notice(f"Brought here from {row.machine}.")
    if row.state == "expired":
        return Notice("Restored from its kept copy.")
    done = {
        "archived": "Archived",
        "pending": "It will be archived once it closes",
        "cancelled": "It will not be archived",
    }
    return Notice(f"{done.get(change.outcome, 'Restored')}. Press again to undo.")


def archive_several(ask: Ask, rows: list[SessionRow]) -> Notice:
    """Archives those that are active. If none is, it restores them."""
    rows = [current(ask, row) for row in rows]
    active = [row.path for row in rows if row.state == "active"]
    changes = ask(Archive(active) if active else Restore([row.path for row in rows]))
    # A conversation can have several members, and each is reported.
    outcomes = Counter[str]({c.superseded_by or c.id: c.outcome for c in changes}.values())
    done = {
        "archived": "archived",
        "pending": "to be archived once closed",
        "restored": "restored",
        "cancelled": "no longer to be archived",
    }
    told = [f"{text.count(outcomes[key], 'session')} {done[key]}" for key in done if outcomes[key]]
    if refused := [change for change in changes if change.outcome == "refused"]:
        told.append(f"{outcomes['refused'] or 1} refused: {refused[0].reason}")
    return Notice(f"{', '.join(told) or 'Nothing changed'}.", is_problem=bool(refused))


def toggle_pin(ask: Ask, rows: list[SessionRow]) -> Notice:
    rows = [current(ask, row) for row in rows]
    is_wanted = not all(row.pinned for row in rows)
    ask(Pin([row.path for row in rows], pinned=is_wanted))
    several = f" {len(rows)} sessions" if len(rows) > 1 else ""
    return Notice(f"{'Pinned' if is_wanted else 'Unpinned'}{several}.")


def rename(ask: Ask, row: SessionRow, name: str) -> Notice:
    return Notice(f"Renamed to {ask(Rename(current(ask, row).path, name)).title}")


def export(caller: Caller, row: SessionRow, kind: Format) -> Notice:
    from ccsd.share.exporting import ExportOptions, export_session

    source = caller.ask(GetShareSource(current(caller.ask, row).path))
    report = export_session(source, caller.locations, ExportOptions(format=kind))
    secrets = text.count(sum(report.redacted.values()), "redaction")
    return Notice(f"Exported to {caller.short_path(report.path)} ({secrets})", is_lasting=True)
