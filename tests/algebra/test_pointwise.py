"""A compiled formula has the value that plain SymPy gives it, whichever of the quick paths it takes."""

import sympy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from symbayes.algebra.pointwise import compiled, plain
from symbayes.algebra.reading import Reader
from symbayes.steps.nodes import mul, negative, node, power, ratio
from symbayes.values.value import lift

a, b, m, n = LETTERS = sympy.symbols("a b m n")
fractions = st.fractions(-3, 3, max_denominator=20)


def cells(*numbers):
    return [plain(fmpq(number.numerator, number.denominator)) for number in numbers]


@given(fractions, fractions, st.integers(-5, 200), st.integers(-5, 200))
def test_a_product_of_two_powers(x, y, i, j):
    i, j = (i if x else abs(i)), (j if y else abs(j))
    formula = compiled(mul(sympy.S(3), power(a, m), power(b, n)), LETTERS, Reader())
    assert [formula(cells(x, y, i, j))] == cells(3 * x**i * y**j)


@given(fractions, fractions.filter(bool), st.integers(0, 20))
def test_a_density_with_a_power_of_e(x, y, k):
    decay, root = node(sympy.exp, negative(a)), power(mul(sympy.pi, power(b, sympy.S(2))), sympy.S.Half)
    density = ratio(mul(power(a, m), decay), mul(root, node(sympy.factorial, m)))
    found = compiled(density, LETTERS, Reader())(cells(x, y, k, 0))
    wanted = sympy.S(x**k) * sympy.exp(-sympy.S(x)) / (sympy.sqrt(sympy.pi) * abs(sympy.S(y)) * sympy.factorial(k))
    assert (lift(found) - Reader()(wanted)).is_zero
