"""A brief as Markdown."""

from ccsd.protocol.reading import Brief, Dropped
from ccsd.reading.markdown import closed

_SPEAKERS = {"prompt": "User", "reply": "Claude", "compaction": "Earlier summary"}


def handover(result: Brief | Dropped) -> str:
    sections = _of_brief(result) if isinstance(result, Brief) else _of_dropped(result)
    return "".join(f"\n## {title}\n\n{body}\n" for title, body in sections.items() if body)


def _of_brief(brief: Brief) -> dict[str, str]:
    skipped = f" (after {brief.earlier_prompts:,} more)" if brief.earlier_prompts else ""
    reply = brief.last_reply and f"The last reply:\n\n{closed(brief.last_reply)}"
    return {
        "Goal": closed(brief.goal),
        "Summary at the last compaction": closed(brief.summary or ""),
        f"Last prompts{skipped}": _listed(brief.prompts),
        "Files changed": _listed(brief.files, brief.more_files),
        "Open tasks": _listed(brief.open_tasks),
        "Where it stopped": f"{brief.stopped}\n\n{reply}".strip(),
    }


def _of_dropped(dropped: Dropped) -> dict[str, str]:
    said = [f"**{_SPEAKERS.get(e.kind, 'Claude')}:** {closed(e.text)}" for e in dropped.entries]
    if dropped.left_out:
        command = f"ccsctl show {dropped.session.id[:8]} --around {dropped.position}"
        said.append(f"*{dropped.left_out:,} more left out; `{command}` leads to them.*")
    return {
        "Before the last compaction": "\n\n".join(said) or "The transcript holds nothing earlier.",
        "Files changed": _listed(dropped.files, dropped.more_files),
    }


def _listed(items: list[str], more: int = 0) -> str:
    items = [*items, f"and {more:,} more"] if more else items
    return "\n".join("- " + closed(item).replace("\n", "\n  ") for item in items)
