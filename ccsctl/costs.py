"""Tokens and costs in words."""

from ccsctl import text
from ccsd.protocol.sessions import Spent

LIST_PRICE = "Costs are the API's list prices, not what a subscription bills."


def cost(spent: Spent) -> str:
    """A plus says that some of it has no price."""
    if spent.cost_usd is None:
        return "unpriced"
    amount = "<$0.01" if 0 < spent.cost_usd < 0.005 else f"${spent.cost_usd:,.2f}"
    return amount + "+" * bool(spent.unpriced_models)


def token_counts(spent: Spent) -> tuple[int, ...]:
    cached = spent.cache_read_tokens, spent.cache_write_tokens
    return spent.input_tokens, spent.output_tokens, *cached


def tokens(spent: Spent) -> str:
    kinds = zip(token_counts(spent), ("in", "out", "cache read", "cache write"), strict=True)
    return ", ".join(f"{text.short_number(number)} {kind}" for number, kind in kinds)


def notes(total: Spent) -> list[str]:
    unpriced = ", ".join(total.unpriced_models)
    return [LIST_PRICE, *[f"Unpriced, and left out of the costs: {unpriced}."] * bool(unpriced)]
