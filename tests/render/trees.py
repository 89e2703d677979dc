"""Random expression trees of every kind."""

from fractions import Fraction

import sympy
from hypothesis import strategies as st
from sympy import S, Symbol

from symbayes.steps import nodes as n

NAMES = [
    "h",
    "theta",
    "θ",
    "p_1",
    "lambda",
    "beta",
    "E",
    "N",
    "f",
    "P",
    "Z_1",
    "data",
    "Sum",
    "µ",
    "année",
    "my_rate",
]
DECIMALS = ["0.5000", "-0.25", "1235", "1.146e-42", "-1.2e+123456"]
HEADS = ["f", "Z", "P", "mean", "N", "Score", "bayes_factor", "x_1"]
AWKWARD = [
    *["R&D", "50%", "a_b", "<5", r"\input{x}", "$x$", "a|b", "<b>", "#1", "~a^", "*x*", "[a](b)", "`q`", "a--b"],
    *['"hi"', "it's", "{", "@x", "&amp;", "1.", "- x", "// c", "\\", "é ß", "≤ 80", ""],
]


class Grower:
    def __init__(self, random):
        self.pick = random.choice

    def symbol(self):
        return Symbol(self.pick(NAMES))

    def number(self):
        return n.number(Fraction(self.pick(range(-3, 9)), self.pick([1, 1, 1, 2, 3])))

    def end(self):
        return self.pick([self.number(), self.symbol(), S.Infinity, S.NegativeInfinity])

    def label(self):
        return self.pick([n.Label(self.pick(AWKWARD)), n.DATA, n.Word("all tosses")])

    def event(self):
        first = n.compare(self.symbol(), self.pick(list(n.COMPARISONS)), self.pick([self.symbol, self.number])())
        second = n.compare(self.symbol(), "=", self.label())
        either = n.node(n.AnyOf, first, second)
        return self.pick([first, second, either, n.all_of(first, either), n.node(n.Negation, first)])

    def some(self, *makers):
        return [self.pick(makers)() for _ in range(self.pick([0, 1, 1, 2]))]

    def tree(self, depth):
        if depth == 0:
            return self.pick([self.symbol(), self.number(), self.number(), n.Rounded(self.pick(DECIMALS)), S.Pi])

        def part():
            return self.tree(self.pick(range(depth)))

        makers = [
            *[lambda: n.node(self.pick([sympy.Add, sympy.Mul, n.Ratio]), part(), part())] * 5,
            lambda: n.node(self.pick([sympy.Add, sympy.Mul]), part(), part(), part()),
            lambda: n.mul(S.NegativeOne, part(), *self.some(part)),
            lambda: n.node(sympy.Pow, part(), self.pick([self.symbol, self.number])()),
            lambda: n.node(self.pick([sympy.exp, sympy.log, sympy.Abs, n.Phi]), part()),
            lambda: n.node(
                self.pick([sympy.beta, sympy.binomial, sympy.uppergamma, n.StudentCDF]), self.symbol(), part()
            ),
            lambda: n.node(self.pick([n.Bracket, n.Root]), part(), self.symbol(), self.end(), self.end()),
            lambda: n.node(n.Slope, part(), self.symbol()),
            lambda: n.node(n.Cases, n.vector([part(), self.event()]), n.vector([part(), S.true])),
            lambda: self.pick([n.integral, n.summation])(part(), self.symbol(), self.symbol(), self.end()),
            lambda: n.named(
                self.pick(HEADS),
                *self.some(part, self.event),
                sub=self.some(self.number, self.symbol, self.label),
                given=self.some(self.label, self.event),
            ),
            lambda: n.law(self.pick(["Beta", "Point"]), self.some(part)),
            lambda: n.law("Gamma", [n.vector(self.some(part)), part()], ["", "rate"]),
        ]
        return self.pick(makers)()


seeds = st.integers(0, 2**32)
