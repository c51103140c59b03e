"""After `claude purge`: the project's archived and expired sessions go to the trash too."""

import logging
import os

from ccsd.catalog.session import Session
from ccsd.errors import CcsdError, describe
from ccsd.kept import updating
from ccsd.store.deleting import remove_files
from ccsd.store.store import Store

log = logging.getLogger(__name__)


def follow_purges(store: Store) -> None:
    if not store.losses.purges:
        return
    with store.changing(), store.copies.lock:
        for folder, purged_at in list(store.losses.purges.items()):
            older = [
                session
                for session in store.catalog.sessions()
                if session.folder == folder and _was_there_before(store, session, purged_at)
            ]
            # While transcripts are left, it is still under way or was no purge of the project.
            if all(session.place != "home" for session in older):
                for session in older:
                    try:
                        _trash(store, session)
                    except (OSError, CcsdError) as error:
                        log.warning("cannot trash %s: %s", session.id, describe(error))
            del store.losses.purges[folder]


def _was_there_before(store: Store, session: Session, moment: float) -> bool:
    if session.place == "remote":
        return False
    if session.place != "kept":
        path = session.transcript.path
        return os.path.exists(path) and os.stat(path).st_ctime <= moment
    copy = store.copies.copy_of(session)
    loss = copy.loss if copy else None
    return bool(loss and not loss.is_deliberate and loss.last_seen <= moment)


def _trash(store: Store, session: Session) -> None:
    if session.place == "archive":
        updating.update(store.copies, session)
    if (copy := store.copies.copy_of(session)) is None:
        return
    if session.place == "archive":
        if not all(map(copy.is_sound, copy.files)):
            raise CcsdError("its kept copy is damaged")
        remove_files(store.archive / name for name in store.files_of(session))
        store.catalog.refresh()
    store.losses.trash(copy)
