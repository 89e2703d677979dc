"""Multivariate normals, and the questions about pairs and about a variable given all the others."""

import pytest
import sympy

from symbayes.errors import InputError
from symbayes.language.parsing import parse_model
from symbayes.language.source import model_text
from symbayes.steps.nodes import Ratio

START = "v ~ Exponential(rate=1)\nF = [[1, 2], [0, 3]]\nS = [[2, 1], [1, 2]]\n"
START += "b ~ MultivariateNormal([0, 0], precision=S)\n"
GROUPS = "t[j] ~ Normal(0, 1) for j in 1..3\ny[j] ~ Normal(t[j], 1) for j in 1..3\nobserve y = [1, 2, 3]\n"


def parsed(text):
    model = parse_model(text)
    assert parse_model(model_text(model), saved=True) == model
    return model


def test_sums_and_products_of_lists_agree_with_sympy():
    model = parsed(
        START + "y ~ MultivariateNormal(F b - [1, 2] + F F b/2, cov=v S + 2 S)\nobserve y = [[1, 2], [3, 4]]"
    )
    v, b, y = model.variables
    f, s, items = sympy.Matrix([[1, 2], [0, 3]]), sympy.Matrix([[2, 1], [1, 2]]), sympy.Matrix(b.components)
    mean, spread = (sympy.Matrix(x.replace(Ratio, lambda p, q: p / q)).doit() for x in y.law.arguments)
    assert (mean - (f * items - sympy.Matrix([1, 2]) + f * f * items / 2)).expand().is_zero_matrix
    assert (spread - (v.symbol + 2) * s).expand().is_zero_matrix
    assert (b.law.keywords, y.law.keywords) == (("", "precision"), ("", "covariance"))
    assert [draw.outcome for draw in model.observations[0].draws] == [(1, 2), (3, 4)]


def test_a_chain_of_vectors():
    lines = (
        "x[0] ~ MultivariateNormal(b, covariance=S)\nx[t] ~ MultivariateNormal(F x[t-1], covariance=S) for t in 1..3"
    )
    *_, before, last = parsed(START + lines + "\nask mean(x[3][1])").variables
    assert last.law.arguments[0][1].doit() == 3 * before.components[1]


@pytest.mark.parametrize(
    ("law", "message"),
    [
        ("b, S", "name it: covariance=S or precision=S"),
        ("b, covariance=F", "must be symmetric"),
        ("[1, 2, 3], covariance=S", "list of 3 rows"),
        ("b, covariance=[[1, 0], [0]]", "of one length"),
        ("0, covariance=S", "two or more numbers"),
        ("b + 1, covariance=S", "one shape"),
        ("b F, covariance=S", "one item for each of its columns"),
        ("b, covariance=1/S", "divided by a list"),
        ("b, covariance=1/2 S", "ambiguous"),
    ],
)
def test_bad_matrices(law, message):
    with pytest.raises(InputError, match=message):
        parse_model(f"{START}y ~ MultivariateNormal({law})")


def test_a_full_conditional_of_an_item_or_of_any():
    model = parsed(GROUPS + "\n".join(f"ask full_conditional({x})" for x in ("t[2]", "t[j]", "t")))
    items = model.plates[0].items
    assert [question.arguments for question in model.questions] == [(items[1],), (items,), (items,)]
    claims = parsed(GROUPS + "claim full_conditional(t[j]) = Normal(y[j]/2, variance=1/2) for j in 1..3").claims
    assert [claim.question.arguments[0] for claim in claims] == list(items)
    with pytest.raises(InputError, match="one item at a time"):
        parse_model(GROUPS + "claim full_conditional(t) = Normal(0, 1)")
