"""What every test needs."""

import signal

import pytest


@pytest.fixture(autouse=True)
def ctrl_c_interrupts():
    """A background shell passes SIGINT on as ignored, and a test that waits for it would never end."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)
