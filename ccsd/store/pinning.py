"""Pins, which keep a conversation out of bulk archiving."""

from ccsd.catalog.session import Session
from ccsd.store.store import Store


def set_pinned(store: Store, sessions: list[Session], is_wanted: bool) -> None:
    """A mark on any member pins the conversation, so it also covers later continuations."""
    with store.changing():
        for session in sessions:
            for member in store.catalog.conversation(session):
                (store.view.pinned.add if is_wanted else store.view.pinned.discard)(member.id)
