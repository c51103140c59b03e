"""python -m tests.bench [NAME...]: run the benchmarks, each a `bench_NAME.py` with `run(bench)`."""

import argparse
import importlib
import sys
import tempfile
from pathlib import Path

from tests.bench.harness import Bench
from tests.support.isolation import scrub_environment


def main():
    known = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(known)}")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, help="keep the corpora here, for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="ccsd-") as scratch:
        scrub_environment(Path(scratch))
        bench = Bench((options.folder or Path(scratch)).resolve(), options.seed, options.scale)
        for name in options.names or known:
            print(f"\n== {name} (scale {bench.scale:g}, seed {bench.seed})", flush=True)
            importlib.import_module(f"tests.bench.bench_{name}").run(bench)
    return f"missed: {'; '.join(bench.misses)}" if bench.misses else 0


sys.exit(main())
