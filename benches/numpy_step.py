"""Time macrolife.game_of_life against a step written in NumPy, and print a Markdown table."""

from __future__ import annotations

import statistics
import timeit
from collections.abc import Callable

import macrolife
import numpy as np
from numpy.typing import NDArray

Board = NDArray[np.uint8]


def numpy_step(board: Board) -> None:
    padded = np.zeros((board.shape[0] + 2, board.shape[1] + 2), np.uint8)
    padded[1:-1, 1:-1] = board
    columns = padded[:-2] + padded[1:-1] + padded[2:]
    neighbours = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:] - board
    np.equal(neighbours | board, 3, out=board.view(bool))


def microseconds(step: Callable[[Board], None], board: Board) -> float:
    number = max(3, 20_000 // len(board))
    return statistics.median(timeit.repeat(lambda: step(board), number=number, repeat=9)) / number * 1e6


def main() -> None:
    print("| Board | macrolife, µs | NumPy, µs | Ratio |\n| --- | --: | --: | --: |")
    for side in (8, 64, 4096):
        start = np.random.default_rng(1).integers(0, 2, (side, side), np.uint8)
        boards = start.copy(), start.copy()
        ours, theirs = microseconds(macrolife.game_of_life, boards[0]), microseconds(numpy_step, boards[1])
        assert (boards[0] == boards[1]).all()
        print(f"| {side}x{side} | {ours:,.1f} | {theirs:,.1f} | {theirs / ours:.1f}x |")


if __name__ == "__main__":
    main()
