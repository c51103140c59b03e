"""Cutting long text down to size."""

import re
from collections.abc import Sequence
from typing import Any

LONGEST_GAP = 40  # what `clip` may add

_DEEPEST = 20
_MOST_ITEMS = 1000


def clip(text: str, longest: int, focus: Sequence[str] = ()) -> str:
    """About `longest` characters: both ends, or else around the first of `focus` that it has."""
    if len(text) <= longest:
        return text
    patterns = filter(None, (r"\s+".join(map(re.escape, words.split())) for words in focus))
    match = next(filter(None, (re.search(each, text, re.IGNORECASE) for each in patterns)), None)
    head = longest * 3 // 4
    tail = len(text) - (longest - head)
    if match is None or match.end() <= head or match.start() >= tail:
        return f"{text[:head]}{gap(tail - head)}{text[tail:]}"
    start = max(0, min(match.start() - longest // 3, len(text) - longest))
    return f"{gap(start)}{text[start : start + longest]}{gap(len(text) - start - longest)}".strip()


def fit(text: str, longest: int) -> str:
    """Never more than `longest` characters."""
    return text if len(text) <= longest else clip(text, longest - LONGEST_GAP)


def gap(length: int) -> str:
    return f"\n[… {length:,} characters left out …]\n" if length > 0 else ""


def clip_value(value: Any, longest: int, focus: Sequence[str] = (), depth: int = 0) -> Any:
    """The same for every string in a JSON value."""
    if isinstance(value, str):
        return clip(value, longest, focus)
    if isinstance(value, list | dict) and depth == _DEEPEST:
        return "…"
    if isinstance(value, list):
        return [clip_value(item, longest, focus, depth + 1) for item in value[:_MOST_ITEMS]]
    if isinstance(value, dict):
        items = list(value.items())[:_MOST_ITEMS]
        return {key[:200]: clip_value(item, longest, focus, depth + 1) for key, item in items}
    return value


def line(text: str, longest: int) -> str:
    words = " ".join(text[: longest * 4].split())
    return words if len(words) <= longest >= len(text) / 4 else words[: longest - 1].rstrip() + "…"
