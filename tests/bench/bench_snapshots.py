"""`ctx list` and `ctx search` over 5,000 items, in each store."""

import random
import sys
import time

from ccsd.protocol.sessions import Scope
from ccsd.protocol.snapshots import CATEGORIES, NewItem, SaveSnapshot
from tests.bench.harness import time_commands
from tests.support.home import CCSCTL

SNAPSHOTS, ITEMS_EACH = 1000, 5
WORDS = "cache index retry token schema deploy latency rollback 快取 結帳 架構 the of a".split()


def items(chance):
    return [
        NewItem(
            content="\n- ".join(" ".join(chance.choices(WORDS, k=15)) for _ in range(3)),
            category=chance.choice(list(CATEGORIES)),
            title=f"{chance.choice(WORDS)} {number}",
            session_id=f"session-{number}",
            context_percentage=chance.randrange(100),
        )
        for number in range(SNAPSHOTS)
        for _ in range(ITEMS_EACH)
    ]


def run(bench):
    commands = {"python -c pass": [sys.executable, "-c", "pass"]}
    for words in ("list", "search 快取", "search absent"):
        commands[f"ctx {words}"] = [CCSCTL, "ctx", *words.split()]
    for words in ("list", "search rollback"):  # nearly every item matches
        commands[f"ctx {words} --json, piped"] = f"{CCSCTL} ctx {words} --json | wc -c"
    for store in ("markdown", "sqlite"):
        with bench.home() as home:
            home.ask(
                SaveSnapshot(items(random.Random(bench.seed)), Scope(str(home.project)), store)
            )
            home.stop()
            home.run("status", "--wait")
            began = time.perf_counter()
            listed = sum(row["item_count"] for row in home.json("ctx", "list"))
            bench.report(f"{store}: first ctx list", (time.perf_counter() - began) * 1000, "ms")
            bench.report(f"{store}: items listed", listed, at_least=SNAPSHOTS * ITEMS_EACH)
            for name, milliseconds in time_commands(home, commands, 15, terminal=True).items():
                limit = 50 if name.startswith("ctx") else None
                bench.report(f"{store}: {name}", milliseconds, "ms", at_most=limit)
