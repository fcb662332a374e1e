import io
import xml.etree.ElementTree as ET

import macrolife
import numpy as np
import pytest
from macrolife import Pattern, Universe

GLIDER = Pattern.parse("bo$2bo$3o!")


def test_patterns_are_advanced_moved_and_compared():
    assert GLIDER.advanced(4e30) == GLIDER.translate(10**30, 10**30)
    assert GLIDER.advanced(400).at_origin() == GLIDER
    assert GLIDER.advanced(1).transform("rcw").canonical(any_phase=True) == GLIDER.canonical(any_phase=True)
    row = Pattern.parse("2$3o!")
    assert row <= GLIDER and row < GLIDER and GLIDER >= GLIDER.advanced(0) and row.issubset(Universe(GLIDER))
    assert not (GLIDER <= row or GLIDER < GLIDER.advanced(0)) and GLIDER != "glider"
    brain = Pattern.from_cells({(0, 0): 1, (1, 0): 2}, rule="/2/3")
    assert brain.only_state(2).cells(states=True) == {(1, 0): 2}


def test_names_and_comments():
    named = GLIDER.with_name("mine").with_comments("one\ntwo")
    again = Universe.parse(named.to_text())
    assert (again.name, again.comments) == ("mine", ["mine", "one", "two"])
    assert (named | GLIDER.translate(9, 0)).name is None
    assert named.with_name(None).with_comments(["three"]).comments == ["three"]


def test_a_universe_has_the_methods_of_a_pattern():
    life = Universe.parse("gosper glider gun")
    life.advance(3e2)
    assert life.crop((0, 4, 2, 2)).at_origin() == Pattern.open("2o$2o!") == Pattern.open("xs4_33")
    assert life.find(GLIDER, any_orientation=True, any_phase=True).population == 10
    assert (life - life.to_pattern()).population == 0
    assert life.generation == 300
    samples = life.series(360, every=30, region=(0, 4, 2, 2), by_state=True)
    assert [(sample.population, sample.states) for sample in samples] == [(4, {1: 4})] * 3


@pytest.mark.parametrize("count", [0.5, 2.0**70, float("nan")])
def test_a_float_that_may_not_be_exact_is_refused(count):
    with pytest.raises(ValueError, match=r"whole number|rounded"):
        GLIDER.advanced(count)


def test_a_trajectory_keeps_every_nth_generation():
    stack = np.random.default_rng(1).integers(0, 2, (3, 20, 20)).astype(bool)
    assert np.array_equal(macrolife.trajectory(stack, 1e1, every=4), macrolife.trajectory(stack, 10)[::4])


def test_pictures_in_memory():
    image = GLIDER.to_image(region=(0, 0, 3, 3), zoom=1, colours=["white", (0, 0, 255)])
    assert image.tolist() == np.where(np.asarray(GLIDER)[..., None], [0, 0, 255], 255).tolist()
    assert GLIDER.to_picture().startswith(b"\x89PNG") and GLIDER.to_picture("gif").startswith(b"GIF89a")
    [path] = ET.parse(io.BytesIO(GLIDER.to_picture("svg", colours={1: "red"}))).findall(".//{*}path")
    assert (path.get("fill"), path.get("d").count("M")) == ("#ff0000", 5)
    with pytest.raises(TypeError, match="'colour'"):
        GLIDER.to_image(colour="red")
