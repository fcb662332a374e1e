"""Time a search of soups beside a loop of censuses and beside lifelib, and print a Markdown table.

    pip install . python-lifelib && python benches/search.py

docs/performance.md has the method.
"""

from __future__ import annotations

import argparse
import importlib.util
import os
import statistics
import time
from collections import Counter
from collections.abc import Callable

from macrolife import Pattern, Search

# lifelib's Python module has no test of whether a soup has settled. Most have by this generation.
GENERATIONS = 2048
# The slow ways get one part in this many of the soups.
SLOW_PARTS = 20

# Counts so many soups with this seed.
Way = Callable[[str, int], object]


def search(threads: int) -> Way:
    return lambda seed, soups: Search(seed, threads=threads).run(soups)


def census_loop(seed: str, soups: int) -> None:
    for number in range(soups):
        try:
            Pattern.hashsoup(f"{seed}{number}").census()
        except ValueError:
            continue


def lifelib_loop(*, separates: bool) -> Way:
    import lifelib

    tree = lifelib.load_rules("b3s23").lifetree(memory=1000, n_layers=1)

    def count(seed: str, soups: int) -> Counter[int]:
        totals: Counter[int] = Counter()
        for number in range(soups):
            ash = tree.hashsoup("b3s23", "C1", f"{seed}{number}")[GENERATIONS]
            if separates:
                totals.update(part.octodigest() for part in ash.components())
        return totals

    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--soups", type=int, default=20_000)
    parser.add_argument("--repeat", type=int, default=5, help="take the median of this many turns")
    arguments = parser.parse_args()
    few, cores = arguments.soups // SLOW_PARTS, os.cpu_count() or 1
    ways = {
        "`search`, one thread": (search(1), arguments.soups),
        f"`search`, {cores} threads": (search(cores), arguments.soups),
        "A loop of `census`": (census_loop, few),
    }
    if importlib.util.find_spec("lifelib"):
        ways["lifelib, stepping alone"] = (lifelib_loop(separates=False), few)
        ways["lifelib, stepping and separating"] = (lifelib_loop(separates=True), few)
    rates: dict[str, list[float]] = {name: [] for name in ways}
    for turn in range(arguments.repeat):
        for at, (name, (way, soups)) in enumerate(ways.items()):
            started = time.perf_counter()
            # New soups each time, as lifelib would remember old ones.
            way(f"k_{turn}_{at}_", soups)
            rates[name].append(soups / (time.perf_counter() - started))
    medians = {name: statistics.median(each) for name, each in rates.items()}
    ours = next(iter(medians.values()))
    print("| Way | Soups a second | One thread of `search` is |\n| --- | --: | --: |")
    for name, rate in medians.items():
        print(f"| {name} | {rate:,.0f} | {ours / rate:.2f}x |")


if __name__ == "__main__":
    main()
