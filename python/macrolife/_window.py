"""Patterns and universes as arrays: `np.asarray(pattern)` and `pattern[rows, columns]`."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._board import check_unmasked
from ._results import Rect

if TYPE_CHECKING:
    from ._native import Pattern, Universe


def _span(index: int | slice, first: int, length: int) -> tuple[int, int]:
    """Return the start and length along one axis. Open ends are those of a bounded grid, or of the cells."""
    if not isinstance(index, slice):
        return operator.index(index), 1
    if index.step not in (None, 1):
        raise ValueError("a window has no step; slice the array that it gives instead")
    start = first if index.start is None else operator.index(index.start)
    stop = first + length if index.stop is None else operator.index(index.stop)
    return start, max(0, stop - start)


def _locate(cells: Pattern | Universe, key: object) -> tuple[Rect, tuple[int, ...]]:
    """Return the region of a key, and its shape as an array, in which an integer has no axis."""
    if not isinstance(key, tuple) or len(key) != 2:
        raise TypeError("a window is [rows, columns], such as [0:10, -5:5]")
    is_open = any(isinstance(index, slice) and (index.start is None or index.stop is None) for index in key)
    bounds = (cells._whole_grid() if is_open else None) or Rect(0, 0, 0, 0)
    top, height = _span(key[0], bounds.top, bounds.height)
    left, width = _span(key[1], bounds.left, bounds.width)
    shape = tuple(side for index, side in zip(key, (height, width), strict=True) if isinstance(index, slice))
    return Rect(left, top, width, height), shape


def read(cells: Pattern | Universe, key: object) -> NDArray[np.uint8] | int:
    region, shape = _locate(cells, key)
    window = cells.to_array(region).reshape(shape)
    return window if shape else int(window)


def write(universe: Universe, key: object, states: ArrayLike) -> None:
    region, shape = _locate(universe, key)
    check_unmasked(states)
    array = np.asarray(states)
    try:
        board = np.broadcast_to(array, shape)
    except ValueError as error:
        raise ValueError(f"cells of shape {array.shape} do not fit a window of shape {shape}") from error
    universe.set_array(board.reshape(region.height, region.width), region.left, region.top)


def as_array(cells: Pattern | Universe, dtype: DTypeLike | None, copy: bool | None) -> NDArray[Any]:
    if copy is False:
        raise ValueError("the cells are not kept as an array, so they must be copied")
    return np.asarray(cells.to_array(), dtype)
