"""What a snapshot says, apart from where it lies; and checking the items that users hand in."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import msgspec

from ccsd.errors import CcsdError
from ccsd.protocol.snapshots import CATEGORIES, Item, NewItem

LARGEST_SNAPSHOT = 8 << 20
EXAMPLE = '[{"category": "task", "content": "…"}]'

_LONGEST_LABEL = 200
_TITLE_FROM_CONTENT = 60
_TITLES_SHOWN = 3
_PERCENTAGE = re.compile(r"~?\s*(\d{1,3}(?:[.,]\d+)?)\s*%?")
_LEADING_BLANK_LINES = re.compile(r"\A\s*\n")
_TAG_SEPARATOR = re.compile("[,，]")


@dataclass
class Draft:
    title: str
    session_id: str
    created_at: datetime
    context_percentage: float | None
    model: str
    items: list[Item]

    def __post_init__(self) -> None:
        self.title = self.title or title_from(self.items)
        self.items = [
            Item(item.category, item.content, "", item.tags) if item.title == self.title else item
            for item in self.items
        ]


def title_from(items: list[Item]) -> str:
    """ctx-save's database has a title for each item, and none for the snapshot."""
    if titles := list(dict.fromkeys(item.title for item in items if item.title)):
        return " · ".join(titles[:_TITLES_SHOWN]) + (" …" if titles[_TITLES_SHOWN:] else "")
    start = one_line(items[0].content[:1000].partition("\n")[0]) if items else ""
    return start[:_TITLE_FROM_CONTENT].rstrip() or "(untitled)"


def items_from(data: bytes) -> list[NewItem]:
    if len(data) > LARGEST_SNAPSHOT:
        raise CcsdError(f"the items are over {LARGEST_SNAPSHOT >> 20} MiB; nothing was saved")
    try:
        value = json.loads(data, strict=False)
        items = msgspec.convert([value] if isinstance(value, dict) else value, list[NewItem])
        msgspec.json.encode(items)  # refuses half of a surrogate pair
    except UnicodeError:
        raise CcsdError("the input is not UTF-8 text; nothing was saved") from None
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        problem = f"the input is no JSON array like {EXAMPLE}: {error}"
        raise CcsdError(f"{problem}; nothing was saved") from None
    return items


def drafts_from(new_items: list[NewItem], title: str | None, now: datetime) -> list[Draft]:
    """One for each session that the items name."""
    if not new_items:
        raise CcsdError("there are no items to save", "bad_request")
    by_session: dict[str, list[tuple[NewItem, Item]]] = defaultdict(list)
    for number, new in enumerate(new_items, 1):
        try:
            by_session[_label(new.session_id)].append((new, _checked(new)))
        except ValueError as error:
            raise CcsdError(f"item {number} {error}; nothing was saved", "bad_request") from None
    drafts = []
    for session_id, pairs in by_session.items():
        percentages = (percentage(new.context_percentage) for new, _ in pairs)
        used = next((value for value in percentages if value is not None), None)
        model = next((_label(new.model) for new, _ in pairs if new.model), "")
        items = [item for _, item in pairs]
        drafts.append(Draft(_label(title), session_id, now, used, model, items))
    return drafts


def _checked(new: NewItem) -> Item:
    category = one_line(new.category or "").lower() or "custom"
    if category not in CATEGORIES:
        raise ValueError(f"has the category {category[:40]!r}, not one of {', '.join(CATEGORIES)}")
    content = trimmed(new.content.replace("\r\n", "\n").replace("\r", "\n"))
    if not content:
        raise ValueError("has no content")
    tags = split_tags([new.tags] if isinstance(new.tags, str) else new.tags or [])
    return Item(category, content, one_line(new.title or ""), tags)


def is_plausible(created: datetime) -> bool:
    """A mistyped year, or a count of milliseconds read as a date, must not make `clean` take it."""
    return 1970 <= created.year < 9999


def trimmed(content: str) -> str:
    """The first line keeps its indentation: it may be code."""
    return _LEADING_BLANK_LINES.sub("", content.rstrip())


def one_line(text: str) -> str:
    return " ".join(text.split())


def _label(text: str | None) -> str:
    return one_line(text or "")[:_LONGEST_LABEL].rstrip()


def split_tags(lists: Iterable[str]) -> tuple[str, ...]:
    tags = (one_line(tag) for each in lists for tag in _TAG_SEPARATOR.split(each))
    return tuple(tag for tag in tags if tag)


def percentage(value: object) -> float | None:
    """Models write 72, "72%" and "unknown"."""
    match = _PERCENTAGE.fullmatch(str(value).strip())
    return float(match[1].replace(",", ".")) if match else None
