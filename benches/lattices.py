#!/usr/bin/env python3
"""Time lattices of unit cells with no flags, beside ordinary Hashlife.

    benches/lattices.py FOLDER [--only REGEX]

FOLDER holds the large workloads. The Lisp machine cannot be run to its halt by ordinary Hashlife, so it is timed beside
the same machine under its own rule, and each of its unit cells is held to that pattern's cell. docs/performance.md has
the method.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import peers
from race import GOLLY_PATTERNS, agree, built, heading, row, times

SMALL = ["metapixel-galaxy", "metapixel-p216-gun", "metapixel-parity64", "hexadecimal"]
SMALL_EXPONENTS = [20, 24, 32]
TETRIS_EXPONENT = 34
# The first generation at which the Lisp machine is still, as its author gives it, and the unit cell's period and pitch.
LISP_TICKS = 105_413_068
PERIOD = 35_328
PITCH = 2048

# A macrocell file's nodes by their numbers: a level and four children. Those of level 1 are states.
Nodes = list[tuple[int, ...]]


def beside_hashlife(binary: Path, file: Path, exponent: int, repeat: int) -> None:
    entrants = [peers.macrolife(binary, file, 2**exponent, *flags) for flags in ([], ["--algorithm", "hashlife"])]
    ours, ordinary = peers.race(entrants, [], [], repeat)
    agree(file.name, [ours, ordinary], None)
    row(file.name.split(".")[0], f"2^{exponent}", ours, ours.mebibytes, ordinary, times(ordinary.over(ours)))


def nodes_of(file: Path) -> Nodes:
    """Leaves of two states are left out, as nothing looks into a unit cell."""
    lines = [line for line in file.read_text().splitlines() if line and line[0] not in "[#"]
    return [(0,) * 5, *(tuple(map(int, line.split())) if line[0].isdigit() else () for line in lines)]


def shows_states(lattice: Nodes, cells: Nodes) -> bool:
    """Whether equal unit cells always stand for equal states. Both trees have their cells in the same places."""
    pairs = {(len(lattice) - 1, len(cells) - 1)}
    for _ in range(cells[-1][0]):
        pairs = {pair for one, other in pairs for pair in zip(lattice[one][1:], cells[other][1:], strict=True)}
    return len(pairs) == len({unit_cell for unit_cell, _ in pairs}) > 1


def corner(binary: Path, file: Path, *flags: object) -> tuple[int, int]:
    info = subprocess.run([binary, "info", file, *map(str, flags)], check=True, capture_output=True, text=True).stdout
    left, top = re.findall(r"at \((-?\d+), (-?\d+)\)", info)[0]
    return int(left), int(top)


def lisp(binary: Path, folder: Path, scratch: Path) -> None:
    life, varlife, moved = (scratch / f"{name}.mc" for name in ("life", "varlife", "moved"))
    rules = ["--rules", str(folder)]
    entrants = [
        peers.macrolife(binary, folder / "lisp-print-life.mc.gz", LISP_TICKS * PERIOD, "-o", str(life)),
        peers.macrolife(binary, folder / "lisp-print-varlife.mc.gz", LISP_TICKS, *rules, "-o", str(varlife)),
    ]
    ours, own_rule = peers.race(entrants, [], [], 1)
    # A tree's squares start at x = 0 and y = 1.
    (left, top), (cell_left, cell_top) = corner(binary, life), corner(binary, varlife, *rules)
    offset = f"--translate={left // PITCH - cell_left},{(top - 1) // PITCH + 1 - cell_top}"
    subprocess.run([binary, "transform", varlife, offset, *rules, "-o", moved], check=True, capture_output=True)
    if not shows_states(nodes_of(life), nodes_of(moved)):
        sys.exit("lisp-print-life: the unit cells do not show the states of lisp-print-varlife")
    heading("Workload", "Generations", "macrolife", "MiB", "Under its own rule", "MiB", "Times as long")
    figures = [ours, ours.mebibytes, own_rule, own_rule.mebibytes, times(ours.over(own_rule))]
    row("lisp-print-life", f"{LISP_TICKS * PERIOD:,}", *figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="a regular expression for the workloads' names")
    parser.add_argument("--repeat", type=int, default=3, help="take the median of this many runs of the small patterns")
    parser.add_argument("--binary", type=Path, help="time this instead of building the release binary")
    arguments = parser.parse_args()
    binary = arguments.binary or built("build", "--bin", "macrolife")
    heading("Workload", "Generations", "macrolife", "MiB", "`--algorithm hashlife`", "Ratio")
    for name in SMALL:
        for exponent in SMALL_EXPONENTS if re.search(arguments.only, name) else []:
            beside_hashlife(binary, GOLLY_PATTERNS / "HashLife" / f"{name}.mc.gz", exponent, arguments.repeat)
    if re.search(arguments.only, "tetris"):
        beside_hashlife(binary, arguments.folder / "tetris.mc.gz", TETRIS_EXPONENT, 1)
    if re.search(arguments.only, "lisp-print-life"):
        with tempfile.TemporaryDirectory() as scratch:
            lisp(binary, arguments.folder, Path(scratch))


if __name__ == "__main__":
    main()
