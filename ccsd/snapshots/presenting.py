"""Snapshots as text for a model or a person."""

from ccsd.protocol.snapshots import CATEGORIES, Item, Snapshot
from ccsd.snapshots.markdown import bullet


def icon(category: str) -> str:
    return CATEGORIES.get(category, CATEGORIES["custom"]).icon


def item_text(item: Item, label: str = "") -> str:
    title = f"**{item.title}**: " if item.title else ""
    lead = f"{label}{title}"
    if lead and item.content.startswith(("```", "~~~", " ", "- ")):
        lead = lead.rstrip() + "\n"
    tags = f"\n(tags: {', '.join(item.tags)})" if item.tags else ""
    return bullet(f"{lead}{item.content}{tags}")


def snapshot_text(snapshot: Snapshot, local_time: str) -> str:
    facts = [f"Saved {local_time} in {snapshot.project}" if snapshot.project else local_time]
    if snapshot.context_percentage is not None:
        facts.append(f"at {snapshot.context_percentage:g}% of the context")
    lines = [f"# {snapshot.title}", "", f"{', '.join(facts)} (snapshot {snapshot.id})."]
    for category in {**CATEGORIES, **snapshot.categories}:
        if items := [item for item in snapshot.items if item.category == category]:
            lines += ["", f"## {icon(category)} {category.capitalize()}", ""]
            lines += map(item_text, items)
    return "\n".join(lines)
