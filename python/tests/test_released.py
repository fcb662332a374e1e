"""What the releases offered and pickled. Their examples still run, and their pickles open."""

import doctest
import json
import pickle
from pathlib import Path

import macrolife
import pytest

RELEASED = Path(__file__).parents[2] / "tests/data/released"


def test_the_released_examples_still_run(monkeypatch):
    monkeypatch.chdir(RELEASED.parents[2])
    outcome = doctest.testfile(str(RELEASED / "examples/python.md"), module_relative=False)
    assert outcome.attempted > 30 and outcome.failed == 0


@pytest.mark.filterwarnings("ignore:Golly")
@pytest.mark.parametrize("kind", [macrolife.Pattern, macrolife.Universe])
@pytest.mark.parametrize("name", ["plane", "torus", "b0", "generations", "far"])
def test_pickles_open_whole(name, kind):
    unpickled = pickle.loads((RELEASED / "values.pickle").read_bytes())[f"{name} {kind.__name__}"]
    # The Rust tests hold this file to the naive simulator.
    saved = macrolife.Pattern.open(RELEASED / f"{name}.rle")
    assert isinstance(unpickled, kind)
    assert (unpickled.cells(), unpickled.rule, unpickled.generation) == (saved.cells(), saved.rule, 41)
    assert unpickled.to_text() == saved.to_text()
    assert "An R-pentomino" in unpickled.to_text()


def test_pickled_marks_tables_and_searches_open_whole():
    values = pickle.loads((RELEASED / "version-2/values.pickle").read_bytes())
    for name in ["history", "wireworld"]:
        assert values[name].to_text() == macrolife.Pattern.open(RELEASED / f"version-2/{name}.rle").to_text()
    for name, totals in [("search", "life"), ("hexagonal_search", "hexagonal")]:
        saved = json.loads((RELEASED / f"version-2/totals-{totals}.json").read_text())
        assert saved.items() <= json.loads(values[name].to_json()).items()
        assert values[name].is_mirrored == (totals == "hexagonal")


def test_pickled_results_open_whole():
    values = pickle.loads((RELEASED / "values.pickle").read_bytes())
    assert (values["identity"].kind, values["identity"].period, values["identity"].name) == ("spaceship", 4, "glider")
    assert (values["identity"].leaves, values["identity"].heat) == ((), None)
    assert "glider" in repr(values["identity"])
    [blinker] = values["census"].objects
    assert (blinker.apgcode, blinker.count, blinker.pattern.population) == ("xp2_7", 1, 3)
    assert (values["sample"].population, values["sample"].bounds) == (3, (0, 0, 3, 1))
