#!/usr/bin/env python3
"""Check that the automatic choice of algorithm is never much slower than the best forced one.

    benches/cliffs.py [--only REGEX] [--jobs run series loop]

Each job runs on every pattern in Golly's Life collection. A cliff is a job that takes, with no
flags, more than twice the time of the best forced algorithm plus 50 ms. The exit code is 1 if there
is one. docs/performance.md has the method.
"""

from __future__ import annotations

import argparse
import math
import re
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from race import GOLLY_PATTERNS, built, heading, row

FORCED = ["hashlife", "dense", "stream"]
FACTOR = 2
SLACK_SECONDS = 0.05
# A job this near the line is timed again, and judged on medians.
SUSPECT = 0.8
REPEATS = 3


@dataclass(frozen=True)
class Job:
    """`generations` in all, asked for `step` at a time."""

    kind: str
    generations: int
    step: int

    def __str__(self) -> str:
        return f"{self.kind} {self.generations:,}" + (f" by {self.step:,}" if self.kind != "run" else "")


JOBS = [
    *(Job("run", count, count) for count in (100, 1_000, 4_096, 10_000, 123_457, 10**7)),
    Job("series", 2_000, 1),
    Job("series", 30_000, 1_000),
    Job("loop", 3_000, 1),
    Job("loop", 21_000, 7),
    Job("loop", 50_000, 100),
]


@dataclass(frozen=True)
class Timer:
    binary: Path
    driver: Path
    limit: float

    def command(self, job: Job, file: Path, algorithm: str) -> list[object]:
        if job.kind == "loop":
            return [self.driver, f"loop-{algorithm}", file, job.generations, job.step]
        if job.kind == "series":
            return [self.binary, "series", file, "--to", job.generations, "--every", job.step, "--algorithm", algorithm]
        return [self.binary, "run", file, "-g", job.generations, "--algorithm", algorithm]

    def once(self, job: Job, file: Path, algorithm: str, limit: float) -> float:
        """The seconds for the whole process, or infinity if it fails or passes the limit."""
        started = time.perf_counter()
        command = list(map(str, self.command(job, file, algorithm)))
        try:
            # Waiting on the pipes returns at once, where waiting on the process alone would poll.
            subprocess.run(command, capture_output=True, timeout=limit, check=True)
        except (subprocess.TimeoutExpired, subprocess.CalledProcessError):
            return math.inf
        return time.perf_counter() - started

    def compare(self, job: Job, file: Path) -> Comparison:
        auto = self.once(job, file, "auto", FACTOR * self.limit + SLACK_SECONDS)
        if auto <= SLACK_SECONDS:
            return Comparison(auto)
        # A forced algorithm matters only if it is fast enough to put the automatic choice near the line.
        limit = min(self.limit, (auto / SUSPECT - SLACK_SECONDS) / FACTOR)
        best, algorithm = min((self.once(job, file, algorithm, limit), algorithm) for algorithm in FORCED)
        if best == math.inf:
            return Comparison(auto)
        pairs = [[self.once(job, file, name, 10 * self.limit) for name in ("auto", algorithm)] for _ in range(REPEATS)]
        auto, best = map(statistics.median, zip(*pairs, strict=True))
        return Comparison(auto, best, algorithm)


@dataclass(frozen=True)
class Comparison:
    auto: float
    best: float = math.inf
    algorithm: str = ""

    @property
    def share(self) -> float:
        """The share of the allowed time that the automatic choice took; 0 if it was nowhere near."""
        return self.auto / (FACTOR * self.best + SLACK_SECONDS) if self.algorithm else 0


def patterns(timer: Timer, only: str) -> list[Path]:
    files = sorted(file for file in (GOLLY_PATTERNS / "Life").rglob("*") if re.search(only, str(file)))
    return [file for file in files if timer.once(Job("run", 0, 0), file, "auto", 60) < math.inf]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="", help="a regular expression for the patterns' paths")
    parser.add_argument("--jobs", nargs="+", choices=["run", "series", "loop"], default=["run", "series", "loop"])
    parser.add_argument("--limit", type=float, default=1, help="leave out jobs that no algorithm does in these seconds")
    parser.add_argument("--binary", type=Path, help="time this instead of building the release binary")
    parser.add_argument("--driver", type=Path, help="time this instead of building the `library` benchmark")
    arguments = parser.parse_args()
    binary = arguments.binary or built("build", "--bin", "macrolife")
    driver = arguments.driver or built("bench", "--no-run", "--bench", "library")
    timer = Timer(binary, driver, arguments.limit)
    files = patterns(timer, arguments.only)
    if not files:
        sys.exit("no patterns found; they come with Debian's golly package")

    heading("Pattern and job", "No flags", "Best forced", "Algorithm", "Share of the allowed time")
    results = []
    for job in (job for job in JOBS if job.kind in arguments.jobs):
        for file in files:
            result = timer.compare(job, file)
            results.append(result)
            if result.share > SUSPECT:
                row(
                    f"{file.name}, {job}",
                    f"{result.auto:.3f}",
                    f"{result.best:.3f}",
                    result.algorithm,
                    f"{result.share:.2f}",
                )
    cliffs = sum(result.share > 1 for result in results)
    too_long = sum(result.auto == math.inf and not result.algorithm for result in results)
    print(f"\n{len(files)} patterns, {len(results)} jobs, {too_long} too long for every algorithm, {cliffs} cliffs")
    sys.exit(cliffs > 0)


if __name__ == "__main__":
    main()
