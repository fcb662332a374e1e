"""Patterns and universes as arrays and as keys."""

import importlib.metadata

import macrolife
import numpy as np
import pytest
from macrolife import Pattern, Universe

GLIDER = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
FAR = 10**30


@pytest.mark.parametrize("kind", [Pattern, Universe])
def test_as_an_array(kind):
    glider = kind.parse("bo$2bo$3o!")
    assert np.asarray(glider).tolist() == GLIDER
    assert np.array(glider, float).dtype == float
    assert np.asarray(kind()).shape == (0, 0)
    assert macrolife.step(glider, 0).tolist() == GLIDER


@pytest.mark.parametrize("kind", [Pattern, Universe])
def test_a_window_is_indexed_by_row_and_column_of_the_plane(kind):
    glider = kind.parse("bo$2bo$3o!")
    assert glider[-1:2, 1:4].tolist() == [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
    assert glider[:, :].tolist() == GLIDER
    assert glider[1:, :2].tolist() == [[0, 0], [1, 1]]
    assert (glider[2, :].tolist(), glider[:, 1].tolist()) == ([1, 1, 1], [1, 0, 1])
    assert (glider[0, 1], glider[1, 0], glider[FAR, np.int8(0)]) == (1, 0, 0)
    assert glider[5:2, 0:3].shape == (0, 3)


@pytest.mark.parametrize(
    ("key", "cause"),
    [(0, "rows, columns"), (np.s_[::2, :], "step"), (np.s_[0.5:2, :], "integer"), (np.s_[:FAR, :FAR], "window")],
)
def test_bad_windows(key, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        Pattern.parse("3o!")[key]


def test_a_pattern_is_not_an_endless_sequence():
    with pytest.raises(TypeError, match="not iterable"):
        iter(Pattern())


def test_setting_cells_from_an_array():
    life = Universe()
    life[0:4, 0:4] = 1
    life.set_array(np.zeros((2, 3)), 1, 1)
    life[3, 0:2] = [0, 1]
    assert life[:, :].tolist() == [[1, 1, 1, 1], [1, 0, 0, 0], [1, 0, 0, 0], [0, 1, 1, 1]]
    life[:, :] = 0
    life[FAR : FAR + 3, -3:0] = Pattern.parse("bo$2bo$3o!")
    life.advance(4)
    assert life.bounds == (-2, FAR + 1, 3, 3)
    life.set_array(life)
    assert life[0:3, 0:3].tolist() == GLIDER


@pytest.mark.parametrize(
    ("states", "cause"),
    [([[1, 2], [1, 1]], "row 0, column 1 holds 2"), ([[1, 1], [0.5, 1]], "row 1, column 0"), (GLIDER, r"\(3, 3\)")],
)
def test_bad_states_change_nothing(states, cause):
    life = Universe.parse("3o!")
    with pytest.raises(ValueError, match=cause):
        life[0:2, 0:2] = states
    assert life.cells() == {(0, 0), (1, 0), (2, 0)}


def test_patterns_are_keys():
    glider = Pattern.parse("bo$2bo$3o!")
    names = {glider: "glider", Pattern(): "nothing"}
    assert names[glider.translate(FAR, 1).translate(-FAR, -1).with_rule("345/2/9")] == "glider"
    assert names[glider - glider] == "nothing"
    assert len({hash(glider.translate(x, 0)) for x in range(100)}) == 100


def test_the_version_is_the_package_s():
    assert macrolife.__version__ == importlib.metadata.version("macrolife")


@pytest.mark.parametrize("kind", [Pattern, Universe])
def test_a_bounded_grid_is_an_array_as_a_whole(kind, tmp_path):
    board = np.zeros((4, 6), np.uint8)
    board[0, 1:3] = board[1, 1] = 1
    cells = kind.from_array(board, rule="B3/S23:P6,4")
    for whole in [np.asarray(cells), cells[:, :], cells.to_array()]:
        assert np.array_equal(whole, board)
    with pytest.warns(UserWarning, match="Golly"):
        cells.save(tmp_path / "whole.cells")
    assert np.array_equal(kind.open(tmp_path / "whole.cells"), board)
    assert np.array_equal(Pattern.open(tmp_path / "whole.cells").transform("rotate90"), np.rot90(board, -1))


def test_masked_cells_are_refused():
    board = np.ma.array(np.ones((3, 3), np.uint8), mask=np.eye(3))
    life = Universe()
    for use in [
        macrolife.step,
        macrolife.game_of_life,
        Pattern.from_array,
        life.set_array,
        lambda cells: macrolife.trajectory(cells, 2),
        lambda cells: macrolife.step([cells, cells]),
        lambda cells: life.__setitem__((slice(0, 3), slice(0, 3)), cells),
    ]:
        with pytest.raises(ValueError, match="masked"):
            use(board)
    assert (board.data.sum(), life.population) == (9, 0)
    assert macrolife.step(np.ma.array(np.ones((2, 2)))).sum() == 4


def test_universes_are_equal_by_what_they_hold():
    glider = Pattern.parse("bo$2bo$3o!")
    life = Universe(glider)
    assert life == Universe(glider) == glider == life
    assert life != Universe(glider.with_rule("HighLife"))
    assert life != "glider"
    life.advance()
    assert life != Universe(glider)
    with pytest.raises(TypeError, match="unhashable"):
        hash(life)
