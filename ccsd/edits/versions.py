"""The versions of a file, and the newest one for `recover`."""

import os
from collections.abc import Iterator
from datetime import datetime

from ccsd.edits.blaming import spellings
from ccsd.edits.replay import Content, Sighting, sightings
from ccsd.edits.scanning import StepKind
from ccsd.edits.steps import Found, Steps
from ccsd.errors import CcsdError
from ccsd.protocol.edits import (
    GetVersion,
    ListKnownFiles,
    ListVersions,
    Rebuild,
    Rebuilt,
    Version,
    Versions,
)

_MOST_SUGGESTIONS = 5


def list_versions(steps: Steps, request: ListVersions) -> Versions:
    versions: list[Version] = []
    lost = 0
    for sighting in _distinct(steps, request.path, request.current):
        if sighting.content:
            versions.append(_describe(steps, len(versions) + 1, sighting))
        else:
            lost += 1
    return Versions(versions, lost)


def get_version(steps: Steps, request: GetVersion) -> Version:
    known = (each for each in _distinct(steps, request.path, request.current) if each.content)
    number = 0
    for number, sighting in enumerate(known, 1):
        if number == request.version:
            return _describe(steps, number, sighting, with_content=True)
    have = f"its versions are 1 to {number}" if number else "none can be rebuilt"
    raise CcsdError(f"{request.path} has no version {request.version}; {have}", "not_found")


def rebuild(steps: Steps, request: Rebuild) -> Rebuilt:
    sure = guess = None
    number = missed = 0
    for sighting in _distinct(steps, request.path, request.current, request.at):
        number += bool(sighting.content)
        missed += 1
        if sighting.content and sighting.content.fidelity == "guess":
            guess = number, sighting
        elif sighting.content:
            sure, guess, missed = (number, sighting), None, 0
    sure_version, guessed_version = (
        _describe(steps, *each, with_content=True) if each else None for each in (sure, guess)
    )
    return Rebuilt(sure_version, guessed_version, missed)


def known_files(steps: Steps, request: ListKnownFiles) -> list[str]:
    names = set()
    steps.cover(spellings(request.path), request.path)
    for path in spellings(request.path):
        below = os.path.join(path, "")
        for found in steps.where("path = ? OR path > ?2 AND path < ?2 || x'ff'", path, below):
            if _has_content(found) and (request.at is None or found.time <= request.at):
                names.add(found.step.path.removeprefix(path).removeprefix("/"))
    return sorted(names)


def _has_content(found: Found) -> bool:
    return found.step.kind != StepKind.backup or bool(found.step.note)


def _distinct(
    steps: Steps, path: str, current: bytes | None, until: datetime | None = None
) -> Iterator[Sighting]:
    """The first sighting of each version, with what later ones add. Only one is held at a time."""
    names = spellings(path)
    steps.cover(names)
    history = steps.where("path IN (?, ?)", names[0], names[-1])
    if not history:
        raise CcsdError(_unknown(steps, path), "not_found")
    held = None
    for sighting in sightings(steps, history, current):
        if not _has_content(sighting.found):
            continue
        if held and (better := _merged(held, sighting.content)):
            held = better
            continue
        if held:
            yield held
        if until and sighting.found.time > until:
            return
        held = sighting
    if held:
        if current is not None and held.content and held.content.fidelity != "exact":
            held = _merged(held, Content.of(current)) or held
        yield held


def _merged(held: Sighting, later: Content | None) -> Sighting | None:
    """None if `later` is another version."""
    if held.content is None or later is None or later.text != held.content.text:
        return None
    if held.content.fidelity == later.fidelity == "exact" and held.content.data != later.data:
        return None
    return held._replace(content=held.content.confirmed_by(later))


def _describe(steps: Steps, number: int, sighting: Sighting, with_content: bool = False) -> Version:
    assert sighting.content
    turn, (data, _, fidelity) = steps.turn(sighting.found), sighting.content
    return Version(
        *(turn.session, turn.title, turn.at, turn.position, turn.prompt),
        version=number,
        origin=sighting.origin,
        exact=fidelity == "exact",
        fidelity=fidelity,
        size=len(data),
        content=data if with_content else None,
    )


def _unknown(steps: Steps, path: str) -> str:
    ending = f"/{os.path.basename(path)}"
    namesakes = steps.where("substr(path, -length(?1)) = ?1", ending)
    others = list(dict.fromkeys(found.step.path for found in reversed(namesakes)))
    listing = "".join(f"\n  {other}" for other in others[:_MOST_SUGGESTIONS])
    return f"no session edited {path} or read all of it" + (listing and f"; known are:{listing}")
