"""Rule files, marks and Larger than Life."""

import pickle
import shutil

import macrolife
import numpy as np
import pytest
from macrolife import Pattern, Universe


@pytest.mark.parametrize("kind", [Pattern, Universe])
def test_a_pickle_needs_no_rule_file(kind, tmp_path):
    rule = tmp_path / "Wires.rule"
    shutil.copy("patterns/WireWorld.rule", rule)
    stored = pickle.dumps(kind.from_array([[2, 1, 3, 3]], rule="Wires", rules=tmp_path))
    rule.unlink()
    life = Universe(pickle.loads(stored)) if kind is Pattern else pickle.loads(stored)
    life.advance()
    assert (life.rule, life.to_array().tolist()) == ("Wires", [[3, 2, 1, 3]])
    assert life.population_by_state == {1: 1, 2: 1, 3: 2}
    with pytest.raises(ValueError, match=r"no Wires\.rule"):
        kind.from_cells([(0, 0)], rule="Wires", rules=tmp_path)


def test_marks_are_kept():
    life = pickle.loads(pickle.dumps(Universe.parse("3o!", rule="LifeHistory")))
    life.advance()
    expected = [[0, 1, 0], [2, 1, 2], [0, 1, 0]]
    assert life.to_array().tolist() == expected
    assert macrolife.step([[0, 0, 0], [1, 1, 1], [0, 0, 0]], rule="LifeHistory").tolist() == expected
    assert life.identify().name == "blinker"
    assert life.to_pattern().with_rule("Life").cells() == {(1, -1), (1, 0), (1, 1)}
    assert Pattern.parse("3o!").with_rule("LifeHistory").rule == "LifeHistory"


def test_cells_carry_states_there_and_back():
    wire = Pattern.from_array([[2, 1, 3]], rule="WireWorld", rules="patterns")
    states = {(0, 0): 2, (1, 0): 1, (2, 0): 3}
    assert wire.cells(states=True) == states
    for cells in [
        states,
        [(*cell, state) for cell, state in states.items()],
        np.array([[0, 0, 2], [1, 0, 1], [2, 0, 3]]),
    ]:
        assert Pattern.from_cells(cells, rule="WireWorld", rules="patterns") == wire
    with pytest.raises(ValueError, match="state 2 does not exist"):
        Pattern.from_cells(states)
    with pytest.raises(ValueError, match="different rules"):
        wire | Pattern.parse("3o!")


def test_a_rule_file_that_has_changed_is_read_again(tmp_path):
    for state in [1, 2]:
        table = f"@RULE Mine\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n0,1,0,{state}\n"
        (tmp_path / "Mine.rule").write_text(table)
        assert macrolife.step([[1, 0]], rule="Mine", rules=tmp_path).tolist() == [[1, state]]
    (tmp_path / "Mine.rule").unlink()
    with pytest.raises(ValueError, match=r"no Mine\.rule"):
        macrolife.step([[1, 0]], rule="Mine", rules=tmp_path)


def test_hexagons_have_their_own_turns():
    line = Pattern.parse("3o!", rule="B2/S34H")
    assert line.transform("rotate60").cells() == {(0, 0), (1, 1), (2, 2)}
    with pytest.raises(ValueError, match="has no rotate90"):
        line.transform("rotate90")


@pytest.mark.filterwarnings("error")
def test_a_pickle_says_nothing_of_golly():
    pattern = Pattern.parse("3o!", rule="B026/S1")
    assert pickle.loads(pickle.dumps(pattern)) == pattern


def test_arrays_step_under_a_table_and_a_wide_range():
    assert macrolife.trajectory([[2, 1, 3]], 1, "WireWorld", rules="patterns").tolist() == [[[2, 1, 3]], [[3, 2, 1]]]
    stack = np.random.default_rng(1).integers(0, 2, (3, 30, 70))
    counts = sum(np.roll(stack, (y, x), (1, 2)) for y in range(-5, 6) for x in range(-5, 6))
    expected = (counts >= 34) & (counts <= np.where(stack, 58, 45))
    assert np.array_equal(macrolife.step(stack, rule="R5,C0,M1,S34..58,B34..45,NM", edges="wrap"), expected)
