import subprocess
import sys
from datetime import UTC, datetime

import pytest
from genai_prices import calc_price, extract_usage
from hypothesis import given, settings
from hypothesis import strategies as st

from ccsd.claude.usage import Counts
from ccsd.errors import CcsdError
from ccsd.usage.price_process import dollars, prices_of
from ccsd.usage.prices import UNITS_PER_DOLLAR, Tariff, edition
from ccsd.usage.zones import zone_named

# With tiers that end on a date, a tier, a fast mode, and off-peak hours.
TARIFFS = [
    *(Tariff("claude-opus-4-6", "standard"), Tariff("claude-sonnet-4-5-20250929", "standard")),
    *(Tariff("claude-opus-4-8", "fast"), Tariff("deepseek-chat", "standard")),
]
PRICES = {tariff: prices_of(tariff) for tariff in TARIFFS}
NEW_PRICES = int(datetime(2026, 3, 13, tzinfo=UTC).timestamp())


@settings(max_examples=300)
@given(
    st.sampled_from(TARIFFS),
    st.integers(NEW_PRICES - 90_000, NEW_PRICES + 90_000) | st.integers(0, 2 * 10**9),
    st.builds(Counts, *[st.integers(0, 120_000)] * 5, st.integers(0, 3))
    | st.builds(Counts, st.integers(199_999, 200_001), st.just(1000), *[st.just(0)] * 4),
)
def test_a_cost_is_what_the_library_says(tariff, at, counts):
    expected = float(dollars(tariff, at, counts)) * UNITS_PER_DOLLAR
    assert PRICES[tariff].cost(at, counts) == pytest.approx(expected, abs=1)


def test_the_counts_mean_what_the_librarys_own_reading_of_a_reply_means():
    usage = {"input_tokens": 1, "output_tokens": 20, "cache_read_input_tokens": 300}
    usage |= {"cache_creation_input_tokens": 54_000, "server_tool_use": {"web_search_requests": 6}}
    usage["cache_creation"] = {
        "ephemeral_5m_input_tokens": 4000,
        "ephemeral_1h_input_tokens": 50_000,
    }
    read = extract_usage({"model": "claude-opus-4-8", "usage": usage}, provider_id="anthropic")
    expected = calc_price(read.usage, "claude-opus-4-8", price_context={"speed": "fast"})
    assert (
        dollars(TARIFFS[2], 2 * 10**9, Counts(1, 20, 300, 4000, 50_000, 6)) == expected.total_price
    )


def test_the_daemon_does_not_load_the_library():
    script = "import sys, ccsd.daemon.requests, ccsd.usage.reports, ccsd.usage.prices as p; "
    script += "p.edition(); assert p.look_up([('claude-haiku-4-5', '')])[0]; print(*sys.modules)"
    assert b"genai_prices" not in subprocess.check_output([sys.executable, "-c", script])


def test_the_edition_names_the_installed_version():
    import genai_prices

    assert genai_prices.__version__ in edition()


@pytest.mark.parametrize(
    ("name", "hours"),
    [("", 0), (":Asia/Taipei", 8), ("UTC-14", 14), ("CET-1CEST,M3.5.0,M10.5.0/3", 2)],
)
def test_the_forms_of_tz(name, hours):
    assert zone_named(name).utcoffset(datetime(2026, 7, 1)).total_seconds() == hours * 3600


def test_an_unknown_zone_is_refused():
    with pytest.raises(CcsdError, match="no time zone"):
        zone_named("Mars/Olympus")
