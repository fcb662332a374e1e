import copy

import macrolife
import numpy as np
import pytest

DTYPES = [bool, np.uint8, np.int8, np.uint16, np.int16, np.uint32, np.int32, np.uint64, np.int64, np.longlong, ">i4"]
DTYPES += [np.float16, np.float32, np.float64, np.longdouble, ">f8"]
LAYOUTS = {
    "rows": lambda array: array,
    "columns": np.asfortranarray,
    "reversed": lambda array: array[::-1, ::-1],
    "strided": lambda array: array[::2, 1::3],
    "unaligned": lambda array: np.frombuffer(bytearray(b"\0" + array.tobytes()), array.dtype, offset=1).reshape(
        array.shape
    ),
}


def naive(board, mode="constant", birth=(3,), survival=(2, 3)):
    cells = np.asarray(board).astype(int)
    padded = np.pad(cells, 1, mode)
    height, width = cells.shape
    count = sum(padded[y : y + height, x : x + width] for y in range(3) for x in range(3)) - cells
    return np.where(cells == 1, np.isin(count, survival), np.isin(count, birth))


def soup(dtype=np.uint8):
    return np.random.default_rng(1).integers(0, 2, (70, 131)).astype(dtype)


def test_lists_change_in_place_and_keep_their_types():
    board = [[0, 1, 0], [0, 0, 1], [1, 1, 1], [0, 0, 0]]
    row = board[1]
    assert macrolife.game_of_life(board) is None
    assert board == [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]
    assert board[1] is row
    bools = [[True, True], [True, False]]
    macrolife.game_of_life(bools)
    assert bools[1][1] is True
    floats = [[1.0, 1.0], [1.0, 0.0]]
    macrolife.game_of_life(floats)
    assert repr(floats) == "[[1.0, 1.0], [1.0, 1.0]]"


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_dtype_and_layout(dtype, layout):
    board = LAYOUTS[layout](soup(dtype))
    before, expected = board.copy(), naive(board)
    stepped = macrolife.step(board)
    assert stepped.dtype == board.dtype and (stepped == expected).all() and (board == before).all()
    macrolife.game_of_life(board)
    assert (board == expected).all()


def test_rules_edges_and_generations():
    expected = soup()
    for _ in range(7):
        expected = naive(expected, "wrap", (3, 6))
    assert (macrolife.step(soup(), 7, "HighLife", "wrap") == expected).all()
    assert (macrolife.step(soup(), 0) == soup()).all()


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float32, np.float16])
@pytest.mark.parametrize(("edges", "mode"), [("dead", "constant"), ("wrap", "wrap")])
@pytest.mark.parametrize("shape", [(40, 32, 32), (7, 1, 1), (3, 70, 65), (1, 5, 9)])
def test_each_board_of_a_stack_steps_on_its_own(shape, edges, mode, dtype):
    stack = np.random.default_rng(2).integers(0, 2, shape).astype(dtype)
    once = np.array([naive(board, mode) for board in stack])
    twice = np.array([naive(board, mode) for board in once])
    for generations, expected in [(1, once), (2, twice)]:
        stepped = macrolife.step(stack, generations, edges=edges)
        assert stepped.dtype == dtype and np.array_equal(stepped, expected)
    frames = macrolife.trajectory(stack, 2, edges=edges)
    assert frames.dtype == dtype and np.array_equal(frames, [stack, once, twice])


def test_a_trajectory_starts_with_the_board():
    expected = [soup()]
    for _ in range(9):
        expected.append(naive(expected[-1], "wrap", (3, 6)))
    assert np.array_equal(macrolife.trajectory(soup(), 9, rule="HighLife", edges="wrap"), expected)
    assert np.array_equal(macrolife.trajectory(soup(), 0), [soup()])
    with pytest.raises(ValueError, match="row 0, column 1 holds 3"):
        macrolife.trajectory([[0, 3]], 0)
    with pytest.raises(ValueError, match="bools cannot hold"):
        macrolife.trajectory([[True]], 2, "/2/3")


def test_a_long_trajectory_has_no_seams():
    across, down = [[0, 0, 0], [1, 1, 1], [0, 0, 0]], [[0, 1, 0]] * 3
    frames = macrolife.trajectory(across, 40_001)
    assert (frames[::2] == across).all() and (frames[1::2] == down).all()


@pytest.mark.parametrize("board", [[], [[]], np.zeros((0, 4, 4)), np.zeros((0, 3), int), np.zeros((3, 0), bool)])
def test_empty_boards(board):
    assert macrolife.game_of_life(board) is None
    assert macrolife.step(board).size == 0
    assert len(macrolife.trajectory(board, 2)) == 3


@pytest.mark.parametrize(
    ("board", "cause"),
    [
        ([[1, 1], [1]], "row 1 has 1"),
        ([[1, 1], [1, 2]], "row 1, column 1"),
        ([[1, 1], [0.5, 0]], "row 1, column 0"),
        ([[1, 1], (1, 0)], "not a list"),
        ([[1, 1, 1]] * 3, "same list"),
        (np.array([[1, 1], [1, 256]]), "row 1, column 1"),
        (np.array([[1, 1], [-1, 0]]).T, "row 0, column 1"),
        (np.array([[1, 1], [0.5, 0]]), "row 1, column 0 holds 0.5"),
        (np.array([[1, np.nan]], np.float32), "row 0, column 1 holds NaN"),
        (np.array([[1, np.inf]], np.float16), "row 0, column 1 holds inf"),
        (np.array([[1, 1 + 2**-52]]), "row 0, column 1 holds 1.0000000000000002"),
        (np.array([[[1, 1]], [[1, 2.0]]]), "board 1, row 0, column 1 holds 2"),
        (np.array([[[1, 1]], [[0.25, 1]]], np.longdouble), "board 1, row 0, column 0 holds 0.25"),
        (np.ones((2, 2), complex), "complex128"),
        (np.ones((1, 1, 2, 2), int), "not 4"),
        (np.ones(3, int), "2 dimensions"),
        (np.broadcast_to(1, (3, 3)), "read-only"),
    ],
)
def test_bad_boards_are_unchanged(board, cause):
    before = copy.deepcopy(board)
    with pytest.raises((ValueError, TypeError), match=cause):
        macrolife.game_of_life(board)
    assert repr(board) == repr(before)


@pytest.mark.parametrize(
    ("arguments", "cause"), [({"edges": "round"}, "edges"), ({"rule": "W31"}, "W31"), ({"generations": -1}, "negative")]
)
def test_bad_arguments(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        macrolife.step(soup(), **arguments)


def test_a_set_of_cells_steps_anywhere():
    far = 10**40
    assert macrolife.step_cells({(far + x, -far) for x in (-1, 0, 1)}) == {(far, y - far) for y in (-1, 0, 1)}
