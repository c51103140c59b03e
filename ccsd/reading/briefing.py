"""A handover of bounded size, and what a compaction dropped. No model is involved."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ccsd.catalog.position import Position
from ccsd.catalog.session import Session
from ccsd.claude import tools
from ccsd.claude.events import AgentLaunch, Edit, EntryKind, TaskChange
from ccsd.errors import CcsdError
from ccsd.protocol.reading import Brief, Dropped, Entry
from ccsd.reading.clipping import LONGEST_GAP, clip, line
from ccsd.reading.entries import Detail, Thread
from ccsd.reading.outline import PlacedLink
from ccsd.reading.outline_cache import OutlineCache

_BARE_COMMAND = re.compile(r"/\S+$|! ")
_LAST_PROMPTS = 5
_FRAME = 500  # characters for the title, the facts and the headings
_OVERHEAD = 8  # characters around each item of a list


def brief(outlines: OutlineCache, session: Session, max_chars: int) -> Brief:
    room = max_chars - _FRAME
    with outlines.open(session) as thread:
        steps = [step for step in thread.outline.live if step.value.kind]
        goal, later = _goal(thread, _of_kind(steps, "prompt"), room // 6)
        newest = (_text(thread, step, room // 12) for step in reversed(later[-_LAST_PROMPTS:]))
        prompts = _as_many_as_fit(newest, room // 4)[::-1]
        reply = _text(thread, _last(steps, "reply"), room // 5)
        tasks = _as_many_as_fit(_open_tasks(thread, steps), room // 12)
        summary = _text(thread, _last(steps, "compaction"), room)
        stopped, changes = _how_it_stopped(thread, steps), list(_changes(thread, steps))
    changed = _changed_files(outlines, session, changes)
    files = _as_many_as_fit(changed, room // 7)
    room -= sum(len(text) + _OVERHEAD for text in (goal, reply, stopped, *prompts, *tasks, *files))
    return Brief(
        outlines.view.row(session),
        goal,
        prompts,
        len(later) - len(prompts),
        clip(summary, max(room - LONGEST_GAP, 0)) or None,
        files,
        len(changed) - len(files),
        tasks,
        reply,
        stopped,
    )


def dropped(outlines: OutlineCache, session: Session, max_chars: int) -> Dropped:
    """Prompts come before replies, since they hold what was asked for, and new before old."""
    room = max_chars - _FRAME
    with outlines.open(session) as thread:
        steps = [step for step in thread.outline.live if step.value.kind]
        cuts = [index for index, step in enumerate(steps) if step.value.kind == "compaction"]
        if not cuts:
            raise CcsdError(f"{session.id[:8]} was never compacted", "not_found")
        compaction = thread.entries(steps[cuts[-1]], Detail())[0]
        steps = steps[cuts[-2] if len(cuts) > 1 else 0 : cuts[-1]]
        changes = list(_changes(thread, steps))
        asked = _of_kind(steps, "compaction") + _of_kind(steps, "prompt")
        replies = _of_kind(steps, "reply")
        for_files = room // 10 if changes else 0
        chosen: dict[int, Entry] = {}
        left = room - for_files
        for wanted, reserve in ((asked[:1] + asked[:0:-1], left // 3), (replies[::-1], 0)):
            longest = max(room // 12, (left - reserve) // max(len(wanted), 1))
            for step in wanted:
                entry = _said(thread, step, longest)
                cost = len(entry.text) + 2 * _OVERHEAD
                if cost > left - reserve:
                    break
                chosen[step.number], left = entry, left - cost
    changed = _changed_files(outlines, session, changes)
    files = _as_many_as_fit(changed, for_files + left)
    return Dropped(
        outlines.view.row(session),
        compaction.at,
        [chosen[step.number] for step in steps if step.number in chosen],
        len(asked) + len(replies) - len(chosen),
        files,
        len(changed) - len(files),
        compaction.position,
    )


def _of_kind(steps: list[PlacedLink], kind: EntryKind) -> list[PlacedLink]:
    return [step for step in steps if step.value.kind == kind]


def _last(steps: list[PlacedLink], kind: EntryKind) -> PlacedLink | None:
    return next((step for step in reversed(steps) if step.value.kind == kind), None)


def _said(thread: Thread, step: PlacedLink, longest: int) -> Entry:
    entries = thread.entries(step, Detail(longest_text=max(longest - LONGEST_GAP - 16, 20)))
    return next(entry for entry in entries if entry.kind == step.value.kind)


def _text(thread: Thread, step: PlacedLink | None, longest: int) -> str:
    return _said(thread, step, longest).text if step else ""


def _as_many_as_fit(texts: Iterable[str], room: int) -> list[str]:
    kept = []
    for text in texts:
        room -= len(text) + _OVERHEAD
        if room < 0:
            break
        kept.append(text)
    return kept


def _goal(thread: Thread, prompts: list[PlacedLink], longest: int) -> tuple[str, list[PlacedLink]]:
    """The first prompt, and those after it. `/init` or `! make` alone tells no goal."""
    opening = [_text(thread, step, longest) for step in prompts[:_LAST_PROMPTS]] or [""]
    first = next((n for n, text in enumerate(opening) if not _BARE_COMMAND.match(text)), 0)
    return opening[first], prompts[first + 1 :]


def _open_tasks(thread: Thread, steps: list[PlacedLink]) -> list[str]:
    plans = [step for step in steps if TaskChange in step.value.calls]
    calls = thread.successful_calls(TaskChange, plans[-1]) if plans else []
    tasks = (task for call in calls for task in tools.todos(call.name, call.input))
    return [line(words, 200) for status, words in tasks if status != "completed"]


def _how_it_stopped(thread: Thread, steps: list[PlacedLink]) -> str:
    telling = (s for s in reversed(steps) if s.value.kind in ("prompt", "reply", "tool", "notice"))
    step = next(telling, None)
    if step is None:
        return "Nothing was said."
    last = thread.entries(step, Detail(tools=True, longest_text=1000))[-1]
    if call := last.tool:
        state = "had no result yet" if call.result is None else "failed" if call.failed else "ran"
        return f"The last step was a call of {call.name} ({line(last.text, 80)}), which {state}."
    if last.kind == "notice":
        return f"It ended with the notice: {line(last.text, 100)}"
    return "The last prompt has no reply." if last.kind == "prompt" else ""


def _changes(thread: Thread, steps: list[PlacedLink]) -> Iterator[str | Position]:
    """The path of each edit that succeeded, and where each subagent is, which may have more."""
    for step in steps:
        yield from filter(None, (edit.path for edit in thread.successful_calls(Edit, step)))
        if AgentLaunch in step.value.calls:
            for entry in thread.entries(step, Detail()):
                if entry.tool and entry.tool.subagent:
                    yield Position.parse(entry.tool.subagent)


def _changed_files(
    outlines: OutlineCache, session: Session, changes: list[str | Position]
) -> list[str]:
    """The last one changed comes first."""
    seen: dict[str | Position, None] = {}
    while changes:
        change = changes.pop()
        if isinstance(change, Position) and change not in seen:
            with suppress(OSError, CcsdError), outlines.open(session, change) as thread:
                if first := thread.step_at(change):
                    changes += _changes(thread, thread.outline.chain.through(first))
        seen[change] = None
    return [path.removeprefix(f"{session.project}/") for path in seen if isinstance(path, str)]
