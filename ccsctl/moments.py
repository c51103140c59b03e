"""Times as people type them, for `--since`, `--until` and the like."""

import re
from datetime import UTC, date, datetime, time, timedelta

from ccsctl.caller import Caller
from ccsd.errors import CcsdError

FORMS = "`3d`, `2w`, `today`, `yesterday`, a date, or a date and time"

_DURATION = re.compile(r"(\d{1,6}(?:\.\d+)?) ?(s|m|h|d|w|mo|y)")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800, "mo": 2_592_000, "y": 31_536_000}
_DAYS_AGO = {"today": 0, "yesterday": 1}


def start(caller: Caller, option: str, typed: str | None) -> datetime | None:
    """The first moment of what was typed: for a day, its midnight in the caller's zone."""
    return None if typed is None else _parse(caller, option, typed, time.min)


def end(caller: Caller, option: str, typed: str | None) -> datetime | None:
    """The last moment of what was typed, so that a day counts in full."""
    return None if typed is None else _parse(caller, option, typed, time.max)


def duration_seconds(typed: str) -> float | None:
    match = _DURATION.fullmatch(typed.strip().lower())
    return float(match[1]) * _SECONDS[match[2]] if match else None


def _parse(caller: Caller, option: str, typed: str, of_day: time) -> datetime:
    """`of_day` completes a bare date."""
    word, now = typed.strip().lower(), datetime.now(UTC)
    try:
        if (seconds := duration_seconds(word)) is not None:
            return now - timedelta(seconds=seconds)
        if word in _DAYS_AGO:
            day = now.astimezone(caller.zone).date() - timedelta(_DAYS_AGO[word])
            moment = datetime.combine(day, of_day)
        elif len(word) <= len("2000-01-01"):
            moment = datetime.combine(date.fromisoformat(word), of_day)
        else:
            moment = datetime.fromisoformat(word.upper())
        return moment.replace(tzinfo=moment.tzinfo or caller.zone).astimezone(UTC)
    except (ValueError, OverflowError):
        expected = "3d, 2w, today, yesterday, 2026-05-31 or '2026-05-31 14:00'"
        raise CcsdError(f"{option} takes {expected}, not {typed!r}", "bad_request") from None
