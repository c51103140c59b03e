"""A handover of bounded size, and what a compaction dropped. No model is involved."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from ccsd.catalog.position import Position
from ccsd.catalog.session import Session
from ccsd.claude import tools
from ccsd.claude.events import AgentLaunch, Edit, EntryKind, Prompt, TaskChange
from ccsd.claude.interpreter import events_of, interpret
from ccsd.claude.topics import points_back, topic
from ccsd.errors import CcsdError
from ccsd.protocol.reading import Brief, Dropped, Entry
from ccsd.reading.clipping import LONGEST_GAP, clip, line
from ccsd.reading.entries import Detail, Thread
from ccsd.reading.outline import PlacedLink
from ccsd.reading.outline_cache import OutlineCache

_LAST_PROMPTS = 5
_PROMPTS_TO_A_GOAL = 20
_FRAME = 500  # characters for the title, the facts and the headings
_OVERHEAD = 8  # characters around each item of a list


def brief(outlines: OutlineCache, session: Session, max_chars: int) -> Brief:
    room = max_chars - _FRAME
    with outlines.open(session) as thread:
        steps = [step for step in thread.outline.live if step.value.kind]
        goal, later = goal_of(thread, steps, room // 6)
        newest = (_prompt(thread, step, room // 12) for step in reversed(later[-_LAST_PROMPTS:]))
        prompts = _as_many_as_fit(newest, room // 4)[::-1]
        reply = _text(thread, _last(steps, "reply"), room // 5)
        tasks = _as_many_as_fit(open_tasks(thread, steps), room // 12)
        summary = _text(thread, _last(steps, "compaction"), room)
        stopped = _how_it_stopped(thread, steps)
        changes = [*_other_agents(thread), *_changes(thread, steps)]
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


def _prompt(thread: Thread, step: PlacedLink, longest: int) -> str:
    """With what it answers, or "Yes" would say nothing."""
    text = _text(thread, step, longest)
    for prompt in events_of(Prompt, [thread.record(step.value)]):
        if prompt.form == "answer":
            return f"(asked: {line(prompt.questions, longest // 2)})\n{text}"
        if prompt.form == "refusal":
            return f"(refusing a call) {text}"
    return text


def goal_of(thread: Thread, steps: list[PlacedLink], longest: int) -> tuple[str, list[PlacedLink]]:
    """The first prompt that says something, after the command that began the work, if one did.

    Also returns the prompts that follow it.
    """
    first = next((step for step in steps if step.value.kind in ("prompt", "agent")), None)
    opening = [first] if first and first.value.kind == "agent" else []  # a teammate's task
    chosen, goal = first, _text(thread, first, longest)
    latest = {"command": "", "shell": ""}
    for step in opening + _of_kind(steps, "prompt")[:_PROMPTS_TO_A_GOAL]:
        events = interpret(thread.record(step.value))
        if about := "".join(map(topic, events)):
            before = latest["command"] or (latest["shell"] if points_back(about) else "")
            chosen, lead = step, before and f"{before}, then: "
            goal = lead + _text(thread, step, longest - len(lead))
            break
        for event in events:
            if isinstance(event, Prompt):
                latest[event.form] = line(event.text, min(80, longest // 2))
    later = steps[steps.index(chosen) + 1 :] if chosen else []
    return goal, _of_kind(later, "prompt")


def open_tasks(thread: Thread, steps: list[PlacedLink]) -> list[str]:
    tasks: dict[str, tuple[str, str]] = {}
    for step in steps:
        for call in thread.successful_calls(TaskChange, step):
            result = thread.result(call)
            tools.change_tasks(tasks, call.name, call.input, result.text if result else "")
    is_open = ("pending", "in_progress").__contains__
    return [line(words, 200) for status, words in tasks.values() if is_open(status)]


def _how_it_stopped(thread: Thread, steps: list[PlacedLink]) -> str:
    telling = ("prompt", "reply", "tool", "notice", "agent")
    step = next((step for step in reversed(steps) if step.value.kind in telling), None)
    if step is None:
        return "Nothing was said."
    last = thread.entries(step, Detail(tools=True, longest_text=1000))[-1]
    if call := last.tool:
        state = "was refused" if call.refused else "failed" if call.failed else "ran"
        state = "had no result yet" if call.result is None else state
        return f"The last step was a call of {call.name} ({line(last.text, 80)}), which {state}."
    if last.kind == "notice":
        return f"It ended with the notice: {line(last.text, 100)}"
    if last.kind == "agent":
        return "The last message from another agent has no reply."
    return "The last prompt has no reply." if last.kind == "prompt" else ""


def _changes(thread: Thread, steps: list[PlacedLink]) -> Iterator[str | Position]:
    """The path of each edit that succeeded, and where each subagent is, which may have more."""
    for step in steps:
        yield from filter(None, (edit.path for edit in thread.successful_calls(Edit, step)))
        yield from _launched(thread, step)


def _launched(thread: Thread, step: PlacedLink) -> Iterator[Position]:
    records = [thread.record(step.value)] if AgentLaunch in step.value.calls else []
    starts = map(thread.subagent, events_of(AgentLaunch, records))
    return map(Position.parse, filter(None, starts))


def _other_agents(thread: Thread) -> list[Position]:
    """Those that no call of the conversation names: of workflows, skills and other subagents."""
    named = {start for step in thread.outline.chain.links for start in _launched(thread, step)}
    starts = (file.start for name, file in thread.side_files.items() if name.endswith(".jsonl"))
    return [start for start in starts if start not in named]


def _changed_files(
    outlines: OutlineCache, session: Session, changes: list[str | Position]
) -> list[str]:
    """The last one changed comes first."""
    seen: dict[str | Position, None] = {}
    while changes:
        change = changes.pop()
        if isinstance(change, Position) and change not in seen:
            with suppress(OSError, CcsdError), outlines.open(session, change) as thread:
                if change.file:
                    changes += _changes(thread, thread.outline.live)
                elif first := thread.step_at(change):
                    changes += _changes(thread, thread.outline.chain.through(first))
        seen[change] = None
    return [path.removeprefix(f"{session.project}/") for path in seen if isinstance(path, str)]
