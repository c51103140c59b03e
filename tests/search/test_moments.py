from datetime import date

import pytest

from ccsctl.moments import days

WEDNESDAY = date(2026, 1, 7)


@pytest.mark.parametrize(
    ("typed", "first", "last"),
    [
        ("yesterday", "2026-01-06", "2026-01-06"),
        ("monday", "2026-01-05", "2026-01-05"),
        ("wednesday", "2026-01-07", "2026-01-07"),
        ("thursday", "2026-01-01", "2026-01-01"),
        ("last wednesday", "2025-12-31", "2025-12-31"),
        ("this week", "2026-01-05", "2026-01-11"),
        ("last  week", "2025-12-29", "2026-01-04"),
        ("last month", "2025-12-01", "2025-12-31"),
        ("2024-02", "2024-02-01", "2024-02-29"),
    ],
)
def test_names_of_days_weeks_and_months(typed, first, last):
    assert [str(day) for day in days(typed, WEDNESDAY)] == [first, last]
