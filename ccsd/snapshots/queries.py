"""Reading several stores together, and finding snapshots and items in them."""

import os
from operator import attrgetter

from ccsd.catalog.references import fold
from ccsd.errors import CcsdError
from ccsd.protocol.snapshots import ItemHit
from ccsd.snapshots.store import Contents, Saved, SnapshotStore

_MOST_CANDIDATES = 20
_SHORTEST_ID = 4


def read_all(stores: list[SnapshotStore], problems: list[str]) -> Contents:
    """Newest first."""
    contents = Contents(problems=list(problems))
    for store in stores:
        contents.extend(store.read())
    contents.snapshots.sort(key=attrgetter("order"), reverse=True)
    contents.problems = sorted(set(contents.problems))
    return contents


def resolve(ref: str | None, contents: Contents) -> Saved:
    snapshots, wanted = contents.snapshots, fold((ref or "").strip())
    found = snapshots[:1]
    if wanted:
        found = (
            [s for s in snapshots if len(wanted) >= _SHORTEST_ID and s.id.startswith(wanted)]
            or [s for s in snapshots if wanted in _file_names(s)]
            or [s for s in snapshots if wanted == fold(s.draft.title)]
            or [s for s in snapshots if wanted in fold(s.draft.title)]
        )
    if not found:
        what = f"no snapshot matches {ref!r}; `ccsctl ctx list` shows them"
        lines = [what if snapshots else "there are no snapshots", *contents.problems]
        raise CcsdError("\n".join(lines), "not_found")
    if len(found) > 1:
        lines = [f"{ref!r} matches {len(found)} snapshots; name one of them by its id:"]
        for saved in found[:_MOST_CANDIDATES]:
            lines.append(f"  {saved.id}  {saved.draft.created_at:%F}  {saved.draft.title[:60]}")
        raise CcsdError("\n".join(lines), "ambiguous")
    return found[0]


def _file_names(saved: Saved) -> tuple[str, ...]:
    name = os.path.basename(path := fold(saved.path))
    return (path, name, name.removesuffix(".md")) if saved.store == "markdown" else ()


def search(query: str, snapshots: list[Saved], category: str | None) -> list[ItemHit]:
    """By substring, which also finds words in scripts that are written without spaces."""
    if not (words := fold(query).split()):
        raise CcsdError("give a word to search for", "bad_request")
    longest, *others = sorted(words, key=len, reverse=True)
    hits = []
    for saved in snapshots:
        draft = saved.draft
        for number, (item, text) in enumerate(zip(draft.items, saved.searchable, strict=True)):
            if longest in text and (not others or all(map(text.__contains__, others))):
                if category in (None, item.category):
                    where = saved.id, item.title or draft.title, saved.project, draft.created_at
                    hits.append(ItemHit(*where, item.category, item.content, item.tags, number))
    return hits
