"""What `doctor` reports."""

from typing import Literal

import msgspec


class Finding(msgspec.Struct):
    check: str
    level: Literal["ok", "note", "problem"]
    detail: str
    fix: str | None = None


def ok(check: str, detail: str) -> Finding:
    return Finding(check, "ok", detail)


def note(check: str, detail: str, fix: str) -> Finding:
    """Worth knowing, though it may be just what the user chose."""
    return Finding(check, "note", detail, fix)


def problem(check: str, detail: str, fix: str) -> Finding:
    return Finding(check, "problem", detail, fix)
