"""Boards as Python programs save them, and the notes on a file."""

import csv
import json

import numpy as np
import pytest
from macrolife import Pattern, Universe
from PIL import Image

BOARD = np.random.default_rng(1).integers(0, 2, (9, 13))


def write_csv(path):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(BOARD)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "write",
    [
        write_csv,
        lambda path: np.savetxt(path, BOARD, header="A soup", footer="The end"),
        lambda path: np.savetxt(path, BOARD, fmt="%d", delimiter=""),
        lambda path: path.write_text(json.dumps(BOARD.astype(bool).tolist(), indent=2)),
        lambda path: path.write_text(str(BOARD.astype(float))),
        lambda path: path.write_text(repr(BOARD)),
        lambda path: Image.fromarray(BOARD == 0).save(path, "PPM"),
    ],
)
def test_a_saved_board_opens_with_its_cells(write, tmp_path):
    write(tmp_path / "board")
    assert np.array_equal(Pattern.open(tmp_path / "board")[0:9, 0:13], BOARD)


@pytest.mark.parametrize("kind", [Pattern, Universe])
def test_notes_are_warnings(kind):
    with pytest.warns(UserWarning, match="second pattern"):
        assert kind.parse("2o!\nx = 3, y = 1\n3o!").population == 2
