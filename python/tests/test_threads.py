"""Universes and searches that threads, callbacks and signal handlers share."""

import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from macrolife import Pattern, Search, Universe


def chaos():
    return Universe(Pattern.soup(64, 64, seed=1, rule="B34/S34:T150,170"))


def test_a_universe_is_read_while_another_thread_advances_it():
    life = Universe.open("gosper glider gun")

    def advance():
        for _ in range(200):
            life.advance(30 * 9973)

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(advance) for _ in range(2)]
        while not all(writer.done() for writer in writers):
            copy = life.to_pattern()
            assert copy.population == 36 + copy.generation // 6
            assert life.generation >= copy.generation and life.get(0, 4) == 1 and "Universe" in repr(life)
        for writer in writers:
            writer.result()
    assert life.generation == 400 * 30 * 9973


def test_a_reader_waits_for_a_long_call():
    life = chaos()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(life.advance, 2**60, time_limit=0.5)
        while not life.generation:
            pass
        assert life.population > 0 and isinstance(running.exception(), TimeoutError)


def test_a_signal_handler_is_told_that_it_cannot_wait_for_its_own_call():
    life = chaos()
    earlier = signal.signal(signal.SIGALRM, lambda *_: life.generation)
    signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
    try:
        with pytest.raises(RuntimeError, match="signal handler"):
            life.advance(2**60)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)
    assert life.population > 0


def test_a_search_is_read_from_its_progress_callback():
    search, saved = Search("k"), []

    def save(done):
        assert search.soups >= done
        if done > 0:
            saved.append(pickle.loads(pickle.dumps(search)))
            with pytest.raises(RuntimeError, match="callback"):
                search.run(1)
            raise StopIteration

    with pytest.raises(StopIteration):
        search.run(10**9, progress=save)
    fresh = Search("k")
    fresh.run(saved[0].soups)
    assert saved[0].to_json() == fresh.to_json()


def test_threads_take_turns_at_a_search_and_read_it_meanwhile():
    search, whole = Search("k"), Search("k")
    whole.run(3000)
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(search.run, 1000) for _ in range(3)]
        while not all(run.done() for run in runs):
            assert search.soups == 0 or search.objects[0].count > 0
        for run in runs:
            run.result()
    assert search.to_json() == whole.to_json()


def test_ctrl_c_stops_a_long_save(tmp_path):
    life = Universe.open("gosper glider gun")
    life.advance(3 * 10**9)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        life.save(tmp_path / "gun.rle")
    assert not list(tmp_path.iterdir())
