"""Steps of arrays: brings any dtype and layout into the plain one that the engine takes."""

from __future__ import annotations

from functools import lru_cache
from os import PathLike
from os.path import abspath
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

_LIFE = "B3/S23"
# A stepper holds its rule's circuit or diagram: a few kilobytes, or for a rule file up to some megabytes.
_CACHED_RULES = 256


@lru_cache(maxsize=_CACHED_RULES)
def _is_notation(rule: str) -> bool:
    return _native.rule_text(rule, None) is None


@lru_cache(maxsize=_CACHED_RULES)
def _compiled(rule: str, edges: str, folder: str | None, _rule_text: str | None) -> _native.Stepper:
    """The rule file's text is part of the cache's key, so a file that has changed is compiled again."""
    return _native.Stepper(rule, edges, folder)


def _stepper(rule: str, edges: str, rules: str | PathLike[str] | None = None) -> _native.Stepper:
    if _is_notation(rule):
        return _compiled(rule, edges, None, None)
    folder = None if rules is None else abspath(rules)
    return _compiled(rule, edges, folder, _native.rule_text(rule, folder))


def _has_masked_cells(cells: object) -> bool:
    if isinstance(cells, list | tuple):
        has_rows = len(cells) > 0 and not np.isscalar(cells[0])
        return has_rows and any(map(_has_masked_cells, cells))
    return isinstance(cells, np.ma.MaskedArray) and np.ma.is_masked(cells)


def check_unmasked(cells: object) -> None:
    """Refuse masked cells, for which NumPy would hand over the values under the mask."""
    if type(cells) is not np.ndarray and _has_masked_cells(cells):
        raise ValueError("a masked cell has no state; give it one first, as with `array.filled(0)`")


def _checked(cells: ArrayLike, *, may_be_stack: bool = True) -> NDArray[Any]:
    check_unmasked(cells)
    try:
        array = np.asarray(cells)
    except ValueError as error:
        raise ValueError("the rows of a board must all have the same length") from error
    if array.size == 0 and not isinstance(cells, np.ndarray):
        array = np.zeros(array.shape if array.ndim > 1 else (0, 0), np.uint8)
    if array.ndim != 2 and not (array.ndim == 3 and may_be_stack):
        allowed = "a board has 2 dimensions and a stack 3" if may_be_stack else "a board has 2 dimensions"
        raise ValueError(f"{allowed}, not {array.ndim}")
    if array.dtype.kind not in "biuf":
        raise TypeError(f"a board holds integers, floats or bools, not {array.dtype}")
    return array


def _states(array: NDArray[Any]) -> NDArray[np.uint8]:
    """Return the cells as contiguous bytes, refusing any that a byte would change."""
    with np.errstate(invalid="ignore"):
        states = np.ascontiguousarray(array, np.uint8)
    if array.dtype == np.uint8 or (states == array).all():
        return states
    place = tuple(np.argwhere(states != array)[0])
    axes = ("board", "row", "column")[-array.ndim :]
    named = ", ".join(f"{axis} {index}" for axis, index in zip(axes, place, strict=True))
    raise ValueError(f"{named} holds {array[place]!s}, which is not a cell state")


def states_of(cells: ArrayLike) -> NDArray[np.uint8]:
    """Return one board as contiguous bytes."""
    return _states(_checked(cells, may_be_stack=False))


def _has_plain_type(array: NDArray[Any]) -> bool:
    return array.dtype.kind != "f" or array.dtype.char in "fd"


def _is_plain(array: NDArray[Any]) -> bool:
    flags = array.flags
    return flags.c_contiguous and flags.aligned and array.dtype.isnative and _has_plain_type(array)


def _plain_copy(array: NDArray[Any]) -> NDArray[Any]:
    return array.astype(array.dtype.newbyteorder("="), order="C") if _has_plain_type(array) else _states(array)


def _as_numbers(array: NDArray[Any]) -> NDArray[Any]:
    return array.view(np.uint8) if array.dtype.kind == "b" else array


def _like(source: NDArray[Any], stepped: NDArray[Any], rule: str) -> NDArray[Any]:
    if stepped.dtype.kind == "b" and rule != _LIFE and _as_numbers(stepped).max(initial=0) > 1:
        raise ValueError(f"an array of bools cannot hold the states of {rule}")
    return stepped.astype(source.dtype, copy=False)


def _count(generations: float) -> int:
    count = _native.whole_number(generations)
    if count < 0:
        raise ValueError("generations must not be negative")
    return count


def game_of_life(board: list[list[int]] | list[list[bool]] | list[list[float]] | NDArray[Any]) -> None:
    """Advance a list of lists or a NumPy array of 0s and 1s by one generation of Life, in place.

    An array may be a stack of boards. Everything outside a board is dead. Ragged, read-only or
    non-binary input raises ValueError or TypeError, and the board is unchanged.
    """
    if isinstance(board, list):
        _native.step_lists(board)
        return
    if not isinstance(board, np.ndarray):
        raise TypeError(f"a board is a list of lists or a NumPy array, not {type(board).__name__}")
    array = _checked(board)
    if not array.flags.writeable:
        raise ValueError("the board is read-only; step() returns a new array instead")
    if _is_plain(array):
        _stepper(_LIFE, "dead").advance(_as_numbers(array), 1)
        return
    if any(stride == 0 and length > 1 for stride, length in zip(array.strides, array.shape, strict=True)):
        raise ValueError("the board's cells share memory; step() returns a new array instead")
    array[...] = step(array)


def step(
    array: ArrayLike,
    generations: float = 1,
    rule: str = "B3/S23",
    edges: Literal["dead", "wrap"] = "dead",
    *,
    rules: str | PathLike[str] | None = None,
) -> NDArray[Any]:
    """Return a new array, of the same dtype, `generations` later under any supported rule.

    The array is a board of shape (H, W), or a stack (N, H, W) of boards that are each stepped on their
    own. Beyond the edges lie dead cells, or with `edges="wrap"` the opposite edge. `rules` is a folder
    of rule files.
    """
    generations = _count(generations)
    source, stepper = _checked(array), _stepper(rule, edges, rules)
    if generations == 1 and _is_plain(source):
        stepped = np.empty(source.shape, source.dtype)
        stepper.step_into(_as_numbers(source), _as_numbers(stepped))
    else:
        stepped = _plain_copy(source)
        stepper.advance(_as_numbers(stepped), generations)
    return _like(source, stepped, rule)


def trajectory(
    array: ArrayLike,
    generations: float,
    rule: str = "B3/S23",
    edges: Literal["dead", "wrap"] = "dead",
    *,
    rules: str | PathLike[str] | None = None,
    every: float = 1,
) -> NDArray[Any]:
    """Return a board and its next `generations` generations, in shape (generations + 1, H, W).

    The arguments are those of `step`. A stack gives shape (generations + 1, N, H, W). With `every`, only
    the generations that are multiples of that are kept.
    """
    generations = _count(generations)
    source, stepper = _checked(array), _stepper(rule, edges, rules)
    first = _plain_copy(source)
    every = _native.whole_number(every)
    if every < 1:
        raise ValueError("every must be positive")
    frames = np.empty((generations // every + 1, *first.shape), first.dtype)
    frames[0] = first
    if every == 1:
        stepper.trajectory(_as_numbers(frames))
    else:
        for number in range(1, len(frames)):
            frames[number] = frames[number - 1]
            stepper.advance(_as_numbers(frames[number]), every)
    return _like(source, frames, rule)
