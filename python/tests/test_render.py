"""Pictures and animations, read back with Pillow."""

import numpy as np
import pytest
from macrolife import Pattern, Universe
from PIL import Image, ImageSequence

BLINKER = Pattern.parse("$3o!")
ACROSS = [[0, 0, 0], [1, 1, 1], [0, 0, 0]]
DOWN = [[0, 1, 0]] * 3


def bright(image):
    return (np.asarray(image.convert("L")) > 128).astype(int).tolist()


def test_a_picture_of_a_region(tmp_path):
    life = Universe(BLINKER)
    life.render(tmp_path / "a.PNG", generations=10**20 + 1, region=(0, 0, 3, 3), zoom=1)
    assert bright(Image.open(tmp_path / "a.PNG")) == DOWN
    assert life.generation == 0
    life.render(tmp_path / "b.png", size=(50, 40), theme="light")
    light = Image.open(tmp_path / "b.png")
    assert light.size == (50, 40) and bright(light)[1][1] == 1


def test_an_animation_makes_one_loop(tmp_path):
    BLINKER.render(tmp_path / "a.gif", region=(0, 0, 3, 3), zoom=1, fps=10)
    gif = Image.open(tmp_path / "a.gif")
    assert [bright(frame) for frame in ImageSequence.Iterator(gif)] == [ACROSS, DOWN]
    assert gif.info["duration"] == 100


def test_notes_are_warnings(tmp_path):
    with pytest.warns(UserWarning, match="multiple of 2 frames"):
        BLINKER.render(tmp_path / "a.gif", frames=5, step=3, camera="follow")
    assert Image.open(tmp_path / "a.gif").n_frames == 5


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("a.jpg", {}, ".png, .gif or .svg"),
        ("a.png", {"frames": 3}, "ends in .gif"),
        ("a.png", {"size": (-1, 5)}, "sides"),
        ("a.png", {"zoom": 0}, "zoom"),
        ("a.png", {"region": (0, 0, 0, 5)}, "positive"),
        ("a.png", {"theme": "blue"}, "dark, light"),
        ("a.png", {"generations": -1}, "back"),
        ("a.gif", {"frames": 0}, "frames"),
        ("a.gif", {"step": 0}, "step"),
        ("a.gif", {"fps": 0}, "fps"),
        ("a.gif", {"region": (0, 0, 3, 3), "camera": "grow"}, "fixed camera"),
    ],
)
def test_bad_choices_write_nothing(tmp_path, name, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        BLINKER.render(tmp_path / name, **arguments)
    assert list(tmp_path.iterdir()) == []
