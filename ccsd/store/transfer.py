"""Planning and running the move of one session between the home, the archive and folders."""

import itertools
import os
from collections.abc import Callable, Collection
from pathlib import Path

from ccsd.catalog.session import Session
from ccsd.claude import layout
from ccsd.store.moves import Move
from ccsd.store.pointers import pointed_to
from ccsd.store.steps import FileMove
from ccsd.store.store import Store


def plan_steps(
    source: Path, target: Path, names: dict[str, str], staying: Collection[str] = ()
) -> list[FileMove]:
    """A linked subagent file travels as its content, since the link's target may go any day."""
    return [
        FileMove.plan(source / old, target / new, layout.is_in_project(old), old in staying)
        for old, new in names.items()
        if source / old != target / new
    ]


def transfer(
    store: Store,
    session: Session,
    target: Path,
    action: str,
    reason: str,
    *,
    folder: str | None = None,
    new_id: str | None = None,
    keep_both: bool = False,
    check: Callable[[], None] | None = None,
) -> None:
    """With `keep_both`, a file that meets a different one is set aside instead of refused."""
    folder, new_id = folder or session.folder, new_id or session.id
    leaves_home = session.place == "home"
    if store.bulk and not leaves_home:  # it joins two parts, whose files the listings may lack
        store.bulk.listings.clear()
    own_files = store.files_of(session)
    names = {name: layout.renamed(name, session.id, folder, new_id) for name in own_files}
    staying = _needed_by_others(store, session) if leaves_home else set()
    steps = plan_steps(store.catalog.root_of(session), target, names, staying)
    if keep_both:
        for step in steps:
            _set_aside_if_taken(step)
    comes_home = target == store.home and not leaves_home
    transcript = session.transcript.path if leaves_home else None
    move = Move(
        action=action,
        id=session.id,
        reason=reason,
        steps=steps,
        transcript=transcript,
        freshen=comes_home,
    )
    store.mover.run(move, check)
    if comes_home:
        if store.bulk:
            store.bulk.listings.clear()
        store.presence.note_our_write(new_id)
    if new_id == session.id:
        store.catalog.note_move(session, folder)
    else:
        store.catalog.refresh()


def bring_in(
    store: Store, staged: Path, folder: str, session_id: str, why: tuple[str, str]
) -> None:
    """Move a session that lies under `staged`, laid out like a Claude home, into the real one."""
    agents = layout.flat_agent_files(layout.project_path(staged, folder))
    flat_agents = [path.name for path in agents if layout.is_subagent(path.name)]
    names = layout.plan_files(staged) + layout.session_files(
        staged, folder, session_id, flat_agents
    )
    steps = plan_steps(staged, store.home, {name: name for name in names})
    store.mover.run(Move(action=why[0], id=session_id, reason=why[1], steps=steps, freshen=True))
    store.presence.note_our_write(session_id)
    store.catalog.refresh([session_id])


def _set_aside_if_taken(step: FileMove) -> None:
    if step.existed and not step.has_arrived():
        names = (f"{step.target}.superseded-{number}" for number in itertools.count(1))
        step.target = next(name for name in names if not os.path.lexists(name))
        step.existed = False


def _needed_by_others(store: Store, session: Session) -> set[str]:
    own = (Path(part.path) for part in session.side_parts if not part.link_target)
    candidates = map(store.current, store.bulk.related) if store.bulk else store.catalog.sessions()
    others = (s for s in candidates if s.place == "home" and s.id != session.id)
    return {str(path.relative_to(store.home)) for path in pointed_to(own, session.summary, others)}
