import sys

import pytest


@pytest.fixture(autouse=True)
def long_integers():
    """Exact answers may have more digits than Python reads by default."""
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    yield
    sys.set_int_max_str_digits(limit)
