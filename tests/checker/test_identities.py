"""Each listed identity against mpmath, at parameters on both sides of its conditions."""

import re
from pathlib import Path

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, oo

from symbayes.algebra.reading import read
from symbayes.balls.enclose import ball_at
from symbayes.model.identities import BY_NAME, FINITE_SUMS, TITLES, integrals
from symbayes.model.identities.conditions import Conditions, Unmet
from symbayes.steps.step import Rule
from symbayes.values.binding import substitute
from symbayes.values.region import Region
from symbayes.values.value import Undefined, variable
from tests.algebra.oracle import rationals, x

mp = mpmath.mp.clone()
mp.dps = 18
shapes, places, counts = rationals(0.5, 4, 2), rationals(-2, 2, 2), st.integers(0, 4).map(Rational)
shares, flags, wholes = rationals(0.125, 0.875, 8), st.sampled_from([Rational(0), Rational(1)]), st.integers(1, 4)
ratios = shares | shares.map(lambda r: -r)
lengths = st.sampled_from([Rational(1), Rational(3), oo])


def bell(z, mean, variance):
    return mp.exp(-((z - mean) ** 2) / (2 * variance))


def beta_tail(c, d, z, upper):
    return mp.betainc(c, d, *((z, 1) if upper else (0, z)), regularized=True)


def cancelling(rate, step, power, spare):
    """e^(−rate·x)·(1 − e^(−step·x))^n, multiplied out, for an n of at least `power`."""
    n = power + int(spare) // 2
    return power, *(part for j in range(n + 1) for part in ((-1) ** j * sympy.binomial(n, j), rate + j * step))


def built(*parts):
    *strategies, arrange = parts
    return st.tuples(*strategies).map(lambda drawn: arrange(*drawn))


# Each identity: parameters that meet its conditions, and its integrand or term, written again for mpmath.
CASES = {
    "beta_integral": (st.tuples(shapes, shapes), lambda z, a, b: z ** (a - 1) * (1 - z) ** (b - 1)),
    "incomplete_beta": (
        built(shapes, shapes, places, counts, counts, lambda a, b, p, u, v: (a, b, p, p + u + v + 1, p + u, p + u + 1)),
        lambda z, a, b, p, q, *_: (z - p) ** (a - 1) * (q - z) ** (b - 1),
    ),
    "beta_prime": (
        built(shapes, shapes, places, counts, lengths, lambda a, b, p, u, w: (a, b, p, p - 2, p + u, p + u + w)),
        lambda z, a, b, p, q, *_: (z - p) ** (a - 1) * (z - q) ** (-a - b),
    ),
    "logistic_integral": (
        st.tuples(shapes, shapes, st.sampled_from([Rational(1), Rational(-1), Rational(5, 2)])),
        lambda z, a, b, k: mp.exp(a * k * z) * (1 + mp.exp(k * z)) ** (-a - b),
    ),
    "gamma_integral": (
        built(
            *(shapes, shapes, st.sampled_from([1, 2, -1]), places, counts, lengths),
            lambda a, b, k, p, u, w: (a * sympy.sign(k), b, Rational(k), p, p + u, p + u + w),
        ),
        lambda z, a, b, k, p, *_: (z - p) ** (a - 1) * mp.exp(-min(b * (z - p) ** k, 1000)),
    ),
    "gaussian_integral": (st.tuples(places, shapes, counts), lambda z, m, v, n: (z - m) ** n * bell(z, m, v)),
    "log_normal": (
        built(rationals(-1, 1, 2), places, shares, counts, lengths, lambda a, m, v, u, w: (a, m, v, u, u + w)),
        lambda z, a, m, v, *_: z ** (a - 1) * bell(mp.log(z), m, v),
    ),
    "student_integral": (
        built(places, shapes, shapes, counts, lambda m, c, r, n: (m, c, r + (n + 1) / 2, n)),
        lambda z, m, c, r, n: (z - m) ** n * ((z - m) ** 2 + c) ** -r,
    ),
    "incomplete_student": (
        built(places, shapes, shapes, places, lengths, lambda m, c, r, u, w: (m, c, r + Rational(1, 2), u, u + w)),
        lambda z, m, c, r, *_: ((z - m) ** 2 + c) ** -r,
    ),
    "beta_comparison": (
        built(
            shapes,
            shapes,
            wholes,
            shapes,
            flags,
            flags,
            lambda a, b, n, s, u, by: (a, b, *(s, n)[:: 1 - 2 * by], u, by),
        ),
        lambda z, a, b, c, d, upper, _: z ** (a - 1) * (1 - z) ** (b - 1) * beta_tail(c, d, z, upper),
    ),
    "gamma_comparison": (
        st.tuples(shapes, shapes, shapes, shapes, flags),
        lambda z, a, b, c, d, upper: (
            0 if z > 200 else z ** (a - 1) * mp.exp(-b * z) * mp.gammainc(c, *((d * z,) if upper else (0, d * z)))
        ),
    ),
    "beta_log_moment": (
        st.tuples(wholes, wholes, flags),
        lambda z, a, b, of_rest: z ** (a - 1) * (1 - z) ** (b - 1) * mp.log(1 - z if of_rest else z),
    ),
    "beta_log_product": (
        st.tuples(wholes, wholes, flags, flags),
        lambda z, a, b, *rests: z ** (a - 1) * (1 - z) ** (b - 1) * mp.fprod(mp.log(1 - z if r else z) for r in rests),
    ),
    "gamma_log_square": (
        st.tuples(wholes, shapes, st.sampled_from([1, 2])),
        lambda z, a, b, k: 0 if z > 400 else z ** (a - 1) * mp.exp(-b * z**k) * mp.log(z) ** 2,
    ),
    "gamma_log_moment": (
        st.tuples(wholes, shapes, st.sampled_from([1, 2])),
        lambda z, a, b, k: 0 if z > 400 else z ** (a - 1) * mp.exp(-b * z**k) * mp.log(z),
    ),
    "gaussian_comparison": (
        st.tuples(places, shapes, flags, places, places),
        lambda z, m, v, n, slope, shift: (
            0 if abs(z) > 50 else (z - m) ** n * bell(z, m, v) * mp.ncdf(slope * z + shift)
        ),
    ),
    "frullani_integral": (
        built(shapes, shapes, st.integers(1, 3), counts, cancelling),
        lambda z, n, *pairs: mp.fsum(c * mp.exp(-b * z) for c, b in zip(pairs[::2], pairs[1::2], strict=True)) / z**n,
    ),
    "logarithmic_series": (
        built(ratios, counts, counts, lambda r, shift, u: (r, shift, u + 1 - shift, oo)),
        lambda k, r, shift, *_: r ** (k + shift) / (k + shift),
    ),
    "geometric_series": (
        built(ratios, counts, lengths, flags, lambda r, u, w, big: (1 / r if big and w != oo else r, u - 2, u - 2 + w)),
        lambda k, r, *_: r**k,
    ),
    "exponential_series": (
        built(shapes, counts, counts, lengths, lambda r, start, u, w: (r, start, start + u - 1, start + u - 1 + w)),
        lambda k, r, start, *_: r ** (k - start) * mp.rgamma(k - start + 1),
    ),
    "binomial_theorem": (
        built(shapes, counts, counts, counts, counts, lambda r, s, u, v, w: (r, u + v + w, s, s + u, s + u + v)),
        lambda k, r, n, start, *_: mp.binomial(n, k - start) * r ** (k - start),
    ),
    "binomial_moment": (
        st.tuples(shapes, counts, counts),
        lambda k, r, n, order: mp.ff(k, order) * mp.binomial(n, k) * r**k,
    ),
    "binomial_series": (
        built(shares, shapes, counts, counts, lengths, lambda r, s, at, u, w: (r, s, at, at + u, at + u + w)),
        lambda k, r, s, start, *_: mp.gamma(k - start + s) * mp.rgamma(k - start + 1) * r ** (k - start),
    ),
    "telescoping_sum": (
        built(shapes, wholes, counts, lengths, lambda a, n, u, w: (a, a + 1 + n, u, u + w)),
        lambda k, a, b, *_: 1 / mp.rf(k + a, b - a),
    ),
    "power_sum": (built(counts, counts, counts, lambda n, u, w: (n, u - 2, u - 2 + w)), lambda k, n, *_: k**n),
    "zeta_sum": (
        built(wholes, shapes, counts, lengths, lambda s, shift, u, w: (s + (w == oo), shift, u, u + w)),
        lambda k, s, shift, *_: (k + shift) ** -s,
    ),
}

# Parameters that break one condition each; there the formula would be false, or have no meaning.
BREACHES = {
    "beta_integral": ["-1/2 1", "1 0"],
    "incomplete_beta": ["0 1 0 1 0 1/2", "1 1 1 0 0 1", "2 2 0 1 -1 1", "2 2 0 1 0 2"],
    "beta_prime": ["1 -1/2 0 -1 0 oo", "1 1 0 1 0 oo", "1 1 0 -1 -1/2 oo"],
    "logistic_integral": ["0 1 1", "1 -1/2 1", "1 1 0"],
    "gamma_integral": ["-1/2 1 1 0 0 oo", "1 -1 1 0 0 oo", "1 1 0 0 0 oo", "1 1 1 0 -1 oo", "1/2 1 -1 0 0 oo"],
    "gaussian_integral": ["0 -1 0", "0 1 1/2", "0 1 -2"],
    "log_normal": ["1 0 -1 0 oo", "1 0 1 -1 oo"],
    "student_integral": ["0 1 1 1", "0 -1 2 0", "0 1 1/2 0"],
    "incomplete_student": ["0 1 1/2 0 oo", "0 0 2 0 oo"],
    "beta_comparison": ["1 1 1/2 1 1 1", "1 1 1 1/2 1 0", "0 1 1 1 1 1"],
    "gamma_comparison": ["1 0 1 1 1", "1 1 -1/2 1 0"],
    "beta_log_moment": ["0 1 0", "1 -1 1"],
    "beta_log_product": ["0 1 0 0", "1 -1 1 0"],
    "gamma_log_square": ["1 0 1", "1 1 -1"],
    "gamma_log_moment": ["1 0 1", "1 1 -1"],
    "gaussian_comparison": ["0 1 2 1 0", "0 0 0 1 0"],
    "frullani_integral": ["1 1 1 -2 2", "2 1 1 -1 2", "1 1 0 -1 2", "0 1 1 -1 2", "1 1 1 -1"],
    "logarithmic_series": ["1 0 1 oo", "-2 0 1 oo", "1/2 0 0 oo", "1/2 1/2 1 oo", "1/2 0 1 5"],
    "geometric_series": ["2 0 oo", "1 0 3", "-2 0 oo", "-1 0 oo", "0 0 oo"],
    "exponential_series": ["-1 0 1 oo", "1 1/2 1 oo"],
    "binomial_theorem": ["1 1/2 0 0 0", "1 3 0 0 5", "1 -1 0 -2 -1", "-2 3 0 1 3", "-1 0 0 0 0"],
    "binomial_moment": ["-1 0 1", "1 1/2 1", "1 -1 1", "1 3 1/2", "1 3 -1"],
    "binomial_series": ["2 1 0 0 oo", "1/2 0 0 0 oo", "1/2 1 0 -1 oo", "-2 1 0 0 oo", "-1/2 1 0 1 oo"],
    "telescoping_sum": ["1 3/2 0 oo", "1 2 0 3", "-1 3 0 oo"],
    "power_sum": ["-1 1 3", "1 0 oo"],
    "zeta_sum": ["1 0 1 oo", "1/2 0 1 oo", "2 0 0 oo"],
}


def instance_of(name, parameters):
    return BY_NAME[name](Conditions(Region()), variable(x), *(read(sympy.S(value)) for value in parameters))


def real(value):
    if value.is_infinite:
        return mp.inf * int(value.coefficient.p)
    return mp.mpf(ball_at(value, 128).mid().str(30, radius=False))


def area(f, lo, hi):
    """z = end ± u⁴ takes the singularity away from each finite end."""
    if mp.isinf(lo):
        return mp.quad(f, [lo, -3, 0, 3, hi])
    middle = lo + 1 if mp.isinf(hi) else (lo + hi) / 2

    def from_end(end, side):
        with mp.extradps(25):
            return mp.quad(
                lambda u: 4 * u**3 * f(end + side * u**4),
                [0, abs(middle - end) ** 0.25],
                method="gauss-legendre",
                maxdegree=5,
            )

    far = mp.quad(lambda u: 2 * u * f(middle + u**2), [0, 2, 6, hi]) if mp.isinf(hi) else from_end(hi, -1)
    return from_end(lo, 1) + far


def total(f, lo, hi, name):
    if mp.isinf(hi) and name in ("telescoping_sum", "zeta_sum"):
        return mp.nsum(f, [lo, hi], method="richardson")
    return mp.fsum(f(mp.mpf(k)) for k in range(int(lo), int(min(hi, lo + 400)) + 1))


@pytest.mark.parametrize("name", CASES)
@settings(max_examples=max(5, settings().max_examples // 10))
@given(data=st.data())
def test_an_identity_agrees_with_mpmath(name, data):
    strategy, formula = CASES[name]
    parameters = data.draw(strategy)
    found, numbers = instance_of(name, parameters), [real(read(sympy.S(value))) for value in parameters]
    lo, hi = real(found.lo), real(found.hi)

    def f(z):
        return formula(z, *numbers)

    is_sum = found.kind is sympy.Sum
    inside = found.lo + 1 if is_sum else read(Rational(3, 7)) + (0 if mp.isinf(lo) else found.lo)
    if real(inside) <= hi and f(real(inside)):
        assert mp.almosteq(real(substitute(found.body, {x: inside})), f(real(inside)), 1e-12)
    expected = total(f, lo, hi, name) if is_sum else area(f, lo, hi)
    assert mp.almosteq(real(found.value), expected, 1e-7, 1e-9)


@pytest.mark.parametrize(("name", "text"), [(name, text) for name, texts in BREACHES.items() for text in texts])
def test_an_identity_is_refused_outside_its_conditions(name, text):
    with pytest.raises((Unmet, Undefined)):
        instance_of(name, [oo if word == "oo" else Rational(word) for word in text.split()])


@settings(max_examples=max(5, settings().max_examples // 10))
@given(shapes, shapes, shapes, shapes)
def test_the_dirichlet_integral(a, b, c, size):
    p, q, r = map(variable, sympy.symbols("p q r"))
    found = integrals.dirichlet_integral(Conditions(Region()), read(size), p, read(a), q, read(b), r, read(c))
    assert found.body == p ** (read(a) - 1) * q ** (read(b) - 1) * r ** (read(c) - 1)
    with pytest.raises(Unmet):
        integrals.dirichlet_integral(Conditions(Region()), read(size), p, read(a), q, -read(b))
    a, b, c, size = (real(read(value)) for value in (a, b, c, size))
    inner = area(lambda u: u ** (b - 1) * (1 - u) ** (c - 1), mp.zero, mp.one)  # with q = u·(size − p)
    assert mp.almosteq(
        real(found.value), area(lambda z: z ** (a - 1) * (size - z) ** (b + c - 1) * inner, mp.zero, size), 1e-7
    )


def test_every_identity_is_tested():
    assert {*CASES, "dirichlet_integral"} == {*BREACHES, "dirichlet_integral"} == set(BY_NAME)


def test_the_documentation_lists_every_rule_and_identity():
    text = (Path(__file__).parents[2] / "docs" / "proved.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \| (.*?) \|", text.split("### The listed identities")[1].split("\n#")[0], re.M)
    assert dict(rows) == {identity.__name__: title for identity, title in TITLES.items()}
    assert all(f"| `{rule}` |" in text for rule in Rule)
    assert all(title in " ".join(text.split()) for title in FINITE_SUMS.values())
