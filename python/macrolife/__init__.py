"""A fast, exact Hashlife engine for huge and infinite Game of Life patterns.

>>> import macrolife
>>> life = macrolife.Universe.parse("bo$2bo$3o!")
>>> life.advance(4 * 10**30)
>>> life.bounds.left == 10**30
True

x grows to the right and y downwards. Arrays are indexed [row, column], that is [y, x].
"""

from . import _native
from ._board import game_of_life, step, trajectory
from ._native import Pattern, Search, Universe, Watch, step_cells
from ._results import (
    Census,
    Estimate,
    Find,
    GrowthCount,
    Identity,
    Match,
    ObjectCount,
    Occurrence,
    Records,
    RecordSoup,
    Rect,
    Sample,
    Unsettled,
)

__version__ = _native.VERSION

__all__ = [
    "Census",
    "Estimate",
    "Find",
    "GrowthCount",
    "Identity",
    "Match",
    "ObjectCount",
    "Occurrence",
    "Pattern",
    "RecordSoup",
    "Records",
    "Rect",
    "Sample",
    "Search",
    "Universe",
    "Unsettled",
    "Watch",
    "game_of_life",
    "step",
    "step_cells",
    "trajectory",
]
