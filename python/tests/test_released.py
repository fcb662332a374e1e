"""What the releases offered and pickled. Their names, signatures and pickles keep working."""

import inspect
import json
import pickle
from pathlib import Path

import macrolife
import pytest

RELEASED = Path(__file__).parents[2] / "tests/data/released"
OPERATORS = ["__or__", "__and__", "__sub__", "__xor__", "__eq__", "__bool__", "__reduce__", "_repr_png_"]


def parameters(member):
    """Each parameter with its kind and default, or None for what is not called."""
    if not callable(member):
        return None
    found = inspect.signature(member).parameters.values()
    return [f"{each.kind.name.lower()} {each.replace(annotation=each.empty)}" for each in found]


def interface():
    found = {}
    for name in macrolife.__all__:
        exported = getattr(macrolife, name)
        found[name] = parameters(exported)
        if inspect.isclass(exported):
            for member in [*vars(exported), *getattr(exported, "__dataclass_fields__", [])]:
                if not member.startswith("_") or member in OPERATORS:
                    found[f"{name}.{member}"] = parameters(getattr(exported, member, None))
    return found


def test_names_and_signatures_are_kept():
    today = interface()
    for name, released in json.loads((RELEASED / "python-api.json").read_text()).items():
        assert name in today
        if released is None:
            assert today[name] is None, name
        else:
            assert today[name][: len(released)] == released, name
            assert all("=" in added for added in today[name][len(released) :]), name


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
