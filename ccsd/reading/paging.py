"""One page of a conversation."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, zip_longest

import msgspec

from ccsd.catalog.position import Position
from ccsd.catalog.session import Part
from ccsd.claude.events import Context
from ccsd.claude.interpreter import events_of
from ccsd.escapes import without_escapes
from ccsd.protocol.reading import LARGEST_PAGE, Entry, Page, ReadConversation, ToolCall
from ccsd.reading.entries import Detail, Thread
from ccsd.reading.outline import PlacedLink
from ccsd.reading.outline_cache import OutlineCache

_LONGEST_EXCERPT = 16_000  # of a file in tool-results/


def read_page(outlines: OutlineCache, request: ReadConversation) -> Page:
    session = outlines.view.resolve(request.ref, request.scope, partial=True)
    position = Position.parse(request.around) if request.around else None
    with outlines.open(session, position) as thread:
        target = excerpt = None
        if position:
            member, part = outlines.locate(session, position)
            position = Position.of(member, part, position.offset)
            target = thread.step_at(position)
            if not part.is_records:
                excerpt = _excerpt(part, position, min(request.longest_text, _LONGEST_EXCERPT))
        page = Page(outlines.view.row(session), [], 0, 0, 0, _subagent(thread, target))
        if excerpt is None or target:
            _fill(page, thread, request, target)
    summaries = (member.summary for member in outlines.members(session))
    page.damaged_lines = sum(summary.damaged + summary.oversized for summary in summaries)
    if position and excerpt:
        _put_excerpt(page, position, excerpt)
    return page


def _subagent(thread: Thread, target: PlacedLink | None) -> str | None:
    name = thread.sources[0].start.file.removesuffix(".jsonl")
    return name or ("sidechain" if target and target.is_sidechain else None)


def _fill(page: Page, thread: Thread, request: ReadConversation, target: PlacedLink | None) -> None:
    branch = thread.outline.live
    live = {step.number for step in branch}
    if target and target.number not in live:
        branch = thread.outline.chain.through(target)
    elif rewound := [s for s in thread.outline.chain.links if _is_rewound_prompt(s, live)]:
        page.rewound_prompts, page.last_rewound = len(rewound), thread.position(rewound[-1].value)
    hidden = (None,) if request.thinking else (None, "thinking")
    steps, hit = [], None
    for step in branch:
        # Search also finds what Claude Code told the model, such as the text of a skill.
        if step.value.kind not in hidden or (step is target and _is_context(thread, step)):
            steps.append(step)
        if step is target:
            hit = max(len(steps) - 1, 0)
    detail = Detail(request.tools, request.thinking, request.longest_text, request.focus)
    found: dict[int, list[Entry]] = {}
    room = request.max_chars or LARGEST_PAGE
    for index in islice(_order(steps, hit, request), min(request.limit, len(steps))):
        step = steps[index]
        entries = thread.entries(step, replace(detail, tools=True) if index == hit else detail)
        for entry in entries:
            entry.hit = index == hit
            entry.rewound = step.number not in live and not step.is_sidechain
        room -= len(msgspec.json.encode(entries).decode())
        if room < 0 and found:
            break
        found[index] = entries
    page.entries = [entry for index in sorted(found) for entry in found[index]]
    page.total = len(steps)
    page.counts = Counter(step.value.kind for step in steps if step.value.kind)
    page.counts["tool"] = sum(len(step.value.calls) for step in steps)
    page.start = min(found, default=0 if request.stop is not None else page.total)
    page.stop = page.start + len(found)


def _is_context(thread: Thread, step: PlacedLink) -> bool:
    return any(events_of(Context, [thread.record(step.value)]))


def _is_rewound_prompt(step: PlacedLink, live: set[int]) -> bool:
    return step.value.kind == "prompt" and step.number not in live and not step.is_sidechain


def _order(steps: list[PlacedLink], hit: int | None, request: ReadConversation) -> Iterator[int]:
    """The steps that are wanted, those that matter most first: a page may not hold them all."""
    end = len(steps)
    if request.start is not None:
        return iter(range(request.start, end))
    if request.stop is not None:
        return reversed(range(min(request.stop, end)))
    if request.last:
        prompts = [index for index, step in enumerate(steps) if step.value.kind == "prompt"]
        wanted = range(prompts[-request.last] if request.last < len(prompts) else 0, end)
        return reversed(wanted) if request.max_chars else iter(wanted)
    pairs = zip_longest(range(hit or 0, end), reversed(range(hit or 0)))
    return (index for index in chain.from_iterable(pairs) if index is not None)


def _excerpt(part: Part, position: Position, length: int) -> tuple[str, str | None]:
    """The text around a place in a tool's whole result, and the position that reads on."""
    lead = length // 4
    start = max(0, position.offset - lead)
    with part.open() as file:
        file.seek(start)
        text = without_escapes(file.read(length).decode(errors="ignore"))
    rest = part.size - start - length
    before = f"[… {start:,} bytes left out …]\n" if start else ""
    if rest <= 0:
        return before + text, None
    onward = position._replace(offset=min(start + length + lead, part.size - 1))
    return f"{before}{text}\n[… {rest:,} bytes left out …]", str(onward)


def _put_excerpt(page: Page, position: Position, excerpt: tuple[str, str | None]) -> None:
    """In place of the preview that the transcript has, or alone if no call there names the file."""
    if not page.total:
        alone = ToolCall("Result", input={}, whole_result=str(position))
        page.entries = [Entry("tool", position.file, str(position), None, alone, hit=True)]
    for call in (entry.tool for entry in page.entries if entry.hit):
        if call and call.whole_result and Position.parse(call.whole_result).file == position.file:
            call.result, call.whole_result = excerpt
