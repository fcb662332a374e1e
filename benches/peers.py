"""How each program is run and timed, for race.py."""

from __future__ import annotations

import importlib.util
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

TIME = "/usr/bin/time"

# lifelib is timed inside Python, after its import and compilation. SIGALRM enforces the limit.
LIFELIB = """
import signal, sys, time, lifelib
tree = lifelib.load_rules("b3s23").lifetree(memory=8000, n_layers={layers})
{prepare}
signal.setitimer(signal.ITIMER_REAL, {limit})
started = time.perf_counter()
result = {call}
seconds = time.perf_counter() - started
signal.setitimer(signal.ITIMER_REAL, 0)
print("RESULT", result.population, seconds)
"""


@dataclass(frozen=True)
class Result:
    """A run's figures, or why there are none: absent, slower (than its limit) or failed."""

    note: str = ""
    seconds: float | None = None
    mebibytes: int | None = None
    population: int | None = None

    def over(self, other: Result) -> float | None:
        return self.seconds / other.seconds if self.seconds and other.seconds else None

    def __str__(self) -> str:
        return self.note or f"{self.seconds:#.3g}"


Parser = Callable[[str, Result], Result]


def run_once(command: Sequence[object], parse: Parser, limit: float | None) -> Result:
    started = time.perf_counter()
    arguments = [TIME, "-f", "PEAK %M", *map(str, command)]
    with subprocess.Popen(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    ) as process:
        try:
            output = process.communicate(timeout=limit)[0]
        except subprocess.TimeoutExpired:
            return Result("slower")
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    seconds = time.perf_counter() - started
    if process.returncode != 0:
        return Result("slower" if process.returncode == 128 + signal.SIGALRM else "failed")
    return parse(output, Result(seconds=seconds, mebibytes=last_number(r"PEAK (\d+)", output) >> 10))


def last_number(pattern: str, output: str) -> int:
    return int(re.sub(r"\D", "", re.findall(pattern, output, re.MULTILINE)[-1]))


def population_by(pattern: str) -> Parser:
    return lambda output, result: replace(result, population=last_number(pattern, output))


def self_timed(output: str, result: Result) -> Result:
    population, seconds = re.findall(r"(\d+) ([\d.e-]+)\nPEAK", output)[-1]
    return replace(result, population=int(population), seconds=float(seconds))


@dataclass(frozen=True)
class Runner:
    binary: Path
    repeat: int
    once_over: float

    def median(self, command: Sequence[object], parse: Parser, limit: float | None = None) -> Result:
        if not shutil.which(str(command[0])):
            return Result("absent")
        runs = [run_once(command, parse, limit)]
        if runs[0].seconds and runs[0].seconds < self.once_over:
            runs += [run_once(command, parse, limit) for _ in range(self.repeat - 1)]
        return sorted(runs, key=lambda run: run.seconds or float("inf"))[len(runs) // 2]

    def ours(self, file: Path, generations: int, *flags: str) -> Result:
        command = [self.binary, "run", file, "--to", generations, "--json", *flags]
        return self.median(command, population_by(r'"population":"(\d+)"'))

    def library(self, driver: Path, *arguments: object) -> Result:
        return self.median([driver, *arguments], self_timed)

    def golly(
        self,
        file: Path,
        generations: int,
        algorithm: str = "HashLife",
        *,
        memory: int = 8000,
        step: int = 0,
        limit: float | None = None,
    ) -> Result:
        # Without a step, bgolly would count QuickLife's population at every generation.
        step = step or (generations if algorithm == "QuickLife" else 0)
        command = ["bgolly", "-a", algorithm, "-M", memory, "-m", generations, *(["-i", step] if step else []), file]
        return self.median(command, population_by(r"^[\d,]+: ([\d,]+)$"), limit)

    def gol_engines(self, file: Path, exponent: int) -> Result:
        def parse(output: str, result: Result) -> Result:
            setup = float(re.findall(r"Initialized engine in ([\d.]+)", output)[-1])
            population = last_number(r"[Pp]opulation\D*([\d_,' ]+)$", output)
            return replace(result, seconds=(result.seconds or 0) - setup, population=population)

        output = file.with_name("gol_engines.mc")
        return self.median(
            ["gol_engines_cli", "update", file, "-o", output, "-m", 2, "-g", exponent, "-p", "-e", "hashlife-st"], parse
        )

    def lifelib(self, file: Path, generations: int, *, layers: int, limit: float = 0) -> Result:
        return self.in_lifelib(
            LIFELIB.format(layers=layers, prepare="", limit=limit, call=f"tree.load({str(file)!r})[{generations}]")
        )

    def lifelib_call(self, file: Path, task: str, numbers: Sequence[int]) -> Result:
        if task == "translate":
            call = f"pattern.shift{tuple(numbers)}"
        else:
            # lifelib places a macrocell file one row higher than Golly does.
            left, top, width, height = numbers
            call = f"pattern[{left}:{left + width}, {top - 1}:{top - 1 + height}]"
        return self.in_lifelib(
            LIFELIB.format(layers=1, prepare=f"pattern = tree.load({str(file)!r})", limit=0, call=call)
        )

    def in_lifelib(self, script: str) -> Result:
        return (
            self.median([sys.executable, "-c", script], self_timed)
            if importlib.util.find_spec("lifelib")
            else Result("absent")
        )
