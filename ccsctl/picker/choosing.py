"""Running the picker, from the first request to a clean terminal."""

import gc

from ccsctl.caller import Caller
from ccsctl.picker.actions import Notice, current
from ccsctl.picker.listing import Listing
from ccsd.errors import CcsdError


def choose(caller: Caller, project: str | None) -> str | None:
    """The reference of the session to open, or None if the user just left."""
    # Before the screen is taken, so that an error or the first start's welcome stays readable.
    listing = Listing(caller.scope(project, default_here=True))
    listing.load(caller.ask)
    notice = None
    if not listing.window.total:
        listing.change(everywhere=True)
        listing.load(caller.ask)
        if listing.window.total:
            notice = Notice(f"No sessions in {project or 'this project'}, so here are all.")

    gc.disable()  # collecting while Textual loads finds nothing and delays the first rows
    from ccsctl.picker.app import Picker

    gc.freeze()
    gc.enable()

    picker = Picker(caller, listing, notice)
    chosen = picker.run()
    if picker.return_code == 1:
        raise CcsdError("the picker failed; `ccsctl list` and `ccsctl open` do its work")
    picker.finish()
    if chosen is None:
        return None
    row = current(caller.ask, chosen)
    return row.id if row.machine else row.path  # a remote session's path changes as it grows
