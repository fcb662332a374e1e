"""Boards as Python programs save them, and the notes on a file."""

import csv
import errno
import json
import os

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


def test_os_errors_have_their_number_and_their_file(tmp_path):
    glider = Pattern.open("glider")
    (tmp_path / "folder.rle").mkdir()
    for call, name, kind, number in [
        (Pattern.open, "absent.rle", FileNotFoundError, errno.ENOENT),
        (Pattern.open, "folder.rle", IsADirectoryError, errno.EISDIR),
        (glider.save, "folder.rle", IsADirectoryError, errno.EISDIR),
        (glider.save, "absent/a.rle", FileNotFoundError, errno.ENOENT),
        (glider.render, "absent/a.png", FileNotFoundError, errno.ENOENT),
    ]:
        with pytest.raises(kind) as caught:
            call(tmp_path / name)
        assert (caught.value.errno, caught.value.filename) == (number, str(tmp_path / name))
        assert os.strerror(number).lower() in caught.value.strerror.lower()
        assert str(caught.value).count(name) == 1
