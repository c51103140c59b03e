"""The child process that asks genai-prices. It uses the bundled data, never the network."""

import sys
from datetime import UTC, datetime, time
from decimal import Decimal

import msgspec
from genai_prices import Usage, calc_price, types

from ccsd.claude.usage import Counts
from ccsd.usage.prices import DAY, UNITS_PER_DOLLAR, Prices, Tariff


def dollars(tariff: Tariff, at: int, counts: Counts) -> Decimal:
    return _calculate(tariff, at, counts).total_price


def _calculate(tariff: Tariff, at: int, counts: Counts) -> types.PriceCalculation:
    usage = Usage(
        input_tokens=counts.context,
        output_tokens=counts.output,
        cache_read_tokens=counts.cache_read,
        cache_write_tokens=counts.cache_write_5m + counts.cache_write_1h,
        cache_write_1h_tokens=counts.cache_write_1h,
        web_searches=counts.web_searches,
    )
    moment, context = datetime.fromtimestamp(at, UTC), {"speed": tariff.speed}
    return calc_price(usage, tariff.model, genai_request_timestamp=moment, price_context=context)


def prices_of(tariff: Tariff) -> Prices | None:
    """Only the limits are read from its data. The rates are what it charges between them."""
    try:
        model = _calculate(tariff, 0, Counts()).model
    except LookupError:
        return None
    usual = model.prices
    conditional = usual if isinstance(usual, list) else [types.ConditionalPrice(prices=usual)]
    dates, times, tiers = set[int](), set[int](), set[int]()
    for each in (*conditional, *(model.price_variants or ())):
        if isinstance(limit := each.constraint, types.StartDateConstraint):
            dates.add(int(datetime.combine(limit.start_date, time(), UTC).timestamp()))
        elif limit:
            times |= {_seconds(limit.start_time), _seconds(limit.end_time)}
        for price in vars(each.prices).values():
            if isinstance(price, types.TieredPrices):
                tiers |= {tier.start for tier in price.tiers}
    prices = Prices(model.context_window, sorted(dates), sorted(times), sorted(tiers), [])
    for day in (0, *prices.dates):
        moments = (day + seconds for seconds in (0, *prices.times_of_day))
        contexts = (0, *(start + 1 for start in prices.tiers))
        prices.rates.append([[_rates(tariff, at, size) for size in contexts] for at in moments])
    return prices


def _seconds(of_day: time) -> int:
    moment = datetime.combine(datetime.fromtimestamp(0, UTC), of_day, of_day.tzinfo or UTC)
    return int(moment.timestamp()) % DAY


def _rates(tariff: Tariff, at: int, context: int) -> list[float]:
    """What one more of each count costs."""
    base = Counts(input=context)
    more = (base._replace(**{name: getattr(base, name) + 1}) for name in Counts._fields)
    before = dollars(tariff, at, base)
    return [float((dollars(tariff, at, each) - before) * UNITS_PER_DOLLAR) for each in more]


if __name__ == "__main__":
    wanted = msgspec.json.decode(sys.stdin.buffer.read(), type=list[Tariff])
    sys.stdout.buffer.write(msgspec.json.encode(list(map(prices_of, wanted))))
