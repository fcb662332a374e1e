"""Time steps of arrays against NumPy, a copy and another rule, and print a Markdown table."""

from __future__ import annotations

import statistics
import timeit
from collections.abc import Callable
from functools import partial

import macrolife
import numpy as np
from numpy.typing import NDArray

Board = NDArray[np.uint8]
Call = Callable[[], object]

ROUNDS = 15
HENSEL_RULE = "B3/S2-i34q"


def soup(*shape: int) -> Board:
    return np.random.default_rng(1).integers(0, 2, shape, np.uint8)


def numpy_step(boards: Board) -> Board:
    """Step a board or a stack by separable sums."""
    *stack, height, width = boards.shape
    padded = np.zeros((*stack, height + 2, width + 2), np.uint8)
    padded[..., 1:-1, 1:-1] = boards
    columns = padded[..., :-2, :] + padded[..., 1:-1, :] + padded[..., 2:, :]
    neighbours = columns[..., :-2] + columns[..., 1:-1] + columns[..., 2:] - boards
    stepped: Board = np.equal(neighbours | boards, 3).view(np.uint8)
    return stepped


def compare(work: str, ours: Call, rival_name: str, rival: Call) -> None:
    """Print the medians of rounds in which the two take turns."""
    timers = timeit.Timer(ours), timeit.Timer(rival)
    numbers = [max(1, timer.autorange()[0] // 5) for timer in timers]
    rounds = [[timer.timeit(n) / n for timer, n in zip(timers, numbers, strict=True)] for _ in range(ROUNDS)]
    our_time, rival_time = (statistics.median(times) * 1e6 for times in zip(*rounds, strict=True))
    print(f"| {work} | {our_time:,.1f} | {rival_name} | {rival_time:,.1f} | {rival_time / our_time:.2f}x |")


def main() -> None:
    print("| Work | macrolife, µs | Against | µs | Ratio |\n| --- | --: | --- | --: | --: |")
    for shape in [(8, 8), (64, 64), (4096, 4096), (4000, 32, 32), (4000, 30, 34)]:
        boards = soup(*shape)
        assert np.array_equal(macrolife.step(boards), numpy_step(boards))
        work = f"`step`, {'x'.join(map(str, shape))}"
        compare(work, partial(macrolife.step, boards), "NumPy", partial(numpy_step, boards))

    large, other = soup(4096, 4096), soup(4096, 4096)
    compare("`step`, 4096x4096", partial(macrolife.step, large), "`copy`", large.copy)
    in_place = partial(macrolife.game_of_life, large)
    compare("`game_of_life`, 4096x4096", in_place, "`copyto`", partial(np.copyto, other, large))
    small = partial(macrolife.step, soup(32, 32))
    compare(f"`step`, 32x32, {HENSEL_RULE}", partial(small, rule=HENSEL_RULE), "Life", small)


if __name__ == "__main__":
    main()
