"""The value of each quantity of a linear-Gaussian model. A linear function is normal, or else Student's t."""

from collections.abc import Iterable
from dataclasses import replace

import sympy
from flint import fmpq
from sympy import Expr, Rational, S, pi

from symbayes.checker.claims import Refuted, require
from symbayes.checker.gaussian.joint import JointNormal
from symbayes.model.compound import JOINT_EVIDENCE
from symbayes.model.linear import CONSTANT, Form
from symbayes.model.linear_questions import (
    OneQuantity,
    density_of,
    name_of,
    standard_area,
    standard_quantile,
    subjects_of,
    two_factors,
    written,
)
from symbayes.model.model import Model, Question
from symbayes.model.vector_normal import VECTOR_NORMAL
from symbayes.steps import nodes
from symbayes.steps.nodes import Law, Listing, Named, add, law, mul, node, power, ratio, subtract, vector


def _listed(rows: Iterable[Iterable[fmpq]]) -> Expr:
    return node(Listing, *(node(Listing, *map(written, row)) for row in rows))


def _root(value: fmpq) -> Expr:
    return power(written(value), S.Half)


def working(name: Named, joint: JointNormal) -> Expr:
    """A matrix or a number on the way to the posterior. The arguments are its rows and its columns."""
    form, head = joint.laws.form, name.head
    match head, name.arguments:
        case "prior" | "data" | "joint", (rows, columns):
            return _listed((getattr(joint, head)[x, y] for y in columns) for x in rows)
        case "gram", (rows, columns):  # XᵀX, and Xᵀy
            require(len(joint.variances) == 1, "the data have several variances")
            return _listed((joint.data[x, y] * min(joint.variances) for y in columns) for x in rows)
        case "design", (columns,):  # X, and y
            residuals = (noise.residual for noise, count in joint.rows for _ in range(count))
            return _listed((row.get(x, 0) * (1 if x is CONSTANT else -1) for x in columns) for row in residuals)
        case "centre", (rows,):
            return _listed([joint.centre(form(x))] for x in rows)
        case "spread", (rows, columns):
            return _listed((joint.spread(form(x), form(y)) for y in columns) for x in rows)
        case "filter", (states, shown):
            found = dict(zip(states, joint.filtered(states), strict=True))
            return _listed(found[x] for x in shown)
        case "least", ():
            return written(joint.least)
        case "shape" | "rate" | "unit", () if joint.df:
            return written(getattr(joint, head))
        case "determinants", ():
            return _listed([joint.determinants()])
    raise Refuted("the model has no such quantity")


def marginal(form: Form, joint: JointNormal) -> Law:
    centre, spread = written(joint.centre(form)), joint.spread(form, form) * joint.unit
    require(spread > 0, "it is about a constant")
    if joint.df is None:
        return law("Normal", [centre, written(spread)], ["", "variance"])
    return law("StudentT", [written(joint.df), centre, _root(spread)], ["", "location", "scale"])


def scale_marginal(joint: JointNormal) -> Law:
    """The unit is inverse-Gamma, and the scale is a root of it."""
    assert joint.laws.scale
    x, degree, shape, rate = joint.laws.scale.symbol, joint.laws.power, written(joint.shape), written(joint.rate)
    if degree in (1, -1):
        return law("InverseGamma" if degree == 1 else "Gamma", [shape, rate], ["", "scale" if degree == 1 else "rate"])
    decay = node(sympy.exp, mul(-rate, power(x, S(-degree))))
    return law("Density", [mul(power(x, -degree * shape - 1), decay), S.Zero, S.Infinity])


def summary(question: Question, model: Model, joint: JointNormal) -> Expr:
    form, df, subjects = joint.laws.form, joint.df, subjects_of(question, model)

    def covariance(f: Form, g: Form) -> fmpq:
        require(df is None or df > 2, "it has no variance")
        return joint.spread(f, g) * joint.unit * (df / (df - 2) if df else 1)

    def quantile(f: Expr, level: Expr) -> Expr:
        require(0 < level < 1 and marginal(form(f), joint), "its level is no probability")
        width = _root(joint.spread(form(f), form(f)) * joint.unit)
        score = standard_quantile(max(level, 1 - level), df)  # the distribution is symmetric
        return (add if level > S.Half else subtract)(written(joint.centre(form(f))), mul(score, width))

    match question.kind, question.arguments:
        case "mean", (product,) if factors := two_factors(joint.laws, product):
            f, g = factors
            both = 0 if f.keys() <= {CONSTANT} or g.keys() <= {CONSTANT} else covariance(f, g)
            require(df is None or df > 1, "it has no mean")
            return written(both + joint.centre(f) * joint.centre(g))
        case "mean" | "median" | "mode", _:
            require(question.kind != "mean" or df is None or df > 1, "it has no mean")
            centres = [written(joint.centre(form(x))) for x in subjects]
            return node(Listing, *centres) if centres[1:] else centres[0]
        case "variance" | "sd", (f,):
            return (written if question.kind == "variance" else _root)(covariance(form(f), form(f)))
        case "covariance", (f, g):
            return written(covariance(form(f), form(g)))
        case "correlation", (f, g):
            both = covariance(form(f), form(f)) * covariance(form(g), form(g))
            return ratio(written(covariance(form(f), form(g))), _root(both))
        case "quantile", (f, level):
            return quantile(f, written(joint.laws.number(level)))
        case "interval" | "hdi", (f, mass):
            require((level := written(joint.laws.number(mass))) > 0, "its level is no probability")
            ends = node(nodes.Span, quantile(f, (1 - level) / 2), quantile(f, (1 + level) / 2))
            return ends if question.kind == "interval" else node(nodes.SpanUnion, ends)
        case "P", _ if ends := (quantity := OneQuantity(question, model, joint.laws)).ends():
            centre, width = written(joint.centre(f := quantity.form)), _root(joint.spread(f, f) * joint.unit)
            lo, hi = (end if end is None else ratio(subtract(end, centre), width) for end in ends)
            return standard_area(lo, hi, df)
        case "density", (x, at):
            return density_of(marginal(form(x), joint), [written(joint.laws.number(at))])
        case "posterior", (x,) if not subjects[1:]:
            return marginal(form(x), joint)
        case "posterior", _ if df is None:
            means, forms = vector(written(joint.centre(form(x))) for x in subjects), list(map(form, subjects))
            rows = vector(vector(written(covariance(f, g)) for g in forms) for f in forms)
            return law(VECTOR_NORMAL, [means, rows], ["", "covariance"])
        case "bayes_factor", _:
            after, before = (name_of(replace(question, kind="P", observed=n), model) for n in (question.observed, 0))
            return ratio(*(ratio(chance, subtract(S.One, chance)) for chance in (after, before)))
        case kind, () if kind == JOINT_EVIDENCE or (kind == "evidence" and question.condition is None):
            return _evidence(joint)
    raise Refuted("the model has no such summary")


def _evidence(joint: JointNormal) -> Expr:
    """The Gaussian integral over the unknowns, and then the Gamma integral over the unit."""
    before, after = joint.determinants()
    heights = [power(mul(S(2), pi, written(v)), Rational(-count, 2)) for v, count in joint.variances.items()]
    if joint.df is None:
        return mul(*heights, _root(before / after), node(sympy.exp, written(-joint.least / 2)))
    totals = (
        ratio(node(sympy.gamma, written(shape)), power(written(rate), written(shape)))
        for shape, rate in ((joint.shape, joint.rate), joint.laws.scale_prior())
    )
    return mul(*heights, _root(before / after), ratio(*totals))
