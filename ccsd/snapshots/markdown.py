"""The text of a Markdown snapshot, as ctx-save writes it and as people then edit it.

It is read by lines, not by a Markdown parser, so that each item keeps its exact source.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

import msgspec

from ccsd.catalog.references import fold
from ccsd.protocol.snapshots import CATEGORIES, Item
from ccsd.snapshots.drafts import Draft, is_plausible, one_line, percentage, trimmed

_TITLE_LABEL = "對話快照："
_LONGEST_FRONT_MATTER = 16 << 10
_TITLE = re.compile(r"^對話快照\s?[:：]\s?")
_HEADING = re.compile(r"(#{1,6})[ \t\u00a0\u3000]+(.*)|(##)([^#!\x00-\x7f].*)")
_BULLET = re.compile(r"( *)(?:[-*+•]|\d{1,4}[.)])(?:[ \t\u00a0\u3000]|$)")
_RULE = re.compile(r"-{3,}|\*{3,}|_{3,}")
_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}")
_NOT_LETTERS = re.compile(r"[\W_]")
# The format has no place for an item's title and tags. A comment shows in no Markdown viewer.
_NOTE = re.compile(r"<!-- item (\{.*\}) -->")


class _Note(msgspec.Struct, omit_defaults=True):
    title: str = ""
    tags: tuple[str, ...] = ()


def _letters(heading: str) -> str:
    return _NOT_LETTERS.sub("", fold(heading))


_CATEGORY_OF = {
    _letters(heading): name
    for name, category in CATEGORIES.items()
    for heading in (name, f"{name}s", category.heading)
}


def bullet(content: str) -> str:
    first, *rest = content.split("\n")
    return "\n".join([f"- {first}", *(line and f"  {line}" for line in rest)])


def render(draft: Draft, project: str) -> str:
    import yaml

    present = [name for name in CATEGORIES if any(i.category == name for i in draft.items)]
    used = draft.context_percentage
    facts = {
        "session_id": draft.session_id,
        "project": project,
        "context_percentage": int(used) if used is not None and used.is_integer() else used,
        "model": draft.model,
        "created_at": draft.created_at.isoformat(),
        "item_count": len(draft.items),
        "categories": present,
    }
    front = yaml.safe_dump(
        facts, allow_unicode=True, sort_keys=False, default_flow_style=None, width=1 << 20
    )
    lines = [f"---\n{front}---", "", f"# {_TITLE_LABEL}{draft.title}"]
    for name in present:
        lines += ["", f"## {CATEGORIES[name].icon} {CATEGORIES[name].heading}", ""]
        lines += [bullet(_with_note(item)) for item in draft.items if item.category == name]
    return "\n".join(lines) + "\n"


def _with_note(item: Item) -> str:
    if item.title or item.tags or _NOTE.fullmatch(item.content.rpartition("\n")[2].strip()):
        note = msgspec.json.encode(_Note(item.title, item.tags)).decode().replace(">", "\\u003e")
        return f"{item.content}\n<!-- item {note} -->"
    return item.content


def parse(text: str, named_time: datetime | None, modified: datetime) -> Draft:
    """`text` has only `\\n` for line ends. Raises ValueError with the reason."""
    facts, lines = _front_matter(text.lstrip().split("\n"))
    body = _Body()
    for line in lines:
        body.take(line)
    # Anyone's notes may have a heading such as "Tasks", and `clean` must not take them.
    is_recognised = body.has_title_label or (body.has_category and named_time)
    if not is_recognised and not facts.keys() & {"created_at", "session_id"}:
        raise ValueError("it lacks the front matter, or the name and headings of a snapshot")
    created = named_time or modified
    if written := facts.get("created_at"):
        if (stated := time_from(written) or named_time) is None:
            raise ValueError(f"created_at {written[:40]!r} is no ISO 8601 time since 1970")
        created = stated
    used = percentage(facts.get("context_percentage"))
    items = [item for block in body.blocks if (item := block.item()).content]
    session_id, model = facts.get("session_id", ""), facts.get("model", "")
    return Draft(body.title, session_id, created, used, model, items)


def time_from(written: str) -> datetime | None:
    with suppress(ValueError):
        if is_plausible(moment := datetime.fromisoformat(written)):
            return moment if moment.tzinfo else moment.astimezone()
    return None


def _front_matter(lines: list[str]) -> tuple[dict[str, str], list[str]]:
    if lines[0].rstrip() != "---":
        return {}, lines
    end = next((n for n, line in enumerate(lines) if n and line.rstrip() in ("---", "...")), None)
    if end is None:
        raise ValueError("its front matter has no closing `---`")
    front = "\n".join(lines[1:end])
    if len(front) > _LONGEST_FRONT_MATTER:
        raise ValueError(f"its front matter is over {_LONGEST_FRONT_MATTER:,} characters")
    return _scalars(front), lines[end + 1 :]


def _scalars(front: str) -> dict[str, str]:
    """The top-level values as text. Events build nothing, so nesting and aliases cost nothing."""
    import yaml

    values: list[str] = []
    depth = 0
    try:
        for event in yaml.parse(front, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            if depth == 1 and isinstance(event, yaml.NodeEvent):
                value = getattr(event, "value", "")
                is_null = value in ("null", "~") and not getattr(event, "style", None)
                values.append("" if is_null else one_line(value))
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 2}" if mark else ""
        raise ValueError(f"its front matter is not valid YAML{where}") from None
    return dict(zip(map(str.lower, values[::2]), values[1::2], strict=False))


@dataclass
class _Block:
    """The lines of one item: a bullet with all that is nested under it, or a paragraph."""

    category: str
    title: str
    lines: list[str]
    marker_at: int | None = None
    text_at: int = 0

    def add(self, line: str) -> None:
        if line.startswith("\t") and self.text_at:
            self.lines.append(line[1:])
        else:
            self.lines.append(line[min(self.text_at, len(line) - len(line.lstrip(" "))) :])

    def item(self) -> Item:
        content, note = trimmed("\n".join(self.lines)), _Note()
        before, _, last = content.rpartition("\n")
        if match := _NOTE.fullmatch(last.strip()):
            with suppress(msgspec.DecodeError, RecursionError):
                note, content = msgspec.json.decode(match[1], type=_Note), before.rstrip()
        return Item(self.category, content, note.title or self.title, note.tags)


@dataclass
class _Body:
    """No text is dropped: what stands under a heading of the user's own becomes `custom`."""

    title: str = ""
    has_title_label: bool = False
    has_category: bool = False
    blocks: list[_Block] = field(default_factory=list)
    _category: str = "custom"
    _subtitle: str = ""
    _open: _Block | None = None
    _fence: str | None = None

    def take(self, line: str) -> None:
        block = self._open
        if block and self._fence:
            block.lines.append(line)
            if line.lstrip().startswith(self._fence):
                self._fence = None
        elif not line.strip():
            if block:
                block.add(line)
        elif block and block.marker_at == 0 and line.startswith("  "):  # most lines, so tried early
            block.add(line)
        elif heading := _HEADING.fullmatch(line):
            self._take_heading(len(heading[1] or heading[3]), heading[2] or heading[4] or "")
        elif _RULE.fullmatch(line.rstrip()):
            self._open = None
        elif (marker := _BULLET.match(line)) and (
            not block or block.marker_at is None or len(marker[1]) < block.marker_at + 2
        ):
            self._begin(line[marker.end() :], len(marker[1]), marker.end())
        else:
            fence = _FENCE.match(line)
            self._fence = fence[0] if fence else None
            if block and (fence or line[0].isspace() or block.lines[-1].strip()):
                block.add(line)
            else:
                self._begin(line, None, 0)

    def _begin(self, text: str, marker_at: int | None, text_at: int) -> None:
        self._open = _Block(self._category, self._subtitle, [text], marker_at, text_at)
        self.blocks.append(self._open)

    def _take_heading(self, level: int, words: str) -> None:
        words, self._open = one_line(words), None
        if category := _CATEGORY_OF.get(_letters(words)) or _category_by_icon(level, words):
            self._category, self._subtitle, self.has_category = category, "", True
            if _letters(words) not in _CATEGORY_OF:
                self._subtitle = words
        elif level == 1 and not self.title:
            self.title = _TITLE.sub("", words)
            self.has_title_label = self.title != words
        else:
            self._category, self._subtitle = self._category if level > 2 else "custom", words


def _category_by_icon(level: int, words: str) -> str | None:
    """For a heading that was reworded or translated."""
    named = (name for name, category in CATEGORIES.items() if words.startswith(category.icon[0]))
    return next(named, None) if level == 2 else None
