"""Turning what a user typed into one session."""

import unicodedata
from collections.abc import Callable

from ccsd.catalog.session import Session
from ccsd.errors import CcsdError

_MOST_CANDIDATES = 20


def fold(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()


def resolve(
    ref: str,
    sessions: list[Session],
    head_of: Callable[[str], str],
    *,
    ids_only: bool = False,
    partial: bool = False,
) -> Session:
    """`ref` is an id prefix, a name, a title or a transcript's path.

    With `partial`, for requests that change nothing, part of a title will do too.
    """
    wanted = fold(ref.strip())
    if not wanted:
        raise CcsdError("name a session by its id or its name", "bad_request")
    found = [s for s in sessions if s.id.startswith(wanted) or s.transcript.path == ref]
    if not ids_only and not (found and len(wanted) >= 36):
        listed = [session for session in sessions if session.summary.messages]
        titled = [session for session in listed if fold(session.title) == wanted]
        titled = [session for session in titled if session.name] or titled
        if partial and not found and not titled:
            titled = [session for session in listed if wanted in fold(session.title)]
        # The members of one conversation share their title.
        heads = {head_of(session.id) for session in titled}
        found += [session for session in sessions if session.id in heads and session not in found]
        found = found or titled
    # A session in the home comes before its namesake in the archive.
    in_home = {session.id for session in found if session.place == "home"}
    found = [s for s in found if s.place == "home" or s.id not in in_home]
    if not found:
        raise CcsdError(f"no session matches {ref!r}; see `ccsctl list --all`", "not_found")
    if len(found) > 1:
        raise CcsdError(_ambiguity(ref, found), "ambiguous")
    return found[0]


def _ambiguity(ref: str, found: list[Session]) -> str:
    found.sort(key=lambda session: session.updated_at, reverse=True)
    share_an_id = len({session.id for session in found}) < len(found)
    lines = [
        f"  {s.transcript.path if share_an_id else s.id}  {' '.join(s.title.split())[:60]}"
        f"  ({s.project})"
        for s in found[:_MOST_CANDIDATES]
    ]
    if len(found) > _MOST_CANDIDATES:
        lines.append(f"  and {len(found) - _MOST_CANDIDATES} more")
    return "\n".join([f"{ref!r} matches {len(found)} sessions; name one of them:", *lines])
