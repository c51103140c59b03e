"""Turning what a user typed into one session."""

import unicodedata
from collections.abc import Callable
from difflib import SequenceMatcher

from ccsd.catalog.session import Session
from ccsd.errors import CcsdError

_MOST_CANDIDATES = 20
_MOST_SUGGESTIONS = 3
_MOST_COMPARED = 500  # letter by letter, which is slow; the newest and the named come first
_ALIKE = 0.75

StateOf = Callable[[Session], str]


def fold(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()


def is_by_id(ref: str, session: Session) -> bool:
    return session.id.startswith(fold(ref.strip())) or session.transcript.path == ref


def matching(
    ref: str,
    sessions: list[Session],
    head_of: Callable[[str], str],
    *,
    ids_only: bool = False,
    partial: bool = False,
) -> list[Session]:
    """`ref` is an id prefix, a name, a title or a transcript's path.

    With `partial`, for requests that change nothing, part of a title will do too.
    """
    wanted = fold(ref.strip())
    if not wanted:
        raise CcsdError("name a session by its id or its name", "bad_request")
    if ref.startswith("/"):
        found = [session for session in sessions if session.transcript.path == ref]
    else:
        found = [session for session in sessions if session.id.startswith(wanted)]
    if not ids_only and not (found and len(wanted) >= 36):
        # Folding every title is slow, and does not change the length of one in ASCII.
        alike = [s for s in sessions if len(s.title) == len(wanted) or not s.title.isascii()]
        titled = [s for s in alike if s.summary.messages and fold(s.title) == wanted]
        titled = [session for session in titled if session.name] or titled
        if partial and not found and not titled:
            titled = [s for s in sessions if s.summary.messages and wanted in fold(s.title)]
        # The members of one conversation share their title.
        if heads := {head_of(session.id) for session in titled}:
            keys = {session.key for session in found}
            found += [s for s in sessions if s.id in heads and s.key not in keys]
        found = found or titled
    # What another machine has carried on comes before the rest, and the home before the archive.
    for place in ("remote", "home"):
        there = {session.id for session in found if session.place == place}
        found = [s for s in found if s.place == place or s.id not in there]
    return found


def ambiguous(ref: str, found: list[Session], state_of: StateOf) -> CcsdError:
    found = sorted(found, key=lambda session: session.updated_at, reverse=True)
    lines = _described(found[:_MOST_CANDIDATES], state_of)
    if len(found) > _MOST_CANDIDATES:
        lines.append(f"  and {len(found) - _MOST_CANDIDATES} more")
    heading = f"{ref!r} matches {len(found)} sessions; name one of them:"
    return CcsdError("\n".join([heading, *lines]), "ambiguous")


def not_found(ref: str, sessions: list[Session], state_of: StateOf) -> CcsdError:
    """`sessions` are the newest first."""
    wanted = fold(ref.strip())[:100]
    words = wanted.replace("-", " ").split()
    near = [s for s in sessions if words and all(map(fold(s.title).__contains__, words))]
    if not near:
        compared = sorted(sessions, key=lambda session: not session.name)[:_MOST_COMPARED]
        matcher = SequenceMatcher(b=wanted)
        scores = {s.key: _likeness(matcher, wanted, s) for s in compared}
        near = sorted((s for s in compared if scores[s.key]), key=lambda s: -scores[s.key])
    lines = [f"no session matches {ref!r}; see `ccsctl list --all`"]
    if near:
        lines += "Did you mean:", *_described(near[:_MOST_SUGGESTIONS], state_of)
    return CcsdError("\n".join(lines), "not_found")


def _likeness(matcher: SequenceMatcher[str], wanted: str, session: Session) -> float:
    """To the start of its id, or to as many words of its title. 0 unless they are much alike."""
    words, count = fold(session.title).split()[:12], len(wanted.split())
    runs = (" ".join(words[start : start + count]) for start in range(len(words)))
    best = 0.0
    for text in (session.id[: len(wanted)], *runs):
        matcher.set_seq1(text)
        if matcher.real_quick_ratio() >= _ALIKE and matcher.quick_ratio() >= _ALIKE:
            best = max(best, matcher.ratio())
    return best if best >= _ALIKE else 0.0


def _described(sessions: list[Session], state_of: StateOf) -> list[str]:
    share_an_id = len({session.id for session in sessions}) < len(sessions)
    lines = []
    for session in sessions:
        title, prompt = " ".join(session.title.split()), session.summary.first_prompt
        facts = f"{session.updated_at:%Y-%m-%d %H:%M} UTC, {state_of(session)}, {session.project}"
        lines.append(f"  {session.transcript.path if share_an_id else session.id}  {title[:60]}")
        lines.append(f"      {facts}")
        if prompt and prompt != title:
            lines.append(f"      > {prompt[:72]}")
    return lines
