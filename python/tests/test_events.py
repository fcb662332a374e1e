import pickle

import macrolife
import numpy as np
import pytest
from macrolife import Occurrence, Pattern, Universe

GUN = Pattern.open("Gosper glider gun")


def test_events_agree_with_stepped_arrays():
    board = np.zeros((400, 400), np.uint8)
    board[195:205, 195:205] = np.random.default_rng(3).integers(0, 2, (10, 10))
    other = board.copy()
    other[200, 200] ^= 1
    frames, others = (macrolife.trajectory(start, 150)[:, 203:207, 190:199] for start in (board, other))
    soup, region = Pattern.from_array(board), (190, 203, 9, 4)
    sought = Pattern.from_array(frames[70]).translate(190, 203)
    for event, happens in [
        ({"changes": region}, frames != frames[0]),
        ({"changes": region, "period": 7}, frames != frames[np.arange(151) % 7]),
        ({"differs": Universe.from_array(other), "region": region}, frames != others),
        ({"matches": sought, "region": region}, (frames == frames[70]).all(axis=(1, 2), keepdims=True)),
    ]:
        expected = np.flatnonzero(happens.any(axis=(1, 2))).tolist()
        assert list(soup.watch(to=150, **event)) == expected
        assert soup.when(to=150, **event) == Occurrence(expected[0])


def test_a_universe_advances_to_an_event_or_to_the_end():
    life = Universe(GUN)
    assert life.advance_until(changes=(10000, 9980, 30, 30), to=1e3) is None
    assert life.generation == 1000
    assert life.advance_until(changes=(10000, 9980, 30, 30), to=1e30).generation == life.generation == 39930
    assert life == GUN.advanced(39930)
    found = Pattern.parse("bo$2bo$3o!").when(settles=True, to=0)
    assert pickle.loads(pickle.dumps(found)) == Occurrence(0, 4, 1, 1)


def test_a_time_limit_says_how_far_there_is_no_event():
    with pytest.raises(TimeoutError) as caught:
        Pattern.soup(3000, 3000).when(changes=(10**9, 0, 5, 5), to=1e9, time_limit=0.5)
    assert 0 < caught.value.proved_to < 10**9


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ({}, "just one event"),
        ({"settles": True, "changes": (0, 0, 1, 1)}, "just one event"),
        ({"settles": True, "period": 2}, "no keyword 'period'"),
        ({"differs": GUN}, "needs a region"),
        ({"matches": Pattern()}, "no box"),
    ],
)
def test_a_muddled_event_is_refused(event, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        GUN.when(to=9, **event)
