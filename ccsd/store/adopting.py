"""Taking over the archive and the marks of ccs."""

from collections.abc import Iterator
from pathlib import Path

from ccsd import files
from ccsd.catalog.marks import Marks
from ccsd.claude import layout
from ccsd.errors import CcsdError, describe
from ccsd.protocol.changes import Adoption
from ccsd.store.moves import Move
from ccsd.store.steps import FileMove
from ccsd.store.store import Store
from ccsd.store.transfer import plan_steps


def ccs_directories(user_home: str, claude_home: Path, named: str | None) -> list[Path]:
    """The places where a version of ccs has left sessions or marks."""
    share = Path(user_home, ".local", "share")
    places = [Path(named) if named else share / "ccs", share / "cc-archive"]
    places.append(claude_home / "session-archive")
    return [
        place
        for place in dict.fromkeys(places)
        if any(_transcripts(place)) or any(_marks(place, ".pending")) or any(_marks(place, ".keep"))
    ]


def _transcripts(place: Path) -> Iterator[Path]:
    return (path for path in place.glob("*/*.jsonl") if layout.transcript_id(path.name))


def _marks(place: Path, kind: str) -> Iterator[Path]:
    found = (*place.glob(f"{kind}/*"), *place.glob(f"*/{kind}/*"))
    return (path for path in found if layout.SESSION_ID.fullmatch(path.name))


def adopt(store: Store, places: list[Path]) -> Adoption:
    result, adopted = Adoption([], []), []
    with store.changing():
        for place in places:
            _take_marks(place, ".keep", store.restored)
            adopted += _take_marks(place, ".pending", store.pending)
            for transcript in sorted(_transcripts(place)):
                try:
                    _take_session(store, transcript)
                    adopted.append(transcript.stem)
                except (CcsdError, OSError) as error:
                    result.failures.append(f"{transcript}: {describe(error)}")
            files.remove_empty_folders([*place.glob("*"), place])
        store.catalog.refresh()
        sessions = (store.catalog.get(session_id) for session_id in dict.fromkeys(adopted))
        result.sessions = [store.report(s, "adopted", "from ccs") for s in sessions if s]
    return result


def _take_marks(place: Path, kind: str, marks: Marks) -> list[str]:
    paths = list(_marks(place, kind))
    for path in paths:
        marks.add(path.name)
        path.unlink()
    files.remove_empty_folders({path.parent for path in paths})
    return [path.name for path in paths]


def _take_session(store: Store, transcript: Path) -> None:
    project, session_id = transcript.parent, transcript.stem
    target = layout.project_path(store.archive, project.name)
    steps = [
        FileMove.plan(path, target / path.relative_to(project), follow_link=True)
        for place in layout.project_files(project, session_id)
        for path in files.files_under(place)
    ]
    versions = store.catalog.versions(session_id)
    if session_id not in store.presence.facts.holders and all(v.place != "home" for v in versions):
        # ccs leaves these behind: the cleanup takes file history, and a job would run again.
        left = layout.session_files(store.home, project.name, session_id)
        names = {name: name for name in left if not layout.is_in_project(name)}
        steps += plan_steps(store.home, store.archive, names)
    store.mover.run(Move(action="adopted", id=session_id, reason=f"from {project}", steps=steps))
