"""The bounds on cells hold at points inside them, real and complex, by mpmath's own values of the formulas."""

import random
from itertools import product

import mpmath as mp
import pytest
import sympy
from flint import arb, ctx
from sympy import Rational, exp, gamma, log, oo, sqrt

from symbayes.algebra.reading import read
from symbayes.balls.cubature import densities
from symbayes.balls.cubature.circuits import Circuit, Points
from symbayes.balls.cubature.planes import ConvexCell, NotAnalytic
from symbayes.steps.nodes import Phi, node

A, P = sympy.symbols("a p", nonnegative=True)
B, X = sympy.Symbol("b", nonnegative=True), sympy.Symbol("x")
RANGES = {A: (0, oo), B: (0, oo), P: (0, 1), X: (-oo, oo)}
PLACES = {A: mp.exp, B: mp.exp, P: lambda t: 1 / (1 + mp.exp(-t)), X: lambda t: t}
FORMULAS = [
    ((P, B), node(sympy.beta, P * B + 3, (1 - P) * B + 9) / node(sympy.beta, P * B, (1 - P) * B)),
    ((A, B), gamma(A + 4) / gamma(A) * B**A / (B + 3) ** (A + 4)),
    ((A, B), gamma(A + B) / gamma(A) ** 2 * 3**A),
    ((A, B), A / B * (2 / B) ** (A - 1) * exp(-((2 / B) ** A))),
    ((X, B), exp(-((X - 3) ** 2) / (2 * (B**2 + 4))) / sqrt(B**2 + 4)),
    ((X, B), exp(3 * (X + B) - exp(X - B)) / (1 + exp(2 * X - B)) ** 5),
    ((X, B), (X * B - 5) ** 2 * (X + 1) / (B + 2) * log(B + 2)),
    ((X, B), exp(-(log(B) ** 2) / 8) / (4 * B**2 + (X - 1) ** 2) ** Rational(5, 2)),
    ((X, B), node(Phi, (X - 1) / B)),
    ((X, A), node(Phi, X + A) ** 3 / node(Phi, -X)),
    ((A, B), node(sympy.uppergamma, A + 2, 3 * B) / gamma(A + 2)),
    ((A, B), node(sympy.betainc_regularized, A + 1, B, sympy.S.Zero, Rational(1, 3))),
]
FUNCTIONS = {
    sympy.Add: lambda *terms: mp.fsum(terms),
    sympy.Mul: lambda *factors: mp.fprod(factors),
    sympy.Pow: mp.power,
    Phi: lambda z: mp.erfc(-z / mp.sqrt(2)) / 2,
    sympy.uppergamma: mp.gammainc,
    sympy.betainc_regularized: lambda *arguments: mp.betainc(*arguments, regularized=True),
}


def value_of(formula, at):
    if not formula.args:
        return at[formula] if formula.is_Symbol else mp.mpf(formula.p) / formula.q
    function = FUNCTIONS.get(type(formula)) or getattr(mp, type(formula).__name__)
    return function(*(value_of(part, at) for part in formula.args))


@pytest.mark.parametrize(("symbols", "formula"), FORMULAS, ids=range(len(FORMULAS)))
def test_planes_hold_on_boxes_strips_and_cones(symbols, formula):
    dice, compared = random.Random(0), 0
    with ctx.workprec(128), mp.workdps(40):
        gate = Circuit([(x, *map(read, map(sympy.S, RANGES[x]))) for x in symbols], ()).product([read(formula)])
        for trial in range(60):
            sides = [(lo := dice.uniform(-3, 2), lo + dice.choice([0.02, 0.3, 1.5])) for _ in symbols]
            corners, is_cone = list(product(*sides)), trial % 3 == 0
            rays = [(dice.choice([-1, -0.25, 0, 1]), dice.choice([-1, 0, 0.25, 1]))] * is_cone
            heights = [dice.choice([0, 0.05, -0.2, 0.6]) for _ in symbols] if trial % 3 == 1 else []
            cell = ConvexCell([[arb(p[i]) for p in corners + rays] for i in (0, 1)], 4, list(map(arb, heights)))
            try:
                band = cell.log(gate)
            except NotAnalytic:
                continue
            for _ in range(5):
                shares = [mp.mpf(dice.random()) ** 6 for _ in corners]
                weights, y = (
                    [share / sum(shares) for share in shares] + [dice.uniform(0, 2)] * is_cone,
                    dice.choice([-1, 0.5, 1]),
                )
                place = [
                    mp.fdot(weights, [p[i] for p in corners + rays]) + (y * heights[i] * 1j if heights else 0)
                    for i in (0, 1)
                ]
                true = value_of(formula, {x: PLACES[x](t) for x, t in zip(symbols, place, strict=True)})
                size = float(mp.log(abs(true)))
                lo, hi = (sum(float(w) * float(h) for w, h in zip(weights, plane, strict=True)) for plane in band[:2])
                slack = 1e-9 * (1 + abs(size))
                assert not (size < lo - slack or size < float(band.least) - slack), (trial, "below")
                assert not (size > hi + slack or size > float(band.most) + slack), (trial, "above")
                compared += hi < mp.inf
                if heights and band.imag.abs_upper() < 3:
                    assert (
                        abs(mp.arg(true / mp.sign(true.real) if not gate.is_positive else true) - y * float(band.imag))
                        <= float(band.imag.rad()) + 1e-9
                    )
                if not heights and abs(size) < 100:
                    (found,) = Points([[arb(float(t))] for t in place])(gate)
                    assert float(found) == pytest.approx(float(true), rel=1e-7)
    assert compared > 150


@pytest.mark.parametrize("bits", [2, 8, 24])
def test_a_ball_holds_a_known_integral_however_rough_it_is(bits):
    """The density has a long ridge, and tails that fall only as powers."""
    ranges = tuple((x, read(sympy.S.Zero), read(oo)) for x in (A, B))
    kernel = densities.Unnormalised(ranges, (read(A**20 * B**30 / (1 + A + B) ** Rational(105, 2)),))
    found = densities.total(kernel, bits)
    with ctx.workprec(128):
        assert found.contains(arb(21).gamma() * arb(31).gamma() * arb(0.5).gamma() / arb(52.5).gamma())
    assert found.rel_accuracy_bits() >= bits - 2
