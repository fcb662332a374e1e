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


def test_marks_are_kept_on_request():
    life = pickle.loads(pickle.dumps(Universe.parse("3o!", rule="LifeHistory", keep_marks=True)))
    life.advance()
    expected = [[0, 1, 0], [2, 1, 2], [0, 1, 0]]
    assert life.to_array().tolist() == expected
    assert macrolife.step([[0, 0, 0], [1, 1, 1], [0, 0, 0]], rule="LifeHistory", keep_marks=True).tolist() == expected


def test_arrays_step_under_a_table_and_a_wide_range():
    assert macrolife.trajectory([[2, 1, 3]], 1, "WireWorld", rules="patterns").tolist() == [[[2, 1, 3]], [[3, 2, 1]]]
    stack = np.random.default_rng(1).integers(0, 2, (3, 30, 70))
    counts = sum(np.roll(stack, (y, x), (1, 2)) for y in range(-5, 6) for x in range(-5, 6))
    expected = (counts >= 34) & (counts <= np.where(stack, 58, 45))
    assert np.array_equal(macrolife.step(stack, rule="R5,C0,M1,S34..58,B34..45,NM", edges="wrap"), expected)
