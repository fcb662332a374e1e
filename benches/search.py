#!/usr/bin/env python3
"""Time searches of soups, and hold a million of them to Catagolue's census.

    benches/search.py [--against OTHER_BUILD]

docs/performance.md has the method.
"""

from __future__ import annotations

import argparse
import csv
import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from race import ROOT, built, heading, row, times

SEARCHES = [("B3/S23", "C1", 100_000), ("B3/S23", "D8_1", 200_000), ("B36/S23", "C1", 2_000)]
# Objects come in company, such as the four blinkers of a traffic light. So the error is taken from the spread of batches.
BATCHES = 20
BATCH_SOUPS = 50_000
MOST_STANDARD_ERRORS = 4.0


def search(binary: Path, *flags: object) -> tuple[float, Counter[str]]:
    """The seconds of the whole process, and the count of each object."""
    started = time.perf_counter()
    command = [str(binary), "search", "--json", *map(str, flags)]
    totals = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return time.perf_counter() - started, Counter({each["apgcode"]: int(each["count"]) for each in totals["objects"]})


def rates(binary: Path, other: Path | None, repeat: int) -> None:
    cores = os.cpu_count() or 1
    entrants = [(binary, 1), (binary, cores), *([(other, 1)] if other else [])]
    heading("Rule", "Symmetry", "Soups", "One thread", f"{cores} threads", *(["Other build", "Ratio"] if other else []))
    for rule, symmetry, soups in SEARCHES:
        flags = ["--rule", rule, "--symmetry", symmetry, "--soups", soups]
        turns = [
            [search(build, *flags, "--seed", f"k_{turn}_", "--threads", threads)[0] for build, threads in entrants]
            for turn in range(repeat)
        ]
        medians = [f"{soups / statistics.median(seconds):,.0f}" for seconds in zip(*turns, strict=True)]
        ratio = [times(statistics.median(turn[-1] / turn[0] for turn in turns))] if other else []
        row(rule, symmetry, f"{soups:,}", *medians, *ratio)


def shares(binary: Path) -> None:
    starts = range(0, BATCHES * BATCH_SOUPS, BATCH_SOUPS)
    batches = [search(binary, "--seed", "k_shares", "--start", start, "--soups", BATCH_SOUPS)[1] for start in starts]
    worst = 0.0
    heading("Object", "Catagolue, %", "macrolife, %", "Standard errors")
    with (ROOT / "tests/data/catagolue_top30.tsv").open() as table:
        for published in csv.DictReader(table, delimiter="\t"):
            code, expected = published["apgcode"], float(published["percent"])
            each = [100 * batch[code] / batch.total() for batch in batches]
            # The published share has four digits.
            rounding = 10 ** (math.floor(math.log10(expected)) - 3) / 2
            error = math.hypot(statistics.stdev(each) / math.sqrt(BATCHES), rounding)
            deviation = (statistics.mean(each) - expected) / error
            worst = max(worst, abs(deviation))
            row(code, expected, f"{statistics.mean(each):.4g}", f"{deviation:+.1f}")
    if worst > MOST_STANDARD_ERRORS:
        sys.exit(f"a share is {worst:.1f} standard errors from Catagolue's")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--binary", type=Path, help="time this instead of building the release binary")
    parser.add_argument("--against", type=Path, help="another build of the command, to time in turn")
    parser.add_argument("--repeat", type=int, default=3, help="take the median of this many turns")
    arguments = parser.parse_args()
    binary = arguments.binary or built("build", "--bin", "macrolife")
    rates(binary, arguments.against, arguments.repeat)
    shares(binary)


if __name__ == "__main__":
    main()
