"""How each program is run and timed, for race.py."""

from __future__ import annotations

import importlib.metadata
import importlib.util
import math
import os
import re
import shutil
import signal
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

TIME = "/usr/bin/time"
NOT_RUN = "not run"
FAILED = "failed"
# A specialist is stopped when it has taken this many times as long as the best other peer.
SPECIALIST_PATIENCE = 1.25
# A run that takes this much longer than the first is stopped, since a peer's threads can hang.
HUNG_AFTER_SECONDS = 30
GOL_ENGINES = ["hashlife-st", "hashlife", "streamlife-st", "streamlife"]
# Its table is of a fixed size, and a larger one was no faster.
GOL_ENGINES_GIB = 1

# lifelib is timed inside Python, after its import and compilation.
LIFELIB = """
import time, lifelib
tree = lifelib.load_rules("b3s23").lifetree(memory=8000, n_layers={layers})
{prepare}
print("Started", flush=True)
started = time.perf_counter()
result = {call}
seconds = time.perf_counter() - started
print("Updated", flush=True)
print("RESULT", result.population, seconds)
"""


@dataclass(frozen=True)
class Result:
    """A run's figures, or why there are none."""

    note: str = ""
    seconds: float | None = None
    mebibytes: int | None = None
    population: int | None = None
    stopped_at: float | None = None

    def rank(self) -> float:
        return self.seconds or math.inf

    def over(self, other: Result) -> float | None:
        """How many times as long this took, or at least took if it was stopped."""
        seconds = self.seconds or self.stopped_at
        return seconds / other.seconds if seconds and other.seconds else None

    def __str__(self) -> str:
        return f"over {self.stopped_at:#.3g}" if self.stopped_at else self.note or f"{self.seconds:#.3g}"


# One run, which is stopped after so many seconds.
Entrant = Callable[[float | None], Result]


@dataclass
class Output:
    text: str = ""
    seconds: float = 0
    # When the last line with each first word came.
    times: dict[str, float] = field(default_factory=dict)

    def number(self, pattern: str) -> int:
        return int(re.sub(r"\D", "", re.findall(pattern, self.text, re.MULTILINE)[-1]))

    def result(self, seconds: float, population: str) -> Result:
        return Result(seconds=seconds, mebibytes=self.number(r"PEAK (\d+)") >> 10, population=self.number(population))


def run(
    command: Sequence[object], parse: Callable[[Output], Result], limit: float | None, limited_from: str = ""
) -> Result:
    """Run a command once. The limit counts from a line that starts with `limited_from`, until one with "Updated"."""
    if not shutil.which(str(command[0])):
        return Result(NOT_RUN)
    arguments = [TIME, "-f", "PEAK %M", *map(str, command)]
    output = Output()
    started = time.perf_counter()
    with subprocess.Popen(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    ) as process:
        alarm = threading.Timer(limit or 0, os.killpg, (process.pid, signal.SIGKILL))
        try:
            if limit and not limited_from:
                alarm.start()
            for line in process.stdout or []:
                word = line.split(" ")[0].strip()
                output.text += line
                output.times[word] = time.perf_counter() - started
                if limit and limited_from and word == limited_from:
                    alarm.start()
                elif word == "Updated":
                    alarm.cancel()
            process.wait()
        finally:
            alarm.cancel()
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    output.seconds = time.perf_counter() - started
    if process.returncode == -signal.SIGKILL and limit:
        return Result(stopped_at=limit)
    return parse(output) if process.returncode == 0 else Result(FAILED)


def medians(entrants: Sequence[Entrant], first: Sequence[Result], repeat: int) -> list[Result]:
    """Run those whose `first` run finished again, in turn, so that all meet the same noise.

    A run is slower when it follows one that used much memory, so each round starts one entrant later.
    """
    runs = [[result] for result in first]
    pairs = list(zip(entrants, runs, strict=True))
    for start in range(1, repeat):
        for entrant, results in pairs[start % len(pairs) :] + pairs[: start % len(pairs)]:
            if results[0].seconds:
                results.append(entrant(results[0].seconds + HUNG_AFTER_SECONDS))
    return [sorted(results, key=Result.rank)[len(results) // 2] for results in runs]


def race(
    ours: Sequence[Entrant], peers: Sequence[Entrant], specialists: Sequence[Entrant], repeat: int
) -> list[Result]:
    """The median of each entrant, in the order given."""
    first = [entrant(None) for entrant in [*ours, *peers]]
    for specialist in specialists:
        best = min(result.rank() for result in first[len(ours) :])
        first.append(specialist(SPECIALIST_PATIENCE * best if best < math.inf else None))
    return medians([*ours, *peers, *specialists], first, repeat)


def not_run(_limit: float | None) -> Result:
    return Result(NOT_RUN)


def whole_process(command: Sequence[object], population: str) -> Entrant:
    return lambda limit: run(command, lambda output: output.result(output.seconds, population), limit)


def self_timed(command: Sequence[object]) -> Entrant:
    """For a program whose last line ends with a population and its own seconds."""

    def parse(output: Output) -> Result:
        return output.result(float(re.findall(r"\d ([\d.e-]+)\nPEAK", output.text)[-1]), r"(\d+) [\d.e-]+\nPEAK")

    return lambda limit: run(command, parse, limit, "Started")


def macrolife(binary: Path, file: Path, generations: int, *flags: str) -> Entrant:
    return whole_process([binary, "run", file, "--to", generations, "--json", *flags], r'"population":"(\d+)"')


def webassembly(runner: Path, file: Path, generations: int, *slice_milliseconds: int) -> Entrant:
    return self_timed(["node", runner, file, generations, *slice_milliseconds])


def golly(
    file: Path,
    generations: int,
    algorithm: str = "HashLife",
    *,
    memory: int = 8000,
    step: int = 0,
    flags: Sequence[str] = (),
) -> Entrant:
    # Without a step, bgolly would count QuickLife's population at every generation.
    step = step or (generations if algorithm == "QuickLife" else 0)
    command = [
        "bgolly",
        "-a",
        algorithm,
        "-M",
        memory,
        "-m",
        generations,
        *(["-i", step] if step else []),
        *flags,
        file,
    ]
    return whole_process(command, r"^[\d,]+: ([\d,]+)$")


class GolEngines:
    """Charges gol_engines for loading and stepping, and not for making or clearing its table, or for writing."""

    def __init__(self, block: Path, repeat: int) -> None:
        self.clearing = statistics.median(self.loading(block) for _ in range(repeat))

    @staticmethod
    def command(file: Path, exponent: int, engine: str, gibibytes: int = GOL_ENGINES_GIB) -> list[object]:
        options = ["-o", file.with_name("gol_engines.mc"), "-m", gibibytes, "-g", exponent, "-w", os.cpu_count()]
        return ["gol_engines_cli", "update", file, *options, "-p", "-e", engine]

    def loading(self, file: Path) -> float:
        """Its loading also clears the table, which this engine has already made."""

        def parse(output: Output) -> Result:
            return Result(seconds=output.times["Loaded"] - output.times["Initialized"])

        return run(self.command(file, 0, "hashlife-st"), parse, None).seconds or 0

    def entrants(self, file: Path, exponent: int, gibibytes: int = GOL_ENGINES_GIB) -> list[Entrant]:
        loading = max(0, self.loading(file) - self.clearing)

        def parse(output: Output) -> Result:
            stepping = output.times["Updated"] - output.times["Loaded"]
            return output.result(loading + stepping, r"^Population: ([\d_]+)$")

        def entrant(engine: str) -> Entrant:
            return lambda limit: run(self.command(file, exponent, engine, gibibytes), parse, limit, "Loaded")

        return [entrant(engine) for engine in GOL_ENGINES]


def in_lifelib(call: str, *, layers: int = 1, prepare: str = "") -> Entrant:
    script = LIFELIB.format(layers=layers, prepare=prepare, call=call)
    return self_timed([sys.executable, "-c", script]) if importlib.util.find_spec("lifelib") else not_run


def lifelib(file: Path, generations: int, *, streams: bool = False) -> Entrant:
    return in_lifelib(f"tree.load({str(file)!r})[{generations}]", layers=-1 if streams else 1)


def lifelib_call(file: Path, task: str, numbers: Sequence[int]) -> Entrant:
    if task == "translate":
        call = f"pattern.shift{tuple(numbers)}"
    else:
        # lifelib places a macrocell file one row higher than Golly does.
        left, top, width, height = numbers
        call = f"pattern[{left}:{left + width}, {top - 1}:{top - 1 + height}]"
    return in_lifelib(call, prepare=f"pattern = tree.load({str(file)!r})")


def versions() -> str:
    """Each peer and its version, for a reader."""

    def reported(command: list[str]) -> str:
        if not shutil.which(command[0]):
            return NOT_RUN
        process = subprocess.run(command, check=False, capture_output=True, text=True)
        found = re.search(r"\d+\.\d+[\w.]*", process.stdout + process.stderr)
        return found[0] if found else "of unknown version"

    in_python = importlib.metadata.version("python-lifelib") if importlib.util.find_spec("lifelib") else NOT_RUN
    return (
        f"Golly {reported(['bgolly'])}, lifelib {in_python}, gol_engines {reported(['gol_engines_cli', '--version'])}"
    )
