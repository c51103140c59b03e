"""Putting files from a kept copy back into the Claude home."""

import os
from contextlib import suppress

from ccsd.catalog.session import Session
from ccsd.claude import layout
from ccsd.errors import CcsdError, describe
from ccsd.store.store import Store
from ccsd.store.transfer import bring_in


def fill_from_copy(store: Store, session: Session) -> tuple[int, list[str]]:
    """Unpack the files that the home lacks. Returns how many, and which were damaged."""
    for name in layout.plan_files(store.home, session.summary.plans):
        with suppress(OSError):
            os.utime(store.home / name)  # or the next cleanup takes it
    copy = store.copies.claim(session)
    missing = [
        name
        for name in (copy.files if copy else ())
        # A job that is gone from beside a living transcript was removed on purpose.
        if (session.place == "kept" or not layout.is_job(name))
        and not os.path.exists(store.home / name)
    ]
    if not copy or not missing:
        return 0, []
    damaged = []
    copy.recover()
    with store.stage() as staged:
        for name in missing:
            try:
                copy.unpack(name, staged / name)
            except CcsdError as error:
                if name == copy.transcript_name:
                    raise
                damaged.append(describe(error))
            else:
                if os.path.islink(store.home / name):  # to a file that the cleanup took
                    os.unlink(store.home / name)
        bring_in(store, staged, session.folder, session.id, ("restored", "from its kept copy"))
    if copy.loss:
        store.copies.set_loss(copy, None)
    return len(missing) - len(damaged), damaged
