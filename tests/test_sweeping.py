import gc
import sys
import weakref
from itertools import islice

import pytest

from core.sweeping import THOROUGH, sweeps


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture
def sweeping():
    gc.disable()
    yield sweeps()
    gc.unfreeze()
    gc.enable()


def test_garbage_that_outlived_a_sweep_goes_at_the_next(sweeping):
    next(sweeping)
    left = weakref.ref(cycle := Cycle())
    next(sweeping)
    del cycle
    assert left() is not None
    next(sweeping)
    assert left() is None


def test_what_was_frozen_with_a_new_library_goes_at_a_thorough_sweep(sweeping, monkeypatch):
    next(sweeping)
    left = weakref.ref(Cycle())
    monkeypatch.setitem(sys.modules, "a_new_library", sys)
    list(islice(sweeping, THOROUGH - 2))
    assert left() is not None
    next(sweeping)
    assert left() is None
