"""Steps of 2D arrays: brings any dtype and layout into the plain one that the engine takes."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native


def _checked(cells: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(cells)
    except ValueError as error:
        raise ValueError("the rows of a board must all have the same length") from error
    if array.size == 0 and not isinstance(cells, np.ndarray):
        array = np.zeros((len(array), 0), np.uint8)
    if array.ndim != 2:
        raise ValueError(f"a board has 2 dimensions, not {array.ndim}")
    if array.dtype.kind not in "biu":
        raise TypeError(f"a board holds integers or bools, not {array.dtype}")
    return array


def _plain_copy(array: NDArray[Any]) -> NDArray[Any]:
    return array.astype(array.dtype.newbyteorder("="), order="C")


def _as_integers(array: NDArray[Any]) -> NDArray[Any]:
    return array.view(np.uint8) if array.dtype.kind == "b" else array


def states_of(cells: ArrayLike) -> NDArray[np.uint8]:
    """Return the cells as contiguous bytes, refusing any that a byte would change."""
    array = _checked(cells)
    states = np.ascontiguousarray(array, np.uint8)
    for y, x in np.argwhere(states != array)[:1]:
        raise ValueError(f"row {y}, column {x} holds {array[y, x]}, which is not a cell state")
    return states


def game_of_life(board: list[list[int]] | list[list[bool]] | NDArray[Any]) -> None:
    """Advance a list of lists or a NumPy array of 0s and 1s by one generation of Life, in place.

    Everything outside the board is dead. Ragged, read-only or non-binary input raises ValueError or
    TypeError, and the board is unchanged.
    """
    if isinstance(board, list):
        _native.step_lists(board)
        return
    if not isinstance(board, np.ndarray):
        raise TypeError(f"a board is a list of lists or a NumPy array, not {type(board).__name__}")
    array = _checked(board)
    flags = array.flags
    if not flags.writeable:
        raise ValueError("the board is read-only; step() returns a new array instead")
    if flags.c_contiguous and flags.aligned and array.dtype.isnative:
        _native.step_array(_as_integers(array))
        return
    if any(stride == 0 and length > 1 for stride, length in zip(array.strides, array.shape, strict=True)):
        raise ValueError("the board's cells share memory; step() returns a new array instead")
    work = _plain_copy(array)
    _native.step_array(_as_integers(work))
    array[...] = work


def step(
    array: ArrayLike, generations: int = 1, rule: str = "B3/S23", edges: Literal["dead", "wrap"] = "dead"
) -> NDArray[Any]:
    """Return a new array, of the same dtype, `generations` later under any supported rule.

    Beyond the edges lie dead cells, or with `edges="wrap"` the opposite edge.
    """
    if generations < 0:
        raise ValueError("generations must not be negative")
    source = _checked(array)
    work = _plain_copy(source)
    _native.step_array(_as_integers(work), generations, None if rule == "B3/S23" else rule, edges)
    if work.dtype.kind == "b" and (_as_integers(work) > 1).any():
        raise ValueError(f"an array of bools cannot hold the states of {rule}")
    return work.astype(source.dtype, copy=False)
