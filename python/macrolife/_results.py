"""The values that queries return."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ._native import Pattern


class Rect(NamedTuple):
    """A rectangle of cells."""

    left: int
    top: int
    width: int
    height: int


@dataclass(frozen=True)
class ObjectCount:
    """How many there are of one periodic object. Only two-state rules have apgcodes, and only Life has names."""

    apgcode: str | None
    name: str | None
    count: int
    pattern: Pattern


@dataclass(frozen=True)
class Identity:
    """A verdict, proved on exact cells. Fields that do not apply to the kind are None or empty.

    `kind` is "empty", "still_life", "oscillator", "spaceship", "gun", "methuselah" or "undecided".
    """

    kind: str
    period: int | None
    dx: int | None
    dy: int | None
    speed: str | None
    apgcode: str | None
    name: str | None
    emits: list[ObjectCount]
    lifespan: int | None
    final_population: int | None
    searched: int | None


@dataclass(frozen=True)
class Census:
    """The objects at one generation, commonest first, and the cells that belong to none."""

    generation: int
    objects: list[ObjectCount]
    unidentified_cells: int


@dataclass(frozen=True)
class Sample:
    """A pattern's size at one generation."""

    generation: int
    population: int
    bounds: Rect | None
