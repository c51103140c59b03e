"""Times as people type them, for `--since`, `--until` and the like."""

import re
from datetime import UTC, date, datetime, time, timedelta

from ccsctl.caller import Caller
from ccsd.errors import CcsdError

FORMS = "`3d`, `yesterday`, `monday`, `last week`, `2026-07`, a date, or a date and time"

_DURATION = re.compile(r"(\d{1,6}(?:\.\d+)?) ?(s|m|h|d|w|mo|y)")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800, "mo": 2_592_000, "y": 31_536_000}
_DAYS_AGO = {"today": 0, "yesterday": 1}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()


def start(caller: Caller, option: str, typed: str | None) -> datetime | None:
    """The first moment of what was typed: for a day, its midnight in the caller's zone."""
    return None if typed is None else _parse(caller, option, typed)[0]


def end(caller: Caller, option: str, typed: str | None) -> datetime | None:
    """The last moment of what was typed, so that a day, a week or a month counts in full."""
    return None if typed is None else _parse(caller, option, typed)[1]


def duration_seconds(typed: str) -> float | None:
    match = _DURATION.fullmatch(typed.strip().lower())
    return float(match[1]) * _SECONDS[match[2]] if match else None


def days(typed: str, today: date) -> tuple[date, date]:
    """The first and the last day of what was typed. A week begins on Monday."""
    match typed.split():
        case [word] if word in _DAYS_AGO:
            day = today - timedelta(_DAYS_AGO[word])
        case [word] if word in _WEEKDAYS:
            day = today - timedelta((today.weekday() - _WEEKDAYS.index(word)) % 7)
        case ["last", word] if word in _WEEKDAYS:
            return days(word, today - timedelta(1))
        case ["this", "week"]:
            monday = today - timedelta(today.weekday())
            return monday, monday + timedelta(6)
        case ["this", "month"]:
            first = today.replace(day=1)
            return first, (first + timedelta(31)).replace(day=1) - timedelta(1)
        case ["last", "week" | "month" as unit]:
            return days(f"this {unit}", days(f"this {unit}", today)[0] - timedelta(1))
        case [word] if re.fullmatch(r"\d{4}-\d\d", word):
            return days("this month", date.fromisoformat(f"{word}-01"))
        case _:
            day = date.fromisoformat(typed)
    return day, day


def _parse(caller: Caller, option: str, typed: str) -> tuple[datetime, datetime]:
    words, now = typed.strip().lower(), datetime.now(UTC)
    try:
        if (seconds := duration_seconds(words)) is not None:
            first = last = now - timedelta(seconds=seconds)
        elif words[:1].isdigit() and len(words) > len("2000-01-01"):
            first = last = datetime.fromisoformat(words.upper())
        else:
            first_day, last_day = days(words, now.astimezone(caller.zone).date())
            first, last = (
                datetime.combine(first_day, time.min),
                datetime.combine(last_day, time.max),
            )
        zone = first.tzinfo or caller.zone
        return first.replace(tzinfo=zone).astimezone(UTC), last.replace(tzinfo=zone).astimezone(UTC)
    except (ValueError, OverflowError):
        expected = "3d, yesterday, monday, 'last week', 2026-05, 2026-05-31 or '2026-05-31 14:00'"
        raise CcsdError(f"{option} takes {expected}, not {typed!r}", "bad_request") from None
