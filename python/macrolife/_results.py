"""The values that queries return."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, NamedTuple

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
    """How many there are of one periodic object. Rule tables have no apgcodes, and only Life has names.

    In a search, `samples` are the seeds of the first ten soups that left it.
    """

    apgcode: str | None
    name: str | None
    count: int
    pattern: Pattern
    samples: tuple[str, ...] = ()


@dataclass(frozen=True)
class Estimate:
    """How a population was seen to grow, which is not proved: "level", "linear", "quadratic" or "irregular"."""

    growth: str
    generation: int
    population: int


@dataclass(frozen=True)
class Identity:
    """A verdict, proved on exact cells. Fields that do not apply to the kind are None or empty.

    `kind` is "empty", "still_life", "oscillator", "spaceship", "gun", "puffer", "rake", "methuselah" or "undecided".
    The fields are the keys of `macrolife identify --json`. `bounding_box` is (width, height).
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
    # Older pickles lack the rest, and so show these defaults.
    leaves: Sequence[ObjectCount] = ()
    fate: str | None = None
    estimate: Estimate | None = None
    min_population: int | None = None
    max_population: int | None = None
    heat: float | None = None
    volatility: float | None = None
    mod: int | None = None
    bounding_box: tuple[int, int] | None = None
    symmetry: str | None = None
    settled_by: int | None = None


@dataclass(frozen=True)
class Census:
    """The objects at one generation, commonest first, and the cells that belong to none."""

    generation: int
    objects: list[ObjectCount]
    unidentified_cells: int


@dataclass(frozen=True)
class Sample:
    """A pattern's size at one generation, and if that was asked for the population of each state."""

    generation: int
    population: int
    bounds: Rect | None
    states: dict[int, int] | None = field(default=None, hash=False)


@dataclass(frozen=True)
class Occurrence:
    """When an event happens. A pattern that settles also has its least period, and how far it moves in that."""

    generation: int
    period: int | None = None
    dx: int | None = None
    dy: int | None = None


@dataclass(frozen=True)
class Match:
    """Where a needle lies, after it has run for `phase` generations and been turned by the transform `orientation`."""

    bounds: Rect
    orientation: str
    phase: int


@dataclass(frozen=True)
class Unsettled:
    """A soup that does not settle. It is proved to grow for ever, or else was given up.

    `apgcodes` are the `yl` codes of what grows. `estimate` is the `zz` class of a soup that was given up.
    """

    seed: str
    kind: str
    period: int | None
    grows_for_ever: bool
    # Older pickles lack the rest, and so show these defaults.
    apgcodes: tuple[str, ...] = ()
    estimate: str | None = None
    is_ash_counted: bool = False


@dataclass(frozen=True)
class GrowthCount:
    """How many there are of one thing that grows, by its `yl` code, or as an estimate by its `zz` class."""

    apgcode: str
    name: str | None
    count: int
    samples: tuple[str, ...]
    is_estimate: bool


@dataclass(frozen=True)
class RecordSoup:
    """A soup that holds a record, with its exact figures."""

    seed: str
    lifespan: int
    final_population: int


@dataclass(frozen=True)
class Records:
    """The ten best of so many `soups` in each of three ways, the best first."""

    soups: int
    longest_lived: list[RecordSoup]
    most_populous: list[RecordSoup]
    longest_to_die: list[RecordSoup]


@dataclass(frozen=True)
class Find:
    """The first sighting of a "spaceship", a "new_period", something "rare" or some "growth", with links to Catagolue."""

    novelty: str
    apgcode: str
    name: str | None
    seed: str
    soup: int
    address: str | None
    soup_address: str | None


def build(name: str, keys: dict[str, Any]) -> object:
    """Return the value for one struct of the library's schema, whose keys are those of the command's JSON."""
    match name:
        case "Size":
            return keys["width"], keys["height"]
        case "Match":
            keys["bounds"] = Rect._make(keys.pop(side) for side in Rect._fields)
        case "Unsettled":
            keys["apgcodes"] = tuple(keys["apgcodes"])
        case "ObjectCount" | "GrowthCount":
            keys.pop("rle", None)
            keys["samples"] = tuple(keys.get("samples", ()))
        case "Identity":
            keys = {known.name: None for known in fields(Identity)} | {"emits": [], "leaves": []} | keys
    return globals()[name](**keys)
