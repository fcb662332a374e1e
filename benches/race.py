#!/usr/bin/env python3
"""Race the release binary against Golly, lifelib and gol_engines, and print Markdown tables.

    benches/race.py FOLDER [--suite main ...] [--chart docs/race.svg]

FOLDER holds the large workloads; the others come with Debian's golly package. A peer that is not
installed is reported as absent. Every population is checked. docs/performance.md has the method.
"""

from __future__ import annotations

import argparse
import gzip
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import peers
from peers import Result, Runner

ROOT = Path(__file__).resolve().parent.parent
GOLLY_PATTERNS = Path("/usr/share/golly/Patterns")


class Race:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.arguments, self.scratch = arguments, scratch
        self.run = Runner(
            arguments.binary or built("build", "--bin", "macrolife"), arguments.repeat, arguments.once_over
        )

    def workloads(self, suite: str) -> Iterable[tuple[str, Path, int, int]]:
        """Yield each name, plain macrocell file, base-2 logarithm of the generations, and population."""
        for line in (ROOT / "benches/workloads.tsv").read_text().splitlines()[1:]:
            file, suites, exponent, population = line.split("\t")
            if suite in suites.split() and re.search(self.arguments.only, file):
                yield file.split(".")[0], self.macrocell(file), int(exponent), int(population)

    def macrocell(self, file: str) -> Path:
        source = next(path for folder in (self.arguments.folder, GOLLY_PATTERNS) for path in folder.rglob(file))
        target = self.scratch / f"{file.split('.')[0]}.mc"
        if ".mc" in file:
            target.write_bytes(gzip.decompress(source.read_bytes()) if file.endswith(".gz") else source.read_bytes())
        else:
            self.macrolife("convert", source, target)
        return target

    def macrolife(self, *arguments: object) -> bool:
        return subprocess.run([self.run.binary, *map(str, arguments)], check=False, capture_output=True).returncode == 0

    def soup(self, side: int, rule: str) -> Path:
        path = self.scratch / "soup.rle"
        self.macrolife("soup", side, "--seed", 1, "--rule", rule, "-o", path)
        return path

    def main(self) -> None:
        heading(
            "Workload",
            "macrolife",
            "1 thread",
            "MiB",
            "Golly",
            "MiB",
            "QuickLife",
            "lifelib",
            "StreamLife",
            "gol_engines",
            "1 thread vs Golly",
            "vs Golly",
            "vs fastest",
        )
        ratios: dict[str, list[float | None]] = {}
        for name, file, exponent, population in self.workloads("main"):
            ours, alone = self.run.ours(file, 2**exponent), self.run.ours(file, 2**exponent, "--threads", "1")
            golly, lifelib = self.run.golly(file, 2**exponent), self.run.lifelib(file, 2**exponent, layers=1)
            engines = self.run.gol_engines(file, exponent)
            # The specialists only get the time that the best of the others took.
            limit = min((peer.seconds for peer in (golly, lifelib, engines) if peer.seconds), default=60)
            stream = self.run.lifelib(file, 2**exponent, layers=-1, limit=limit)
            quick, rle = Result("slower"), self.scratch / "quick.rle"
            if exponent <= 20 and population < 10**6 and self.macrolife("convert", file, rle):
                quick = self.run.golly(rle, 2**exponent, "QuickLife", limit=limit)
            rivals = [golly, quick, lifelib, stream, engines]
            agree(name, [ours, alone, *rivals], population)
            fastest = min(rivals, key=lambda peer: peer.seconds or float("inf"))
            ratios[name] = [golly.over(alone), golly.over(ours), fastest.over(ours)]
            row(name, ours, alone, alone.mebibytes, golly, golly.mebibytes, *rivals[1:], *map(times, ratios[name]))
        row(
            "**Geometric mean**",
            *[""] * 9,
            *[f"**{times(mean(column))}**" for column in zip(*ratios.values(), strict=True)],
        )
        if self.arguments.chart:
            self.arguments.chart.write_text(chart({name: each[2] for name, each in ratios.items() if each[2]}))

    def streams(self) -> None:
        heading("Workload", "macrolife", "StreamLife", "Ratio")
        for name, file, exponent, population in self.workloads("streams"):
            versus(name, self.run.ours(file, 2**exponent), self.run.lifelib(file, 2**exponent, layers=-1), population)

    def soups(self) -> None:
        heading("Soup", "macrolife", "Golly", "Ratio")
        hashlife = ("--algorithm", "hashlife", "--threads", "1")
        for side, rule, generations, algorithm, flags in [
            (8192, "B3/S23", 0, "QuickLife", ()),
            (4096, "B3/S23", 1000, "QuickLife", ()),
            (2048, "B36/S23", 3000, "QuickLife", ()),
            (2048, "B3/S2-i34q", 3000, "QuickLife", ()),
            (256, "345/2/4", 1500, "Generations", ()),
            (1000, "B3/S23:T1000,1000", 10000, "QuickLife", ()),
            (512, "B36/S23", 2048, "HashLife", hashlife),
            (512, "B3/S2-i34q", 2048, "HashLife", hashlife),
            (512, "345/2/4", 512, "Generations", hashlife),
        ]:
            file = self.soup(side, rule)
            name = f"{side}x{side} {rule}, {generations} generations, against {algorithm}{' (H)' if flags else ''}"
            versus(name, self.run.ours(file, generations, *flags), self.run.golly(file, generations, algorithm))

    def caps(self) -> None:
        heading("Workload and cap", "macrolife", "Golly", "Ratio", "Our peak, MiB")
        ratios = []
        for name, file, exponent, population in self.workloads("caps"):
            peak = self.run.golly(file, 2**exponent).mebibytes or 0
            for cap in sorted({max(48, peak // part) for part in self.arguments.parts}, reverse=True):
                ours = self.run.ours(file, 2**exponent, "--memory", f"{cap}MiB")
                limit = self.arguments.patience * (ours.seconds or 1)
                golly = self.run.golly(file, 2**exponent, memory=cap, limit=limit)
                agree(name, [ours, golly], population)
                ratios.append(self.arguments.patience if golly.note == "slower" else golly.over(ours))
                over = "over " if golly.note == "slower" else ""
                row(f"{name}, {cap} MiB", ours, "stopped" if over else golly, over + times(ratios[-1]), ours.mebibytes)
        row("**Geometric mean**", "", "", f"**at least {times(mean(ratios))}**", "")

    def library(self) -> None:
        heading("Library calls", "macrolife", "Peer", "Ratio")
        driver, lidka = built("bench", "--no-run", "--bench", "library"), ROOT / "patterns/lidka.rle"
        ours, golly = self.run.library(driver, "steps", lidka, 30000), self.run.golly(lidka, 30000, "QuickLife", step=1)
        versus("Lidka, 30,000 steps and populations, against QuickLife", ours, golly)
        file = self.soup(4096, "B3/S23")
        step, copy = (self.run.library(driver, task, file) for task in ("step-board", "copy-board"))
        versus("`game_of_life` on 4096x4096 bytes, against copying them", step, copy)
        file = self.macrocell("caterpillar.mc.gz")
        for task, numbers in [("translate", (1234567, -7654321)), ("crop", (-(10**6), -(10**6), 1001001, 2 * 10**6))]:
            theirs = self.run.lifelib_call(file, task, numbers)
            versus(f"caterpillar, {task}, against lifelib", self.run.library(driver, task, file, *numbers), theirs)


def built(*command: str) -> Path:
    profile = ["--release"] if command[0] == "build" else []
    output = subprocess.check_output(["cargo", *command, *profile, "--quiet", "--message-format=json"], cwd=ROOT)
    messages = map(json.loads, output.splitlines())
    return next(
        Path(each["executable"])
        for each in messages
        if each.get("executable") and each["target"]["name"] == command[-1]
    )


def agree(name: str, results: list[Result], population: int | None) -> None:
    populations = {population, *(result.population for result in results)} - {None}
    if len(populations) > 1 or results[0].population is None:
        sys.exit(f"{name}: the populations differ: {results}")


def versus(name: str, ours: Result, theirs: Result, population: int | None = None) -> None:
    agree(name, [ours, theirs], population)
    row(name, ours, theirs, times(theirs.over(ours)))


def mean(ratios: Iterable[float | None]) -> float | None:
    known = [ratio for ratio in ratios if ratio]
    return statistics.geometric_mean(known) if known else None


def times(ratio: float | None) -> str:
    return f"{ratio:.1f}x" if ratio else "-"


def row(*cells: object) -> None:
    print("|", " | ".join("-" if cell is None else str(cell) for cell in cells), "|", flush=True)


def heading(*names: str) -> None:
    print()
    row(*names)
    row("---", *["--:"] * (len(names) - 1))


def chart(ratios: dict[str, float]) -> str:
    """Draw each workload's speed against its fastest peer as a bar. Losses are red."""
    left, scale, height = 230, 420 / max([*ratios.values(), 1]), 22 * len(ratios) + 50
    parts = [
        f'<rect width="720" height="{height}" fill="white"/><text x="{left}" y="20">Speed against the fastest peer (the line is a tie)</text>'
    ]
    for at, (name, ratio) in enumerate(sorted(ratios.items(), key=lambda item: -item[1])):
        y, colour = 34 + 22 * at, "#2b7fc4" if ratio >= 1 else "#d6336c"
        parts.append(f'<text x="{left - 8}" y="{y + 13}" text-anchor="end">{name}</text>')
        parts.append(f'<rect x="{left}" y="{y}" width="{ratio * scale:.0f}" height="17" fill="{colour}"/>')
        parts.append(f'<text x="{left + max(ratio, 1) * scale + 6:.0f}" y="{y + 13}">{times(ratio)}</text>')
    parts.append(f'<path d="M{left + scale:.0f} 28V{height - 12}" stroke="black"/>')
    start = f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{height}" font-family="sans-serif" font-size="13">'
    return "\n".join([start, *parts, "</svg>\n"])


SUITES: dict[str, Callable[[Race], None]] = {
    "main": Race.main,
    "streams": Race.streams,
    "soups": Race.soups,
    "caps": Race.caps,
    "library": Race.library,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--suite", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--only", default="", help="a regular expression for the workloads' file names")
    parser.add_argument("--repeat", type=int, default=3, help="take the median of this many runs")
    parser.add_argument("--once-over", type=float, default=10, metavar="SECONDS", help="do not repeat a longer run")
    parser.add_argument("--parts", type=int, nargs="+", default=[2, 4, 10], help="caps, as parts of Golly's peak")
    parser.add_argument("--patience", type=float, default=10, help="stop a capped Golly at this many times our time")
    parser.add_argument("--binary", type=Path, help="race this instead of building the release binary")
    parser.add_argument("--chart", type=Path, help="draw the main suite as SVG")
    arguments = parser.parse_args()
    if not shutil.which(peers.TIME) or not GOLLY_PATTERNS.is_dir():
        sys.exit("the race needs Debian's golly and time packages")
    with tempfile.TemporaryDirectory() as scratch:
        race = Race(arguments, Path(scratch))
        for suite in arguments.suite:
            SUITES[suite](race)


if __name__ == "__main__":
    main()
