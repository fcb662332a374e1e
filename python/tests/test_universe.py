import doctest
import os
import pickle
import signal
import threading
import time
from pathlib import Path

import macrolife
import numpy as np
import pytest
from macrolife import Pattern, Universe

ROOT = Path(__file__).parents[2]
GUN = ROOT / "patterns/gosper-glider-gun.rle"
GLIDER = "bo$2bo$3o!"


def test_the_gun_far_ahead():
    life = Universe.open(GUN)
    life.advance(10**30)
    assert (life.generation, life.population) == (10**30, 166666666666666666666666666713)
    with pytest.raises(AttributeError):
        life.population = 1


def test_numbers_beyond_pythons_decimal_limit():
    life = Universe.parse(GLIDER)
    life.advance(2**15000)
    assert life.bounds == (2**14998, 2**14998, 3, 3)
    assert life.to_pattern().translate(-(2**14999), 0).bounds.left == -(2**14998)


def test_arrays_are_indexed_by_row_then_column():
    life = Universe.from_array(np.array([[0, 0, 1], [0, 0, 0]]))
    life.set(np.int64(-1), 1)
    assert life.cells() == {(2, 0), (-1, 1)}
    assert life.to_array().tolist() == [[0, 0, 0, 1], [1, 0, 0, 0]]
    assert life.to_array((1, -1, 2, 3)).tolist() == [[0, 0], [0, 1], [0, 0]]
    assert Universe().bounds is None
    with pytest.raises(ValueError, match="row 0, column 1"):
        Universe.from_array([[0, 257]])


def test_algebra_matches_sets():
    a, b = Pattern.soup(40, 30, seed=1), Pattern.soup(30, 40, seed=2).translate(-7, 5)
    x, y = a.cells(), b.cells()
    assert [(a | b).cells(), (a & b).cells(), (a - b).cells(), (a ^ b).cells()] == [x | y, x & y, x - y, x ^ y]
    assert a.transform("rotate90") == Pattern.from_cells((-row, column) for column, row in x)
    assert a.crop((0, 0, 5, 99)).cells() == {cell for cell in x if cell[0] < 5}
    assert a.metafy(Pattern.parse("2o$2o!"), pitch=(4, 4)).population == 4 * len(x)
    assert Pattern.open(GUN).find(Pattern.parse("xs4_33")).cells() == {(0, 4), (34, 2)}


def test_questions():
    assert Pattern.parse(GLIDER).identify().speed == "c/4 diagonal"
    assert Pattern.parse(GLIDER).identify(period=4 * 10**20).period == 4
    pentomino = Universe.open(ROOT / "patterns/r-pentomino.rle")
    assert (pentomino.identify().lifespan, pentomino.identify().final_population) == (1103, 116)
    assert [found.count for found in pentomino.census().objects] == [8, 6, 4, 4, 1, 1, 1]
    assert [sample.population for sample in Universe.open(GUN).series(90, every=30)] == [36, 41, 46, 51]


def test_saving_pickling_and_pictures(tmp_path):
    life = Universe.open(GUN)
    life.advance(10**12)
    life.save(tmp_path / "gun.mc.gz")
    pickled = pickle.dumps(life)
    assert len(pickled) < 100_000
    for copy in (pickle.loads(pickled), Universe.open(tmp_path / "gun.mc.gz")):
        assert (copy.generation, copy.to_pattern()) == (10**12, pickle.loads(pickle.dumps(life.to_pattern())))
    assert life._repr_png_().startswith(b"\x89PNG") and Pattern()._repr_png_().startswith(b"\x89PNG")


def test_errors_have_pythons_types(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent.rle"):
        Universe.open(tmp_path / "absent.rle")
    with pytest.raises(ValueError, match="line 2, column 3"):
        Pattern.parse("x = 1, y = 1\n2o?!")
    with pytest.raises(MemoryError):
        Pattern.soup(8000, 8000, memory=1 << 20)
    with pytest.raises(TimeoutError):
        Universe(Pattern.soup(99, 99, rule="B2/S")).advance(2**60, time_limit=0.05)


@pytest.mark.parametrize("call", ["advance", "series", "identify", "step"])
def test_ctrl_c_stops_a_long_call_that_has_released_the_gil(call):
    seeds = Pattern.soup(99, 99, rule="B2/S")
    life = Universe(seeds)
    calls = {
        "advance": lambda: life.advance(2**60),
        "series": lambda: life.series(2**60, log=True),
        "identify": lambda: life.identify(time_limit=3600),
        "step": lambda: macrolife.step(seeds.to_array(), 2**60),
    }

    def interrupt():
        time.sleep(0.2)
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        calls[call]()
    life.advance(3)
    unbroken = Universe(seeds)
    unbroken.advance(life.generation)
    assert life.to_pattern() == unbroken.to_pattern()


def test_the_documented_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    for outcome in (
        doctest.testmod(macrolife),
        *(doctest.testfile(f"docs/{page}.md", module_relative=False) for page in ("python", "cookbook")),
    ):
        assert outcome.attempted and not outcome.failed


def test_an_empty_universe_takes_scattered_cells():
    cells = {(1000 * n * n, -77 * n) for n in range(200)}
    life = Universe()
    for cell in cells:
        life.set(*cell)
    assert life.cells() == cells


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_goes_on_after_a_threaded_run():
    life = Universe.open(ROOT / "patterns/lidka.rle", threads=2)
    life.advance(5000)
    child = os.fork()
    if child == 0:
        code = 1
        try:
            # Only a child that hangs lives to see this.
            signal.alarm(600)
            life.advance_to(29053)
            code = 0 if life.population == 1625 else 2
        finally:
            os._exit(code)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 0
