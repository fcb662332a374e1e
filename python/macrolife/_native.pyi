from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from typing import Any, Literal, final, overload, type_check_only

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._results import Census, Identity, Match, ObjectCount, Rect, Sample, Unsettled

__all__ = ["VERSION", "Pattern", "Search", "Stepper", "Universe", "step_cells", "step_lists"]

VERSION: str

@final
class Stepper:
    def __new__(
        cls, rule: str | None, edges: str, rules: str | PathLike[str] | None = None, keep_marks: bool = False
    ) -> Stepper: ...
    def advance(self, array: NDArray[Any], generations: int) -> None: ...
    def step_into(self, array: NDArray[Any], next: NDArray[Any]) -> None: ...
    def trajectory(self, frames: NDArray[Any]) -> None: ...

def step_lists(board: list[list[int]] | list[list[bool]] | list[list[float]]) -> None: ...
def step_cells(cells: Iterable[Sequence[int]]) -> set[tuple[int, int]]: ...

@type_check_only
class _Queries:
    @property
    def population(self) -> int: ...
    @property
    def population_by_state(self) -> dict[int, int]: ...
    @property
    def generation(self) -> int: ...
    @property
    def rule(self) -> str: ...
    @property
    def bounds(self) -> Rect | None: ...
    def get(self, x: int, y: int) -> int: ...
    def cells(self, region: Sequence[int] | None = None) -> set[tuple[int, int]]: ...
    def to_array(self, region: Sequence[int] | None = None, *, whole_grid: bool = False) -> NDArray[np.uint8]: ...
    def save(self, path: str | PathLike[str], *, whole_grid: bool = False) -> None: ...
    def to_text(self, format: str = "rle", *, whole_grid: bool = False) -> str: ...
    def identify(self, *, period: int | None = None, time_limit: float | None = None) -> Identity: ...
    def census(self, generations: int | None = None, *, time_limit: float | None = None) -> Census: ...
    def render(
        self,
        path: str | PathLike[str],
        *,
        generations: int = ...,
        size: Sequence[int] | None = None,
        region: Sequence[int] | None = None,
        zoom: float | None = None,
        theme: Literal["dark", "light"] = "dark",
        frames: int | None = None,
        step: int | None = None,
        double: bool = False,
        camera: Literal["fixed", "follow", "grow"] | None = None,
        fps: int = ...,
        whole_grid: bool = False,
        main_body: bool = False,
    ) -> None: ...
    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]: ...
    @overload
    def __getitem__(self, key: tuple[int, int], /) -> int: ...
    @overload
    def __getitem__(self, key: tuple[slice, int | slice] | tuple[int, slice], /) -> NDArray[np.uint8]: ...
    def _whole_grid(self) -> Rect | None: ...
    def _repr_png_(self) -> bytes: ...

@final
class Pattern(_Queries):
    def __new__(cls) -> Pattern: ...
    @classmethod
    def open(
        cls,
        path: str | PathLike[str],
        *,
        rule: str | None = None,
        memory: int | None = None,
        threads: int | None = None,
        whole_grid: bool = False,
        rules: str | PathLike[str] | None = None,
        keep_marks: bool = False,
    ) -> Pattern: ...
    @classmethod
    def parse(
        cls,
        text: str,
        *,
        rule: str | None = None,
        memory: int | None = None,
        threads: int | None = None,
        whole_grid: bool = False,
        rules: str | PathLike[str] | None = None,
        keep_marks: bool = False,
    ) -> Pattern: ...
    @staticmethod
    def from_array(
        array: ArrayLike,
        *,
        rule: str | None = None,
        memory: int | None = None,
        threads: int | None = None,
        whole_grid: bool = False,
        rules: str | PathLike[str] | None = None,
        keep_marks: bool = False,
    ) -> Pattern: ...
    @staticmethod
    def from_cells(
        cells: Iterable[Sequence[int]],
        *,
        rule: str | None = None,
        memory: int | None = None,
        threads: int | None = None,
        rules: str | PathLike[str] | None = None,
        keep_marks: bool = False,
    ) -> Pattern: ...
    @staticmethod
    def soup(
        width: int,
        height: int,
        *,
        seed: int = 0,
        density: float = 0.5,
        rule: str | None = None,
        memory: int | None = None,
        threads: int | None = None,
        rules: str | PathLike[str] | None = None,
        keep_marks: bool = False,
    ) -> Pattern: ...
    @staticmethod
    def hashsoup(seed: str, *, symmetry: str = "C1", rule: str | None = None) -> Pattern: ...
    @staticmethod
    def names() -> list[str]: ...
    def with_rule(self, rule: str) -> Pattern: ...
    def translate(self, dx: int, dy: int) -> Pattern: ...
    def transform(self, name: str, *, whole_grid: bool = False) -> Pattern: ...
    def crop(self, region: Sequence[int]) -> Pattern: ...
    def find(self, needle: Pattern, *, any_orientation: bool = False, any_phase: bool = False) -> Pattern: ...
    def matches(
        self, needle: Pattern, *, any_orientation: bool = False, any_phase: bool = False, limit: int = 1000
    ) -> list[Match]: ...
    def replace(
        self, needle: Pattern, replacement: Pattern, *, any_orientation: bool = False, any_phase: bool = False
    ) -> Pattern: ...
    def rewind(self, generations: int) -> Pattern: ...
    def metafy(
        self, on: Pattern, off: Pattern | None = None, *, pitch: Sequence[int] | None = None, pad: int = ...
    ) -> Pattern: ...
    def __or__(self, other: Pattern, /) -> Pattern: ...
    def __and__(self, other: Pattern, /) -> Pattern: ...
    def __sub__(self, other: Pattern, /) -> Pattern: ...
    def __xor__(self, other: Pattern, /) -> Pattern: ...
    def __bool__(self) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Universe(_Queries):
    def __new__(cls, pattern: Pattern | None = None) -> Universe: ...
    @classmethod
    def open(
        cls,
        path: str | PathLike[str],
        *,
        rule: str | None = None,
        memory: int | None = None,
        threads: int | None = None,
        whole_grid: bool = False,
        rules: str | PathLike[str] | None = None,
        keep_marks: bool = False,
    ) -> Universe: ...
    @classmethod
    def parse(
        cls,
        text: str,
        *,
        rule: str | None = None,
        memory: int | None = None,
        threads: int | None = None,
        whole_grid: bool = False,
        rules: str | PathLike[str] | None = None,
        keep_marks: bool = False,
    ) -> Universe: ...
    @staticmethod
    def from_array(
        array: ArrayLike,
        *,
        rule: str | None = None,
        memory: int | None = None,
        threads: int | None = None,
        whole_grid: bool = False,
        rules: str | PathLike[str] | None = None,
        keep_marks: bool = False,
    ) -> Universe: ...
    @staticmethod
    def from_cells(
        cells: Iterable[Sequence[int]],
        *,
        rule: str | None = None,
        memory: int | None = None,
        threads: int | None = None,
        rules: str | PathLike[str] | None = None,
        keep_marks: bool = False,
    ) -> Universe: ...
    def advance(self, generations: int = 1, *, time_limit: float | None = None) -> None: ...
    def advance_to(self, generation: int, *, time_limit: float | None = None) -> None: ...
    def set(self, x: int, y: int, state: int = 1) -> None: ...
    def set_array(self, array: ArrayLike, x: int = 0, y: int = 0) -> None: ...
    def __setitem__(self, key: tuple[int | slice, int | slice], states: ArrayLike, /) -> None: ...
    def to_pattern(self) -> Pattern: ...
    def series(self, to: int, *, every: int | None = None, log: bool = False) -> list[Sample]: ...

@final
class Search:
    def __new__(
        cls,
        seed: str,
        *,
        symmetry: str = "C1",
        rule: str | None = None,
        memory: int | None = None,
        threads: int | None = None,
    ) -> Search: ...
    @classmethod
    def from_json(cls, text: str, *, memory: int | None = None, threads: int | None = None) -> Search: ...
    def run(
        self, soups: int | range, *, time_limit: float | None = None, progress: Callable[[int], object] | None = None
    ) -> None: ...
    def merge(self, other: Search) -> None: ...
    def to_json(self) -> str: ...
    @property
    def seed(self) -> str: ...
    @property
    def symmetry(self) -> str: ...
    @property
    def rule(self) -> str: ...
    @property
    def soups(self) -> int: ...
    @property
    def ranges(self) -> list[range]: ...
    @property
    def objects(self) -> list[ObjectCount]: ...
    @property
    def unsettled(self) -> list[Unsettled]: ...
