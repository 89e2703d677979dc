"""A call leaves the garbage collector as it found it."""

import gc

import pytest

import symbayes as sb


@pytest.mark.parametrize("threshold", [0, 700, 10**7])
def test_the_threshold_is_put_back(threshold):
    usual = gc.get_threshold()
    gc.set_threshold(threshold, 9, 8)
    try:
        sb.coin("HHT").json()
        with pytest.raises(sb.InputError):
            sb.coin("HHT", digits=0)
        assert gc.get_threshold()[:2] == (threshold, 9)
    finally:
        gc.set_threshold(*usual)
