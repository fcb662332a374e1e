#!/usr/bin/env python3
"""Race the release binary against Golly, lifelib and gol_engines, and print Markdown tables.

    benches/race.py FOLDER [--suite main ...] [--chart docs/race.svg]

FOLDER holds the large workloads; the others come with Debian's golly package. A peer that is not
installed is reported as not run. Every population is checked. docs/performance.md has the method.
"""

from __future__ import annotations

import argparse
import gzip
import json
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import peers
from peers import Entrant, Result

ROOT = Path(__file__).resolve().parent.parent
GOLLY_PATTERNS = Path("/usr/share/golly/Patterns")
# bgolly needs the final slash.
GOLLY_RULES = "/usr/share/golly/Rules/"

# QuickLife is not tried beyond these generations or cells.
QUICK_GENERATIONS = 2**20
QUICK_CELLS = 10**6
# The least cap, in MiB. Both programs take about 6 before they hold a cell.
LEAST_CAP = 16
# The gain from threads can be smaller than the noise, so it gets this many times as many runs.
THREAD_ROUNDS = 3
# gol_engines' table for the streams and the marathons, in GiB.
LARGE_TABLE = 4
# On a marathon, Golly and the other peers are stopped at these many times our time.
MARATHON_GOLLY_PATIENCE = 12
MARATHON_PEER_PATIENCE = 4
# A macrocell file names its rule within this many lines.
HEADER_LINES = 3
# The milliseconds of work that the web page asks for at a time.
PAGE_SLICE = 12


@dataclass(frozen=True)
class Workload:
    name: str
    file: Path
    generations: int
    population: int
    is_structured: bool
    is_lattice: bool


class Race:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.arguments = arguments
        self.scratch = scratch
        self.binary: Path = arguments.binary or built("build", "--bin", "macrolife")

    @cached_property
    def gol_engines(self) -> peers.GolEngines:
        block = self.scratch / "block.mc"
        self.macrolife("convert", ROOT / "patterns/block.rle", block)
        return peers.GolEngines(block, self.arguments.repeat)

    def workloads(self, suite: str) -> Iterable[Workload]:
        for line in (ROOT / "benches/workloads.tsv").read_text().splitlines()[1:]:
            file, suites, generations, population = line.split("\t")
            if suite in suites.split() and re.search(self.arguments.only, file):
                count = 2 ** int(generations[2:]) if generations.startswith("2^") else int(generations)
                name = file.split(".")[0]
                kinds = (kind in suites.split() for kind in ("structured", "lattice"))
                yield Workload(name, self.macrocell(file), count, int(population), *kinds)

    def found(self, file: str) -> Path:
        return next(path for folder in (self.arguments.folder, GOLLY_PATTERNS) for path in folder.rglob(file))

    def macrocell(self, file: str) -> Path:
        source = self.found(file)
        target = self.scratch / f"{file.split('.')[0]}.mc"
        if ".mc" in file:
            target.write_bytes(gzip.decompress(source.read_bytes()) if file.endswith(".gz") else source.read_bytes())
        else:
            self.macrolife("convert", source, target)
        return target

    def macrolife(self, *arguments: object) -> bool:
        return subprocess.run([self.binary, *map(str, arguments)], check=False, capture_output=True).returncode == 0

    def soup(self, size: str, rule: str) -> Path:
        path = self.scratch / "soup.rle"
        self.macrolife("soup", size, "--seed", 1, "--rule", rule, "-o", path)
        return path

    def ours(self, work: Workload, *flags: str) -> Entrant:
        return peers.macrolife(self.binary, work.file, work.generations, *flags)

    def quicklife(self, work: Workload) -> Entrant:
        rle = self.scratch / "quick.rle"
        is_small = work.generations <= QUICK_GENERATIONS and work.population < QUICK_CELLS
        if is_small and self.macrolife("convert", work.file, rle):
            return peers.golly(rle, work.generations, "QuickLife")
        return peers.not_run

    def gol_engines_on(self, work: Workload, gibibytes: int = peers.GOL_ENGINES_GIB) -> list[Entrant]:
        """It takes only powers of two."""
        if work.generations.bit_count() > 1:
            return [peers.not_run] * len(peers.GOL_ENGINES)
        return self.gol_engines.entrants(work.file, work.generations.bit_length() - 1, gibibytes)

    def against_all(self, suite: str) -> dict[str, float]:
        """Print a table, and return each workload's speed against its fastest peer."""
        names = ["macrolife", "1 thread", "MiB", "Golly", "MiB", "QuickLife", "lifelib", "StreamLife", "gol_engines"]
        heading("Workload", *names, "1 thread vs Golly", "vs Golly", "vs fastest")
        ratios: dict[str, list[float | None]] = {}
        structured = []
        for work in self.workloads(suite):
            generalists = [peers.golly(work.file, work.generations), peers.lifelib(work.file, work.generations)]
            plain_engine, *other_engines = self.gol_engines_on(work)
            specialists = [self.quicklife(work), peers.lifelib(work.file, work.generations, streams=True)]
            results = peers.race(
                [self.ours(work), self.ours(work, "--threads", "1")],
                [*generalists, plain_engine],
                [*other_engines, *specialists],
                self.arguments.repeat,
            )
            agree(work.name, results, work.population)
            ours, alone, golly, lifelib, *engines, quick, stream = results
            ratios[work.name] = [golly.over(alone), golly.over(ours), min(results[2:], key=Result.rank).over(ours)]
            if work.is_structured:
                structured.append(golly.over(alone))
            peaks = [max(ours.mebibytes or 0, alone.mebibytes or 0), golly.mebibytes]
            figures = [ours, alone, peaks[0], golly, peaks[1], quick, lifelib, stream, best_engine(engines)]
            row(work.name, *figures, *map(times, ratios[work.name]))
        means = [f"**{times(mean(column))}**" for column in zip(*ratios.values(), strict=True)]
        row("**Geometric mean**", *[""] * len(names), *means)
        if structured:
            row(
                f"The first {len(structured)}, which are structured",
                *[""] * len(names),
                times(mean(structured)),
                "",
                "",
            )
        return {name: fastest for name, (_, _, fastest) in ratios.items() if fastest}

    def main(self) -> None:
        ratios = self.against_all("main")
        if self.arguments.chart:
            self.arguments.chart.write_text(chart(ratios))

    def marathons(self) -> None:
        names = ["macrolife", "1 thread", "MiB", "Golly", "lifelib", "StreamLife", "gol_engines"]
        heading("Workload", *names, "vs 1 thread", "vs Golly", "vs fastest")
        for rule in self.arguments.folder.rglob("*.rule"):
            shutil.copy(rule, self.scratch)
        ratios = []
        for work in self.workloads("marathons"):
            ways: dict[str, list[str]] = {work.name: []}
            if work.is_lattice:
                ways = {work.name: ["--algorithm", "hashlife"], f"{work.name} with no flag, not in the means": []}
            timed = {name: self.on_all_threads_and_one(work, *flags) for name, flags in ways.items()}
            rivals = self.marathon_rivals(work, max(ours.rank() for ours, _ in timed.values()))
            golly, lifelib, stream, *engines = rivals
            for name, (ours, alone) in timed.items():
                agree(name, [ours, alone, *rivals], work.population)
                leads = [lead for rival in rivals if (lead := rival.over(ours))]
                gains = [alone.over(ours), golly.over(ours), min(leads, default=None)]
                if name == work.name:
                    ratios.append(gains)
                row(name, ours, alone, ours.mebibytes, golly, lifelib, stream, best_engine(engines), *map(times, gains))
        means = [f"**{times(mean(column))}**" for column in zip(*ratios, strict=True)]
        row("**Geometric mean**", *[""] * len(names), *means)

    def on_all_threads_and_one(self, work: Workload, *flags: str) -> list[Result]:
        entrants = [self.ours(work, *flags), self.ours(work, *flags, "--threads", "1")]
        return peers.race(entrants, [], [], self.arguments.repeat)

    def marathon_rivals(self, work: Workload, our_seconds: float) -> list[Result]:
        """Run Golly, lifelib, StreamLife and each of gol_engines' engines that uses all threads, once."""
        with work.file.open() as lines:
            is_life = all(line.split() == ["#R", "B3/S23"] for line in islice(lines, HEADER_LINES) if "#R" in line)
        algorithm = "HashLife" if is_life else "RuleLoader"
        golly = peers.golly(work.file, work.generations, algorithm, flags=["-s", f"{self.scratch}/"])
        others: list[Entrant] = [peers.not_run] * (2 + len(peers.GOL_ENGINES))
        if is_life:
            engines = zip(peers.GOL_ENGINES, self.gol_engines_on(work, LARGE_TABLE), strict=True)
            others = [peers.lifelib(work.file, work.generations, streams=streams) for streams in (False, True)]
            others += [peers.not_run if name.endswith("-st") else engine for name, engine in engines]
        limit = MARATHON_PEER_PATIENCE * our_seconds
        return [golly(MARATHON_GOLLY_PATIENCE * our_seconds), *(other(limit) for other in others)]

    def others(self) -> None:
        self.against_all("others")

    def families(self) -> None:
        names = ["macrolife", "1 thread", "MiB", "Golly", "MiB"]
        heading("Workload", *names, "1 thread vs Golly", "vs Golly")
        ratios = []
        for line in (ROOT / "benches/families.tsv").read_text().splitlines()[1:]:
            file, algorithm, generations, population, rule = line.split("\t")
            if not re.search(self.arguments.only, file):
                continue
            work = Workload(file.split(".")[0], self.found(file), int(generations), int(population), False, False)
            our_flags, their_flags = ([], []) if rule == "-" else (["--rule", rule], ["-r", rule])
            entrants = [self.ours(work, *our_flags), self.ours(work, *our_flags, "--threads", "1")]
            rival = peers.golly(work.file, work.generations, algorithm, flags=["-s", GOLLY_RULES, *their_flags])
            ours, alone, golly = results = peers.race(entrants, [rival], [], self.arguments.repeat)
            agree(work.name, results, work.population)
            ratios.append([golly.over(alone), golly.over(ours)])
            row(work.name, ours, alone, ours.mebibytes, golly, golly.mebibytes, *map(times, ratios[-1]))
        means = [f"**{times(mean(column))}**" for column in zip(*ratios, strict=True)]
        row("**Geometric mean**", *[""] * len(names), *means)

    def threads(self) -> None:
        heading("Workload", "All threads", "One", "Ratio")
        for work in self.workloads("main"):
            entrants = [self.ours(work), self.ours(work, "--threads", "1")]
            results = peers.race(entrants, [], [], THREAD_ROUNDS * self.arguments.repeat)
            agree(work.name, results, work.population)
            shared, alone = results
            row(work.name, shared, alone, f"{alone.over(shared):.2f}x")

    def streams(self) -> None:
        heading("Workload", "macrolife", "StreamLife", "gol_engines", "vs StreamLife", "vs fastest")
        for work in self.workloads("streams"):
            stream_life = peers.lifelib(work.file, work.generations, streams=True)
            # Its engines for streams come last, and are likely to be its best here.
            specialists = self.gol_engines_on(work, LARGE_TABLE)[::-1]
            results = peers.race([self.ours(work)], [stream_life], specialists, self.arguments.repeat)
            agree(work.name, results, work.population)
            ours, stream, *engines = results
            ratios = [stream.over(ours), min(results[1:], key=Result.rank).over(ours)]
            row(work.name, ours, stream, best_engine(engines[::-1]), *map(times, ratios))

    def versus(self, name: str, ours: Entrant, theirs: Entrant) -> None:
        results = peers.race([ours], [theirs], [], self.arguments.repeat)
        agree(name, results, None)
        row(name, *results, times(results[1].over(results[0])))

    def soups(self) -> None:
        heading("Soup", "macrolife", "Golly", "Ratio")
        hashlife = ("--algorithm", "hashlife", "--threads", "1")
        for size, rule, generations, algorithm, flags in [
            ("8192x8192", "B3/S23", 0, "QuickLife", ()),
            ("4096x4096", "B3/S23", 1000, "QuickLife", ()),
            ("2048x2048", "B36/S23", 3000, "QuickLife", ()),
            ("2048x2048", "B3/S2-i34q", 3000, "QuickLife", ()),
            ("256x256", "345/2/4", 1500, "Generations", ()),
            ("900x700", "B3/S23:T900,700", 10000, "QuickLife", ()),
            ("512x512", "B36/S23", 2048, "HashLife", hashlife),
            ("512x512", "B3/S2-i34q", 2048, "HashLife", hashlife),
            ("512x512", "345/2/4", 512, "Generations", hashlife),
        ]:
            file = self.soup(size, rule)
            name = f"{size} {rule}, {generations} generations, against {algorithm}{' (H)' if flags else ''}"
            ours = peers.macrolife(self.binary, file, generations, *flags)
            self.versus(name, ours, peers.golly(file, generations, algorithm))

    def caps(self) -> None:
        heading("Workload", "Cap, MiB", "macrolife", "Peak, MiB", "Golly", "Ratio")
        for work in self.workloads("caps"):
            cap = max(LEAST_CAP, (self.ours(work)(None).mebibytes or 0) // self.arguments.part)
            capped = self.ours(work, "--memory", f"{cap}MiB")
            rival = peers.golly(work.file, work.generations, memory=cap)
            [ours] = peers.medians([capped], [capped(self.arguments.longest)], self.arguments.repeat)
            limit = self.arguments.patience * ours.seconds if ours.seconds else self.arguments.longest
            [golly] = peers.medians([rival], [rival(limit)], self.arguments.repeat)
            if not ours.stopped_at:
                agree(work.name, [ours, golly], work.population)
            ratio = ("over " if golly.stopped_at and ours.seconds else "") + times(golly.over(ours))
            row(work.name, cap, ours, ours.mebibytes, golly, ratio)

    def library(self) -> None:
        heading("Library calls", "macrolife", "Peer", "Ratio")
        driver = self.arguments.driver or built("bench", "--no-run", "--bench", "library")
        lidka = ROOT / "patterns/lidka.rle"
        self.versus(
            "Lidka, 30,000 steps and populations, against QuickLife",
            peers.self_timed([driver, "steps", lidka, 30000]),
            peers.golly(lidka, 30000, "QuickLife", step=1),
        )
        file = self.soup("4096x4096", "B3/S23")
        step, copy = (peers.self_timed([driver, task, file]) for task in ("step-board", "copy-board"))
        self.versus("`game_of_life` on 4096x4096 bytes, against copying them", step, copy)
        file = self.macrocell("caterpillar.mc.gz")
        for task, numbers in [("translate", (1234567, -7654321)), ("crop", (-(10**6), -(10**6), 1001001, 2 * 10**6))]:
            ours = peers.self_timed([driver, task, file, *numbers])
            self.versus(f"caterpillar, {task}, against lifelib", ours, peers.lifelib_call(file, task, numbers))
        edit = peers.self_timed([driver, "edit", self.soup("8192x8192", "B3/S23")])
        self.versus("A `set`, a `get` and a 32x32 window on an 8192x8192 soup", edit, peers.not_run)

    def web(self) -> None:
        heading("Workload", "WebAssembly", "In slices", "Native, 1 thread", "Golly", "Of native time", "vs Golly")
        runner = ROOT / "web/bench/run.js"
        ratios: list[tuple[float | None, float | None, float | None]] = []
        for work in self.workloads("main"):
            whole = peers.webassembly(runner, work.file, work.generations)
            sliced = peers.webassembly(runner, work.file, work.generations, PAGE_SLICE)
            rivals = [self.ours(work, "--threads", "1"), peers.golly(work.file, work.generations)]
            results = peers.race([whole, sliced], rivals, [], self.arguments.repeat)
            agree(work.name, results, work.population)
            module, in_slices, native, golly = results
            ratios.append((in_slices.over(module), module.over(native), golly.over(module)))
            row(work.name, *results, *map(times, ratios[-1][1:]))
        slicing, slowdown, lead = (f"**{times(mean(column))}**" for column in zip(*ratios, strict=True))
        row("**Geometric mean**", "", slicing, "", "", slowdown, lead)

    def python(self) -> None:
        script("numpy_step.py")

    def lattices(self) -> None:
        script("lattices.py", self.arguments.folder, "--binary", self.binary, "--only", self.arguments.only)

    def search(self) -> None:
        script("search.py", "--binary", self.binary)

    def cliffs(self) -> None:
        driver = ["--driver", self.arguments.driver] if self.arguments.driver else []
        script("cliffs.py", "--limit", 0.25, "--binary", self.binary, *driver)


def script(name: str, *arguments: object) -> None:
    print(flush=True)
    if subprocess.run([sys.executable, ROOT / "benches" / name, *map(str, arguments)], check=False).returncode != 0:
        print(f"{name} failed")


def machine() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    return f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}"


def best_engine(results: list[Result]) -> str:
    """The time of the fastest of gol_engines' engines, with its name."""
    result, engine = min(
        zip(results, peers.GOL_ENGINES, strict=True), key=lambda pair: (pair[0].rank(), not pair[0].stopped_at)
    )
    return f"{result} ({engine})" if result.seconds else str(result)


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
    "marathons": Race.marathons,
    "lattices": Race.lattices,
    "others": Race.others,
    "families": Race.families,
    "threads": Race.threads,
    "streams": Race.streams,
    "soups": Race.soups,
    "caps": Race.caps,
    "library": Race.library,
    "web": Race.web,
    "python": Race.python,
    "search": Race.search,
    "cliffs": Race.cliffs,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--suite", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--only", default="", help="a regular expression for the workloads' file names")
    parser.add_argument("--repeat", type=int, default=3, help="take the median of this many runs")
    parser.add_argument("--part", type=int, default=4, help="a cap is one part in this many of our uncapped peak")
    parser.add_argument("--patience", type=float, default=4, help="stop a capped Golly at this many times our time")
    parser.add_argument("--longest", type=float, default=30, help="stop our capped run after this many seconds")
    parser.add_argument("--driver", type=Path, help="use this instead of building benches/library.rs")
    parser.add_argument("--binary", type=Path, help="race this instead of building the release binary")
    parser.add_argument("--chart", type=Path, help="draw the main suite as SVG")
    arguments = parser.parse_args()
    if not shutil.which(peers.TIME) or not GOLLY_PATTERNS.is_dir():
        sys.exit("the race needs Debian's golly and time packages")
    print(f"{machine()}. {peers.versions()}. Medians of {arguments.repeat}.")
    with tempfile.TemporaryDirectory() as scratch:
        race = Race(arguments, Path(scratch))
        for suite in arguments.suite:
            SUITES[suite](race)


if __name__ == "__main__":
    main()
